#include "ir/module.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "ir/lower/declarations.hpp"
#include "support/failure.hpp"
#include "support/text.hpp"

namespace simt::ir {
namespace {

using ItemKind = ptx::Item::Kind;

constexpr u64 kConstantBankLimit = 64 << 10;

[[noreturn]] void reject(const ptx::Variable& variable, const std::string& reason) {
    throw Failure(Failure::Kind::InvalidPtx, fmt::format("invalid PTX: '{}' {} (PTX line {})", demangle(variable.name),
                                                         reason, variable.ptx_line));
}

/// Finds the global and constant variables that `module` defines, including those declared inside functions.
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

Module::Module(std::shared_ptr<const ptx::Index> code, Placement placement)
    : code_(std::move(code)), placement_(std::move(placement)), constant_bytes_(placement_.fixed_constant_bytes) {
    for (const ptx::Item& item : code_->items()) {
        if (item.is_symbol() && (code_->is_small() || item.has_constants || item.is_managed))
            load(code_->find(code_->name_of(item)));
    }
    constant_bank_ = constant_bytes_ > 0 ? placement_.allocate_constant_bank(constant_bytes_) : Placement::Bytes{};
    initialise_variables();
}

const ptx::Module& Module::load(std::span<const ptx::Item* const> items) {
    const ptx::Module*& loaded = loaded_[items[0]->span.begin];
    if (loaded != nullptr) return *loaded;
    std::vector<ptx::Span> spans;
    for (const ptx::Item* item : items) spans.push_back(item->span);
    ptx::PackedTables tables;
    const ptx::Module& parsed = parsed_.emplace_back(ptx::parse_parts(code_->text(), spans, &tables));
    for (const ptx::Variable* variable : static_data(parsed))
        place(*variable, std::exchange(tables[variable->name], {}));
    return *(loaded = &parsed);
}

void Module::place(const ptx::Variable& declaration, std::string table) {
    Variable variable{.name = declaration.name, .size = size_of(declaration)};
    if (table.size() > variable.size) reject(declaration, "is defined twice");
    if (declaration.space == ptx::StateSpace::Constant) {
        if (constant_bank_) reject(declaration, "is declared with no space before .const");
        variable.space = Space::Constant;
        const auto fixed = placement_.constant_offset ? placement_.constant_offset(variable.name) : std::nullopt;
        variable.address = fixed.value_or(align_up<u64>(constant_bytes_, alignment_of(declaration)));
        if (variable.address + variable.size > kConstantBankLimit)
            reject(declaration, "does not fit in 64 KiB of constant memory");
        constant_bytes_ = std::max(constant_bytes_, static_cast<u32>(variable.address + variable.size));
        uninitialised_.push_back({&declaration, std::move(table)});
    } else {
        const auto [address, host] = placement_.allocate_variable(variable.name, variable.size, declaration.managed);
        variable.address = address;
        if (host != nullptr) uninitialised_.push_back({&declaration, std::move(table), host});
    }
    placed_[&declaration] = std::move(variable);
}

void Module::initialise_variables() {
    // A variable that fails stays in the queue, so that no later lookup can find it with a wrong value.
    for (; !uninitialised_.empty(); uninitialised_.pop_front()) initialise(uninitialised_.front());
}

void Module::initialise(const Uninitialised& variable) {
    const ptx::Variable& declaration = *variable.declaration;
    std::byte* const bytes =
        variable.host != nullptr ? variable.host : constant_bank_->host + placed(declaration)->address;
    std::ranges::copy(std::as_bytes(std::span(variable.table)), bytes);
    const isa::Type type = type_of(declaration);
    const u64 width = element_bytes(declaration) / declaration.vector_length;
    for (const ptx::InitialValue& value : declaration.initialiser) {
        if (value.index >= size_of(declaration) / width) reject(declaration, "has too many initial values");
        const u64 bits = value.symbol.empty() ? bits_as(type, value.constant) : address_in(declaration, value);
        std::memcpy(bytes + value.index * width, &bits, std::min<u64>(width, sizeof bits));
    }
}

u64 Module::address_in(const ptx::Variable& holder, const ptx::InitialValue& value) {
    Address address = 0;
    const ptx::Variable* const target = load_variable(value.symbol);
    if (const Variable* const variable = target != nullptr ? placed(*target) : nullptr) {
        address = variable->address + (value.generic && variable->space == Space::Constant ? constant_bank() : 0);
    } else if (const auto callee = find_function(value.symbol); !callee.empty()) {
        address = address_of(*callee[0]);
    } else {
        reject(holder,
               fmt::format("holds the address of '{}', which the module does not define", demangle(value.symbol)));
    }
    address += value.constant.bits;
    return value.mask == 0 ? address : (address & value.mask) >> std::countr_zero(value.mask);
}

const ptx::Variable* Module::load_variable(const std::string& name) {
    const std::vector<const ptx::Item*> items = code_->find(name);
    if (items.empty() || items[0]->kind != ItemKind::Variable) return nullptr;
    const std::vector<ptx::Variable>& declared = load(items).variables;
    const auto found = std::ranges::find(declared, name, &ptx::Variable::name);
    return found == declared.end() ? nullptr : &*found;
}

std::vector<const ptx::Item*> Module::find_function(std::string_view name) const {
    std::vector<const ptx::Item*> items = code_->find(code_->without_alias(name));
    if (!items.empty() && items[0]->kind == ItemKind::Variable) items.clear();
    return items;
}

const ptx::Variable* Module::declaration(const std::string& name) {
    const ptx::Variable* const variable = load_variable(name);
    initialise_variables();
    return variable;
}

const ptx::Function* Module::function(const std::string& name) {
    const std::vector<const ptx::Item*> items = find_function(name);
    if (items.empty()) return nullptr;
    const std::vector<ptx::Function>& functions = load(items).functions;
    initialise_variables();
    return functions.empty() ? nullptr : functions.data();
}

const Variable* Module::placed(const ptx::Variable& declaration) const {
    const auto found = placed_.find(&declaration);
    return found == placed_.end() ? nullptr : &found->second;
}

Address Module::address_of(const ptx::Item& item) const {
    return placement_.first_function + static_cast<u64>(&item - code_->items().data()) * kFunctionSpacing;
}

Address Module::address_of(const ptx::Function& function) const {
    return address_of(*code_->find(function.name).at(0));
}

const ptx::Item* Module::item_at(Address address) const {
    const u64 offset = address - placement_.first_function;
    const bool is_item = offset % kFunctionSpacing == 0 && offset / kFunctionSpacing < code_->items().size();
    return is_item ? &code_->items()[offset / kFunctionSpacing] : nullptr;
}

std::vector<const ptx::Function*> Module::address_taken() {
    if (!address_taken_) address_taken_ = code_->address_taken();
    std::vector<const ptx::Function*> taken;
    for (const ptx::Item* item : *address_taken_) taken.push_back(function(std::string(code_->name_of(*item))));
    return taken;
}

}  // namespace simt::ir
