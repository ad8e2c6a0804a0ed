// A warp function's result depends on which lanes reach it together, so the optimiser must not hoist, sink, merge or
// duplicate one, even where the calls in two branches look the same.
// convergence.txt is what an H100 prints for an optimised build by nvcc. With -G, the GPU does not always reconverge
// after an `if`, which CUDA allows; the simulator always does.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "one_warp.cuh"

namespace cg = cooperative_groups;

// Ways to ask which lanes are active.
struct Intrinsic {
    static __device__ unsigned get() { return __activemask(); }
};
struct InACall {
    static __device__ __noinline__ unsigned get() { return __activemask(); }
};
struct VolatileAsm {
    static __device__ unsigned get() {
        unsigned mask;
        asm volatile("activemask.b32 %0;" : "=r"(mask));
        return mask;
    }
};
/// nvcc too may merge these, so they are tested only where it does not.
struct PlainAsm {
    static __device__ unsigned get() {
        unsigned mask;
        asm("activemask.b32 %0;" : "=r"(mask));
        return mask;
    }
};
struct Ballot {
    static __device__ unsigned get() { return __ballot_sync(__activemask(), 1); }
};
struct Match {
    static __device__ unsigned get() { return __match_any_sync(__activemask(), 1); }
};
struct Reduce {
    static __device__ unsigned get() { return __reduce_or_sync(__activemask(), 1U << LANE); }
};
struct Group {
    static __device__ unsigned get() { return cg::reduce(cg::coalesced_threads(), 1U << LANE, cg::bit_or<unsigned>()); }
};

template <class Mask>
IDIOM(first_in_both_branches) {
    if (LANE < 12) {
        out[LANE] = Mask::get();
    } else {
        out[LANE] = Mask::get();
        out[32] = 1;
    }
}

template <class Mask>
IDIOM(last_in_both_branches) {
    unsigned mask;
    if (LANE < 12) {
        out[32] = 1;
        mask = Mask::get();
    } else {
        atomicAdd(out + 33, 1);
        mask = Mask::get();
    }
    out[LANE] = mask;
}

template <class Mask>
IDIOM(before_and_in_a_branch) {
    out[32 + LANE] = Mask::get();
    if (LANE < 12) out[LANE] = Mask::get();
}

template <class Mask>
IDIOM(used_only_in_a_branch) {
    const unsigned mask = Mask::get();
    if (LANE < 12) out[LANE] = mask;
}

template <class Mask>
IDIOM(in_every_case) {
    switch (in[LANE] / 4 % 8) {
        case 0: out[LANE] = Mask::get(); break;
        case 1: out[LANE] = Mask::get() + 1; break;
        case 2: out[LANE] = Mask::get() + 2; break;
        default: out[LANE] = Mask::get() + 3;
    }
}

template <class Mask>
IDIOM(in_a_loop_that_lanes_leave) {
    unsigned sum = 0;
#pragma unroll 1
    for (unsigned i = 0; i < (in[LANE] - 100) / 8; ++i) sum += __popc(Mask::get());
    out[LANE] = sum;
}

template <class Mask>
IDIOM(between_two_tests_of_one_condition) {
    if (LANE < 12) atomicAdd(out + 32, 1);
    const unsigned mask = Mask::get();
    if (LANE < 12) atomicAdd(out + 33, 1);
    out[LANE] = mask;
}

template <class Mask>
IDIOM(after_a_test_that_implies_its_own) {
    if (LANE < 8) atomicAdd(out + 32, 1);
    if (LANE < 16) out[LANE] = Mask::get();
}

template <class Mask>
IDIOM(under_a_flag_set_in_a_branch) {
    bool wanted = true;
    if (LANE >= 8) wanted = atomicAdd(out + 32 + LANE, 1) + LANE < 16;
    if (wanted) out[LANE] = Mask::get();
}

template <class Mask>
IDIOM(under_either_of_two_conditions) {
    if (LANE < 4 || LANE % 8 == 7) out[LANE] = Mask::get();
}

template <class Mask>
void run_all(const char* name) {
    printf("%s\n", name);
    run("  first in both branches", first_in_both_branches<Mask>);
    run("  last in both branches", last_in_both_branches<Mask>);
    run("  before and in a branch", before_and_in_a_branch<Mask>);
    run("  used only in a branch", used_only_in_a_branch<Mask>);
    run("  in every case", in_every_case<Mask>);
    run("  in a loop that lanes leave", in_a_loop_that_lanes_leave<Mask>);
    run("  between two tests of one condition", between_two_tests_of_one_condition<Mask>);
    run("  after a test that implies its own", after_a_test_that_implies_its_own<Mask>);
    run("  under a flag set in a branch", under_a_flag_set_in_a_branch<Mask>);
    run("  under either of two conditions", under_either_of_two_conditions<Mask>);
}

IDIOM(shuffles_with_a_mask_for_each_branch) {
    unsigned value = in[LANE];
    if (LANE < 16) {
        value = __shfl_sync(0x0000ffff, value, 3);
    } else {
        value = __shfl_sync(0xffff0000, value, 19);
    }
    out[LANE] = value;
}

IDIOM(votes_with_a_mask_for_each_branch) {
    const bool odd = in[LANE] % 2 != 0;
    out[LANE] = LANE < 16 ? __ballot_sync(0x0000ffff, odd) : __ballot_sync(0xffff0000, odd);
}

IDIOM(scans_in_both_branches) {
    if (LANE < 12) {
        out[LANE] = cg::inclusive_scan(cg::coalesced_threads(), 1U);
    } else {
        out[LANE] = cg::inclusive_scan(cg::coalesced_threads(), 1U) + 0x100;
    }
}

IDIOM(partitions_in_both_branches) {
    if (LANE < 12) {
        out[LANE] = cg::labeled_partition(cg::coalesced_threads(), LANE / 8).size();
    } else {
        out[LANE] = cg::labeled_partition(cg::coalesced_threads(), LANE / 8).size() + 0x100;
    }
}

IDIOM(group_sizes_in_both_branches) {
    if (LANE % 3 != 0) {
        const auto group = cg::coalesced_threads();
        if (group.thread_rank() == 0) atomicAdd(out + 1, group.size());
    } else {
        const auto group = cg::coalesced_threads();
        if (group.thread_rank() == 0) atomicAdd(out, group.size());
    }
}

__device__ void count_active_lanes(unsigned* counter) {
    const unsigned mask = __activemask();
    if (LANE == __ffs(mask) - 1) atomicAdd(counter, __popc(mask));
}

IDIOM(one_function_from_both_branches) {
    if (LANE % 3 != 0) {
        count_active_lanes(out + 1);
    } else {
        count_active_lanes(out);
    }
}

int main() {
    run_all<Intrinsic>("__activemask");
    run_all<InACall>("in a call");
    run_all<VolatileAsm>("asm volatile");
    run_all<Ballot>("__ballot_sync");
    run_all<Match>("__match_any_sync");
    run_all<Reduce>("__reduce_or_sync");
    run_all<Group>("coalesced_threads");
    RUN(shuffles_with_a_mask_for_each_branch);
    RUN(votes_with_a_mask_for_each_branch);
    RUN(before_and_in_a_branch<PlainAsm>);
    RUN(last_in_both_branches<PlainAsm>);
    RUN(used_only_in_a_branch<PlainAsm>);
    RUN(group_sizes_in_both_branches);
    RUN(one_function_from_both_branches);
    RUN(scans_in_both_branches);
    RUN(partitions_in_both_branches);
}
