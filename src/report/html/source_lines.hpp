#pragma once

#include <map>
#include <set>
#include <string>

namespace simt::report::page {

struct SourceLines {
    std::map<int, std::string> text;  ///< Each line by its number, without its line end, and shortened if it is long.
    std::string why_missing;          ///< Why a wanted line is missing, if one is.
};

/// Reads the `wanted` lines of a file and `context` lines on either side of each, numbered as a compiler numbers them.
SourceLines read_source_lines(const std::string& path, const std::set<int>& wanted, int context);

}  // namespace simt::report::page
