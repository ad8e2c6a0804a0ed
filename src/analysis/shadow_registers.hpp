// Shadow state for the values that a warp holds privately, for analyses that track something alongside each value.
#pragma once

#include <memory>
#include <utility>

#include "engine/observer.hpp"

namespace simt::analysis {

/// A key for one byte of one lane's local memory, unique within a warp.
inline u64 local_key(Address address, unsigned lane) { return address * kWarpSize + lane; }

/// Where a call's argument, parameter or result lies in local memory. The size is 0 if it is passed in a register.
struct FrameBytes {
    Address address = 0;
    u64 size = 0;
};

inline FrameBytes frame_bytes(const engine::Frame& frame, const ir::Operand& operand) {
    if (operand.kind != ir::Operand::Kind::Local) return {};
    const ir::Variable& local = frame.code->function->locals[operand.index];
    return {engine::kFirstLocalAddress + frame.local_begin + local.address, local.size};
}

/// A shadow value for each lane of each register of one warp. Storage is sparse: a register costs nothing until one of
/// its lanes gets a shadow. A `Shadow` converts to false when it is empty, as a default-constructed one must be.
template <class Shadow>
class ShadowRegisters {
public:
    /// If this is false, every shadow is empty.
    bool in_use() const { return in_use_; }

    void clear() {
        if (!std::exchange(in_use_, false)) return;
        for (u32 depth = 0; depth < frames_.size(); ++depth) clear_frame(depth, isa::kAllLanes);
    }

    void clear_frame(u32 depth, isa::Mask lanes) {
        if (depth >= frames_.size()) return;
        for (Register& reg : frames_[depth]) reg.lanes &= ~lanes;
    }

    /// The lanes in which the operand's shadow is not empty. `depth` is the call depth of its frame.
    isa::Mask shadowed_lanes(u32 depth, const ir::Operand& operand) const {
        return has(depth, operand) ? frames_[depth][operand.index].lanes : 0;
    }

    Shadow get(u32 depth, const ir::Operand& operand, unsigned lane) const {
        return (shadowed_lanes(depth, operand) >> lane & 1) != 0 ? (*frames_[depth][operand.index].shadows)[lane]
                                                                 : Shadow{};
    }

    /// Does nothing if the operand is not a register.
    void set(u32 depth, const ir::Operand& operand, unsigned lane, const Shadow& shadow) {
        if (!shadow) return erase(depth, operand, isa::kLaneBit[lane]);
        if (!operand.is_register()) return;
        if (depth >= frames_.size()) frames_.resize(depth + 1);
        if (operand.index >= frames_[depth].size()) frames_[depth].resize(operand.index + 1);
        Register& reg = frames_[depth][operand.index];
        if (!reg.shadows) reg.shadows = std::make_unique<std::array<Shadow, kWarpSize>>();
        (*reg.shadows)[lane] = shadow;
        reg.lanes |= isa::kLaneBit[lane];
        in_use_ = true;
    }

    void erase(u32 depth, const ir::Operand& operand, isa::Mask lanes) {
        if (has(depth, operand)) frames_[depth][operand.index].lanes &= ~lanes;
    }

private:
    struct Register {
        isa::Mask lanes = 0;  ///< The lanes whose entry in `shadows` is valid.
        std::unique_ptr<std::array<Shadow, kWarpSize>> shadows;
    };

    bool has(u32 depth, const ir::Operand& operand) const {
        return operand.is_register() && depth < frames_.size() && operand.index < frames_[depth].size();
    }

    /// Indexed by call depth, then by register. Divergent lanes may be in different functions at one depth, but each
    /// lane is in only one of them, so they can share an entry.
    std::vector<std::vector<Register>> frames_;
    bool in_use_ = false;
};

}  // namespace simt::analysis
