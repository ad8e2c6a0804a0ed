#include "ptx/source_lines.hpp"

#include <fmt/core.h>

#include "ptx/expression.hpp"

namespace simt::ptx {
namespace {

std::array<u32, 3> parse_position(Lexer& lexer) {
    return {parse_count(lexer, "a file number"), parse_count(lexer, "a line number"), parse_count(lexer, "a column")};
}

std::optional<std::string> describe(const Location& location, std::string_view module_text) {
    if (location.line == 0) return std::nullopt;
    try {
        for (Lexer lexer(module_text); !lexer.at(Token::Kind::End);) {
            if (lexer.take().text != ".file") continue;
            const auto [number, path] = parse_file(lexer);
            if (number == location.file) return fmt::format("{}:{}", path, location.line);
        }
    } catch (const SyntaxError&) {
        // Ignore a second error in a `.file`. The first error is then reported without a source line.
    }
    return std::nullopt;
}

}  // namespace

std::pair<u32, std::string> parse_file(Lexer& lexer) {
    const u32 number = parse_count(lexer, "a file number");
    std::string path = lexer.take_string();
    if (lexer.at(Token::Kind::String)) {  // clang gives the directory first.
        const std::string name = lexer.take_string();
        path = name.starts_with('/') || path.empty()
                   ? name
                   : fmt::format("{}{}{}", path, path.ends_with('/') ? "" : "/", name);
    }
    while (lexer.accept(",")) parse_integer(lexer);  // Skip the file's time stamp and size.
    return {number, path};
}

void SourceLines::parse_location(Lexer& lexer) {
    const Position position = parse_position(lexer);
    std::optional<u32> inlined_at;
    while (lexer.accept(",")) {
        if (lexer.accept("function_name")) {
            if (!lexer.accept(".debug_str")) lexer.expect(Token::Kind::Word, "a label");
            parse_offset(lexer);
        } else if (lexer.accept("inlined_at")) {
            // The call site may itself be inlined, which only the earlier `.loc` for the call site's position tells us.
            const Position call = parse_position(lexer);
            const auto known = latest_.find(call);
            inlined_at = known != latest_.end() ? known->second : add(call, std::nullopt);
        } else {
            lexer.fail_expecting("function_name or inlined_at");
        }
    }
    current_ = add(position, inlined_at);
}

u32 SourceLines::add(const Position& position, std::optional<u32> inlined_at) {
    const auto [latest, is_new] = latest_.try_emplace(position);
    if (is_new || locations_[latest->second].inlined_at != inlined_at) {
        latest->second = static_cast<u32>(locations_.size());
        locations_.push_back({position[0], position[1], inlined_at});
    }
    return latest->second;
}

std::optional<std::string> SourceLines::describe_current(std::string_view module_text) const {
    if (!current_) return std::nullopt;
    const Location& innermost = locations_[*current_];
    auto place = describe(innermost, module_text);
    if (!innermost.inlined_at) return place;

    const Location* outermost = &innermost;
    while (outermost->inlined_at) outermost = &locations_[*outermost->inlined_at];
    const auto call = describe(*outermost, module_text);
    if (place && call) return fmt::format("{}, inlined at {}", *place, *call);
    return place ? place : call;
}

}  // namespace simt::ptx
