#include "report/wording.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "support/text.hpp"

namespace simt::report {

std::string ratio(u64 total, u64 count) {
    const auto tenths = std::llround(10.0 * static_cast<double>(total) / static_cast<double>(count));
    return tenths % 10 == 0 ? fmt::format("{}", tenths / 10) : fmt::format("{}.{}", tenths / 10, tenths % 10);
}

std::string percent(u64 part, u64 whole) {
    if (part == 0) return "0%";
    const double value = 100.0 * static_cast<double>(part) / static_cast<double>(whole);
    if (value < 0.1) return "under 0.1%";
    return (value < 10 ? ratio(100 * part, whole) : fmt::format("{}", std::lround(value))) + '%';
}

std::string shape(Dim3 size) {
    if (size.z != 1) return fmt::format("{}x{}x{}", size.x, size.y, size.z);
    return size.y != 1 ? fmt::format("{}x{}", size.x, size.y) : fmt::format("{}", size.x);
}

std::string lane_list(u32 mask) {
    constexpr int kMaxRanges = 2;
    if (std::popcount(mask & ~(mask << 1)) > kMaxRanges) return counted(std::popcount(mask), "lane");
    std::string text = std::has_single_bit(mask) ? "lane " : "lanes ";
    for (u64 rest = mask; rest != 0;) {
        const int first = std::countr_zero(rest);
        const int end = first + std::countr_one(rest >> first);
        rest = rest >> end << end;
        text += fmt::format("{}{}{}", first, end - 1 > first ? fmt::format("-{}", end - 1) : "", rest != 0 ? ", " : "");
    }
    return text;
}

}  // namespace simt::report
