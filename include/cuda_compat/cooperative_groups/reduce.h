// Reductions over a tile or a group of a warp's lanes. Every member gets the result.
#pragma once

#include "scan.h"

#ifdef __CUDACC__

namespace cooperative_groups {

template <unsigned Size, class Parent, class T, class Operation>
__SIMT_DEVICE T reduce(const thread_block_tile<Size, Parent>& tile, T value, Operation combine) {
    for (unsigned distance = Size / 2; distance > 0; distance /= 2)
        value = combine(value, tile.shfl_xor(value, distance));
    return value;
}

template <class T, class Operation>
__SIMT_DEVICE T reduce(const coalesced_group& group, T value, Operation combine) {
    return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

}  // namespace cooperative_groups

#endif
