#include "isa/tensor_core.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "isa/float_format.hpp"
#include "isa/matrix.hpp"
#include "isa/nan_propagation.hpp"

namespace simt::isa {
namespace {

constexpr unsigned kMaxElements = 1024;
constexpr unsigned kMaxColumns = 32;

/// The tensor core accumulates in steps, and each step consumes this many bits of a row of A.
constexpr unsigned kStepBits = 256;
/// A step keeps this many bits below the leading bit of its largest term.
constexpr int kFractionBits = 25;
constexpr int kMinExponent = -133;
constexpr s32 kExponentOfZero = -4096;

/// The bits of each element, in row-major order.
using Matrix = std::array<u64, kMaxElements>;

/// Calls `visit(register, lane, shift, index)` for each element, with its index in a Matrix.
template <class Visit>
void for_each_element(Fragment fragment, Shape shape, Type type, Visit visit) {
    const unsigned columns = fragment == Fragment::A ? shape.k : shape.n;
    const auto index_of = [&](unsigned lane, unsigned element) {
        const Cell cell = cell_of(fragment, shape, type, lane, element);
        return cell.row * columns + cell.column;
    };
    // An index is an offset for the element plus an offset for the lane, which is linear in lane % 4 and lane / 4.
    const unsigned across = index_of(1, 0);
    const unsigned down = index_of(4, 0);
    const unsigned packed = elements_per_register(type);
    const unsigned bits = bits_of(type);
    for (unsigned element = 0; element < elements_per_lane(fragment, shape); ++element) {
        const unsigned own = index_of(0, element);
        for (unsigned lane = 0; lane < kWarpSize; ++lane)
            visit(element / packed, lane, element % packed * bits, own + lane % 4 * across + lane / 4 * down);
    }
}

void gather(Matrix& matrix, Fragment fragment, Shape shape, Type type, const Slot* slots, Registers registers) {
    const u64 kept = low_bits(bits_of(type));
    for_each_element(fragment, shape, type, [&](unsigned slot, unsigned lane, unsigned shift, unsigned index) {
        matrix[index] = type == Type::F64 ? slots[slot].in<u64>(registers)[lane]
                                          : slots[slot].in<u32>(registers)[lane] >> shift & kept;
    });
}

void scatter(const Matrix& matrix, Shape shape, Type type, const Slot* slots, Registers registers) {
    for_each_element(Fragment::C, shape, type, [&](unsigned slot, unsigned lane, unsigned shift, unsigned index) {
        if (type == Type::F64) {
            slots[slot].in<u64>(registers)[lane] = matrix[index];
        } else {
            u32& word = slots[slot].in<u32>(registers)[lane];
            word = (shift == 0 ? 0 : word) | static_cast<u32>(matrix[index]) << shift;
        }
    });
}

void multiply_integers(const MmaShape& p, bool saturates, const Matrix& a, const Matrix& b, Matrix& c) {
    const auto [m, n, k] = p.shape;
    std::array<s32, kMaxElements> right;
    for (unsigned i = 0; i < k * n; ++i) right[i] = static_cast<s32>(extend(p.b, b[i]));
    for (unsigned row = 0; row < m; ++row) {
        std::array<s32, kMaxColumns> sums{};
        for (unsigned i = 0; i < k; ++i) {
            const auto left = static_cast<s32>(extend(p.a, a[row * k + i]));
            for (unsigned column = 0; column < n; ++column) sums[column] += left * right[i * n + column];
        }
        for (unsigned column = 0; column < n; ++column) {
            const s64 sum = s64{static_cast<s32>(c[row * n + column])} + sums[column];
            using Limits = std::numeric_limits<s32>;
            c[row * n + column] =
                static_cast<u32>(saturates ? std::clamp<s64>(sum, Limits::min(), Limits::max()) : sum);
        }
    }
}

void multiply_doubles(Shape shape, const Matrix& a, const Matrix& b, Matrix& c) {
    for (unsigned cell = 0; cell < shape.m * shape.n; ++cell) {
        auto sum = std::bit_cast<f64>(c[cell]);
        for (unsigned i = 0; i < shape.k; ++i) {
            sum = float_fma(std::bit_cast<f64>(a[cell / shape.n * shape.k + i]),
                            std::bit_cast<f64>(b[i * shape.n + cell % shape.n]), sum);
        }
        c[cell] = std::bit_cast<u64>(sum);
    }
}

/// The elements of a matrix with their encoded exponents. A subnormal has the exponent of the smallest normal number.
struct Terms {
    std::array<f64, kMaxElements> values;
    std::array<s32, kMaxElements> exponents;

    void set(unsigned index, f64 value, FloatFormat format) {
        constexpr FloatFormat kDouble{11, 52};
        const auto field = static_cast<s32>((std::bit_cast<u64>(value) & kDouble.nan()) >> kDouble.fraction_bits);
        values[index] = value;
        exponents[index] = value == 0 ? kExponentOfZero : std::max(field - kDouble.bias(), 1 - format.bias());
    }

