// The commonest rows of the instruction table, again. The table's own handlers are the oracle for these.
#include <fmt/core.h>

#include <unordered_map>
#include <utility>

#include "engine/jit/assembler.hpp"
#include "isa/float_rules.hpp"

namespace simt::engine::jit {
namespace {

using isa::Storage;
using isa::Type;

/// One chunk of one step.
class Chunk {
public:
    Chunk(Assembler& assembler, const Step& step) : a(assembler), step_(step) {
        const std::array spares{a.r8, a.r9, a.r10};
        for (std::size_t i = 0; i < sources().size(); ++i) places_[i] = a.place(sources()[i], spares[i]);
    }

    Assembler& a;
    int index = 0;
    Ymm result;  ///< It is none of the sources, except for scratch[0].

    std::span<const isa::Slot> sources() const {
        return {step_.arguments.slots + 1, step_.arguments.form->sources.size()};
    }

    /// A source as wide as the chunk's elements. It may be loaded into scratch[i].
    Ymm operator[](std::size_t i) const {
        if (const std::optional<int> first = a.held(sources()[i])) return Ymm(*first + index);
        a.vmovaps(a.scratch[i], memory(i, kChunkBytes));
        return a.scratch[i];
    }

    /// A narrow source of a wide chunk, in scratch[i].
    Ymm widened(std::size_t i, bool is_signed) const {
        is_signed ? a.vpmovsxdq(a.scratch[i], memory(i, kChunkBytes / 2))
                  : a.vpmovzxdq(a.scratch[i], memory(i, kChunkBytes / 2));
        return a.scratch[i];
    }

    Xbyak::Address memory(std::size_t i, int stride, int offset = 0) const {
        return a.ptr[places_[i] + (index * stride + offset)];
    }

