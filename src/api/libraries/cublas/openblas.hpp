// Calls OpenBLAS on operands of any type and layout.
#pragma once

#include <initializer_list>
#include <string_view>
#include <variant>

#include "api/libraries/cublas/host_matrix.hpp"

namespace simt::libraries::cublas {

/// An argument of a Fortran routine. A HostMatrix also stands for the increment or leading dimension that follows it.
class Parameter {
public:
    Parameter() = default;  ///< No argument, for a size that only some forms of a routine have.
    Parameter(const HostMatrix& matrix) : value(matrix) {}
    Parameter(s64 size) : value(static_cast<int>(size)) {}
    Parameter(int* integers) : value(integers) {}
    Parameter(cublasOperation_t trans) : value("NTC"[trans]) {}
    Parameter(cublasFillMode_t uplo) : value("LU"[uplo]) {}
    Parameter(cublasSideMode_t side) : value("LR"[side]) {}
    Parameter(cublasDiagType_t diag) : value("NU"[diag]) {}

    std::variant<std::monostate, HostMatrix, int, int*, char> value;
};

/// Throws if OpenBLAS is not installed.
void load_openblas();

/// Calls a routine of BLAS or LAPACK in the smallest of their four types that holds all the operands. Those of another
/// type or layout are copied in and out. In `name`, '?' stands for that type's letter and '#' for its real type's.
void blas(std::string_view name, std::initializer_list<Parameter> parameters);

/// What a function of BLAS returns: an index, a value of the real type, or a value of the operands' type.
enum class Returns { Nothing, Index, Real, Element };
Number blas(std::string_view name, std::initializer_list<Parameter> parameters, Returns returns);

}  // namespace simt::libraries::cublas
