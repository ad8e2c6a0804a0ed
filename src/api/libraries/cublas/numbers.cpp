#include "api/libraries/cublas/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "api/libraries/cublas/errors.hpp"
#include "isa/float_format.hpp"

namespace simt::libraries::cublas {
namespace {

template <class T>
struct Native {
    using Bits = T;
    static double decode(T bits) { return static_cast<double>(bits); }
    static T encode(double value) {
        if constexpr (std::is_floating_point_v<T>) return static_cast<T>(value);
        if (std::isnan(value)) return 0;
        if constexpr (sizeof(T) == 1) {
            value = std::clamp<double>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
        }
        return static_cast<T>(std::llrint(value));
    }
};

template <class T, isa::Type kType>
struct SmallFloat {
    using Bits = T;
    static inline const isa::FloatFormat format = isa::format_of(kType);
    static double decode(T bits) { return isa::decode(format, bits); }
    static T encode(double value) {
        if constexpr (sizeof(T) == 1) {
            const double largest = isa::decode(format, format.largest());
            value = std::clamp(value, -largest, largest);
        }
        return static_cast<T>(isa::encode(format, value));
    }
};

template <class Part, int kParts = 1>
constexpr ElementType describe(cudaDataType id, const char* name, cudaDataType real, cudaDataType work) {
    using Bits = typename Part::Bits;
    const auto load = [](const std::byte* from) {
        Bits parts[kParts];
        std::memcpy(parts, from, sizeof parts);
        return Number(Part::decode(parts[0]), kParts == 2 ? Part::decode(parts[kParts - 1]) : 0);
    };
    const auto store = [](std::byte* to, Number value) {
        Bits parts[kParts] = {Part::encode(value.real())};
        if constexpr (kParts == 2) parts[1] = Part::encode(value.imag());
        std::memcpy(to, parts, sizeof parts);
    };
    return {id, name, kParts * sizeof(Bits), real, work, load, store};
}

#define SIMT_REAL(id, work, ...) describe<__VA_ARGS__>(id, #id, id, work)
#define SIMT_COMPLEX(id, real, work, Part) describe<Part, 2>(id, #id, real, work)
constexpr ElementType kTypes[] = {
    SIMT_REAL(CUDA_R_32F, CUDA_R_32F, Native<float>),
    SIMT_REAL(CUDA_R_64F, CUDA_R_64F, Native<double>),
    SIMT_COMPLEX(CUDA_C_32F, CUDA_R_32F, CUDA_C_32F, Native<float>),
    SIMT_COMPLEX(CUDA_C_64F, CUDA_R_64F, CUDA_C_64F, Native<double>),
    SIMT_REAL(CUDA_R_16F, CUDA_R_32F, SmallFloat<u16, isa::Type::F16>),
    SIMT_REAL(CUDA_R_16BF, CUDA_R_32F, SmallFloat<u16, isa::Type::BF16>),
    SIMT_REAL(CUDA_R_8F_E4M3, CUDA_R_32F, SmallFloat<u8, isa::Type::E4M3>),
    SIMT_REAL(CUDA_R_8F_E5M2, CUDA_R_32F, SmallFloat<u8, isa::Type::E5M2>),
    SIMT_REAL(CUDA_R_8I, CUDA_R_32F, Native<s8>),
    SIMT_COMPLEX(CUDA_C_8I, CUDA_R_8I, CUDA_C_32F, Native<s8>),
    SIMT_REAL(CUDA_R_8U, CUDA_R_32F, Native<u8>),
    SIMT_REAL(CUDA_R_32I, CUDA_R_64F, Native<s32>),
    SIMT_REAL(CUDA_R_64I, CUDA_R_64F, Native<s64>),
};
#undef SIMT_REAL
#undef SIMT_COMPLEX

}  // namespace

const ElementType& element_type(cudaDataType id) {
    for (const ElementType& type : kTypes) {
        if (type.id == id) return type;
    }
    refuse(fmt::format("cuBLAS does not compute with data type {}", static_cast<int>(id)), CUBLAS_STATUS_NOT_SUPPORTED);
}

Number rounded_to_tf32(Number value) {
    const isa::FloatFormat format = isa::format_of(isa::Type::TF32);
    const auto rounded = [&](double part) { return part == 0 ? part : isa::decode(format, isa::encode(format, part)); };
    return {rounded(value.real()), rounded(value.imag())};
}

}  // namespace simt::libraries::cublas
