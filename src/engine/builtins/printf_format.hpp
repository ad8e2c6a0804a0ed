// The conversions in the format of a device `printf`. A GPU knows fewer of them than the host's C library does.
#pragma once

#include <string>
#include <string_view>

namespace simt::engine {

/// One conversion, such as `%-8.3f`. Its parts refer to the format's text.
struct Conversion {
    std::string_view text;
    std::string_view position;  ///< Such as `2$`.
    std::string_view flags;
    std::string_view width;      ///< Digits, or `*`.
    std::string_view precision;  ///< With its point.
    std::string_view size;
    char type = 0;  ///< 0 if the format ends first.

    bool has_type(std::string_view types) const { return types.find(type) != std::string_view::npos; }
    bool is_float() const { return has_type("eEfFgGaA"); }
    /// Whether the host's `printf` would take an argument for it.
    bool takes_argument() const { return is_float() || has_type("diouxXcsp"); }
    /// What to write instead, if a GPU does not know this conversion. Otherwise empty.
    std::string advice() const;
};

/// Reads the conversion at the start of `format`, which begins with `%`.
Conversion parse_conversion(std::string_view format);

}  // namespace simt::engine
