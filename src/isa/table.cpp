#include "isa/table.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "isa/syntax.hpp"

namespace simt::isa {

template <class Value>
void Rows::assign(Value Form::*field, Value value) const {
    for (std::size_t i = begin_; i < end_; ++i) (*forms_)[i].*field = value;
}

void Rows::set(Operation operation) const { assign(&Form::operation, operation); }
void Rows::set(Primitive primitive) const { assign(&Form::primitive, primitive); }
void Rows::set(Flow flow) const { assign(&Form::flow, flow); }
void Rows::set(ControlSources sources) const { assign(&Form::control_sources, sources.count); }
void Rows::set(Cost cost) const { assign(&Form::cost, cost); }
void Rows::set(Flops flops) const { assign(&Form::flops, flops.count); }
void Rows::set(AtomicOp operation) const { assign(&Form::atomic, operation); }
void Rows::set(Builtin builtin) const { assign(&Form::builtin, builtin); }

void Rows::set(Flag flag) const {
    switch (flag) {
        case Flag::RoundsOnHost: return assign(&Form::rounds_on_host, true);
        case Flag::ReadsMask: return assign(&Form::reads_mask, true);
        case Flag::TakesWiderRegisters: return assign(&Form::takes_wider_registers, true);
    }
}

Rows Table::add(std::string_view syntax, std::span<const Type> types, std::span<const Type> results,
                std::span<const Type> sources, PerUnit<Handler> handler) {
    if (syntaxes_.empty() || syntaxes_.back() != syntax) {
        const std::string_view word = opcode_word(syntaxes_.emplace_back(syntax));
        if (kind_ == Kind::Instructions && word != name_of(opcode_)) {
            const std::optional<Opcode> named = opcode_named(word);
            if (!named) throw std::logic_error(fmt::format("the opcode '{}' is not listed in isa/opcodes.hpp", word));
            opcode_ = *named;
        }
    }
    forms_.push_back({.opcode = opcode_,
                      .syntax = syntaxes_.back(),
                      .types = {types.begin(), types.end()},
                      .row = static_cast<u32>(syntaxes_.size()),
                      .results = {results.begin(), results.end()},
                      .sources = {sources.begin(), sources.end()},
                      .handler = handler});
    return rows_from(size() - 1);
}

Rows Table::warpwide(std::string_view syntax, std::initializer_list<Type> types, std::initializer_list<Type> results,
                     std::initializer_list<Type> sources, PerUnit<Handler> handler) {
    return add(syntax, types, results, sources, handler);
}

Form& Table::engine_op(std::string_view syntax, std::initializer_list<Type> types, Operation operation) {
    return add(syntax, types, {}, {}, {}).with(operation).form();
}

Form& Table::composite(std::string_view syntax, std::initializer_list<Type> types) {
    Form& form = engine_op(syntax, types, Operation::Hint);
    form.is_composite = true;
    return form;
}

void Table::builtin(std::string_view syntax, std::initializer_list<Type> types, Builtin builtin,
                    std::initializer_list<Type> results, std::initializer_list<Type> sources) {
    add(syntax, types, results, sources, {}).with(builtin);
}

std::size_t Table::size() const { return forms_.size(); }

Rows Table::rows_from(std::size_t first) { return {forms_, first, size()}; }

}  // namespace simt::isa
