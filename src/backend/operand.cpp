#include "backend/operand.hpp"

#include <algorithm>
#include <limits>

namespace simt::backend {

bool Operand::empty() const {
    return width == 0 || std::ranges::any_of(dimensions, [](const Dimension& each) { return each.count == 0; });
}

u64 Operand::bytes_spanned() const {
    if (empty()) return 0;
    u64 total = width;
    for (const auto& [count, pitch] : dimensions) {
        u64 reach = 0;
        if (__builtin_mul_overflow(count - 1, pitch, &reach) || __builtin_add_overflow(total, reach, &total))
            return std::numeric_limits<u64>::max();
    }
    return total;
}

void Operand::for_each_piece(const std::function<void(Pitched, Extent)>& visit) const {
    if (empty()) return;
    std::vector<Dimension> sorted = dimensions;
    std::ranges::sort(sorted, {}, &Dimension::pitch);
    // A dimension whose elements touch or overlap only makes the rows wider.
    u64 row_bytes = width;
    std::vector<Dimension> outer;
    for (const Dimension& dimension : sorted) {
        if (dimension.pitch <= row_bytes) {
            row_bytes += (dimension.count - 1) * dimension.pitch;
        } else if (!outer.empty() && dimension.pitch == outer.back().pitch * outer.back().count) {
            outer.back().count *= dimension.count;
        } else if (dimension.count > 1) {
            outer.push_back(dimension);
        }
    }
    if (outer.empty()) return visit({address, row_bytes}, {row_bytes});

    std::vector<u64> index(outer.size());
    for (Address start = address;;) {
        visit({start, outer[0].pitch}, {row_bytes, outer[0].count});
        std::size_t level = 1;
        for (; level < outer.size() && ++index[level] == outer[level].count; ++level) {
            start -= (outer[level].count - 1) * outer[level].pitch;
            index[level] = 0;
        }
        if (level == outer.size()) return;
        start += outer[level].pitch;
    }
}

}  // namespace simt::backend
