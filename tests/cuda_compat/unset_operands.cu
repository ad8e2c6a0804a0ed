// flags: -w
// A lane may pass a variable that it never set to a warp function, as long as no result depends on it. An optimiser
// that takes this for undefined behaviour concludes that every lane is the one that set it.
// unset_operands.txt is what an H100 prints for an optimised build by nvcc.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "one_warp.cuh"

namespace cg = cooperative_groups;

constexpr unsigned kLeader = 5;

/// Returns 7 for the first lane that calls it, 8 for the next, and so on.
__device__ unsigned ticket(unsigned* out) { return atomicAdd(out + 32, 1) + 7; }

/// Stores the value, with the number of tickets taken above it.
__device__ void finish(unsigned* out, unsigned value) {
    __syncwarp();
    out[LANE] = atomicAdd(out + 32, 0) << 8 | value;
}

template <class T>
IDIOM(shuffle) {
    T value;
    if (LANE == kLeader) value = T(float(ticket(out)));
    finish(out, unsigned(float(T(__shfl_sync(kAll, value, kLeader)))));
}

template <class T>
IDIOM(shuffle_up_down_xor) {
    T up, down, across;
    if (LANE == 0) up = T(float(ticket(out)));
    up = __shfl_up_sync(kAll, up, 1);
    if (LANE == 3) down = T(float(ticket(out)));
    down = __shfl_down_sync(kAll, down, 1);
    if (LANE == 7) across = T(float(ticket(out)));
    across = __shfl_xor_sync(kAll, across, 4);
    finish(out, LANE == 1 ? float(up) : LANE == 2 ? float(down) : LANE == 3 ? float(across) : 0.0f);
}

IDIOM(shuffle_half2) {
    __half2 value;
    if (LANE == kLeader) value = __floats2half2_rn(1, float(ticket(out)));
    finish(out, unsigned(__high2float(__shfl_sync(kAll, value, kLeader))));
}

IDIOM(shuffle_pointer) {
    const unsigned* address;
    if (LANE == kLeader) address = in + ticket(out);
    finish(out, *reinterpret_cast<const unsigned*>(__shfl_sync(kAll, reinterpret_cast<size_t>(address), kLeader)));
}

IDIOM(shuffle_without_sync) {
    int value;
    if (LANE == kLeader) value = ticket(out);
#ifdef __NVCC__
    finish(out, __shfl_sync(__activemask(), value, kLeader));
#else
    finish(out, __shfl(value, kLeader));
#endif
}

IDIOM(shuffle_in_asm) {
    unsigned value;
    if (LANE == kLeader) value = ticket(out);
    asm volatile("shfl.sync.idx.b32 %0, %0, 5, 31, -1;" : "+r"(value));
    finish(out, value);
}

template <class T>
__device__ T broadcast(T value) {
    return __shfl_sync(kAll, value, kLeader);
}
template <class T>
__device__ __noinline__ T broadcast_in_a_call(T value) {
    return __shfl_sync(kAll, value, kLeader);
}
template <class T>
__device__ T leaders_value(unsigned* out) {
    T value;
    if (LANE == kLeader) value = T(ticket(out));
    return value;
}
template <class T>
__device__ __noinline__ T leaders_value_in_a_call(unsigned* out) {
    T value;
    if (LANE == kLeader) value = T(ticket(out));
    return value;
}

template <class T>
IDIOM(own_wrapper) {
    finish(out, unsigned(broadcast(leaders_value<T>(out))));
}
template <class T>
IDIOM(own_wrapper_not_inlined) {
    finish(out, unsigned(broadcast_in_a_call(leaders_value_in_a_call<T>(out))));
}

IDIOM(own_lambda) {
    const auto from = [](auto value, int lane) { return __shfl_sync(kAll, value, lane); };
    double value;
    if (LANE == kLeader) value = ticket(out);
    finish(out, unsigned(from(value, kLeader)));
}

IDIOM(flag) {
    bool odd;
    if (LANE == kLeader) odd = ticket(out) % 2 != 0;
    finish(out, __shfl_sync(kAll, odd, kLeader));
}

IDIOM(work_queue) {
    unsigned sum = 0;
    while (true) {
        unsigned item;
        if (LANE == 0) item = ticket(out);
        item = __shfl_sync(kAll, item, 0);
        if (item >= in[0] - 90) break;
        sum += item;
    }
    finish(out, sum);
}

IDIOM(ballot) {
    int wants;
    if (LANE == kLeader) wants = ticket(out);
    finish(out, __ballot_sync(kAll, wants) & 1 << kLeader);
}

IDIOM(any_and_all) {
    int yes, no;
    if (LANE == kLeader) yes = ticket(out);
    const int any = __any_sync(kAll, yes);
    if (LANE == kLeader) no = ticket(out) == 0;
    finish(out, any * 2 + __all_sync(kAll, no));
}

