#pragma once

#include <string_view>
#include <vector>

#include "simt/values.hpp"

namespace simt {

/// The name that reports and `--suppress` use for a kind of finding, such as `out-of-bounds`.
std::string_view kind_name(FindingKind kind);

std::vector<FindingKind> all_finding_kinds();

}  // namespace simt
