#pragma once

#include <memory>
#include <utility>

#include "engine/observer.hpp"

namespace simt::analysis {

/// Tells apart the bytes of one warp's local memory.
inline u64 local_key(Address address, unsigned lane) { return address * kWarpSize + lane; }

/// Where an argument, parameter or result lies in local memory. Its size is 0 if it is in a register.
struct FrameBytes {
    Address address = 0;
    u64 size = 0;
};

inline FrameBytes frame_bytes(const engine::Frame& frame, const ir::Operand& operand) {
    if (operand.kind != ir::Operand::Kind::Local) return {};
    const ir::Variable& local = frame.code->function->locals[operand.index];
    return {engine::kFirstLocalAddress + frame.local_begin + local.address, local.size};
}

/// A note on some lanes of some of one warp's registers. Registers that never had one cost nothing.
template <class Note>
class ShadowRegisters {
public:
    /// False only if no register has a note.
    bool in_use() const { return in_use_; }

    void clear() {
        if (!std::exchange(in_use_, false)) return;
        for (u32 depth = 0; depth < frames_.size(); ++depth) clear_frame(depth, isa::kAllLanes);
    }

    void clear_frame(u32 depth, isa::Mask lanes) {
        if (depth >= frames_.size()) return;
        for (Register& shadow : frames_[depth]) shadow.noted &= ~lanes;
    }

    isa::Mask noted(u32 depth, const ir::Operand& operand) const {
        return has(depth, operand) ? frames_[depth][operand.index].noted : 0;
    }

    /// An empty note if the lane has none.
    Note get(u32 depth, const ir::Operand& operand, unsigned lane) const {
        return (noted(depth, operand) >> lane & 1) != 0 ? (*frames_[depth][operand.index].notes)[lane] : Note{};
    }

    void set(u32 depth, const ir::Operand& operand, unsigned lane, const Note& note) {
        if (!note) return erase(depth, operand, isa::kLaneBit[lane]);
        if (!operand.is_register()) return;
        if (depth >= frames_.size()) frames_.resize(depth + 1);
        if (operand.index >= frames_[depth].size()) frames_[depth].resize(operand.index + 1);
        Register& shadow = frames_[depth][operand.index];
        if (!shadow.notes) shadow.notes = std::make_unique<std::array<Note, kWarpSize>>();
        (*shadow.notes)[lane] = note;
        shadow.noted |= isa::kLaneBit[lane];
        in_use_ = true;
    }

    void erase(u32 depth, const ir::Operand& operand, isa::Mask lanes) {
        if (has(depth, operand)) frames_[depth][operand.index].noted &= ~lanes;
    }

private:
    struct Register {
        isa::Mask noted = 0;
        std::unique_ptr<std::array<Note, kWarpSize>> notes;
    };

    bool has(u32 depth, const ir::Operand& operand) const {
        return operand.is_register() && depth < frames_.size() && operand.index < frames_[depth].size();
    }

    /// By depth of call: frames of one depth never share a lane.
    std::vector<std::vector<Register>> frames_;
    bool in_use_ = false;
};

}  // namespace simt::analysis
