#pragma once

#include <map>
#include <set>

#include "engine/observer.hpp"

namespace simt::analysis {

/// The loads with which a kernel spins on a flag, as in `while (*flag == 0) {}`.
///
/// A polling loop has no effect outside its thread, and ends depending on a strong load that reads the same address in
/// every iteration. This must be found from the code, because a loop whose flag is already set runs only once. The
/// search runs on InlinedCode, so a loop that keeps its variables on the stack or calls small functions is found too.
class PollingLoads {
public:
    explicit PollingLoads(const ir::Kernel& kernel);

    bool contains(const engine::WarpEvent& load) const;

private:
    /// For each load, the chains of calls (innermost first) through which it polls. A function that reads a flag may be
    /// called from a polling loop in one place and not in another. An empty chain matches any caller.
    std::map<engine::CodePoint, std::set<std::vector<engine::CodePoint>>> call_chains_;
};

}  // namespace simt::analysis
