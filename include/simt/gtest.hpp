// GoogleTest for kernels.
#pragma once

#include <gtest/gtest.h>

#include "simt/simt.hpp"

namespace simt::detail {

/// Forgets the errors and findings that earlier tests left behind.
__attribute__((visibility("default"))) void begin_test();

}  // namespace simt::detail

/// Like TEST, but its body is a free function, since nvcc refuses a `__device__` lambda in TEST's private member.
/// The test also fails for what its plain CUDA launches did wrong, and no fault carries over from another test.
#define SIMT_TEST(suite, name)        \
    static void suite##_##name();     \
    TEST(suite, name) {               \
        ::simt::detail::begin_test(); \
        suite##_##name();             \
        ::simt::synchronize();        \
    }                                 \
    static void suite##_##name()
