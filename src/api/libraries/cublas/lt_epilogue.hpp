// What cuBLASLt does to each element of a real product before it stores it.
#pragma once

#include "api/libraries/cublas/lt_product.hpp"

namespace simt::libraries::cublas {

/// The arguments that an epilogue has, if it has them.
struct EpilogueArguments {
    EpilogueArguments(Routine& r, const LtProduct& product);

    std::optional<ArgumentId> bias, aux, aux_scale, aux_amax, d_scale, d_amax;
};

/// The epilogue of one member of a batch.
class Epilogue {
public:
    Epilogue(const LtProduct& product, const EpilogueArguments& arguments, const Batch& at);

    /// Turns an element of the product into the one for D.
    double apply(s64 row, s64 column, double x);
    /// Stores the sums and the largest magnitudes. `a` and `b` are the product's inputs.
    void finish(const HostMatrix& a, const HostMatrix& b);

private:
    void store_mask(s64 row, s64 column, bool is_set) const;
    bool load_mask(s64 row, s64 column) const;

    const LtProduct& product_;
    const bool is_first_;
    std::optional<HostMatrix> bias_, aux_, aux_amax_, d_amax_;
    double aux_scale_ = 1;
    double d_scale_ = 1;
    double largest_aux_ = 0;
    double largest_d_ = 0;
    std::vector<double> row_sums_;
};

}  // namespace simt::libraries::cublas
