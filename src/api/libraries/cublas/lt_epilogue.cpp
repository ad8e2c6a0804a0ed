#include "api/libraries/cublas/lt_epilogue.hpp"

#include <cmath>
#include <numbers>

namespace simt::libraries::cublas {
namespace {

// GELU is approximated as x (1 + tanh(kSlope (x + kCubic x^3))) / 2.
constexpr double kSlope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
constexpr double kCubic = 0.044715;

double gelu_tanh(double x) { return std::tanh(kSlope * (x + kCubic * x * x * x)); }
double gelu(double x) { return x * (1 + gelu_tanh(x)) / 2; }

double gelu_derivative(double x) {
    const double t = gelu_tanh(x);
    return (1 + t + x * (1 - t * t) * kSlope * (1 + 3 * kCubic * x * x)) / 2;
}

std::optional<ArgumentId> add_float(Routine& r, const char* name, const float* address, Access access) {
    if (address == nullptr) return std::nullopt;
    return r.values(name, address, 1, access);
}

}  // namespace

EpilogueArguments::EpilogueArguments(Routine& r, const LtProduct& product) {
    const Matmul& matmul = product.matmul;
    if (product.has_bias()) {
        bias = r.values("the bias", {matmul.bias, product.bias_type(), 1, matmul.bias_stride},
                        product.has(SumOfB) ? product.n : product.m, product.has(Bias) ? Read : Write);
    }
    if (product.has(Aux)) {
        require_supported(matmul.aux != nullptr, "the epilogue's auxiliary matrix is null");
        // The spare bits of a mask's last byte keep their values.
        const Access access = product.has(Relu) ? ReadSomeAndWrite : product.has(Gelu) ? Write : Read;
        // A mask's leading dimension and stride are in bits.
        const s64 per_element = product.has_mask() ? 8 : 1;
        const Array array(matmul.aux, product.has_mask() ? CUDA_R_8U : product.aux_type(), matmul.aux_ld / per_element,
                          matmul.aux_stride / per_element);
        aux = r.matrix("the auxiliary matrix", array, (product.m + per_element - 1) / per_element, product.n, access);
        if (is_fp8(array.type)) {
            aux_scale = add_float(r, "the auxiliary matrix's scale", matmul.aux_scale.address, Read);
            aux_amax = add_float(r, "the auxiliary matrix's amax", matmul.aux_amax, Write);
        }
    }
    d_scale = add_float(r, "the scale of D", matmul.d_scale.address, Read);
    d_amax = add_float(r, "the amax of D", matmul.d_amax, Write);
}

Epilogue::Epilogue(const LtProduct& product, const EpilogueArguments& arguments, const Batch& at)
    : product_(product), is_first_(at.index == 0), row_sums_(product.has(BiasGradient) ? product.m : 0) {
    if (arguments.bias) bias_ = at[*arguments.bias];
    if (arguments.aux) aux_ = at[*arguments.aux];
    if (arguments.aux_amax) aux_amax_ = at[*arguments.aux_amax];
    if (arguments.d_amax) d_amax_ = at[*arguments.d_amax];
    if (arguments.aux_scale) aux_scale_ = at[*arguments.aux_scale].get().real();
    if (arguments.d_scale) d_scale_ = at[*arguments.d_scale].get().real();
}

void Epilogue::store_mask(s64 row, s64 column, bool is_set) const {
    std::byte& bits = *aux_->address(row / 8, column);
    const std::byte bit = std::byte{1} << row % 8;
    bits = is_set ? bits | bit : bits & ~bit;
}

bool Epilogue::load_mask(s64 row, s64 column) const {
    return (std::to_integer<unsigned>(*aux_->address(row / 8, column)) >> row % 8 & 1U) != 0;
}

double Epilogue::apply(s64 row, s64 column, double x) {
    if (product_.has(Bias)) x += bias_->get(row).real();
    if (product_.has(Relu)) {
        if (aux_) store_mask(row, column, x >= 0);
        x = std::max(x, 0.0);
    } else if (product_.has(Gelu)) {
        if (aux_) aux_->set(row, column, x * aux_scale_);
        largest_aux_ = std::max(largest_aux_, std::abs(x));
        x = gelu(x);
    } else if (product_.has(ReluGradient)) {
        if (!load_mask(row, column)) x = 0;
    } else if (product_.has(GeluGradient)) {
        x *= gelu_derivative(aux_->get(row, column).real());
    }
    if (product_.has(BiasGradient)) row_sums_[row] += x;
    largest_d_ = std::max(largest_d_, std::abs(x));
    return x * d_scale_;
}

void Epilogue::finish(const HostMatrix& a, const HostMatrix& b) {
    if (product_.has(BiasGradient)) bias_->fill([&](s64 row, s64) { return row_sums_[row]; });
    if (product_.has(SumOfA | SumOfB)) {
        // Either input has a column for each term, since A cannot be transposed and B must be.
        const HostMatrix& terms = product_.has(SumOfA) ? a : b;
        bias_->fill([&](s64 row, s64) {
            Number sum = 0;
            for (s64 i = 0; i < product_.k; ++i) sum += terms.get(row, i);
            return sum;
        });
    }
    // One maximum covers the whole batch.
    const auto store_maximum = [&](const std::optional<HostMatrix>& amax, double largest) {
        if (amax) amax->set(0, 0, is_first_ ? largest : std::max(largest, amax->get().real()));
    };
    store_maximum(aux_amax_, largest_aux_);
    store_maximum(d_amax_, largest_d_);
}

}  // namespace simt::libraries::cublas
