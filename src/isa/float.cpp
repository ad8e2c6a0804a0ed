// PTX ISA, "Floating-Point Instructions": those whose result IEEE 754 fixes.
#include "isa/float_rules.hpp"
#include "isa/table.hpp"

namespace simt::isa {
namespace {

constexpr Types<Type::F32> kSingle;
constexpr Types<Type::F64> kDouble;

template <class Op, class... Doubled>
void add_rows(Table& t, const std::string& syntax, Op op, Doubled... /*doubled*/) {
    t.vectorised(syntax, kDouble, op);
    t.vectorised(syntax, kSingle, typename SinglePrecision<Op>::Plain{});
    t.vectorised(syntax + ".ftz", kSingle, typename SinglePrecision<Op, Doubled...>::Flushing{});
}

template <class Op, class... Doubled>
void add_saturating_rows(Table& t, const std::string& syntax, Op op, Doubled... doubled) {
    add_rows(t, syntax, op, doubled...);
    t.scalar(syntax + "{.ftz}.sat", kSingle, typename SinglePrecision<Op, Doubled...>::Saturating{});
}

void add_rounding_rows(Table& t) {
    const std::size_t first = t.forms().size();
    add_saturating_rows(t, "add{.rn,.rz,.rm,.rp}", []<class T>(T a, T b) { return a + b; });
    add_saturating_rows(t, "sub{.rn,.rz,.rm,.rp}", []<class T>(T a, T b) { return a - b; });
    add_saturating_rows(
        t, "mul{.rn,.rz,.rm,.rp}", []<class T>(T a, T b) { return a * b; }, [](f32 a, f32 b) { return (a + a) * b; });
    for (const char* syntax : {"fma(.rn,.rz,.rm,.rp)", "mad(.rn,.rz,.rm,.rp)"}) {
        add_saturating_rows(
            t, syntax, []<class T>(T a, T b, T c) { return std::fma(a, b, c); },
            [](f32 a, f32 b, f32 c) { return std::fma(a + a, b, c + c); });
    }
    add_rows(
        t, "div(.rn,.rz,.rm,.rp)", []<class T>(T a, T b) { return a / b; }, [](f32 a, f32 b) { return (a + a) / b; });
    add_rows(
        t, "rcp(.rn,.rz,.rm,.rp)", []<class T>(T a) { return 1 / a; }, [](f32 a) { return 2 / a; });
    add_rows(t, "sqrt(.rn,.rz,.rm,.rp)", []<class T>(T a) { return std::sqrt(a); });
    for (std::size_t i = first; i < t.forms().size(); ++i) t.forms()[i].rounds_on_host = true;
}

template <bool Greater>
void add_extreme_rows(Table& t, const std::string& name) {
    add_rows(t, name, []<class T>(T a, T b) { return extreme<Greater>(a, b); });
    t.scalar(name + "{.ftz}{.NaN}{.xorsign}{.abs}", kSingle, []<class T>(const Modifiers& m, T a, T b) {
        return canonical(m.has("ftz") ? extreme<Greater>(m, flush(a), flush(b)) : extreme<Greater>(m, a, b));
    });
}

template <class T>
bool has_property(const Modifiers& m, T a) {
    if (m.has("finite")) return std::isfinite(a);
    if (m.has("infinite")) return std::isinf(a);
    if (m.has("number")) return !std::isnan(a);
    if (m.has("notanumber")) return std::isnan(a);
    if (m.has("normal")) return std::isnormal(a) || a == 0;  // PTX counts zero as normal.
    return std::fpclassify(a) == FP_SUBNORMAL;
}

}  // namespace

void add_float_rows(Table& t) {
    add_rounding_rows(t);
    add_extreme_rows<false>(t, "min");
    add_extreme_rows<true>(t, "max");
    add_rows(t, "abs", []<class T>(T a) { return std::isnan(a) ? a : std::abs(a); });
    add_rows(t, "neg", []<class T>(T a) { return std::isnan(a) ? a : -a; });

    constexpr Types<Type::F32, Type::F64> kBoth;
    t.vectorised("copysign", kBoth, []<class T>(T sign, T magnitude) { return std::copysign(magnitude, sign); });
    t.scalar("testp(.finite,.infinite,.number,.notanumber,.normal,.subnormal)", kBoth,
             []<class T>(const Modifiers& m, T a) { return has_property(m, a); });
}

}  // namespace simt::isa
