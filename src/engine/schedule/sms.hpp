#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "device/description.hpp"

namespace simt::engine {

/// What the resident blocks have left free of each SM.
class Sms {
public:
    explicit Sms(const device::Description& device) : free_(device.sm_count, device.sm) {}

    /// Takes room for a block on the first SM from `preferred` on that has it.
    std::optional<u32> place(const device::SmResources& block, u64 preferred) {
        for (std::size_t i = 0; i < free_.size(); ++i) {
            const auto sm = static_cast<u32>((preferred + i) % free_.size());
            if (!fits(block, free_[sm])) continue;
            for (const auto resource : kResources) free_[sm].*resource -= block.*resource;
            return sm;
        }
        return std::nullopt;
    }

    void vacate(const device::SmResources& block, u32 sm) {
        for (const auto resource : kResources) free_[sm].*resource += block.*resource;
    }

private:
    using Resources = device::SmResources;
    static constexpr u32 Resources::*kResources[] = {&Resources::blocks, &Resources::warps, &Resources::shared_bytes};

    static bool fits(const Resources& block, const Resources& room) {
        return std::all_of(std::begin(kResources), std::end(kResources),
                           [&](auto resource) { return block.*resource <= room.*resource; });
    }

    std::vector<Resources> free_;
};

}  // namespace simt::engine
