// Cooperative groups: the grid, the block, its tiles, and groups of a warp's lanes.
#pragma once

#include "cuda_runtime.h"

#ifdef __CUDACC__

#define __SIMT_MEMBER __device__ __SIMT_INLINE

namespace cooperative_groups {
namespace __detail {

__SIMT_DEVICE unsigned rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
__SIMT_DEVICE unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__SIMT_DEVICE unsigned lane() { return __nvvm_read_ptx_sreg_laneid(); }
__SIMT_DEVICE unsigned tile_mask(unsigned size) { return 0xffffffff >> (32 - size) << lane() / size * size; }

/// Applies a shuffle to each word of a value.
template <class T, class Shuffle>
__SIMT_DEVICE T by_words(T value, Shuffle shuffle) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof value);
    for (unsigned& word : words) word = shuffle(word);
    __builtin_memcpy(&value, words, sizeof value);
    return value;
}

/// Converts a mask of lanes to a mask of ranks in the group whose lanes are `members`.
__SIMT_DEVICE unsigned by_rank(unsigned lanes, unsigned members) {
    unsigned ranks = 0;
    for (unsigned rest = lanes & members; rest != 0; rest &= rest - 1)
        ranks |= 1U << __popc(members & ((rest & -rest) - 1));
    return ranks;
}

}  // namespace __detail

/// The block, or some lanes of one warp.
class thread_group {
public:
    /// `lanes` is the mask of the group's lanes, or 0 for the whole block.
    __SIMT_MEMBER explicit thread_group(unsigned lanes) : __lanes(lanes) {}

    __SIMT_MEMBER unsigned size() const { return __lanes == 0 ? __detail::block_size() : __popc(__lanes); }
    __SIMT_MEMBER unsigned num_threads() const { return size(); }
    __SIMT_MEMBER unsigned thread_rank() const {
        return __lanes == 0 ? __detail::rank_in_block() : __popc(__lanes & ((1U << __detail::lane()) - 1));
    }
    __SIMT_MEMBER void sync() const { __lanes == 0 ? __syncthreads() : __syncwarp(__lanes); }

    unsigned __lanes;
};

class thread_block : public thread_group {
public:
    __SIMT_MEMBER thread_block() : thread_group(0) {}

    __SIMT_DEVICE unsigned size() { return __detail::block_size(); }
    __SIMT_DEVICE unsigned num_threads() { return size(); }
    __SIMT_DEVICE unsigned thread_rank() { return __detail::rank_in_block(); }
    __SIMT_DEVICE void sync() { __syncthreads(); }
    __SIMT_DEVICE dim3 group_index() { return blockIdx; }
    __SIMT_DEVICE dim3 thread_index() { return threadIdx; }
    __SIMT_DEVICE dim3 dim_threads() { return blockDim; }
    __SIMT_DEVICE dim3 group_dim() { return blockDim; }
};

class coalesced_group : public thread_group {
public:
    __SIMT_MEMBER explicit coalesced_group(unsigned lanes, unsigned rank = 0, unsigned count = 1)
        : thread_group(lanes), rank_(rank), count_(count) {}

    __SIMT_MEMBER unsigned meta_group_rank() const { return rank_; }
    __SIMT_MEMBER unsigned meta_group_size() const { return count_; }
    __SIMT_MEMBER void sync() const { __syncwarp(__lanes); }

    template <class T>
    __SIMT_MEMBER T shfl(T value, unsigned rank) const {
        const int lane = static_cast<int>(__fns(__lanes, 0, static_cast<int>(rank % size()) + 1));
        return __detail::by_words(
            value, [&](unsigned word)
                       __attribute__((always_inline, nodebug)) { return __shfl_sync(__lanes, word, lane); });
    }
    template <class T>
    __SIMT_MEMBER T shfl_up(T value, unsigned by) const {
        return shfl(value, thread_rank() - (thread_rank() >= by ? by : 0));
    }
    template <class T>
    __SIMT_MEMBER T shfl_down(T value, unsigned by) const {
        return shfl(value, thread_rank() + (thread_rank() + by < size() ? by : 0));
    }

    __SIMT_MEMBER int any(int holds) const { return __any_sync(__lanes, holds); }
    __SIMT_MEMBER int all(int holds) const { return __all_sync(__lanes, holds); }
    __SIMT_MEMBER unsigned ballot(int holds) const { return __detail::by_rank(__ballot_sync(__lanes, holds), __lanes); }
    template <class T>
    __SIMT_MEMBER unsigned match_any(T value) const {
        return __detail::by_rank(__match_any_sync(__lanes, value), __lanes);
    }
    template <class T>
    __SIMT_MEMBER unsigned match_all(T value, int& agree) const {
        return __detail::by_rank(__match_all_sync(__lanes, value, &agree), __lanes);
    }

private:
    unsigned rank_;
    unsigned count_;
};

template <unsigned Size, class Parent = void>
class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void> : public coalesced_group {
    static_assert(Size <= 32, "without the CUDA toolkit, a tile has at most 32 threads");
    static_assert(Size > 0 && (Size & (Size - 1)) == 0, "a tile's size is a power of two");

public:
    __SIMT_MEMBER thread_block_tile(unsigned rank, unsigned count)
        : coalesced_group(__detail::tile_mask(Size), rank, count) {}

