#include "ir/module.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <set>

#include "ir/lower/declarations.hpp"
#include "support/failure.hpp"
#include "support/text.hpp"

namespace simt::ir {
namespace {

constexpr u64 kConstantBankLimit = 64 << 10;

[[noreturn]] void reject(const ptx::Variable& variable, const std::string& reason) {
    throw Failure(Failure::Kind::InvalidPtx, fmt::format("invalid PTX: '{}' {} (PTX line {})", demangle(variable.name),
                                                         reason, variable.ptx_line));
}

/// Finds the global and constant variables that the module defines, including those declared inside functions.
std::vector<const ptx::Variable*> static_data(const ptx::Module& module) {
    std::vector<const ptx::Variable*> found;
    const auto consider = [&](const ptx::Variable& variable) {
        const bool is_static = variable.space == ptx::StateSpace::Global || variable.space == ptx::StateSpace::Constant;
        if (is_static && variable.linkage != ptx::Linkage::Extern && isa::type_named(variable.type))
            found.push_back(&variable);
    };
    for (const ptx::Variable& variable : module.variables) consider(variable);
    for (const ptx::Function& function : module.functions) {
        for (const ptx::Statement& statement : function.body) {
            if (const auto* variable = std::get_if<ptx::Variable>(&statement)) consider(*variable);
        }
    }
    return found;
}

}  // namespace

Module::Module(ptx::Module text, const Placement& placement)
    : text_(std::move(text)),
      first_function_(placement.first_function),
      first_shared_address_(placement.first_shared_address),
      constant_bytes_(placement.fixed_constant_bytes) {
    for (const ptx::Variable& variable : text_.variables) {
        const ptx::Variable*& known = declarations_[variable.name];
        if (known == nullptr || known->linkage == ptx::Linkage::Extern) known = &variable;
    }
    for (const ptx::Function& function : text_.functions) functions_[function.name] = &function;
    for (const auto& [alias, name] : text_.aliases) functions_[alias] = function(name);

    const std::vector<const ptx::Variable*> data = static_data(text_);
    std::unordered_map<const ptx::Variable*, std::byte*> bytes;
    for (const ptx::Variable* variable : data) {
        Variable& place = placed_[variable] = {.name = variable->name, .size = size_of(*variable)};
        if (variable->space == ptx::StateSpace::Constant) {
            place.space = Space::Constant;
            const auto fixed = placement.constant_offset ? placement.constant_offset(variable->name) : std::nullopt;
            place.address = fixed.value_or(align_up<u64>(constant_bytes_, alignment_of(*variable)));
            if (place.address + place.size > kConstantBankLimit)
                reject(*variable, "does not fit in 64 KiB of constant memory");
            constant_bytes_ = std::max(constant_bytes_, static_cast<u32>(place.address + place.size));
        } else {
            const auto [address, host] = placement.allocate_variable(variable->name, place.size, variable->managed);
            place.address = address;
            bytes[variable] = host;
        }
    }
    Placement::Bytes bank{};
    if (constant_bytes_ > 0) bank = placement.allocate_constant_bank(constant_bytes_);
    constant_bank_ = bank.address;
    for (const ptx::Variable* variable : data) {
        const Variable& place = placed_[variable];
        initialise(*variable, place.space == Space::Constant ? bank.host + place.address : bytes[variable]);
    }
}

void Module::initialise(const ptx::Variable& declaration, std::byte* bytes) const {
    const isa::Type type = type_of(declaration);
    const u64 width = element_bytes(declaration) / declaration.vector_length;
    for (const ptx::InitialValue& value : declaration.initialiser) {
        if (value.index >= size_of(declaration) / width) reject(declaration, "has too many initial values");
        const u64 bits = value.symbol.empty() ? bits_as(type, value.constant) : address_in(declaration, value);
        std::memcpy(bytes + value.index * width, &bits, std::min<u64>(width, sizeof bits));
    }
}

u64 Module::address_in(const ptx::Variable& holder, const ptx::InitialValue& value) const {
    Address address = 0;
    const ptx::Variable* const target = declaration(value.symbol);
    if (const Variable* const variable = target != nullptr ? placed(*target) : nullptr) {
        address = variable->address + (value.generic && variable->space == Space::Constant ? constant_bank_ : 0);
    } else if (const ptx::Function* const callee = function(value.symbol)) {
        address = address_of(*callee);
    } else {
        reject(holder,
               fmt::format("holds the address of '{}', which the module does not define", demangle(value.symbol)));
    }
    address += value.constant.bits;
    return value.mask == 0 ? address : (address & value.mask) >> std::countr_zero(value.mask);
}

const ptx::Variable* Module::declaration(const std::string& name) const {
    const auto found = declarations_.find(name);
    return found == declarations_.end() ? nullptr : found->second;
}

const ptx::Function* Module::function(const std::string& name) const {
    const auto found = functions_.find(name);
    return found == functions_.end() ? nullptr : found->second;
}

const Variable* Module::placed(const ptx::Variable& declaration) const {
    const auto found = placed_.find(&declaration);
    return found == placed_.end() ? nullptr : &found->second;
}

Address Module::address_of(const ptx::Function& function) const {
    return first_function_ + static_cast<u64>(&function - text_.functions.data()) * kFunctionSpacing;
}

std::vector<const ptx::Function*> Module::address_taken() const {
    std::set<const ptx::Function*> taken;
    const auto add = [&](const std::string& name) {
        const ptx::Function* const target = function(name);
        if (target != nullptr && target->defined && !target->is_kernel) taken.insert(target);
    };
    for (const auto& [variable, place] : placed_) {
        for (const ptx::InitialValue& value : variable->initialiser) add(value.symbol);
    }
    for (const ptx::Function& holder : text_.functions) {
        for (const ptx::Statement& statement : holder.body) {
            const auto* const instruction = std::get_if<ptx::Instruction>(&statement);
            if (instruction == nullptr || instruction->is_call) continue;
            for (const ptx::Operand& operand : instruction->operands) add(operand.name);
        }
    }
    return {taken.begin(), taken.end()};
}

}  // namespace simt::ir
