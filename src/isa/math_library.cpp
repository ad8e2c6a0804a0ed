// Device maths for modules built without the toolkit, within the error bounds that CUDA documents.
//
// The host's C library does the work. Where it lacks a function or may be less accurate than CUDA's, the value is
// computed in the next wider type and rounded once.
#include <algorithm>
#include <cmath>
#include <limits>

#include "cuda_compat/simt_compat/special_functions.h"
#include "isa/float_rules.hpp"
#include "isa/library.hpp"
#include "isa/table.hpp"

namespace simt::isa {
namespace {

using simt_compat::Wide;

template <class T>
Wide<T> wide(T x) {
    return x;
}

template <class T>
constexpr T kNan = std::numeric_limits<T>::quiet_NaN();

// <cmath> has no overloads for these. Plain lgamma would write the global `signgam` from many threads.
f64 power_of_ten(f64 x) { return ::exp10(x); }
long double power_of_ten(long double x) { return ::exp10l(x); }
f64 log_gamma(f64 x, int sign = 0) { return ::lgamma_r(x, &sign); }
long double log_gamma(long double x, int sign = 0) { return ::lgammal_r(x, &sign); }
f64 bessel_j(int order, f64 x) { return order < 0 ? kNan<f64> : ::jn(order, x); }
long double bessel_j(int order, long double x) { return order < 0 ? kNan<f64> : ::jnl(order, x); }
f64 bessel_y(int order, f64 x) { return order < 0 ? kNan<f64> : ::yn(order, x); }
long double bessel_y(int order, long double x) { return order < 0 ? kNan<f64> : ::ynl(order, x); }

/// The modified Bessel function of order 0 or 1.
template <class T>
Wide<T> bessel_i(int order, T argument) {
    const Wide<T> x = std::fabs(argument);
    const Wide<T> sign = order == 1 ? std::copysign(T{1}, argument) : 1;
    if (!std::isfinite(x)) return sign * x;

    // Above 25, the asymptotic series reaches full precision before its terms start to grow again.
    const bool far = x > 25;
    constexpr Wide<T> kNegligible = std::numeric_limits<T>::epsilon() / 64;
    Wide<T> sum = 1;
    Wide<T> term = 1;
    for (int k = 1; std::fabs(term) > kNegligible * sum; ++k) {
        term *= far ? ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * x * k) : x * x / (4 * k * (k + order));
        sum += term;
    }
    if (far) return sign * sum * std::exp(x) / std::sqrt(2 * static_cast<Wide<T>>(simt_compat::kPi) * x);
    return sign * (order == 1 ? sum * x / 2 : sum);
}

/// The Euclidean norm. The squares cannot overflow in the wider type. Infinity takes precedence over NaN.
template <class T, class... Rest>
Wide<T> length(T first, Rest... rest) {
    if (std::isinf(first) || (std::isinf(rest) || ...)) return std::numeric_limits<T>::infinity();
    return std::sqrt(((wide(first) * first) + ... + (wide(rest) * rest)));
}

/// An exponent of 2 is by far the commonest, and a multiplication is much faster than pow().
template <class T>
T power(T x, T y) {
    return y == 2 ? x * x : std::pow(x, y);
}

/// Gives a NaN result the bits that it has on an H100. In single precision that is the canonical NaN. In double
/// precision it is the operand's NaN, or a negative one if no operand is a NaN.
template <class T, class... Operands>
T with_gpu_nan(T result, Operands... operands) {
    if (!std::isnan(result)) [[likely]] {
        return result;
    }
    if constexpr (std::is_same_v<T, f32>) {
        return std::bit_cast<f32>(kCanonicalNan);
    } else {
        return (std::isnan(operands) || ...) ? (f64{0} + ... + (std::isnan(operands) ? operands : 0)) : -kNan<f64>;
    }
}

/// Adds the functions for one type, whose names end in `suffix`.
template <class T>
class Functions {
public:
    Functions(Table& table, std::string_view suffix) : table_(table), suffix_(suffix) {}

    void add_all() {
        add_trigonometry();
        add_exponentials();
        add_lengths();
        add_special();
        add_exact();
    }

private:
    template <class... Operands, class Op>
    void add(std::string_view name, Op /*op*/) {
        const auto op = [](Operands... operands) {
            return with_gpu_nan(static_cast<T>(Op{}(operands...)), operands...);
        };
        using Loop = Lanewise<std::remove_const_t<decltype(op)>>;
        table_.add<Loop>(std::string("__nv_").append(name).append(suffix_), {}, Loop::scalar());
    }

