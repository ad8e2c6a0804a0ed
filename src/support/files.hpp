// Whole-file input and output. Each function throws a Failure that names the path and the cause.
#pragma once

#include <string>
#include <string_view>

namespace simt {

std::string read_file(const std::string& path);

/// Readers see the old content or the new, never a part. A pipe or a device is written to, not replaced.
void replace_file(const std::string& path, std::string_view content);

/// Creates the file if need be.
void append_to_file(const std::string& path, std::string_view content);

}  // namespace simt
