// cp.async and mbarrier. A copy is made at once, which is one of the orders that PTX allows.
#include <fmt/core.h>

#include "ir/expand/expander.hpp"

namespace simt::ir {
namespace {

using isa::Type;
using Operands = Expander::Operands;

constexpr u64 kBulkUnit = 16;

void arrive(Expander& parts, const std::string& order, Expander::Place barrier, Operand arrivals, Operand bytes,
            Operand token = {.type = Type::B64}) {
    const bool is_wide = parts.says("cluster") || parts.says("bulk");
    parts.access(fmt::format("atom{}{}{}.b64", order, is_wide ? ".cluster" : ".cta",
                             parts.says("arrive_drop") ? ".simt_drop" : ".simt_arrive"),
                 barrier, {token}, {arrivals, bytes});
}

void copy(Expander& parts, Type type, const Operands& values, Expander::Place to, Expander::Place from,
          std::optional<Operand> reads) {
    if (reads) {
        for (const Operand& value : values) parts.add("mov.b32", {value}, {Expander::constant(0)});
    }
    Instruction& load = parts.load(type, from, values);
    load.guard = reads;
    load.is_async = true;
    parts.store(type, to, values).is_async = true;
}

/// A source shorter than the copy, but not empty, is rare enough to go byte by byte.
void copy_start(Expander& parts, Expander::Place to, Expander::Place from, Operand size, u64 bytes) {
    const Operand is_whole_or_empty = parts.value(
        "setp.ge.u32", {parts.value("sub.u32", {size, Expander::constant(1)}), Expander::constant(bytes - 1)});
    constexpr u32 kPartsPerByte = 3;
    parts.branch(is_whole_or_empty, parts.next() + 1 + kPartsPerByte * static_cast<u32>(bytes - 1));
    for (s64 i = 0; i + 1 < static_cast<s64>(bytes); ++i) {
        const Operand is_inside = parts.value("setp.gt.u32", {size, Expander::constant(static_cast<u64>(i))});
        const Operand byte = parts.temporary(Type::B32);
        for (const bool loads : {true, false}) {
            Instruction& part = loads ? parts.load(Type::B8, from + i, {byte}) : parts.store(Type::B8, to + i, {byte});
            part.guard = is_inside;
            part.is_async = part.is_uncounted = true;
        }
    }
}

void spell_out_small_copy(Expander& parts) {
    const Operand size = parts.source(2, Type::U32);
    if (size.kind != Operand::Kind::Constant || (size.value != 4 && size.value != 8 && size.value != 16))
        parts.culprit().invalid("a copy is of 4, 8 or 16 bytes");
    const Expander::Place to = parts.place(0, "shared");
    const Expander::Place from = parts.place(1, "global");
    const Operands words = parts.temporaries(Type::B32, size.value / 4);
    if (parts.operand_count() - (parts.says("L2::cache_hint") ? 1 : 0) < 4)
        return copy(parts, Type::B32, words, to, from, {});
    if (parts.is_predicate(3)) return copy(parts, Type::B32, words, to, from, negated(parts.source(3, Type::Pred)));

    const Operand available = parts.source(3, Type::U32);
    if (available.kind == Operand::Kind::Constant && available.value >= size.value)
        return copy(parts, Type::B32, words, to, from, {});
    copy(parts, Type::B32, words, to, from, parts.value("setp.ge.u32", {available, size}));
    copy_start(parts, to, from, available, size.value);
}

void spell_out_bulk_copy(Expander& parts) {
    const bool to_global = parts.says("bulk_group");
    const Operand size = parts.source(2, Type::U32);
    const Operand done = parts.value("mov.u32", {Expander::constant(0)});
    const u32 again = parts.next();
    const Operand is_left = parts.value("setp.lt.u32", {done, size});
    const auto advanced = [&](Expander::Place place) {
        place.base = parts.value(isa::bits_of(place.base.type) == 64 ? "mad.wide.u32" : "mad.lo.u32",
                                 {done, Expander::constant(1), place.base});
        return place;
    };
    const Expander::Place to = advanced(parts.place(0, to_global ? "global" : "shared"));
    const Expander::Place from = advanced(parts.place(1, parts.says("global") && !to_global ? "global" : "shared"));
    const Operands words = parts.temporaries(Type::B32, kBulkUnit / 4);
    for (const bool loads : {true, false}) {
        Instruction& part = loads ? parts.load(Type::B32, from, words) : parts.store(Type::B32, to, words);
        part.guard = is_left;
        part.is_async = part.is_uncounted = true;
    }
    parts.add("add.u32", {done}, {done, Expander::constant(kBulkUnit)});
    parts.branch(is_left, again);
    parts.add("simt_hand_over_copies", {}, {});
    if (to_global) return;
    arrive(parts, ".release", parts.place(3, "shared"), Expander::constant(0), parts.value("neg.s32", {size}));
}

void spell_out_test(Expander& parts) {
    const Operand state = parts.temporary(Type::B64);
    const std::string opcode = fmt::format("ld{}{}.b64", parts.says("relaxed") ? ".relaxed" : ".acquire",
                                           parts.says("cluster") ? ".cluster" : ".cta");
    // How often a thread has to ask depends on the order in which warps run.
    parts.access(opcode, parts.place(1), {state}, {}).is_uncounted = true;
    const bool by_parity = parts.says("parity");
    parts.add(by_parity ? "simt_phase_is_over.parity" : "simt_phase_is_over", {parts.result(0, Type::Pred)},
              {state, parts.source(2, by_parity ? Type::B32 : Type::B64)});
}

}  // namespace

void spell_out_copy(Expander& parts) { parts.says("bulk") ? spell_out_bulk_copy(parts) : spell_out_small_copy(parts); }

void spell_out_memory_barrier(Expander& parts) {
    const Operand none = Expander::constant(0);
    const Operand one = Expander::constant(1);
    if (parts.says("init")) {
        parts.store(Type::B64, parts.place(0), {parts.value("simt_new_barrier", {parts.source(1, Type::U32)})});
    } else if (parts.says("test_wait") || parts.says("try_wait")) {
        spell_out_test(parts);
    } else if (parts.says("cp")) {
        // Without .noinc it adds an arrival to expect, and makes that one when the copies are done.
        parts.add("simt_hand_over_copies", {}, {});
        arrive(parts, ".release", parts.place(0), parts.says("noinc") ? one : none, none);
    } else if (parts.says("arrive") || parts.says("arrive_drop")) {
        const Operand count = parts.operand_count() > 2 ? parts.source(2, Type::U32) : one;
        const bool is_bytes = parts.says("expect_tx");
        arrive(parts, parts.says("relaxed") ? ".relaxed" : ".release", parts.place(1), is_bytes ? one : count,
               is_bytes ? count : none, parts.result(0, Type::B64));
    } else {
        const Operand bytes = parts.source(1, Type::U32);
        arrive(parts, ".relaxed", parts.place(0), none,
               parts.says("expect_tx") ? bytes : parts.value("neg.s32", {bytes}));
    }
}

}  // namespace simt::ir
