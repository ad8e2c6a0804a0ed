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

/// How many different elements a lane holds. Those past it, in wmma's f16 fragments, repeat the first ones.
unsigned elements_per_lane(Fragment fragment, Shape shape);

/// Where a fragment's registers begin among a product's sources.
std::size_t first_source(const Form& product, Fragment fragment);

/// Where a lane's element lies in its matrix. The manual gives this for `mma`; for `wmma` it is the H100's choice.
Cell cell_of(Fragment fragment, Shape shape, Type type, unsigned lane, unsigned element);

}  // namespace simt::isa
