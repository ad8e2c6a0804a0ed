#include "report/html/source_lines.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "report/html/json_text.hpp"
#include "support/failure.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace simt::report::page {
namespace {

constexpr std::uintmax_t kLargestFile = 64 << 20;
constexpr std::size_t kLongestLine = 500;

/// Removes the first line from `text` and returns it. LF, CRLF and a lone CR each end a line.
std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    if (text.starts_with('\r')) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
    return line;
}

SourceLines pick_lines(std::string_view text, const std::set<int>& wanted, int context) {
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    SourceLines lines;
    int number = 0;
    while (!text.empty()) {
        const std::string_view line = take_line(text);
        const auto nearest = wanted.lower_bound(++number - context);
        if (nearest == wanted.end()) break;
        if (*nearest <= number + context) lines.text[number] = shortened(line, kLongestLine);
    }
    if (wanted.upper_bound(number) != wanted.end()) {
        lines.why_missing = fmt::format("has only {}, so it is not the one that was compiled", counted(number, "line"));
    }
    return lines;
}

}  // namespace

SourceLines read_source_lines(const std::string& path, const std::set<int>& wanted, int context) {
    // file_size() fails for anything but a regular file, so this never blocks on a pipe.
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error) return {.why_missing = "was not found"};
    if (size > kLargestFile) return {.why_missing = "is too large to show"};
    try {
        return pick_lines(read_file(path), wanted, context);
    } catch (const Failure&) {
        return {.why_missing = "could not be read"};
    }
}

}  // namespace simt::report::page
