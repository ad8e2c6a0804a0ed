#pragma once

#include <set>

#include "analysis/line_table.hpp"
#include "ir/analysis/arrays.hpp"

namespace simt::analysis {

/// What the checks can know of a kernel before it runs.
class KernelFacts {
public:
    explicit KernelFacts(const LineTable& table);

    const LineTable& lines;
    const ir::ArrayTable arrays;

    bool has_barriers() const { return has_barriers_; }
    /// Whether any instruction reads what this one yields.
    bool is_result_used(const engine::WarpEvent& event) const;
    /// Whether it is a load in a loop that does nothing but wait for the value to change.
    bool polls(engine::CodePoint load) const { return polling_.contains(load); }

private:
    std::set<engine::CodePoint> polling_;
    bool has_barriers_ = false;
    std::vector<std::vector<bool>> is_read_;  ///< By function and register.
};

}  // namespace simt::analysis
