#include "engine/launch.hpp"

#include <algorithm>

namespace simt::engine {

void LaunchResult::add_stray(Fault stray) {
    const auto known =
        std::find_if(strays.begin(), strays.end(), [&](const Fault& other) { return other.site == stray.site; });
    if (known == strays.end()) return strays.push_back(std::move(stray));
    const u64 count = known->count + stray.count;
    if (stray.block < known->block) *known = std::move(stray);
    known->count = count;
}

void LaunchResult::merge(LaunchResult&& other) {
    if (other.fault && (!fault || other.fault->block < fault->block)) fault = std::move(other.fault);
    for (Fault& stray : other.strays) add_stray(std::move(stray));
    std::move(other.output.begin(), other.output.end(), std::back_inserter(output));
    if (failure.empty()) failure = std::move(other.failure);
}

}  // namespace simt::engine
