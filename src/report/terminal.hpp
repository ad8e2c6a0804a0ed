// Reports as text, in the style of a compiler's messages.
#pragma once

#include <string>
#include <string_view>

#include "simt/values.hpp"

namespace simt::report {

enum class Style { Plain, Colour };

/// Colour if stderr is a terminal that wants it.
Style stderr_style();

/// The finding, with the source text of each of its locations that can be read.
std::string render_finding(const Finding& finding, Style style);

/// One line that gives the final count of a finding that was shown earlier.
std::string render_total(const Finding& finding, Style style);

std::string render_failure(std::string_view message, Style style);

/// Writes to stderr.
void print(std::string_view text);

}  // namespace simt::report
