#include "report/terminal/library_calls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "report/wording.hpp"
#include "support/text.hpp"

namespace simt::report {
namespace {

/// Names the most called of one library's functions.
std::string render_library(std::span<const LibraryCalls> functions) {
    constexpr std::size_t kMaxNames = 3;
    const std::size_t named = std::min(functions.size(), kMaxNames);
    std::string text = functions.front().library + ':';
    for (std::size_t i = 0; i < named; ++i)
        text += fmt::format("{} {} ({})", i == 0 ? "" : ",", functions[i].function, functions[i].count);
    if (named < functions.size()) text += " and " + counted(functions.size() - named, "other function");
    return fmt::format("  {}\n", printable(text));
}

}  // namespace

std::string render_library_calls(const RunReport& report, Style style) {
    const std::vector<LibraryCalls> all = report.library_calls();
    if (all.empty()) return "";
    u64 total = 0;
    for (const LibraryCalls& calls : all) total += calls.count;
    std::string text = note(fmt::format("{} ran on the CPU", counted(total, "library call")), style);
    for (auto first = all.begin(); first != all.end();) {
        const auto end = std::ranges::upper_bound(all, first->library, {}, &LibraryCalls::library);
        text += render_library({first, end});
        first = end;
    }
    return text + fmt::format("  {}\n", kLibraryCallCaveat);
}

}  // namespace simt::report
