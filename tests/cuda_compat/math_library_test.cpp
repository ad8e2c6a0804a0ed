// The maths that the simulator supplies to clang's modules, against libquadmath's 113 bits and CUDA's error bounds.
#include <gtest/gtest.h>
#include <quadmath.h>

#include <cmath>
#include <cstring>
#include <random>

#include "isa/lanewise.hpp"
#include "isa/library.hpp"

namespace simt::isa {
namespace {

using Quad = __float128;
using Operands = std::array<Quad, 4>;

const Quad kPi = acosq(-1);

/// Where operands are drawn from. Half are spread evenly, and half over the exponents down to `smallest`.
struct Domain {
    double low, high, smallest = 1e-30;
};

struct Function {
    std::string name;
    int float_ulps, double_ulps;  ///< From the CUDA C++ Programming Guide, "Mathematical Functions".
    Domain floats, doubles;
    /// `result` is the value under test. An inverse function refines it, since there is no other way to its value.
    Quad (*exact)(const Operands& x, Quad result);
};

Quad inverse_of_erfc(Quad q, Quad x) {
    for (int step = 0; step < 3; ++step) x += (erfcq(x) - q) * sqrtq(kPi) / 2 * expq(x * x);
    return x;
}

Quad inverse_of_erf(Quad p, Quad x) {
    for (int step = 0; step < 3; ++step) x -= (erfq(x) - p) * sqrtq(kPi) / 2 * expq(x * x);
    return x;
}

/// Uses Laplace's continued fraction where the two factors are out of range.
Quad scaled_erfc(Quad x) {
    if (x < 100) return expq(x * x) * erfcq(x);
    Quad tail = x;
    for (int k = 20; k > 0; --k) tail = x + k / (2 * tail);
    return 1 / (sqrtq(kPi) * tail);
}

Quad modified_bessel(int order, Quad x) {
    Quad sum = 0;
    Quad term = order == 0 ? 1 : x / 2;
    for (int k = 1; sum + term != sum; ++k) {
        sum += term;
        term *= x * x / (4 * k * (k + order));
    }
    return sum;
}

Quad sine_of_half_turns(Quad x) { return x == rintq(x) ? 0 : sinq(kPi * remainderq(x, 2)); }

#define EXACT(value) []([[maybe_unused]] const Operands& x, [[maybe_unused]] Quad result) -> Quad { return value; }

const Domain kAnyFloat{-3e38, 3e38, 1e-44};
const Domain kAnyDouble{-8e307, 8e307, 1e-320};
const Domain kPositiveFloat{0, 3e38, 1e-44};
const Domain kPositiveDouble{0, 8e307, 1e-320};
const Domain kUnit{-1, 1};

// clang-format off
const std::vector<Function> kFunctions = {
    {"sin", 2, 2, kAnyFloat, kAnyDouble, EXACT(sinq(x[0]))},
    {"cos", 2, 2, kAnyFloat, kAnyDouble, EXACT(cosq(x[0]))},
    {"tan", 4, 2, kAnyFloat, kAnyDouble, EXACT(tanq(x[0]))},
    {"asin", 2, 2, kUnit, kUnit, EXACT(asinq(x[0]))},
    {"acos", 2, 2, kUnit, kUnit, EXACT(acosq(x[0]))},
    {"atan", 2, 2, {-50, 50}, {-50, 50}, EXACT(atanq(x[0]))},
    {"atan2", 3, 2, {-50, 50}, {-50, 50}, EXACT(atan2q(x[0], x[1]))},
    {"sinpi", 1, 2, {-1e4, 1e9}, {-1e4, 1e17}, EXACT(sine_of_half_turns(x[0]))},
    {"cospi", 1, 2, {-1e4, 1e9}, {-1e4, 1e17}, EXACT(sine_of_half_turns(x[0] + 0.5))},
    {"sinh", 3, 2, {-90, 90, 1e-3}, {-712, 712, 1e-3}, EXACT(sinhq(x[0]))},
    {"cosh", 2, 1, {-90, 90, 1e-3}, {-712, 712, 1e-3}, EXACT(coshq(x[0]))},
    {"tanh", 2, 1, {-10, 10, 1e-3}, {-20, 20, 1e-3}, EXACT(tanhq(x[0]))},
    {"asinh", 3, 3, {-1e3, 1e3, 1e-3}, {-1e3, 1e3, 1e-3}, EXACT(asinhq(x[0]))},
    {"acosh", 4, 3, {1, 1e3}, {1, 1e3}, EXACT(acoshq(x[0]))},
    {"atanh", 3, 2, kUnit, kUnit, EXACT(atanhq(x[0]))},
    {"exp", 2, 1, {-105, 90}, {-750, 712}, EXACT(expq(x[0]))},
    {"exp2", 2, 1, {-151, 129}, {-1080, 1025}, EXACT(powq(2, x[0]))},
    {"exp10", 2, 1, {-46, 39}, {-325, 309}, EXACT(powq(10, x[0]))},
    {"expm1", 1, 1, {-20, 90}, {-40, 712}, EXACT(expm1q(x[0]))},
    {"log", 1, 1, kPositiveFloat, kPositiveDouble, EXACT(logq(x[0]))},
    {"log2", 1, 1, kPositiveFloat, kPositiveDouble, EXACT(log2q(x[0]))},
    {"log10", 2, 1, {0, 4}, {0, 4}, EXACT(log10q(x[0]))},
    {"log1p", 1, 1, {-1, 10}, {-1, 10}, EXACT(log1pq(x[0]))},
    {"pow", 4, 2, {-30, 30, 1e-3}, {-150, 150, 1e-3}, EXACT(powq(x[0], x[1]))},
    {"cbrt", 1, 1, kAnyFloat, kAnyDouble, EXACT(cbrtq(x[0]))},
    {"rcbrt", 1, 1, kAnyFloat, kAnyDouble, EXACT(1 / cbrtq(x[0]))},
    {"hypot", 3, 2, kAnyFloat, kAnyDouble, EXACT(hypotq(x[0], x[1]))},
    {"rhypot", 2, 1, kAnyFloat, kAnyDouble, EXACT(1 / hypotq(x[0], x[1]))},
    {"norm3d", 3, 2, kAnyFloat, kAnyDouble, EXACT(hypotq(hypotq(x[0], x[1]), x[2]))},
    {"rnorm3d", 2, 1, kAnyFloat, kAnyDouble, EXACT(1 / hypotq(hypotq(x[0], x[1]), x[2]))},
    {"norm4d", 3, 2, kAnyFloat, kAnyDouble, EXACT(hypotq(hypotq(x[0], x[1]), hypotq(x[2], x[3])))},
    {"rnorm4d", 2, 1, kAnyFloat, kAnyDouble, EXACT(1 / hypotq(hypotq(x[0], x[1]), hypotq(x[2], x[3])))},
    {"erf", 2, 2, {-5, 5}, {-7, 7}, EXACT(erfq(x[0]))},
    {"erfc", 4, 5, {-5, 11}, {-7, 28}, EXACT(erfcq(x[0]))},
    {"erfcx", 4, 4, {-10, 50}, {-27, 50}, EXACT(scaled_erfc(x[0]))},
    {"erfcx", 4, 4, kPositiveFloat, kPositiveDouble, EXACT(scaled_erfc(x[0]))},
    {"erfinv", 2, 5, {-1, 1, 1e-44}, {-1, 1, 1e-320}, EXACT(inverse_of_erf(x[0], result))},
    {"erfinv", 2, 5, {0.9999, 0.9999999}, {0.9999, 1}, EXACT(inverse_of_erf(x[0], result))},
    {"erfcinv", 4, 6, {0, 2, 1e-44}, {0, 2, 1e-320}, EXACT(inverse_of_erfc(x[0], result))},
    {"normcdf", 5, 5, {-15, 6}, {-39, 9}, EXACT(erfcq(-x[0] / sqrtq(2)) / 2)},
    {"normcdfinv", 5, 8, {0, 1, 1e-44}, {0, 1, 1e-320}, EXACT(-sqrtq(2) * inverse_of_erfc(2 * x[0], -result / sqrtq(2)))},
    {"lgamma", 6, 4, {-2, 100}, {-2, 100}, EXACT(lgammaq(x[0]))},
    {"tgamma", 5, 10, {-40, 36}, {-180, 172}, EXACT(tgammaq(x[0]))},
    {"j0", 9, 7, {-8, 8}, {-8, 8}, EXACT(j0q(x[0]))},
    {"j1", 9, 7, {-8, 8}, {-8, 8}, EXACT(j1q(x[0]))},
    {"y0", 9, 7, {0, 8}, {0, 8}, EXACT(y0q(x[0]))},
    {"y1", 9, 7, {0, 8}, {0, 8}, EXACT(y1q(x[0]))},
    // CUDA bounds these two only absolutely. Below their first zero, the bound of j0 is stricter.
    {"jn", 9, 7, {2, 5}, {2, 5}, EXACT(jnq(static_cast<int>(x[0]), x[1]))},
    {"yn", 9, 7, {2, 3.3}, {2, 3.3}, EXACT(ynq(static_cast<int>(x[0]), x[1]))},
    {"cyl_bessel_i0", 6, 6, {-93, 93, 1e-3}, {-715, 715, 1e-3}, EXACT(modified_bessel(0, x[0]))},
    {"cyl_bessel_i1", 6, 6, {-93, 93, 1e-3}, {-715, 715, 1e-3}, EXACT(modified_bessel(1, x[0]))},
    {"fmod", 0, 0, {-1e9, 1e9}, {-1e9, 1e9}, EXACT(fmodq(x[0], x[1]))},
    {"remainder", 0, 0, {-1e9, 1e9}, {-1e9, 1e9}, EXACT(remainderq(x[0], x[1]))},
    {"ldexp", 0, 0, {-160, 160}, {-1100, 1100}, EXACT(ldexpq(x[0], static_cast<int>(x[1])))},
    {"logb", 0, 0, kAnyFloat, kAnyDouble, EXACT(logbq(x[0]))},
};
// clang-format on

double draw(const Domain& domain, std::mt19937_64& random) {
    const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
    if (domain.low > 0 || random() % 2 == 0) return between(domain.low, domain.high);
    const double limit = domain.low < 0 && random() % 2 == 0 ? domain.low : domain.high;
    const double size = std::exp(between(std::log(domain.smallest), std::log(std::fabs(limit))));
    return std::copysign(size * between(0.5, 1), limit);
}

/// The distance between two numbers, in ulps of T.
template <class T>
Quad ulps_between(T a, T b) {
    if (std::isnan(a) || std::isnan(b)) return std::isnan(a) == std::isnan(b) ? 0 : 1e30;
    const auto rank = [](T x) { return copysignq(std::bit_cast<BitsOf<T>>(std::fabs(x)), x); };
    return fabsq(rank(a) - rank(b));
}

template <class T>
void expect_within(const std::string& name, const Function& function, const Domain& domain, int ulps) {
    const Form* const form = library_function(name);
    ASSERT_NE(form, nullptr) << name;
    alignas(64) std::array<std::array<u64, kWarpSize>, 5> registers{};
    std::vector<Slot> slots;
    for (const auto& lanes : registers) slots.push_back(Slot::fixed(lanes.data()));
    Arguments arguments{.slots = slots.data()};
    const Handler handler = bind(*form, VectorUnit::Baseline, arguments);

    std::mt19937_64 random(1);
    for (int round = 0; round < 2000; ++round) {
        Operands operands{};
        for (std::size_t i = 0; i < form->sources.size(); ++i) {
            const auto set = [&](auto value) {
                operands.at(i) = value;
                std::memcpy(registers.at(i + 1).data(), &value, sizeof value);
            };
            const double value = draw(domain, random);
            form->sources[i] == Type::S32 ? set(static_cast<s32>(value)) : set(static_cast<T>(value));
        }
        handler(arguments, Registers{}, 1);
        T result = 0;
        std::memcpy(&result, registers[0].data(), sizeof result);
        const auto exact = static_cast<T>(function.exact(operands, result));
        ASSERT_LE(static_cast<double>(ulps_between(result, exact)), ulps)
            << name << std::hexfloat << '(' << static_cast<double>(operands[0]) << ", ...) gave " << result << ", not "
            << exact;
        ASSERT_TRUE(!std::isnan(result) || function.name == "pow") << name << ": the domain holds no NaN";
    }
}

TEST(MathLibrary, SinglePrecisionIsWithinCudasBounds) {
    for (const Function& f : kFunctions) expect_within<f32>("__nv_" + f.name + "f", f, f.floats, f.float_ulps);
}

TEST(MathLibrary, DoublePrecisionIsWithinCudasBounds) {
    for (const Function& f : kFunctions) expect_within<f64>("__nv_" + f.name, f, f.doubles, f.double_ulps);
}

TEST(MathLibrary, KnowsNoOtherFunction) { EXPECT_EQ(library_function("__nv_sinl"), nullptr); }

}  // namespace
}  // namespace simt::isa