    std::optional<u32> constant(std::size_t i) const {
        return sources()[i].distance() ? std::nullopt : std::optional(*sources()[i].in<u32>({}));
    }

private:
    const Step& step_;
    std::array<Xbyak::RegExp, 3> places_;
};

using Writer = void (*)(Chunk&);

#define SIMT_BINARY(name) [](Chunk& c) { c.a.name(c.result, c[0], c[1]); }

void copy(Chunk& c) { c.a.vmovaps(c.result, c[0]); }

void multiply(Chunk& c) {
    const std::optional<u32> factor = c.constant(1);
    if (factor && std::has_single_bit(*factor))
        return c.a.vpslld(c.result, c[0], static_cast<u8>(std::countr_zero(*factor)));
    c.a.vpmulld(c.result, c[0], c[1]);
}

template <bool Signed>
void multiply_wide(Chunk& c) {
    const std::optional<u32> factor = c.constant(1);
    const Ymm left = c.widened(0, Signed);
    if (factor && std::has_single_bit(*factor) && static_cast<s32>(*factor) > 0)
        return c.a.vpsllq(c.result, left, static_cast<u8>(std::countr_zero(*factor)));
    Signed ? c.a.vpmuldq(c.result, left, c.widened(1, false)) : c.a.vpmuludq(c.result, left, c.widened(1, false));
}

template <bool Wide>
void select(Chunk& c) {
    c.a.vbroadcastss(c.a.scratch[2], c.memory(2, 0));
    c.a.spread(c.a.scratch[2], c.a.scratch[2], c.index, Wide);
    c.a.vblendvps(c.result, c[1], c[0], c.a.scratch[2]);
}

template <bool Double>
void fused(Chunk& c) {
    const Ymm left = c[0];
    if (left != c.result) c.a.vmovaps(c.result, left);
    Double ? c.a.vfmadd213pd(c.result, c[1], c[2]) : c.a.vfmadd213ps(c.result, c[1], c[2]);
}

void narrow(Chunk& c) {
    constexpr u8 kEvenWords = 0x88;
    constexpr u8 kInOrder = 0xd8;
    c.a.vmovaps(c.result, c.memory(0, 2 * kChunkBytes));
    c.a.vshufps(c.result, c.result, c.memory(0, 2 * kChunkBytes, kChunkBytes), kEvenWords);
    c.a.vpermq(c.result, c.result, kInOrder);
}

/// By a row's name and types. `i32` is any integer of that width. A NaN of `f32` arithmetic is made canonical later.
const std::unordered_map<std::string, Writer>& writers() {
    // clang-format off
    static const auto* const all = new std::unordered_map<std::string, Writer>{
        {"mov.i16", copy}, {"mov.i32", copy}, {"mov.i64", copy}, {"mov.f32", copy}, {"mov.f64", copy},
        {"add.i32", SIMT_BINARY(vpaddd)}, {"add.i64", SIMT_BINARY(vpaddq)}, {"add.i16", SIMT_BINARY(vpaddd)},
        {"sub.i32", SIMT_BINARY(vpsubd)}, {"sub.i64", SIMT_BINARY(vpsubq)},
        {"and.i16", SIMT_BINARY(vpand)}, {"and.i32", SIMT_BINARY(vpand)}, {"and.i64", SIMT_BINARY(vpand)},
        {"or.i32", SIMT_BINARY(vpor)}, {"or.i64", SIMT_BINARY(vpor)},
        {"xor.i32", SIMT_BINARY(vpxor)}, {"xor.i64", SIMT_BINARY(vpxor)},
        {"not.i32", [](Chunk& c) { c.a.vpxor(c.result, c[0], c.a.everywhere(~0U)); }},
        {"neg.s32", [](Chunk& c) { c.a.vpsignd(c.result, c[0], c.a.everywhere(~0U)); }},
        {"abs.s32", [](Chunk& c) { c.a.vpabsd(c.result, c[0]); }},
        {"min.s32", SIMT_BINARY(vpminsd)}, {"min.u32", SIMT_BINARY(vpminud)},
        {"max.s32", SIMT_BINARY(vpmaxsd)}, {"max.u32", SIMT_BINARY(vpmaxud)},
        {"shl.i32", SIMT_BINARY(vpsllvd)}, {"shr.s32", SIMT_BINARY(vpsravd)}, {"shr.i32", SIMT_BINARY(vpsrlvd)},
        {"shl.i64", [](Chunk& c) { c.a.vpsllvq(c.result, c[0], c.widened(1, false)); }},
        {"shr.u64", [](Chunk& c) { c.a.vpsrlvq(c.result, c[0], c.widened(1, false)); }},
        {"mul.lo.i32", multiply},
        {"mad.lo.i32", [](Chunk& c) { multiply(c); c.a.vpaddd(c.result, c.result, c[2]); }},
        {"mul.wide.s32", multiply_wide<true>}, {"mul.wide.u32", multiply_wide<false>},
        {"mad.wide.s32", [](Chunk& c) { multiply_wide<true>(c); c.a.vpaddq(c.result, c.result, c[2]); }},
        {"mad.wide.u32", [](Chunk& c) { multiply_wide<false>(c); c.a.vpaddq(c.result, c.result, c[2]); }},
        {"mul.wide.u16", [](Chunk& c) {
            c.a.vpand(c.a.scratch[1], c[1], c.a.everywhere(0xffff));
            c.a.vpand(c.result, c[0], c.a.everywhere(0xffff));
            c.a.vpmulld(c.result, c.result, c.a.scratch[1]);
        }},
        {"selp.i16", select<false>}, {"selp.i32", select<false>}, {"selp.f32", select<false>},
        {"selp.i64", select<true>}, {"selp.f64", select<true>},
        {"cvt.s64.s32", [](Chunk& c) { c.widened(0, true); }}, {"cvt.u64.u32", [](Chunk& c) { c.widened(0, false); }},
        {"cvt.u32.u64", narrow},
        {"cvt.u32.u16", [](Chunk& c) { c.a.vpand(c.result, c[0], c.a.everywhere(0xffff)); }},
        {"cvt.rn.f32.s32", [](Chunk& c) { c.a.vcvtdq2ps(c.result, c[0]); }},
        {"add.f32", SIMT_BINARY(vaddps)}, {"sub.f32", SIMT_BINARY(vsubps)}, {"mul.f32", SIMT_BINARY(vmulps)},
        {"div.f32", SIMT_BINARY(vdivps)}, {"fma.f32", fused<false>},
        {"sqrt.f32", [](Chunk& c) { c.a.vsqrtps(c.result, c[0]); }},
        {"add.f64", SIMT_BINARY(vaddpd)}, {"sub.f64", SIMT_BINARY(vsubpd)}, {"mul.f64", SIMT_BINARY(vmulpd)},
        {"div.f64", SIMT_BINARY(vdivpd)}, {"fma.f64", fused<true>},
    };
    // clang-format on
    return *all;
}

#undef SIMT_BINARY

/// `mul.lo`, for a row whose modifiers ask for nothing special; else empty.
std::string plain_name(const Step& step) {
    const isa::Modifiers& m = step.arguments.modifiers;
    const std::string_view syntax = step.arguments.form->syntax;
    if (m.has("ftz") || m.has("sat") || m.has("relu") || isa::rounding_of(m) != isa::Rounding::NearestEven) return {};
    return std::string(syntax.substr(0, syntax.find_first_of("{(")));
}

Writer writer_of(const isa::Form& form, std::string name) {
    if (form.results.size() != 1 || form.sources.empty() || form.types.empty()) return nullptr;
    if ((name == "mov" || name == "cvt") && form.sources.size() != 1) return nullptr;
    const Type last = form.types.back();
    if (form.types.size() > 1) name += fmt::format(".{}", isa::info(form.types[0]).name);
    const bool is_integer = !isa::is_float(last) && isa::info(last).elements == 1;
    for (const std::string& type :
         {std::string(isa::info(last).name), is_integer ? fmt::format("i{}", isa::bits_of(last)) : ""}) {
        if (const auto found = writers().find(fmt::format("{}.{}", name, type)); found != writers().end())
            return found->second;
    }
    return nullptr;
}

/// Every NaN becomes the GPU's own, which is all ones below the sign.
void make_canonical(Assembler& a, const Ymm& value) {
    a.vcmpunordps(a.scratch[1], value, value);
    a.vblendvps(value, value, a.everywhere(isa::kCanonicalNan), a.scratch[1]);
}

void write_value(Assembler& a, const Step& step, Writer writer, bool may_make_nan) {
    const bool is_wide = isa::storage_of(step.arguments.form->results[0]) == Storage::Wide;
    Chunk chunk(a, step);
    const int first = is_wide ? 0 : a.make_room(chunk.sources());
    const Xbyak::RegExp slot = a.place(step.arguments.slots[0], a.r11);
    for (; chunk.index < (is_wide ? 2 * kChunks : kChunks); ++chunk.index) {
        chunk.result = is_wide ? a.scratch[0] : Ymm(first + chunk.index);
        writer(chunk);
        if (may_make_nan) make_canonical(a, chunk.result);
        a.put(step, slot, chunk.index, chunk.result, is_wide);
    }
    if (!is_wide) a.now_holds(first, step.arguments.slots[0]);
}

/// Sets the chunk's elements to all ones where the condition holds, or if it returns true, where it does not.
bool compare_integers(Chunk& c, Type type, std::string_view condition) {
    const bool is_wide = isa::bits_of(type) == 64;
    Ymm left = c[0];
    Ymm right = c[1];
    if (condition == "eq" || condition == "ne") {
        is_wide ? c.a.vpcmpeqq(c.result, left, right) : c.a.vpcmpeqd(c.result, left, right);
        return condition == "ne";
    }
    if (!isa::is_signed(type)) {
        constexpr u32 kTop = 1U << 31;
        const Xbyak::Address signs = is_wide ? c.a.table({0, kTop, 0, kTop, 0, kTop, 0, kTop}) : c.a.everywhere(kTop);
        c.a.vpxor(c.a.scratch[0], std::exchange(left, c.a.scratch[0]), signs);
        c.a.vpxor(c.a.scratch[1], std::exchange(right, c.a.scratch[1]), signs);
    }
    if (condition == "lt" || condition == "ge") std::swap(left, right);
    is_wide ? c.a.vpcmpgtq(c.result, left, right) : c.a.vpcmpgtd(c.result, left, right);
    return condition == "le" || condition == "ge";
}

bool write_comparison(Assembler& a, const Step& step, std::string_view condition) {
    // AVX's quiet predicates.
    static constexpr std::pair<std::string_view, u8> kOfFloats[] = {
        {"eq", 0x00},  {"ne", 0x0c},  {"lt", 0x11},  {"le", 0x12},  {"gt", 0x1e},  {"ge", 0x1d},
        {"equ", 0x08}, {"neu", 0x04}, {"ltu", 0x19}, {"leu", 0x1a}, {"gtu", 0x16}, {"geu", 0x15}};
    const isa::Form& form = *step.arguments.form;
    const Type type = form.types[0];
    const auto* const known = std::ranges::find(kOfFloats, condition, &std::pair<std::string_view, u8>::first);
    if (known == std::end(kOfFloats) || form.results.size() != 1 || form.sources.size() != 2) return false;
    if (isa::bits_of(type) < 32 || isa::info(type).elements > 1) return false;

    const bool is_wide = isa::bits_of(type) == 64;
    const int count = is_wide ? 2 * kChunks : kChunks;
    bool is_inverted = false;
    Chunk chunk(a, step);
    for (chunk.result = a.scratch[0]; chunk.index < count; ++chunk.index) {
        if (isa::is_float(type)) {
            is_wide ? a.vcmppd(chunk.result, chunk[0], chunk[1], known->second)
                    : a.vcmpps(chunk.result, chunk[0], chunk[1], known->second);
        } else {
            is_inverted = compare_integers(chunk, type, condition);
        }
        const Xbyak::Reg32& bits = chunk.index == 0 ? a.eax : a.ecx;
        is_wide ? a.vmovmskpd(bits, chunk.result) : a.vmovmskps(bits, chunk.result);
        if (chunk.index == 0) continue;
        a.shl(a.ecx, chunk.index * static_cast<int>(kWarpSize) / count);
        a.or_(a.eax, a.ecx);
    }
    if (is_inverted) a.not_(a.eax);
    a.put_predicate(step, a.place(step.arguments.slots[0], a.r11));
    return true;
}

bool write_logic(Assembler& a, const Step& step, std::string_view name) {
    if (name != "mov" && name != "not" && name != "and" && name != "or" && name != "xor") return false;
    const Chunk operands(a, step);
    a.mov(a.eax, operands.memory(0, 0));
    if (name == "not") a.not_(a.eax);
    if (name == "and") a.and_(a.eax, operands.memory(1, 0));
    if (name == "or") a.or_(a.eax, operands.memory(1, 0));
    if (name == "xor") a.xor_(a.eax, operands.memory(1, 0));
    a.put_predicate(step, a.place(step.arguments.slots[0], a.r11));
    return true;
}

}  // namespace

bool write_arithmetic(Assembler& a, const Step& step) {
    if (step.compute == nullptr || step.arguments.form == nullptr || step.arguments.form->types.empty()) return false;
    const isa::Form& form = *step.arguments.form;
    const std::string name = plain_name(step);
    if (form.types[0] == Type::Pred) return write_logic(a, step, name);
    if (name.starts_with("setp.")) return write_comparison(a, step, std::string_view(name).substr(name.find('.') + 1));
    const Writer writer = writer_of(form, name);
    if (writer != nullptr)
        write_value(a, step, writer, form.rounds_on_host && form.types.back() == Type::F32 && !step.any_nan_will_do);
    return writer != nullptr;
}

}  // namespace simt::engine::jit
