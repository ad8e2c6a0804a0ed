// The `.file` and `.loc` directives, which tie PTX to the source that it was compiled from.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ptx/lexer.hpp"
#include "ptx/syntax.hpp"

namespace simt::ptx {

/// Parses the number and the path that follow `.file`.
std::pair<u32, std::string> parse_file(Lexer& lexer);

/// Collects the source locations of one function from its `.loc` directives.
class SourceLines {
public:
    /// Parses the arguments of `.loc`.
    void parse_location(Lexer& lexer);

    /// The location of the latest `.loc`.
    std::optional<u32> current() const { return current_; }

    /// Describes the current location as "a.cu:7", if there is one. It searches `module_text` for the `.file`, because
    /// that often follows the function, and the parser stops at its first error.
    std::optional<std::string> describe_current(std::string_view module_text) const;

    /// Returns the function's locations, and resets for the next function.
    std::vector<Location> take() { return std::exchange(*this, {}).locations_; }

private:
    using Position = std::array<u32, 3>;  ///< File, line, column.

    u32 add(const Position& position, std::optional<u32> inlined_at);

    std::vector<Location> locations_;
    std::map<Position, u32> latest_;
    std::optional<u32> current_;
};

}  // namespace simt::ptx
