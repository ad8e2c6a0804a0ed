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

/// What follows `.file`: its number and its path.
std::pair<u32, std::string> parse_file(Lexer& lexer);

/// The locations of one function, as its `.loc` directives go by.
class SourceLines {
public:
    /// Reads what follows `.loc`.
    void parse_location(Lexer& lexer);

    /// The location in force.
    std::optional<u32> current() const { return current_; }

    /// "a.cu:7" for the location in force, or nothing. Finds the `.file` in `module_text`, since it often comes after
    /// the function, where a parser that has met an error never gets.
    std::optional<std::string> describe_current(std::string_view module_text) const;

    /// Ends the function.
    std::vector<Location> take() { return std::exchange(*this, {}).locations_; }

private:
    using Position = std::array<u32, 3>;  ///< File, line, column.

    u32 add(const Position& position, std::optional<u32> inlined_at);

    std::vector<Location> locations_;
    std::map<Position, u32> latest_;
    std::optional<u32> current_;
};

}  // namespace simt::ptx
