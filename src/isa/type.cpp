#include "isa/type.hpp"

#include <iterator>

namespace simt::isa {
namespace {

using enum TypeInfo::Kind;

// In the order of the enumeration.
constexpr TypeInfo kTypes[] = {
    // clang-format off
    {"pred", Predicate, 1}, {"", Predicate, 1},
    {"b8", Bits, 8}, {"b16", Bits, 16}, {"b32", Bits, 32}, {"b64", Bits, 64}, {"b128", Bits, 128},
    {"u2", Unsigned, 2}, {"u4", Unsigned, 4}, {"u8", Unsigned, 8}, {"u16", Unsigned, 16}, {"u32", Unsigned, 32},
    {"u64", Unsigned, 64}, {"u16x2", Unsigned, 32, 2},
    {"s2", Signed, 2}, {"s4", Signed, 4}, {"s8", Signed, 8}, {"s16", Signed, 16}, {"s32", Signed, 32},
    {"s64", Signed, 64}, {"s16x2", Signed, 32, 2},
    {"f16", Float, 16}, {"f16x2", Float, 32, 2}, {"bf16", Float, 16}, {"bf16x2", Float, 32, 2}, {"tf32", Float, 32},
    {"f32", Float, 32}, {"f64", Float, 64}, {"e4m3", Float, 8}, {"e5m2", Float, 8},
    {"e4m3x2", Float, 16, 2}, {"e5m2x2", Float, 16, 2},
    // clang-format on
};
static_assert(std::size(kTypes) == static_cast<std::size_t>(Type::E5M2x2) + 1);

}  // namespace

const TypeInfo& info(Type type) { return kTypes[static_cast<std::size_t>(type)]; }

std::optional<Type> type_named(std::string_view name) {
    for (std::size_t i = 0; i < std::size(kTypes); ++i) {
        if (kTypes[i].name == name && !name.empty()) return static_cast<Type>(i);
    }
    return std::nullopt;
}

}  // namespace simt::isa
