// Explains from the lanes' addresses why a memory request cost more than it had to, and suggests a fix.
#pragma once

#include <optional>
#include <string>

#include "results/trace.hpp"

namespace simt::report {

struct Advice {
    std::string title;
    std::string cause;
    std::string remedy;  ///< Empty if there is no fix to suggest.
};

/// Explains a shared request's bank conflicts. `has_rows` says that a long stride is probably the length of an array's
/// row.
Advice explain_conflicts(const AccessSample& sample, bool has_rows);

/// Explains a global request's excess sectors. Returns nothing if no other layout of the data would avoid them.
std::optional<Advice> explain_sectors(const AccessSample& sample);

}  // namespace simt::report