    __SIMT_DEVICE constexpr unsigned size() { return Size; }
    __SIMT_DEVICE constexpr unsigned num_threads() { return Size; }
    __SIMT_DEVICE unsigned thread_rank() { return __detail::lane() % Size; }
    __SIMT_MEMBER unsigned ballot(int holds) const {
        return (__ballot_sync(__lanes, holds) & __lanes) >> __detail::lane() / Size * Size;
    }

#define __SIMT_TILE_SHUFFLE(name)                                               \
    template <class T>                                                          \
    __SIMT_MEMBER T name(T value, unsigned lane) const {                        \
        return __detail::by_words(                                              \
            value, [&](unsigned word) __attribute__((always_inline, nodebug)) { \
                return __##name##_sync(__lanes, word, lane, Size);              \
            });                                                                 \
    }
    __SIMT_TILE_SHUFFLE(shfl)
    __SIMT_TILE_SHUFFLE(shfl_up)
    __SIMT_TILE_SHUFFLE(shfl_down)
    __SIMT_TILE_SHUFFLE(shfl_xor)
#undef __SIMT_TILE_SHUFFLE
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size> {
public:
    using thread_block_tile<Size>::thread_block_tile;
};

class grid_group {
public:
    __SIMT_DEVICE unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
    __SIMT_DEVICE unsigned long long block_rank() {
        return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    __SIMT_DEVICE unsigned long long size() { return num_blocks() * __detail::block_size(); }
    __SIMT_DEVICE unsigned long long num_threads() { return size(); }
    __SIMT_DEVICE unsigned long long thread_rank() {
        return block_rank() * __detail::block_size() + __detail::rank_in_block();
    }
    __SIMT_DEVICE dim3 dim_blocks() { return gridDim; }
    __SIMT_DEVICE dim3 group_dim() { return gridDim; }
    __SIMT_DEVICE dim3 block_index() { return blockIdx; }
    __SIMT_DEVICE bool is_valid() { return workspace() != nullptr; }

    /// Each block adds to a counter. The amounts sum to 2^31, so the top bit flips when the last block arrives, and the
    /// other bits are zero again for the next barrier.
    __SIMT_DEVICE void sync() {
        if (!is_valid()) __trap();
        __syncthreads();
        if (__detail::rank_in_block() == 0) {
            constexpr unsigned kTop = 0x80000000;
            unsigned* const counter = workspace() + 1;
            __threadfence();
            const unsigned before =
                atomicAdd(counter, block_rank() == 0 ? kTop - static_cast<unsigned>(num_blocks() - 1) : 1);
            for (unsigned now = before; ((now ^ before) & kTop) == 0;)
                asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(now) : "l"(counter) : "memory");
        }
        __syncthreads();
    }

private:
    /// The memory that the runtime sets aside for the grid's barrier. It is null unless the launch is cooperative.
    __SIMT_DEVICE unsigned* workspace() {
        unsigned long long address;
        asm("{ .reg .b32 low, high; mov.u32 low, %%envreg2; mov.u32 high, %%envreg1; mov.b64 %0, {low, high}; }"
            : "=l"(address));
        return reinterpret_cast<unsigned*>(address);
    }
};

__SIMT_DEVICE grid_group this_grid() { return {}; }
__SIMT_DEVICE thread_block this_thread_block() { return {}; }
__SIMT_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
__SIMT_DEVICE thread_block_tile<1> this_thread() { return {__detail::rank_in_block(), __detail::block_size()}; }

template <unsigned Size, class Parent>
__SIMT_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
    return {parent.thread_rank() / Size, (parent.size() + Size - 1) / Size};
}

__SIMT_DEVICE coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
    const unsigned rank = parent.thread_rank() / size;
    const unsigned lanes = parent.__lanes == 0 ? __detail::tile_mask(size) : __match_any_sync(parent.__lanes, rank);
    return coalesced_group(lanes, rank, (parent.size() + size - 1) / size);
}

template <class Label>
__SIMT_DEVICE coalesced_group labeled_partition(const coalesced_group& parent, Label label) {
    const unsigned lanes = __match_any_sync(parent.__lanes, label);
    const unsigned first = lanes & -lanes;
    const unsigned leaders = __ballot_sync(parent.__lanes, first == 1U << __detail::lane());
    return coalesced_group(lanes, __popc(leaders & (first - 1)), __popc(leaders));
}

__SIMT_DEVICE coalesced_group binary_partition(const coalesced_group& parent, bool side) {
    const unsigned ones = __ballot_sync(parent.__lanes, side);
    return coalesced_group(side ? ones : parent.__lanes & ~ones, side ? 1 : 0, 2);
}

template <class Group>
__SIMT_DEVICE void sync(const Group& group) {
    group.sync();
}
template <class Group>
__SIMT_DEVICE auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
    return group.thread_rank();
}
template <class Group>
__SIMT_DEVICE auto group_size(const Group& group) -> decltype(group.size()) {
    return group.size();
}

// The operators of reductions and scans.
#define __SIMT_OPERATION(name, expression)                                \
    template <class T>                                                    \
    struct name {                                                         \
        __SIMT_MEMBER T operator()(T a, T b) const { return expression; } \
    };
__SIMT_OPERATION(plus, a + b)
__SIMT_OPERATION(less, b < a ? b : a)
__SIMT_OPERATION(greater, a < b ? b : a)
__SIMT_OPERATION(bit_and, (a & b))
__SIMT_OPERATION(bit_or, a | b)
__SIMT_OPERATION(bit_xor, a ^ b)
#undef __SIMT_OPERATION

}  // namespace cooperative_groups

#undef __SIMT_MEMBER

#endif
