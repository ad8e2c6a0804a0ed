#include "api/libraries/cufft/transform.hpp"

#include <functional>
#include <numeric>
#include <span>

#include "api/libraries/cufft/line_fft.hpp"
#include "isa/float_format.hpp"

namespace simt::libraries::cufft {
namespace {

/// A 16-bit floating-point number.
template <unsigned exponent_bits>
struct Narrow {
    static constexpr isa::FloatFormat kFormat{exponent_bits, 15 - exponent_bits};

    explicit Narrow(f64 value) : bits(static_cast<u16>(isa::encode(kFormat, value))) {}
    operator f64() const { return isa::decode(kFormat, bits); }

    u16 bits;
};

/// Calls `visit` with each element's distance from the first, in the order of a packed array.
template <class Visit>
void for_each_offset(std::span<const Operand::Dimension> dimensions, const Visit& visit, u64 start = 0) {
    const auto [count, stride] = dimensions.front();
    for (u64 i = 0; i < count; ++i) {
        if (dimensions.size() == 1) {
            visit(start + i * stride);
        } else {
            for_each_offset(dimensions.subspan(1), visit, start + i * stride);
        }
    }
}

/// Transforms a packed array along every dimension between its batch and its rows.
void transform_columns(std::span<Complex> values, std::span<const u64> shape, u64 row_length, bool is_inverse) {
    u64 stride = row_length;
    for (std::size_t axis = shape.size() - 2; axis > 0; stride *= shape[axis--]) {
        LineFft fft(shape[axis], is_inverse);
        for (u64 block = 0; block < values.size(); block += shape[axis] * stride) {
            for (u64 column = 0; column < stride; ++column) fft(&values[block + column], stride);
        }
    }
}

/// `Part` is the type of a real value, and of each half of a complex one.
template <class Part>
void transform_as(const Plan& plan, const void* input, void* output, bool in_place, bool is_inverse) {
    const bool from_real = plan.types().input_is_real;
    const bool to_real = plan.types().output_is_real;
    const std::vector<u64>& shape = plan.shape();
    const u64 length = shape.back();
    const u64 rows = std::accumulate(shape.begin(), shape.end() - 1, u64{1}, std::multiplies());
    const u64 kept = from_real || to_real ? half_spectrum(length) : length;
    std::vector<Complex> spectrum(rows * kept);
    std::vector<Complex> row(length);
    LineFft row_fft(length, is_inverse);

    // Rows of real values are transformed as they are read or written, so that only half of the spectrum is held.
    const auto for_each_row = [&](const Operand& side, auto visit) {
        const std::span dimensions(side.dimensions);
        Complex* held = spectrum.data();
        for_each_offset(dimensions.first(dimensions.size() - 1), [&](u64 start) {
            visit(start, dimensions.back().stride, held);
            held += kept;
        });
    };
    const auto* const from = static_cast<const Part*>(input);
    for_each_row(plan.input(input, in_place), [&](u64 start, u64 stride, Complex* held) {
        for (u64 k = 0, at = start; k < (to_real ? kept : length); ++k, at += stride)
            row[k] = from_real ? Complex(from[at]) : Complex(from[2 * at], from[2 * at + 1]);
        if (!to_real) row_fft(row.data(), 1);
        std::copy_n(row.begin(), kept, held);
    });

    transform_columns(spectrum, shape, kept, is_inverse);

    auto* const to = static_cast<Part*>(output);
    for_each_row(plan.output(output, in_place), [&](u64 start, u64 stride, const Complex* held) {
        if (to_real) {
            for (u64 k = 0; k < length; ++k) row[k] = k < kept ? held[k] : std::conj(held[length - k]);
            row_fft(row.data(), 1);
            for (u64 k = 0; k < length; ++k) to[start + k * stride] = Part(row[k].real());
        } else {
            for (u64 k = 0, at = start; k < kept; ++k, at += stride) {
                to[2 * at] = Part(held[k].real());
                to[2 * at + 1] = Part(held[k].imag());
            }
        }
    });
}

}  // namespace

void transform(const Plan& plan, const void* input, void* output, bool in_place, bool is_inverse) {
    switch (plan.types().precision) {
        case Precision::Half: return transform_as<Narrow<5>>(plan, input, output, in_place, is_inverse);
        case Precision::BFloat16: return transform_as<Narrow<8>>(plan, input, output, in_place, is_inverse);
        case Precision::Single: return transform_as<f32>(plan, input, output, in_place, is_inverse);
        case Precision::Double: return transform_as<f64>(plan, input, output, in_place, is_inverse);
    }
}

}  // namespace simt::libraries::cufft
