// The files that a build step read: how each tool lists them, and whether they are still the same.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "toolchain/launch/process.hpp"

namespace simt::toolchain {

/// The files that the line markers of preprocessed text enter.
Arguments files_in_line_markers(std::string_view text);

/// The prerequisites of one Make rule.
Arguments files_in_make_rule(std::string_view text);
std::string make_rule(const std::string& target, const Arguments& prerequisites);

/// Changes with the content of any of `files`, and when a file that could be found instead of one of them appears
/// beside them or in `search_dirs`. Nothing if one cannot be read.
std::optional<std::string> fingerprint(const Arguments& files, const Arguments& search_dirs);

}  // namespace simt::toolchain
