#include "backend/command.hpp"

#include <limits>

#include "support/overloaded.hpp"

namespace simt::backend {

u64 MemoryAccess::bytes_spanned() const {
    if (extent.empty()) return 0;
    u64 rows = 0;
    u64 slices = 0;
    u64 total = 0;
    const bool overflow = __builtin_mul_overflow(extent.rows - 1, place.row_pitch, &rows) ||
                          __builtin_mul_overflow(extent.slices - 1, place.slice_pitch, &slices) ||
                          __builtin_add_overflow(rows, slices, &total) ||
                          __builtin_add_overflow(total, extent.width, &total);
    return overflow ? std::numeric_limits<u64>::max() : total;
}

MemoryEffects Command::memory_effects() const {
    MemoryEffects effects;
    const auto add = [&](Access access, Pitched place, Extent extent) {
        if (!extent.empty()) effects.accesses.push_back({access, place, extent});
    };
    std::visit(Overloaded{
                   [&](const Copy& copy) {
                       add(Access::Write, copy.to, copy.extent);
                       add(Access::Read, copy.from, copy.extent);
                   },
                   [&](const Fill& fill) { add(Access::Write, fill.to, fill.extent); },
                   [&](const Allocate& memory) { add(Access::Write, {memory.address}, {memory.size}); },
                   [&](const Free& memory) { add(Access::Write, {memory.address}, {memory.size}); },
                   [&](const WaitValue& wait) { add(Access::Read, {wait.address}, {wait.bytes}); },
                   [&](const Launch&) { effects.runs_user_code = true; },
                   [&](const HostCall&) { effects.runs_user_code = true; },
                   [&](const LibraryCall&) { effects.runs_user_code = true; },
                   [&](const Conditional&) { effects.runs_user_code = true; },
                   [](const RecordEvent&) {},
                   [](const WaitEvent&) {},
               },
               operation);
    return effects;
}

bool Command::is_no_op() const {
    if (!after.empty()) return false;
    if (const auto* copy = as<Copy>()) return copy->extent.empty();
    if (const auto* fill = as<Fill>()) return fill->extent.empty();
    return as<WaitEvent>() != nullptr || as<Allocate>() != nullptr || as<Free>() != nullptr;
}

}  // namespace simt::backend
