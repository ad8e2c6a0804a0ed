#include "report/terminal.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iomanip>

#include "report/run_report.hpp"
#include "support/text.hpp"

namespace simt::report {
namespace {

constexpr const char* kBold = "1";
constexpr const char* kRed = "1;31";
constexpr const char* kMagenta = "1;35";
constexpr const char* kCyan = "1;36";
constexpr std::size_t kMaxSourceBytes = 240;

std::string paint(std::string_view text, const char* colour, Style style) {
    return style == Style::Colour ? concat("\x1b[", colour, 'm', text, "\x1b[0m") : std::string(text);
}

/// Users' text must not be able to steer the terminal.
std::string printable(std::string_view text) {
    std::string result(text);
    for (char& c : result) {
        if ((static_cast<unsigned char>(c) < ' ' && c != '\t' && c != '\n') || c == '\x7f') c = '?';
    }
    return result;
}

std::string place(const SourceLocation& location) {
    if (location.file.empty()) return "simt:";
    std::error_code error;
    const std::string here = std::filesystem::current_path(error).string() + '/';
    std::string file = std::filesystem::path(location.file).lexically_normal();
    if (!error && file.starts_with(here)) file.erase(0, here.size());
    return printable(file) + (location.line > 0 ? concat(':', location.line, ':') : ":");
}

std::string source_line(const SourceLocation& location) {
    std::error_code error;
    if (location.line <= 0 || !std::filesystem::is_regular_file(location.file, error)) return "";
    std::ifstream file(location.file, std::ios::binary);
    std::string text;
    for (int line = 0; line < location.line; ++line) {
        if (!std::getline(file, text)) return "";
    }
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    if (text.ends_with('\r')) text.pop_back();
    if (text.size() > kMaxSourceBytes) {
        std::size_t end = kMaxSourceBytes;
        while (end > 0 && (text[end] & 0xc0) == 0x80) --end;  // Not inside a character.
        text = text.substr(0, end) + "...";
    }
    return concat(std::setw(5), location.line, " | ", printable(text), '\n');
}

std::string heading(const SourceLocation& location, const char* label, const char* colour, std::string_view text,
                    Style style) {
    return concat(paint(place(location), kBold, style), ' ', paint(label, colour, style), ' ', text, '\n');
}

SourceLocation first_location(const Finding& finding) {
    return finding.locations.empty() ? SourceLocation{} : finding.locations.front();
}

}  // namespace

Style stderr_style() {
    const char* terminal = std::getenv("TERM");
    const char* no_colour = std::getenv("NO_COLOR");
    const bool refused =
        (no_colour != nullptr && *no_colour != '\0') || terminal == nullptr || std::string_view(terminal) == "dumb";
    return isatty(STDERR_FILENO) == 1 && !refused ? Style::Colour : Style::Plain;
}

std::string render_finding(const Finding& finding, Style style) {
    const std::string message = printable(finding.message);
    const std::vector<std::string_view> lines = split(message, '\n');
    const std::string summary =
        concat(paint(lines.empty() ? "" : lines.front(), kBold, style), " [", kind_name(finding.kind), ']');
    const SourceLocation first = first_location(finding);

    std::string text = finding.ended_launch ? heading(first, "error:", kRed, summary, style)
                                            : heading(first, "warning:", kMagenta, summary, style);
    text += source_line(first);
    if (message.find(finding.kernel) == std::string::npos)
        text += concat("  in kernel ", printable(finding.kernel), '\n');
    for (std::size_t i = 1; i < lines.size(); ++i) text += concat("  ", lines[i], '\n');
    if (finding.count > 1) text += concat("  this is one of ", finding.count, " cases.\n");
    for (std::size_t i = 1; i < finding.locations.size(); ++i) {
        const SourceLocation& related = finding.locations[i];
        if (related.file.empty()) continue;
        const std::string source = source_line(related);
        const bool is_launch = source.find("<<<") != std::string::npos || source.find("launch(") != std::string::npos;
        text += heading(related, "note:", kCyan, is_launch ? "launched here" : "related line", style) + source;
    }
    return text;
}

std::string render_total(const Finding& finding, Style style) {
    return heading(first_location(finding), "note:", kCyan,
                   concat(finding.count, " cases in all [", kind_name(finding.kind), ']'), style);
}

std::string render_failure(std::string_view message, Style style) {
    return heading({}, "error:", kRed, printable(message), style);
}

void print(std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stderr);
    std::fflush(stderr);
}

}  // namespace simt::report
