#include "ptx/packed_table.hpp"

#include <charconv>

#include "ptx/lexer.hpp"

namespace simt::ptx {
namespace {

/// Returns the end of the number at `at`, or null if it is not written as compilers write a scalar of that type.
const char* read_integer(const char* at, const char* end, u64& bits) {
    constexpr std::ptrdiff_t kMaxDigits = 18;  // These cannot overflow.
    const bool negative = *at == '-';
    const char* const first = at + static_cast<int>(negative);
    for (at = first; at != end && *at >= '0' && *at <= '9'; ++at) bits = bits * 10 + static_cast<u64>(*at - '0');
    if (negative) bits = -bits;
    const bool is_octal = at - first > 1 && *first == '0';
    return at == first || at - first > kMaxDigits || is_octal ? nullptr : at;
}

const char* read_float(const char* at, const char* end, u64 width, u64& bits) {
    const auto length = static_cast<std::ptrdiff_t>(2 + 2 * width);
    if (end - at < length || at[0] != '0' || at[1] != (width == sizeof(float) ? 'f' : 'd')) return nullptr;
    return std::from_chars(at + 2, at + length, bits, 16).ptr == at + length ? at + length : nullptr;
}

}  // namespace

u64 pack_numbers(Lexer& lexer, std::string_view type, u64 index, u64 limit, std::string& table) {
    const bool is_float = type == "f32" || type == "f64";
    u64 width = 0;
    const bool is_integer = type[0] == 'b' || type[0] == 'u' || type[0] == 's';
    if ((!is_float && !is_integer) || std::from_chars(type.begin() + 1, type.end(), width).ptr != type.end()) return 0;
    width /= 8;
    const std::string_view rest = lexer.rest();
    // A gap that is larger than the text comes from a sparse array, whose few values need no packing.
    if (width == 0 || width > sizeof(u64) || index * width > table.size() + rest.size()) return 0;

    const char* at = rest.begin();
    u64 count = 0;
    for (; count < limit && at != rest.end(); ++count) {
        u64 bits = 0;
        const char* after = is_float ? read_float(at, rest.end(), width, bits) : read_integer(at, rest.end(), bits);
        if (after == nullptr || after == rest.end() || *after != ',') break;
        if (count == 0) table.resize(index * width);
        for (u64 byte = 0; byte < width; ++byte) table.push_back(static_cast<char>(bits >> (8 * byte)));
        for (at = after + 1; at != rest.end() && (*at == ' ' || *at == '\n' || *at == '\t');) ++at;
    }
    if (count > 0) lexer.skip(static_cast<std::size_t>(at - rest.begin()));
    return count;
}

}  // namespace simt::ptx
