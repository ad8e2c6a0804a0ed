#pragma once

#include <unordered_map>

#include "analysis/check/finding_log.hpp"
#include "analysis/check/origin_table.hpp"
#include "analysis/check/target.hpp"
#include "analysis/shadow_registers.hpp"

namespace simt::analysis {

/// Follows undefined values through one block: bytes that nothing wrote, and what a shuffle gave from an absent lane.
///
/// They may be moved about freely. What is computed from them is reported once it has an effect, and no sooner, since
/// a compiler may work out a value early and then not choose it.
class UndefinedCheck {
public:
    UndefinedCheck(FindingLog& file, OriginTable& origins, u32 warps) : log_(file), origins_(origins), warps_(warps) {}

    void start();
    void on_guard(const engine::WarpEvent& event) {
        if (is_active(event)) use(event, *event.instruction().guard);
    }
    void on_instruction(const engine::WarpEvent& event) {
        if (is_active(event)) follow(event);
    }
    void on_entry(const engine::WarpEvent& event);
    void on_collective(std::span<const engine::WarpEvent> parts);

    // In undefined_memory.cpp:
    void on_access(const Target& target);
    void on_local_access(const engine::WarpEvent& event, const device::WarpAccess& access);

private:
    /// What is undefined in one lane of a register, or in one byte of local memory.
    struct Taint {
        u64 bits = 0;
        u32 origin = 0;
        u32 line = 0;  ///< Of the last load from shared or global memory.
        bool computed = false;
        u32 stored_on = 0;  ///< The line that put it in local memory.

        explicit operator bool() const { return bits != 0; }
    };

    struct Warp {
        ShadowRegisters<Taint> registers;
        std::unordered_map<u64, Taint> local;  ///< By local_key().
    };

    bool is_active(const engine::WarpEvent& event) const { return warps_[event.warp.warp].registers.in_use(); }
    Taint taint_of(const engine::WarpEvent& event, const ir::Operand& operand, unsigned lane) const;
    void set_result(const engine::WarpEvent& event, std::size_t index, unsigned lane, const Taint& taint);

    void follow(const engine::WarpEvent& event);
    void compute(const engine::WarpEvent& event, isa::Mask lanes);
    void rearrange(const engine::WarpEvent& event, isa::Mask lanes, std::size_t data_sources);
    Taint combine_bits(const engine::WarpEvent& event, unsigned lane, bool is_and) const;
    Taint first_taint(const engine::WarpEvent& event, unsigned lane, std::size_t from = 0) const;
    void pass(const engine::WarpEvent& event, const engine::Frame& from_frame, const std::vector<ir::Operand>& from,
              const engine::Frame& to_frame, const std::vector<ir::Operand>& to);
    void shuffle(std::span<const engine::WarpEvent> parts, isa::Mask group);
    void exchange(std::span<const engine::WarpEvent> parts);
    void multiply(std::span<const engine::WarpEvent> parts);
    void use(const engine::WarpEvent& event, const ir::Operand& operand);
    void report(const engine::WarpEvent& event, const Taint& taint);
    template <class Describe>
    u32 origin_at(const engine::WarpEvent& event, FindingKind kind, Describe describe);

    void load(const Target& target, unsigned lane, bool uses_at_once);
    void store(const Target& target, unsigned lane);
    Taint stored_byte(const engine::WarpEvent& event, unsigned lane, u32 byte) const;
    void add_loaded_byte(const engine::WarpEvent& event, unsigned lane, u32 byte, Taint taint);
    void check_printf(const engine::WarpEvent& event);

    FindingLog& log_;
    OriginTable& origins_;
    std::vector<Warp> warps_;
    std::map<std::pair<FindingKind, u32>, u32> origins_by_line_;
};

template <class Describe>
u32 UndefinedCheck::origin_at(const engine::WarpEvent& event, FindingKind kind, Describe describe) {
    const u32 line = log_.line(event);
    const auto [known, is_new] = origins_by_line_.try_emplace({kind, line});
    if (is_new) {
        known->second = origins_.add(
            {.kind = kind, .message = describe(), .locations = {log_.location(line)}, .kernel = log_.kernel_name});
    }
    return known->second;
}

}  // namespace simt::analysis
