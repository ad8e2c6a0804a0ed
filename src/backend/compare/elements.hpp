// Reads bytes of memory as numbers of a given type, and measures how far apart two of them are.
#pragma once

#include <string>

#include "simt/comparison.hpp"
#include "support/types.hpp"

namespace simt::backend {

u64 element_bits(ElementType type, const std::byte* bytes);
f64 element_value(ElementType type, u64 bits);
/// The shortest text that identifies the value exactly.
std::string element_text(ElementType type, u64 bits);

/// How far apart two elements are. Two NaNs, or zeros of either sign, are not apart at all.
struct Distance {
    f64 absolute = 0;
    f64 relative = 0;
    f64 ulps = 0;
};

Distance distance(ElementType type, u64 a, u64 b);

/// `typical` is the usual magnitude of the buffer's elements. No difference between integers is tolerable.
bool is_tolerable(ElementType type, const Distance& apart, const Tolerance& tolerance, f64 typical);

}  // namespace simt::backend
