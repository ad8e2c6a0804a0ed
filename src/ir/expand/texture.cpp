// tex, tld4, suld and sust.
#include <fmt/core.h>

#include "ir/expand/expander.hpp"

namespace simt::ir {
namespace {

using isa::Type;
using Operands = Expander::Operands;

/// The object, a layer and three coordinates, from `[object, {layer, x, y}]`.
Operands position(Expander& parts, std::size_t index, Type type) {
    const ptx::Operand& written = parts.written(index);
    if (written.kind != ptx::Operand::Kind::Address || written.elements.size() != 1)
        parts.culprit().unsupported("simt takes a texture or surface object and its coordinates, with no sampler");
    const bool is_layered = parts.says("a1d") || parts.says("a2d");
    const std::size_t used = (parts.says("3d")                        ? 3
                              : parts.says("2d") || parts.says("a2d") ? 2
                                                                      : 1) +
                             (is_layered ? 1 : 0);
    Operands all = parts.sources({.name = written.name}, Type::B64, 1);
    if (!is_layered) all.push_back(Expander::constant(0));
    const Operands given = parts.sources(written.elements[0], type, used == 3 ? 4 : used);
    all.insert(all.end(), given.begin(), given.begin() + static_cast<std::ptrdiff_t>(used));
    all.resize(5, Expander::constant(0));
    return all;
}

void spell_out_fetch(Expander& parts) {
    // A texture has one level here, so a level of detail or a gradient changes nothing.
    if (parts.operand_count() > (parts.says("grad")    ? 4
                                 : parts.says("level") ? 3
                                                       : 2) ||
        parts.written(0).kind == ptx::Operand::Kind::Pair)
        parts.culprit().unsupported("simt has no texture offsets, depth comparison or sparse textures");
    const Type type = parts.whole().modifiers.last_type;
    const std::string suffix = fmt::format(".{}", isa::info(type).name);
    Operands sources = position(parts, 1, type);

    // The sample depends on a load of its first texel, which is what the analyses see of it.
    const Operand address = parts.temporary(Type::B64);
    const Operand is_inside = parts.temporary(Type::Pred);
    parts.add("simt_find_texel" + suffix, {address, is_inside}, sources);
    sources.push_back(parts.value("mov.b32", {Expander::constant(0)}));
    Instruction& load = parts.load(Type::B8, {Space::Global, address}, {sources.back()});
    load.guard = is_inside;
    load.is_uncounted = true;

    const bool gathers = parts.says("tld4");
    if (gathers)
        sources.push_back(Expander::constant(parts.says("r") ? 0 : parts.says("g") ? 1 : parts.says("b") ? 2 : 3));
    parts.add((gathers ? "simt_gather" : "simt_sample") + suffix, parts.results(parts.written(0), Type::B32, 4),
              sources);
}

void spell_out_surface_access(Expander& parts, bool loads) {
    const isa::Modifiers& m = parts.whole().modifiers;
    Operands sources = position(parts, loads ? 1 : 0, Type::S32);
    sources.push_back(Expander::constant(u64{isa::bytes_of(m.last_type)} * m.vector_length()));
    const Operand address = parts.temporary(Type::B64);
    const Operand is_inside = parts.temporary(Type::Pred);
    parts.add(fmt::format("simt_find_in_surface{}", parts.says("trap")    ? ".trap"
                                                    : parts.says("clamp") ? ".clamp"
                                                                          : ".zero"),
              {address, is_inside}, sources);

    const Operands values =
        loads ? parts.results(parts.written(0), m.last_type, m.vector_length(), Expander::Width::AtLeast)
              : parts.sources(parts.written(1), m.last_type, m.vector_length(), Expander::Width::AtLeast);
    const u32 bits = isa::bits_of(m.last_type);
    for (const Operand& value : loads ? values : Operands())
        parts.add(bits == 8 ? "cvt.u8.u8" : fmt::format("mov.b{}", bits), {value}, {Expander::constant(0)});
    const Expander::Place place{Space::Global, address};
    Instruction& access = loads ? parts.load(m.last_type, place, values) : parts.store(m.last_type, place, values);
    access.guard = is_inside;
    access.is_uncounted = true;
}

}  // namespace

void spell_out_texture_access(Expander& parts) {
    if (parts.says("tex") || parts.says("tld4")) return spell_out_fetch(parts);
    spell_out_surface_access(parts, parts.says("suld"));
}

}  // namespace simt::ir
