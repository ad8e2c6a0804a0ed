// Why a request cost more than its ideal, worked out from its lanes' addresses.
#pragma once

#include <optional>
#include <string>

#include "results/trace.hpp"

namespace simt::report {

struct Advice {
    std::string title;
    std::string cause;
    std::string remedy;  ///< May be empty.
};

/// For a shared request with conflicts. `has_rows` if there is reason to think that a long stride is an array's row.
Advice explain_conflicts(const AccessSample& sample, bool has_rows);

/// For a global request with excess sectors. Nothing if no other layout of the data would spare them.
std::optional<Advice> explain_sectors(const AccessSample& sample);

}  // namespace simt::report
