#include "engine/builtins/printf_format.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace simt::engine {

std::string Conversion::advice() const {
    if (!position.empty()) return "pass the arguments in the order in which they are printed";
    if (flags.find('\'') != std::string_view::npos) return "leave out the ' flag";
    if (precision == ".*") return "write the precision as a number";
    if (size.empty() || size == "h" || size == "l" || (size == "ll" && !is_float())) return {};
    const std::string start = fmt::format("%{}{}{}", flags, width, precision);
    if (is_float() || size == "hh") return fmt::format("write {}{}", start, type);
    return fmt::format("write {}ll{}, and cast the argument to {}long long", start, type,
                       has_type("di") ? "" : "unsigned ");
}

Conversion parse_conversion(std::string_view format) {
    constexpr std::string_view kDigits = "0123456789";
    const auto has = [&](std::size_t index, char c) { return index < format.size() && format[index] == c; };
    const auto end_of = [&](std::string_view characters, std::size_t from) {
        return std::min(format.find_first_not_of(characters, from), format.size());
    };
    const auto end_of_number = [&](std::size_t from) { return has(from, '*') ? from + 1 : end_of(kDigits, from); };
    std::size_t at = 1;
    const auto take_until = [&](std::size_t end) {
        const std::string_view part = format.substr(at, end - at);
        at = end;
        return part;
    };

    Conversion conversion;
    if (const std::size_t end = end_of(kDigits, at); end > at && has(end, '$'))
        conversion.position = take_until(end + 1);
    conversion.flags = take_until(end_of("-+ #0'", at));
    conversion.width = take_until(end_of_number(at));
    if (has(at, '.')) conversion.precision = take_until(end_of_number(at + 1));
    conversion.size = take_until(end_of("hlLqzjt", at));
    if (at < format.size()) conversion.type = format[at++];
    conversion.text = format.substr(0, at);
    return conversion;
}

}  // namespace simt::engine
