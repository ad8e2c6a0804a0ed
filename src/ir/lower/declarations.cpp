#include "ir/lower/declarations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "isa/float_format.hpp"
#include "support/failure.hpp"
#include "support/text.hpp"

namespace simt::ir {
namespace {

[[noreturn]] void reject(const ptx::Variable& variable, const std::string& reason) {
    throw Failure(Failure::Kind::Unsupported, fmt::format("unsupported PTX: '{}' {} (PTX line {})",
                                                          demangle(variable.name), reason, variable.ptx_line));
}

}  // namespace

isa::Type type_of(const ptx::Variable& variable) {
    const std::optional<isa::Type> type = isa::type_named(variable.type);
    if (!type) reject(variable, fmt::format("has the type .{}", variable.type));
    return *type;
}

u64 element_bytes(const ptx::Variable& variable) {
    return u64{std::max(isa::bytes_of(type_of(variable)), 1U)} * variable.vector_length;
}

u64 size_of(const ptx::Variable& variable) { return element_bytes(variable) * variable.elements.value_or(1); }

u64 alignment_of(const ptx::Variable& variable) { return std::max<u64>(variable.alignment, element_bytes(variable)); }

u64 bits_as(isa::Type type, ptx::Constant constant) {
    using Kind = ptx::Constant::Kind;
    if (type == isa::Type::Pred) return constant.bits != 0 ? 1 : 0;
    const bool is_plain_float = isa::is_float(type) && isa::info(type).elements == 1 && type != isa::Type::TF32;
    if (constant.kind == Kind::Integer) {
        const bool converts = type == isa::Type::F32 || type == isa::Type::F64;
        return converts ? isa::encode(isa::format_of(type), static_cast<f64>(static_cast<s64>(constant.bits)))
                        : constant.bits;
    }
    const isa::Type written = constant.kind == Kind::Float32 ? isa::Type::F32 : isa::Type::F64;
    const isa::Type wanted = is_plain_float ? type : isa::bits_of(type) == 64 ? isa::Type::F64 : isa::Type::F32;
    if (written == wanted) return constant.bits;
    return isa::encode(isa::format_of(wanted), isa::decode(isa::format_of(written), constant.bits));
}

std::optional<Dim3> dimensions(const ptx::Function& function, const std::string& directive) {
    const auto found = function.directives.find(directive);
    if (found == function.directives.end()) return std::nullopt;
    std::vector<u32> sizes = found->second;
    sizes.resize(3, 1);
    return Dim3{sizes[0], sizes[1], sizes[2]};
}

}  // namespace simt::ir
