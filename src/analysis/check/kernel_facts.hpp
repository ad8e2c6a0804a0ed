#pragma once

#include "analysis/check/polling_loops.hpp"
#include "analysis/check/unused_loads.hpp"
#include "analysis/line_table.hpp"
#include "ir/analysis/arrays.hpp"

namespace simt::analysis {

/// The results of static analysis that the checks need. They are computed once for a kernel, and shared by its
/// launches.
class KernelFacts {
public:
    explicit KernelFacts(const LineTable& table);

    const LineTable& lines;
    const ir::ArrayTable arrays;
    const PollingLoads polling_loads;
    const UnusedLoads unused_loads;

    bool has_barriers() const { return has_barriers_; }
    /// Whether any instruction reads a result of the event's instruction.
    bool is_result_used(const engine::WarpEvent& event) const;

private:
    bool has_barriers_ = false;
    std::vector<std::vector<bool>> is_read_;  ///< Indexed by function, then by register.
};

}  // namespace simt::analysis
