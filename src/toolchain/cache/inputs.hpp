// The files that a build step read: how each tool lists them, and whether they are still the same.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "toolchain/launch/process.hpp"

namespace simt::toolchain {

/// The included files that the line markers of preprocessed text name, as in `# 1 "file.h" 1`.
Arguments files_in_line_markers(std::string_view text);

/// The prerequisites of one Make rule.
Arguments files_in_make_rule(std::string_view text);
std::string make_rule(const std::string& target, const Arguments& prerequisites);

/// A hash that changes when the content of any of `files` does, or when a file that could shadow one of them appears
/// beside them or in `search_dirs`. Returns nothing if one of them cannot be read.
std::optional<std::string> fingerprint(const Arguments& files, const Arguments& search_dirs);

}  // namespace simt::toolchain