    Terms(const Matrix& bits, unsigned count, Type type) {
        const FloatFormat format = format_of(type);
        // tf32's low bits are ignored, and 8-bit floats reach the tensor core as f16.
        const unsigned padding = type == Type::TF32 ? format_of(Type::F32).fraction_bits - format.fraction_bits : 0;
        const FloatFormat inside = bits_of(type) == 8 ? format_of(Type::F16) : format;
        for (unsigned i = 0; i < count; ++i) set(i, decode(format, bits[i] >> padding), inside);
    }
};

inline f64 power_of_two(s32 exponent) { return std::bit_cast<f64>(static_cast<u64>(exponent + 1023) << 52); }

/// An f32 sum is truncated, but still overflows to infinity. An f16 sum is rounded. A zero is always positive.
u64 rounded_sum(FloatFormat format, f64 sum) {
    const bool truncates = format.fraction_bits > 10 && std::abs(sum) < power_of_two(format.bias() + 1);
    const u64 bits = encode(format, sum, truncates ? Rounding::TowardZero : Rounding::NearestEven);
    return bits == format.sign() ? 0 : bits;
}

/// Exact products are aligned to the largest term, truncated to a fixed width, and added all at once.
[[gnu::always_inline]] inline void multiply_floats(const MmaShape& p, const Matrix& a_bits, const Matrix& b_bits,
                                                   Matrix& c_bits) {
    const auto [m, n, k] = p.shape;
    const Terms a(a_bits, m * k, p.a);
    const Terms b(b_bits, k * n, p.b);
    Terms c(c_bits, m * n, p.c);
    const FloatFormat format = format_of(p.d);
    const unsigned step =
        std::min(k, kStepBits / std::max(bits_of(p.a), 16U) / (p.is_wmma && p.a == Type::TF32 ? 2 : 1));
    constexpr unsigned kColumns = 8;
    for (unsigned first = 0; first < k; first += step) {
        for (unsigned cell = 0; cell < m * n; cell += kColumns) {
            const unsigned left = cell / n * k + first;
            const unsigned right = first * n + cell % n;
            std::array<s32, kColumns> largest;
            for (unsigned j = 0; j < kColumns; ++j) largest[j] = std::max(c.exponents[cell + j], kMinExponent);
            for (unsigned i = 0; i < step; ++i) {
                for (unsigned j = 0; j < kColumns; ++j)
                    largest[j] = std::max(largest[j], a.exponents[left + i] + b.exponents[right + i * n + j]);
            }
            std::array<f64, kColumns> scales;
            std::array<f64, kColumns> sums;
            for (unsigned j = 0; j < kColumns; ++j) {
                scales[j] = power_of_two(kFractionBits - std::min(largest[j], 512));
                sums[j] = std::trunc(c.values[cell + j] * scales[j]);
            }
            for (unsigned i = 0; i < step; ++i) {
                for (unsigned j = 0; j < kColumns; ++j)
                    sums[j] += std::trunc(a.values[left + i] * b.values[right + i * n + j] * scales[j]);
            }
            for (unsigned j = 0; j < kColumns; ++j) {
                c_bits[cell + j] = rounded_sum(format, sums[j] / scales[j]);
                if (first + step < k) c.set(cell + j, decode(format, c_bits[cell + j]), format);
            }
        }
    }
}

/// 8-bit floats are multiplied as two f16 products: the low halves of their registers, then the high. C is added last.
[[gnu::always_inline]] inline void multiply_bytes(const MmaShape& p, const Matrix& a, const Matrix& b, Matrix& c) {
    const auto [m, n, k] = p.shape;
    Matrix left;
    Matrix right;
    for (unsigned i = 0; i < k; ++i) {
        const unsigned to = i / 2 % 2 * (k / 2) + i / 4 * 2 + i % 2;
        for (unsigned row = 0; row < m; ++row) left[row * k + to] = a[row * k + i];
        std::copy_n(&b[std::size_t{i} * n], n, &right[std::size_t{to} * n]);
    }
    Matrix sums{};
    multiply_floats(p, left, right, sums);
    const FloatFormat format = format_of(p.d);
    for (unsigned i = 0; i < m * n; ++i) c[i] = encode(format, decode(format, sums[i]) + decode(format, c[i]));
}

[[gnu::always_inline]] inline void multiply(const Arguments& arguments, Registers registers, Mask /*group*/) {
    const Form& form = *arguments.form;
    const MmaShape& p = form.product;
    const Slot* const sources = arguments.slots + form.results.size();
    Matrix a;
    Matrix b;
    Matrix c;
    gather(a, Fragment::A, p.shape, p.a, sources, registers);
    gather(b, Fragment::B, p.shape, p.b, sources + first_source(form, Fragment::B), registers);
    gather(c, Fragment::C, p.shape, p.c, sources + first_source(form, Fragment::C), registers);
    if (p.d == Type::S32) {
        multiply_integers(p, arguments.modifiers.has(Modifier::Satfinite), a, b, c);
    } else if (p.d == Type::F64) {
        multiply_doubles(p.shape, a, b, c);
    } else if (bits_of(p.a) == 8) {
        multiply_bytes(p, a, b, c);
    } else {
        multiply_floats(p, a, b, c);
    }
    scatter(c, p.shape, p.d, arguments.slots, registers);
}

}  // namespace

PerUnit<Handler> product_handler() { return for_each_unit<&multiply>(); }

}  // namespace simt::isa
