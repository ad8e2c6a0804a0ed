// Scans over a tile or a group of a warp's lanes.
#pragma once

#include "../cooperative_groups.h"

#ifdef __CUDACC__

namespace cooperative_groups {

template <class Group, class T, class Operation = plus<T>>
__SIMT_DEVICE T inclusive_scan(const Group& group, T value, Operation combine = {}) {
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        const T before = group.shfl_up(value, distance);
        if (group.thread_rank() >= distance) value = combine(before, value);
    }
    return value;
}

template <class Group, class T, class Operation = plus<T>>
__SIMT_DEVICE T exclusive_scan(const Group& group, T value, Operation combine = {}) {
    const T before = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() == 0 ? T{} : before;
}

}  // namespace cooperative_groups

#endif
