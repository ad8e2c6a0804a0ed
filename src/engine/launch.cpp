#include "engine/launch.hpp"

#include <algorithm>

namespace simt::engine {

void LaunchResult::add_out_of_bounds(Fault access) {
    const auto known = std::find_if(out_of_bounds.begin(), out_of_bounds.end(),
                                    [&](const Fault& other) { return other.backtrace == access.backtrace; });
    if (known == out_of_bounds.end()) return out_of_bounds.push_back(std::move(access));
    const u64 count = known->count + access.count;
    if (access.block < known->block) *known = std::move(access);
    known->count = count;
}

void LaunchResult::merge(LaunchResult&& other) {
    if (other.fault && (!fault || other.fault->block < fault->block)) fault = std::move(other.fault);
    for (Fault& access : other.out_of_bounds) add_out_of_bounds(std::move(access));
    std::move(other.output.begin(), other.output.end(), std::back_inserter(output));
    if (failure.empty()) failure = std::move(other.failure);
}

}  // namespace simt::engine
