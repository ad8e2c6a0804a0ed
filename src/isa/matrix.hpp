// How a warp's registers hold the matrices of a tensor-core product.
#pragma once

#include "isa/form.hpp"

namespace simt::isa {

/// A is m x k, B is k x n, and C is m x n.
enum class Fragment { A, B, C };

struct Cell {
    unsigned row = 0;
    unsigned column = 0;
};

/// How many elements of `type` share a register.
inline unsigned elements_per_register(Type type) { return bits_of(type) >= 32 ? 1 : 32 / bits_of(type); }

/// How many distinct elements a lane holds. An f16 fragment of `wmma` has more, which repeat the first ones.
unsigned elements_per_lane(Fragment fragment, Shape shape);

/// The index of a fragment's first register among the sources of a matrix product.
std::size_t first_source(const Form& product, Fragment fragment);

/// The row and column of a lane's element. The PTX manual defines this for `mma`. For `wmma` we follow the H100.
Cell cell_of(Fragment fragment, Shape shape, Type type, unsigned lane, unsigned element);

}  // namespace simt::isa
