// GoogleTest for kernels.
#pragma once

#include <gtest/gtest.h>

#include "simt/simt.hpp"

namespace simt::detail {

/// Forgets the errors and findings that earlier tests left behind.
__attribute__((visibility("default"))) void begin_test();

}  // namespace simt::detail

/// Like TEST, but the body is a free function, because nvcc refuses a `__device__` lambda in the private member
/// function that TEST makes. Faults in plain CUDA launches also fail the test, and never carry over to the next test.
#define SIMT_TEST(suite, name)        \
    static void suite##_##name();     \
    TEST(suite, name) {               \
        ::simt::detail::begin_test(); \
        suite##_##name();             \
        ::simt::synchronize();        \
    }                                 \
    static void suite##_##name()
