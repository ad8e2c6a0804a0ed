#include "api/libraries/cufft/plan.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace simt::libraries::cufft {
namespace {

struct DataType {
    Precision precision;
    bool is_real;
};

DataType data_type(cudaDataType type) {
    switch (type) {
        case CUDA_R_16F:
        case CUDA_C_16F: return {Precision::Half, type == CUDA_R_16F};
        case CUDA_R_16BF:
        case CUDA_C_16BF: return {Precision::BFloat16, type == CUDA_R_16BF};
        case CUDA_R_32F:
        case CUDA_C_32F: return {Precision::Single, type == CUDA_R_32F};
        case CUDA_R_64F:
        case CUDA_C_64F: return {Precision::Double, type == CUDA_R_64F};
        default: throw Error{Problem::InvalidValue, "cuFFT does not transform that data type", CUFFT_INVALID_TYPE};
    }
}

u32 bytes_of(Precision precision) {
    return precision == Precision::Double ? 8 : precision == Precision::Single ? 4 : 2;
}

u64 saturated_product(u64 a, u64 b) {
    u64 product = 0;
    return __builtin_mul_overflow(a, b, &product) ? std::numeric_limits<u64>::max() : product;
}

void check_layout(const Layout& layout) {
    if (layout.embed.empty()) return;
    require(layout.stride > 0 && layout.distance > 0, "the strides and the distances must be positive");
    require(std::all_of(layout.embed.begin() + 1, layout.embed.end(), [](s64 size) { return size >= 0; }),
            "inembed or onembed has a negative size");
}

}  // namespace

Types types_of(cufftType type) {
    switch (type) {
        case CUFFT_C2C:
        case CUFFT_R2C:
        case CUFFT_C2R: return {Precision::Single, type == CUFFT_R2C, type == CUFFT_C2R};
        case CUFFT_Z2Z:
        case CUFFT_D2Z:
        case CUFFT_Z2D: return {Precision::Double, type == CUFFT_D2Z, type == CUFFT_Z2D};
    }
    throw Error{Problem::InvalidValue, "there is no such type of transform", CUFFT_INVALID_TYPE};
}

Types types_of(cudaDataType input, cudaDataType output, cudaDataType execution) {
    const DataType from = data_type(input);
    const DataType to = data_type(output);
    require(from.precision == to.precision && from.precision == data_type(execution).precision,
            "the three types must have the same precision", CUFFT_INVALID_TYPE);
    require(!from.is_real || !to.is_real, "the input or the output must be complex", CUFFT_INVALID_TYPE);
    return {from.precision, from.is_real, to.is_real};
}

Plan::Plan(Types types, const std::vector<s64>& sizes, s64 batch, Layout input, Layout output)
    : types_(types), shape_{static_cast<u64>(batch)}, input_(std::move(input)), output_(std::move(output)) {
    constexpr u64 kMaxElements = u64{1} << 48;
    require(batch > 0, "batch must be positive", CUFFT_INVALID_SIZE);
    u64 elements = shape_[0];
    for (const s64 size : sizes) {
        require(size > 0, "every size must be positive", CUFFT_INVALID_SIZE);
        shape_.push_back(static_cast<u64>(size));
        require(bytes_of(types.precision) > 2 || std::has_single_bit(shape_.back()),
                "the sizes of a 16-bit transform must be powers of two", CUFFT_NOT_SUPPORTED);
        elements = saturated_product(elements, shape_.back());
    }
    require(elements <= kMaxElements, "no memory could hold so many elements", CUFFT_INVALID_SIZE);
    require(input_.embed.empty() == output_.embed.empty(), "inembed and onembed must both be given, or both be null");
    check_layout(input_);
    check_layout(output_);
}

Operand Plan::input(const void* address, bool in_place) const {
    return operand({"idata", address, Read}, input_, types_.input_is_real, in_place);
}

Operand Plan::output(const void* address, bool in_place) const {
    return operand({"odata", address, Write}, output_, types_.output_is_real, in_place);
}

Operand Plan::operand(Operand side, const Layout& layout, bool is_real, bool in_place) const {
    const u32 part_bytes = bytes_of(types_.precision);
    side.element_bytes = is_real ? part_bytes : 2 * part_bytes;
    side.alignment = 2 * part_bytes;

    std::vector<u64> counts = shape_;
    if (!is_real && (types_.input_is_real || types_.output_is_real)) counts.back() = half_spectrum(counts.back());
    const bool is_packed = layout.embed.empty();
    std::vector<u64> stored = counts;
    std::ranges::copy(layout.embed, stored.begin() + 1);
    // In place, each row of real values is padded to the size of its spectrum.
    if (is_packed && is_real && in_place) stored.back() = 2 * half_spectrum(counts.back());

    side.dimensions.resize(counts.size());
    u64 stride = is_packed ? 1 : static_cast<u64>(layout.stride);
    for (std::size_t axis = counts.size() - 1; axis > 0; --axis) {
        side.dimensions[axis] = {counts[axis], stride};
        stride = saturated_product(stride, stored[axis]);
    }
    side.dimensions[0] = {counts[0], is_packed ? stride : static_cast<u64>(layout.distance)};
    return side;
}

}  // namespace simt::libraries::cufft
