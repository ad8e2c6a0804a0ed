#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "device/description.hpp"

namespace simt::engine {

/// Tracks the resources that resident blocks leave free on each SM.
class SmAllocator {
public:
    explicit SmAllocator(const device::Description& device) : free_(device.sm_count, device.sm) {}

    /// Reserves resources for a block on the first SM, starting at `preferred`, that has enough.
    std::optional<u32> place(const device::SmResources& block, u64 preferred) {
        for (std::size_t i = 0; i < free_.size(); ++i) {
            const auto sm = static_cast<u32>((preferred + i) % free_.size());
            if (!fits(block, free_[sm])) continue;
            for (const auto resource : kResources) free_[sm].*resource -= block.*resource;
            return sm;
        }
        return std::nullopt;
    }

    void release(const device::SmResources& block, u32 sm) {
        for (const auto resource : kResources) free_[sm].*resource += block.*resource;
    }

private:
    using Resources = device::SmResources;
    static constexpr u32 Resources::*kResources[] = {&Resources::blocks, &Resources::warps, &Resources::shared_bytes};

    static bool fits(const Resources& block, const Resources& available) {
        return std::all_of(std::begin(kResources), std::end(kResources),
                           [&](auto resource) { return block.*resource <= available.*resource; });
    }

    std::vector<Resources> free_;
};

}  // namespace simt::engine
