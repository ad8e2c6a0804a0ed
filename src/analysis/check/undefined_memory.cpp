// Undefined values on their way from and to memory.
#include <fmt/core.h>

#include <cstring>

#include "analysis/check/undefined.hpp"

namespace simt::analysis {
namespace {

using engine::WarpEvent;
using isa::Mask;
using memory::kNeverWritten;
using memory::kWritten;

/// A byte's other marks say which origin it is a copy of.
constexpr u32 kFirstOriginMark = kWritten + 1;

u8 mark_of(u32 origin) {
    return origin <= 0xff - kFirstOriginMark ? static_cast<u8>(origin + kFirstOriginMark) : kNeverWritten;
}

/// Calls `visit` with an integer of the width, or of 8 bytes for wider accesses, that is all kWritten.
template <class Visit>
auto with_written_unit(u32 width, Visit visit) {
    constexpr u64 kAll = u64{kWritten} * 0x0101'0101'0101'0101;
    if (width == 4) return visit(static_cast<u32>(kAll));
    if (width >= 8) return visit(kAll);
    return width == 2 ? visit(static_cast<u16>(kAll)) : visit(static_cast<u8>(kAll));
}

Mask lanes_with_unwritten_bytes(const Target& target) {
    return with_written_unit(target.access.width, [&](auto written) {
        Mask lanes = 0;
        for (u32 at = 0; at < target.access.width; at += sizeof written) {
            lanes |= isa::lanes_where(target.lanes, [&](unsigned lane) {
                return std::memcmp(target.marks + target.offset(lane) + at, &written, sizeof written) != 0;
            });
        }
        return lanes;
    });
}

void mark_written(const Target& target) {
    with_written_unit(target.access.width, [&](auto written) {
        for (u32 at = 0; at < target.access.width; at += sizeof written) {
            for (const unsigned lane : isa::Lanes(target.lanes))
                std::memcpy(target.marks + target.offset(lane) + at, &written, sizeof written);
        }
    });
}

}  // namespace

void UndefinedCheck::on_access(const Target& target) {
    const WarpEvent& event = target.event;
    const ir::Instruction& access = event.instruction();
    Mask unwritten = target.lanes;
    if (access.operation() != isa::Operation::Store && target.marks != nullptr) {
        unwritten = lanes_with_unwritten_bytes(target);
        const bool uses_at_once =
            access.operation() == isa::Operation::Atomic && access.form->atomic != isa::AtomicOp::Exchange;
        for (const unsigned lane : isa::Lanes(unwritten)) load(target, lane, uses_at_once);
    }
    if (access.operation() == isa::Operation::Load) return;
    // Launches on other host threads may share an atomic's word, and read its marks.
    if (target.marks != nullptr && unwritten != 0) mark_written(target);
    if (access.operation() != isa::Operation::Store || !is_active(event)) return;
    Mask tainted = 0;
    for (const ir::Operand& value : std::span(access.sources).subspan(1))
        tainted |= warps_[event.warp.warp].registers.noted(event.frame->depth, value);
    for (const unsigned lane : isa::Lanes(tainted & target.lanes)) store(target, lane);
}

void UndefinedCheck::load(const Target& target, unsigned lane, bool uses_at_once) {
    const WarpEvent& event = target.event;
    for (u32 byte = 0; byte < target.access.width; ++byte) {
        const u8 mark = target.marks[target.offset(lane) + byte];
        if (mark == kWritten) continue;
        const auto describe = [&] {
            const bool is_shared = target.space == ir::Space::Shared;
            return fmt::format(
                "use of unwritten {} memory in kernel {}\n{} reads {}\n{}", is_shared ? "shared" : "global",
                log_.kernel_name, log_.thread(event, lane),
                log_.place(target.space, target.access.addresses[lane] + byte),
                is_shared ? "no thread of the block has written there, and shared memory does not start as zero"
                          : "no copy, fill or kernel has written there, and cudaMalloc does not clear memory");
        };
        const u32 origin =
            mark == kNeverWritten ? origin_at(event, FindingKind::Uninitialized, describe) : mark - kFirstOriginMark;
        const Taint taint{0xff, origin, log_.line(event)};
        if (uses_at_once) return report(event, taint);
        add_loaded_byte(event, lane, byte, taint);
    }
}

void UndefinedCheck::store(const Target& target, unsigned lane) {
    for (u32 byte = 0; byte < target.access.width; ++byte) {
        const Taint taint = stored_byte(target.event, lane, byte);
        if (taint.computed) return report(target.event, taint);
        // A byte with a bit field set counts as written.
        if (taint.bits == 0xff && target.marks != nullptr)
            target.marks[target.offset(lane) + byte] = mark_of(taint.origin);
    }
}

UndefinedCheck::Taint UndefinedCheck::stored_byte(const WarpEvent& event, unsigned lane, u32 byte) const {
    const std::vector<ir::Operand>& sources = event.instruction().sources;
    const u32 element_bytes = isa::bytes_of(sources[1].type);
    Taint taint = taint_of(event, sources[1 + byte / element_bytes], lane);
    taint.bits = taint.bits >> byte % element_bytes * 8 & 0xff;
    return taint ? taint : Taint{};
}

void UndefinedCheck::add_loaded_byte(const WarpEvent& event, unsigned lane, u32 byte, Taint taint) {
    const std::vector<ir::Operand>& results = event.instruction().results;
    const u32 element_bytes = isa::bytes_of(results[0].type);
    const u32 element = byte / element_bytes;
    taint.bits = taint.bits << byte % element_bytes * 8 | taint_of(event, results[element], lane).bits;
    set_result(event, element, lane, taint);
}

/// Local memory holds variables and arguments, so it keeps all that a register would.
void UndefinedCheck::on_local_access(const WarpEvent& event, const device::WarpAccess& access) {
    if (!is_active(event)) return;
    std::unordered_map<u64, Taint>& local = warps_[event.warp.warp].local;
    for (const unsigned lane : isa::Lanes(access.mask)) {
        for (u32 byte = 0; byte < access.width; ++byte) {
            const u64 key = local_key(access.addresses[lane] + byte, lane);
            if (access.style == device::AccessStyle::Load) {
                if (const auto found = local.find(key); found != local.end())
                    add_loaded_byte(event, lane, byte, found->second);
            } else if (Taint taint = stored_byte(event, lane, byte)) {
                taint.stored_on = log_.line(event);
                local[key] = taint;
            } else if (!local.empty()) {
                local.erase(key);
            }
        }
    }
}

/// The arguments are in a buffer in local memory, where the same line has just put them.
void UndefinedCheck::check_printf(const WarpEvent& event) {
    constexpr u64 kLargestBuffer = 32 * sizeof(u64);
    const std::unordered_map<u64, Taint>& local = warps_[event.warp.warp].local;
    const u32 line = log_.line(event);
    for (const unsigned lane : isa::Lanes(local.empty() ? 0 : event.active)) {
        const Address buffer = event.value(1, lane) - memory::kLocalWindow;
        for (u64 byte = 0; byte < kLargestBuffer; ++byte) {
            const auto found = local.find(local_key(buffer + byte, lane));
            if (found == local.end() || found->second.stored_on != line) continue;
            report(event, found->second);
            break;
        }
    }
}

}  // namespace simt::analysis
