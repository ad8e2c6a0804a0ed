#include "ir/expand/expander.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"

namespace simt::ir {

using isa::Type;

bool Expander::says(std::string_view word) const {
    return std::ranges::count(split(whole_.text->opcode, '.'), word) > 0;
}

const ptx::Operand& Expander::written(std::size_t index) const {
    if (index >= operand_count())
        culprit().invalid(fmt::format("the instruction takes more than {}", counted(operand_count(), "operand")));
    return whole_.text->operands[index];
}

bool Expander::is_predicate(std::size_t index) const {
    const ptx::Variable* const declaration = operands_.declaration(written(index).name);
    return declaration != nullptr && declaration->type == "pred";
}

std::vector<ptx::Operand> Expander::scalars(const ptx::Operand& list, std::size_t count) const {
    std::vector<ptx::Operand> found;
    operands_.flatten(list, found);
    if (found.size() != count)
        culprit().invalid(fmt::format("an operand must have {}, not {}", counted(count, "value"), found.size()));
    return found;
}

Expander::Operands Expander::sources(const ptx::Operand& list, Type type, std::size_t count, Width width) {
    Operands found;
    for (const ptx::Operand& scalar : scalars(list, count)) found.push_back(operands_.source(scalar, type, width));
    return found;
}

Expander::Operands Expander::results(const ptx::Operand& list, Type type, std::size_t count, Width width) {
    Operands found;
    for (const ptx::Operand& scalar : scalars(list, count)) found.push_back(operands_.result(scalar, type, width));
    return found;
}

Expander::Place Expander::place(std::size_t index, std::string_view space) {
    Instruction probe{.modifiers = space.empty() ? whole_.modifiers : isa::Modifiers()};
    probe.modifiers.add(space);
    operands_.address(written(index), probe);
    return {probe.space, probe.sources[0], probe.offset};
}

Operand Expander::temporary(Type type) { return operands_.temporary(type); }

Expander::Operands Expander::temporaries(Type type, std::size_t count) {
    Operands made(count);
    std::ranges::generate(made, [&] { return temporary(type); });
    return made;
}

Instruction& Expander::add(const std::string& opcode, Operands results, Operands sources) {
    const isa::Match& match = look_up_(opcode);
    if (match.forms[0]->takes_whole_warp) sources.push_back(constant(isa::kAllLanes));
    const auto fitting = std::ranges::find_if(match.forms, [&](const isa::Form* form) {
        return form->results.size() == results.size() && form->sources.size() == sources.size();
    });
    const isa::Form* const form = fitting != match.forms.end() ? *fitting : match.forms[0];
    if (form->operation == isa::Operation::Compute || form->operation == isa::Operation::Collective) {
        for (std::size_t i = 0; i < results.size(); ++i) results[i].type = form->results.at(i);
        for (std::size_t i = 0; i < sources.size(); ++i) sources[i].type = form->sources.at(i);
    }
    return function_.instructions.emplace_back(Instruction{.form = form,
                                                           .modifiers = match.modifiers,
                                                           .results = std::move(results),
                                                           .sources = std::move(sources),
                                                           .is_part = true,
                                                           .text = whole_.text});
}

Operand Expander::value(const std::string& opcode, Operands sources) {
    const Operand result = temporary(look_up_(opcode).forms[0]->results[0]);
    add(opcode, {result}, std::move(sources));
    return result;
}

Instruction& Expander::access(const std::string& opcode, Place place, Operands results, Operands sources) {
    sources.insert(sources.begin(), place.base);
    Instruction& part = add(opcode, std::move(results), std::move(sources));
    part.space = place.space;
    part.offset = place.offset;
    return part;
}

namespace {

std::string moving(std::string_view name, Type type, Expander::Operands& values) {
    for (Operand& value : values) value.type = type;
    return fmt::format("{}{}.{}", name, values.size() > 1 ? fmt::format(".v{}", values.size()) : "",
                       isa::info(type).name);
}

}  // namespace

Instruction& Expander::load(Type type, Place place, Operands results) {
    const std::string opcode = moving("ld", type, results);
    return access(opcode, place, std::move(results), {});
}

Instruction& Expander::store(Type type, Place place, Operands values) {
    const std::string opcode = moving("st", type, values);
    return access(opcode, place, {}, std::move(values));
}

void Expander::branch(Operand condition, u32 target) {
    Instruction& part = add("bra", {}, {});
    part.guard = condition;
    part.targets = {target};
}

void spell_out(Expander& parts) {
    const std::string_view name = parts.whole().form->opcode();
    if (parts.says("mbarrier")) return spell_out_memory_barrier(parts);
    if (name == "cp") return spell_out_copy(parts);
    if (name == "wmma" || name.ends_with("matrix")) return spell_out_matrix_access(parts);
    if (name == "barrier") {
        const u32 again = parts.next();
        parts.branch(negated(parts.value("simt_cluster_has_arrived", {})), again);
    } else if (name == "mapa") {
        const Type type = parts.whole().modifiers.last_type;
        parts.add(fmt::format("simt_map.{}", isa::info(type).name), {parts.result(0, type)},
                  {parts.source(1, type), parts.source(2, Type::U32), Expander::special(Special::ClusterCtarank)});
    } else if (name == "getctarank") {
        const Type type = parts.whole().modifiers.last_type;
        parts.add(fmt::format("simt_rank_of.{}", isa::info(type).name), {parts.result(0, Type::U32)},
                  {parts.source(1, type), Expander::special(Special::ClusterCtarank)});
    } else {
        spell_out_texture_access(parts);
    }
}

}  // namespace simt::ir