    void add_trigonometry() {
        add<T>("sin", [](T x) { return std::sin(x); });
        add<T>("cos", [](T x) { return std::cos(x); });
        add<T>("tan", [](T x) { return std::tan(x); });
        add<T>("asin", [](T x) { return std::asin(x); });
        add<T>("acos", [](T x) { return std::acos(x); });
        add<T>("atan", [](T x) { return std::atan(x); });
        add<T, T>("atan2", [](T y, T x) { return std::atan2(y, x); });
        add<T>("sinpi", [](T x) { return simt_compat::sinpi(x); });
        add<T>("cospi", [](T x) { return simt_compat::cospi(x); });
        add<T>("sinh", [](T x) { return std::sinh(x); });
        add<T>("cosh", [](T x) { return std::cosh(wide(x)); });
        add<T>("tanh", [](T x) { return std::tanh(wide(x)); });
        add<T>("asinh", [](T x) { return std::asinh(x); });
        add<T>("acosh", [](T x) { return std::acosh(x); });
        add<T>("atanh", [](T x) { return std::atanh(x); });
    }

    void add_exponentials() {
        add<T>("exp", [](T x) { return std::exp(x); });
        add<T>("exp2", [](T x) { return std::exp2(x); });
        add<T>("exp10", [](T x) { return power_of_ten(wide(x)); });
        add<T>("expm1", [](T x) { return std::expm1(x); });
        add<T>("log", [](T x) { return std::log(x); });
        add<T>("log2", [](T x) { return std::log2(x); });
        add<T>("log10", [](T x) { return std::log10(wide(x)); });
        add<T>("log1p", [](T x) { return std::log1p(x); });
        add<T, T>("pow", [](T x, T y) { return power(x, y); });
        add<T>("cbrt", [](T x) { return std::cbrt(wide(x)); });
        add<T>("rcbrt", [](T x) { return simt_compat::rcbrt(x); });
    }

    void add_lengths() {
        add<T, T>("hypot", [](T x, T y) { return length(x, y); });
        add<T, T>("rhypot", [](T x, T y) { return 1 / length(x, y); });
        add<T, T, T>("norm3d", [](T x, T y, T z) { return length(x, y, z); });
        add<T, T, T>("rnorm3d", [](T x, T y, T z) { return 1 / length(x, y, z); });
        add<T, T, T, T>("norm4d", [](T x, T y, T z, T w) { return length(x, y, z, w); });
        add<T, T, T, T>("rnorm4d", [](T x, T y, T z, T w) { return 1 / length(x, y, z, w); });
    }

    void add_special() {
        add<T>("erf", [](T x) { return std::erf(x); });
        add<T>("erfc", [](T x) { return std::erfc(x); });
        add<T>("erfcx", [](T x) { return simt_compat::erfcx(x); });
        add<T>("erfinv", [](T x) { return simt_compat::erfinv(x); });
        add<T>("erfcinv", [](T x) { return simt_compat::erfcinv(x); });
        add<T>("normcdf", [](T x) { return simt_compat::normcdf(x); });
        add<T>("normcdfinv", [](T x) { return simt_compat::normcdfinv(x); });
        add<T>("lgamma", [](T x) { return log_gamma(wide(x)); });
        add<T>("tgamma", [](T x) { return std::tgamma(wide(x)); });
        add<T>("j0", [](T x) { return bessel_j(0, wide(x)); });
        add<T>("j1", [](T x) { return bessel_j(1, wide(x)); });
        add<s32, T>("jn", [](s32 n, T x) { return bessel_j(n, wide(x)); });
        add<T>("y0", [](T x) { return bessel_y(0, wide(x)); });
        add<T>("y1", [](T x) { return bessel_y(1, wide(x)); });
        add<s32, T>("yn", [](s32 n, T x) { return bessel_y(n, wide(x)); });
        add<T>("cyl_bessel_i0", [](T x) { return bessel_i(0, x); });
        add<T>("cyl_bessel_i1", [](T x) { return bessel_i(1, x); });
    }

    void add_exact() {
        add<T, T>("fmod", [](T x, T y) { return std::fmod(x, y); });
        add<T, T>("remainder", [](T x, T y) { return std::remainder(x, y); });
        add<T, T>("nextafter", [](T x, T y) { return std::nextafter(x, y); });
        add<T, s32>("ldexp", [](T x, s32 n) { return std::ldexp(x, n); });
        add<T>("logb", [](T x) { return std::logb(x); });
    }

    Table& table_;
    std::string_view suffix_;
};

}  // namespace

const Form* library_function(std::string_view name) {
    static Table* const table = [] {
        auto* made = new Table(Table::Kind::Functions);  // Never destroyed: static destructors may launch kernels.
        add_runtime_functions(*made);
        Functions<f32>(*made, "f").add_all();
        Functions<f64>(*made, "").add_all();
        return made;
    }();
    const auto found = std::ranges::find(table->forms(), name, &Form::syntax);
    return found == table->forms().end() ? nullptr : &*found;
}

}  // namespace simt::isa
