// Whole-file input and output. Each function throws a Failure that names the path and the cause.
#pragma once

#include <string>
#include <string_view>

namespace simt {

std::string read_file(const std::string& path);

/// Replaces the file atomically. A pipe or a device is written to instead, since it cannot be replaced.
void replace_file(const std::string& path, std::string_view content);

/// Creates the file if it does not exist.
void append_to_file(const std::string& path, std::string_view content);

}  // namespace simt