IDIOM(match) {
    unsigned long long key;
    if (LANE == kLeader) key = ticket(out);
    finish(out, __match_any_sync(kAll, key) >> LANE & 1);
}

IDIOM(reduce) {
    unsigned value;
    if (LANE == kLeader) value = ticket(out) - 7;
    finish(out, __reduce_min_sync(kAll, value));
}

IDIOM(block_votes) {
    int yes, no;
    if (LANE == kLeader) yes = ticket(out);
    const int any = __syncthreads_or(yes) != 0;
    if (LANE == kLeader) no = ticket(out) == 0;
    const int all = __syncthreads_and(no);
    int counted;
    if (LANE == kLeader) counted = ticket(out);
    finish(out, any * 4 + all * 2 + (__syncthreads_count(counted) > 0));
}

struct Record {
    double weight;
    unsigned index;
    bool valid;
};

IDIOM(tile_shuffles_a_struct) {
    const auto tile = cg::tiled_partition<32>(cg::this_thread_block());
    Record record;
    if (tile.thread_rank() == kLeader) record = {2.0, ticket(out), true};
    record = tile.shfl(record, kLeader);
    finish(out, record.valid ? unsigned(record.weight) * record.index : 0);
}

IDIOM(coalesced_group_allocates) {
    unsigned slot = 0;
    if (LANE % 3 != 0) {
        const cg::coalesced_group group = cg::coalesced_threads();
        unsigned first;
        if (group.thread_rank() == 0) first = atomicAdd(out + 32, group.size());
        slot = group.shfl(first, 0) + group.thread_rank();
    }
    finish(out, slot);
}

IDIOM(labeled_partition_allocates) {
    const auto group = cg::labeled_partition(cg::tiled_partition<32>(cg::this_thread_block()), LANE % 3);
    unsigned first;
    if (group.thread_rank() == 0) first = atomicAdd(out + 33 + LANE % 3, group.size()) + ticket(out) * 0;
    finish(out, group.shfl(first, 0) + group.thread_rank());
}

IDIOM(scan_of_the_first_lanes) {
    const auto tile = cg::tiled_partition<32>(cg::this_thread_block());
    unsigned value;
    if (LANE < 4) value = ticket(out) * 0 + LANE + 1;
    const unsigned sum = cg::inclusive_scan(tile, value);
    finish(out, LANE < 4 ? sum : 0);
}

IDIOM(reduction_in_one_tile) {
    const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    float value;
    if (LANE < 8) value = float(ticket(out));
    const float sum = cg::reduce(tile, value, cg::plus<float>());
    finish(out, LANE < 8 ? unsigned(sum) : 0);
}

/// Warp-aggregated atomics: one lane adds for all the active ones, and hands out the old value.
__device__ int aggregated_increment(unsigned* counter) {
    const unsigned mask = __activemask();
    const int lane = threadIdx.x % 32, leader = __ffs(mask) - 1;
    int first;
    if (lane == leader) first = atomicAdd(counter, __popc(mask));
    first = __shfl_sync(mask, first, leader);
    return first + __popc(mask & ((1U << lane) - 1));
}

IDIOM(filter) {
    if (LANE % 3 != 0) out[aggregated_increment(out + 31)] = 1;
}

int main() {
    RUN(filter);
    RUN(shuffle<int>);
    RUN(shuffle<unsigned>);
    RUN(shuffle<short>);
    RUN(shuffle<float>);
    RUN(shuffle<long>);
    RUN(shuffle<unsigned long long>);
    RUN(shuffle<double>);
    RUN(shuffle<__half>);
    RUN(shuffle<__nv_bfloat16>);
    RUN(shuffle_up_down_xor<int>);
    RUN(shuffle_up_down_xor<double>);
    RUN(shuffle_up_down_xor<__half>);
    RUN(shuffle_half2);
    RUN(shuffle_pointer);
    RUN(shuffle_without_sync);
    RUN(shuffle_in_asm);
    RUN(own_wrapper<int>);
    RUN(own_wrapper<bool>);
    RUN(own_wrapper<double>);
    RUN(own_wrapper_not_inlined<int>);
    RUN(own_wrapper_not_inlined<bool>);
    RUN(own_lambda);
    RUN(flag);
    RUN(work_queue);
    RUN(ballot);
    RUN(any_and_all);
    RUN(match);
    RUN(reduce);
    RUN(block_votes);
    RUN(tile_shuffles_a_struct);
    RUN(coalesced_group_allocates);
    RUN(labeled_partition_allocates);
    RUN(scan_of_the_first_lanes);
    RUN(reduction_in_one_tile);
}
