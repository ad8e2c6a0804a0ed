// What a cuFFT plan transforms, and where its elements lie.
#pragma once

#include <cufft.h>

#include <vector>

#include "api/libraries/stand_in.hpp"
#include "support/types.hpp"

namespace simt::libraries::cufft {

enum class Precision { Half, BFloat16, Single, Double };

struct Types {
    Precision precision = Precision::Single;
    bool input_is_real = false;
    bool output_is_real = false;
};

// These throw for types that cuFFT does not transform.
Types types_of(cufftType type);
Types types_of(cudaDataType input, cudaDataType output, cudaDataType execution);

/// One side of cuFFT's advanced data layout. With no `embed`, the rest is ignored and the arrays are packed.
struct Layout {
    std::vector<s64> embed;
    s64 stride = 1;
    s64 distance = 0;
};

class Plan {
public:
    /// `sizes` has the slowest dimension first. Throws if cuFFT would refuse the arguments.
    Plan(Types types, const std::vector<s64>& sizes, s64 batch, Layout input = {}, Layout output = {});

    const Types& types() const { return types_; }
    /// The batch, and then the sizes of one transform.
    const std::vector<u64>& shape() const { return shape_; }

    // Their dimensions are in the order of shape().
    Operand input(const void* address, bool in_place) const;
    Operand output(const void* address, bool in_place) const;

private:
    Operand operand(Operand side, const Layout& layout, bool is_real, bool in_place) const;

    Types types_;
    std::vector<u64> shape_;
    Layout input_;
    Layout output_;
};

/// The spectrum of real values is symmetric, so only this many of its last dimension's values are stored.
inline u64 half_spectrum(u64 length) { return length / 2 + 1; }

}  // namespace simt::libraries::cufft
