// Marks the part of a program that a profiler should watch. Both calls succeed and change nothing.
#pragma once

#include "driver_types.h"

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop
