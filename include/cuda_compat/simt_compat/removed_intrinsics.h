// Shuffles and votes without `_sync`, which work on the lanes that reach them together. They are templates, so that
// overload resolution prefers the functions that old programs define for themselves.
#pragma once

#ifdef __NVCC__
#define __SIMT_REMOVED static __device__ __forceinline__
#else
#define __SIMT_REMOVED __SIMT_DEVICE
#endif

#define __SIMT_REMOVED_SHUFFLE(name, Lane)                                      \
    template <class T>                                                          \
    __SIMT_REMOVED T name(T value, Lane lane, int width = 32) {                 \
        return static_cast<T>(name##_sync(__activemask(), value, lane, width)); \
    }
#define __SIMT_REMOVED_VOTE(Result, name)                                \
    template <class T>                                                   \
    __SIMT_REMOVED Result name(T predicate) {                            \
        return name##_sync(__activemask(), static_cast<int>(predicate)); \
    }

#ifndef __shfl
__SIMT_REMOVED_SHUFFLE(__shfl, int)
#endif
#ifndef __shfl_up
__SIMT_REMOVED_SHUFFLE(__shfl_up, unsigned)
#endif
#ifndef __shfl_down
__SIMT_REMOVED_SHUFFLE(__shfl_down, unsigned)
#endif
#ifndef __shfl_xor
__SIMT_REMOVED_SHUFFLE(__shfl_xor, int)
#endif
#ifndef __all
__SIMT_REMOVED_VOTE(int, __all)
#endif
#ifndef __any
__SIMT_REMOVED_VOTE(int, __any)
#endif
#ifndef __ballot
__SIMT_REMOVED_VOTE(unsigned, __ballot)
#endif

#undef __SIMT_REMOVED_VOTE
#undef __SIMT_REMOVED_SHUFFLE
#undef __SIMT_REMOVED
