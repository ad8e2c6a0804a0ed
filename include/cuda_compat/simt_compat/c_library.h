// The parts of the C library that device code has. They are declared before the standard headers, whose
// `using ::printf` and the like then bring them into namespace std as well.
#pragma once

#include <stddef.h>

#include "../host_defines.h"

extern "C" {
// clang turns a call of printf into one of vprintf. The device provides vprintf and the next three functions.
__device__ int printf(const char* format, ...);
__device__ void* malloc(size_t size) __attribute__((nothrow, malloc));
__device__ void free(void* memory) __attribute__((nothrow));
__device__ void __assertfail(const char* condition, const char* file, unsigned line, const char* function,
                             size_t character_size);
}

/// What the C library's `assert` calls.
__SIMT_DEVICE __attribute__((noreturn)) void __assert_fail(const char* condition, const char* file, unsigned line,
                                                           const char* function) {
    __assertfail(condition, file, line, function, sizeof(char));
    asm volatile("exit;");
    __builtin_unreachable();
}

__SIMT_DEVICE void* memcpy(void* to, const void* from, size_t size) { return __builtin_memcpy(to, from, size); }
__SIMT_DEVICE void* memset(void* to, int value, size_t size) { return __builtin_memset(to, value, size); }

__SIMT_DEVICE long long clock64() {
    long long cycles;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(cycles) : : "memory");
    return cycles;
}
__SIMT_DEVICE long clock() { return clock64(); }
