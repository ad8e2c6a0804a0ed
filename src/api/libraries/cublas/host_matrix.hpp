// A matrix, vector or scalar as the host sees it during a computation.
#pragma once

#include <simt_compat/blas_lt_types.h>

#include <memory>
#include <vector>

#include "api/libraries/cublas/numbers.hpp"

namespace simt::libraries::cublas {

/// What BLAS takes after an operand's address: nothing, an increment, or a leading dimension.
enum class Shape { Contiguous, Vector, Matrix };

inline bool is_tiled(cublasLtOrder_t order) { return order != CUBLASLT_ORDER_COL && order != CUBLASLT_ORDER_ROW; }

/// A view, so copies share their elements. Anything other than a matrix has one column.
struct HostMatrix {
    std::byte* data = nullptr;  ///< Element (0, 0).
    const ElementType* type = nullptr;
    Shape shape = Shape::Matrix;
    s64 rows = 0;
    s64 columns = 0;
    s64 row_step = 0;     ///< In elements. It may be negative or zero.
    s64 column_step = 0;  ///< In a tiled order, this is the step to the next group of 32 columns.
    cublasLtOrder_t order = CUBLASLT_ORDER_COL;  ///< Only a tiled order says more than the steps do.
    bool is_read = true;
    bool is_written = false;
    std::shared_ptr<std::vector<std::byte>> storage;  ///< Set if the elements are not the program's.

    /// New zeros in column-major order, which may be read and written.
    static HostMatrix zeros(cudaDataType type, s64 rows, s64 columns, Shape shape = Shape::Matrix);
    /// One value that stands for every element.
    static HostMatrix constant(cudaDataType type, Number value, s64 rows = 1, s64 columns = 1,
                               Shape shape = Shape::Contiguous);

    std::byte* address(s64 row, s64 column) const {
        return data +
               type->bytes * (is_tiled(order) ? tiled_offset(row, column) : row * row_step + column * column_step);
    }
    Number get(s64 row = 0, s64 column = 0) const { return type->load(address(row, column)); }
    void set(s64 row, s64 column, Number value) const { type->store(address(row, column), value); }

    /// Sets each element to `value(row, column)`.
    template <class Function>
    void fill(Function value) const {
        for (s64 column = 0; column < columns; ++column) {
            for (s64 row = 0; row < rows; ++row) set(row, column, value(row, column));
        }
    }
    void assign(const HostMatrix& from) const;
    /// A new copy in column-major order.
    HostMatrix converted(cudaDataType to) const;

    /// Element (`row`, `column`) of this matrix after `operation`.
    Number get(cublasOperation_t operation, s64 row, s64 column) const;

    // These three need an order that is not tiled.
    HostMatrix transposed() const;
    HostMatrix block(s64 first_row, s64 first_column, s64 row_count, s64 column_count) const;
    HostMatrix as(Shape other) const;

private:
    s64 tiled_offset(s64 row, s64 column) const;
};

}  // namespace simt::libraries::cublas
