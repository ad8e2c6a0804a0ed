#include "api/libraries/cublas/host_matrix.hpp"

#include <cstring>

namespace simt::libraries::cublas {

HostMatrix HostMatrix::zeros(cudaDataType type, s64 rows, s64 columns, Shape shape) {
    HostMatrix matrix{nullptr, &element_type(type), shape, rows, columns, 1, rows};
    matrix.is_written = true;
    matrix.storage = std::make_shared<std::vector<std::byte>>(rows * columns * matrix.type->bytes);
    matrix.data = matrix.storage->data();
    return matrix;
}

HostMatrix HostMatrix::constant(cudaDataType type, Number value, s64 rows, s64 columns, Shape shape) {
    HostMatrix matrix = zeros(type, 1, 1, shape);
    matrix.set(0, 0, value);
    matrix.rows = rows;
    matrix.columns = columns;
    matrix.row_step = matrix.column_step = 0;
    matrix.is_written = false;
    return matrix;
}

void HostMatrix::assign(const HostMatrix& from) const {
    if (from.type != type) return fill([&](s64 row, s64 column) { return from.get(row, column); });
    // Programs also move integers with cublasScopy, so every bit must survive.
    for (s64 column = 0; column < columns; ++column) {
        for (s64 row = 0; row < rows; ++row) std::memcpy(address(row, column), from.address(row, column), type->bytes);
    }
}

HostMatrix HostMatrix::converted(cudaDataType to) const {
    HostMatrix copy = zeros(to, rows, columns, shape);
    if (is_read) copy.assign(*this);
    return copy;
}

Number HostMatrix::get(cublasOperation_t operation, s64 row, s64 column) const {
    if (operation == CUBLAS_OP_N) return get(row, column);
    return operation == CUBLAS_OP_T ? get(column, row) : std::conj(get(column, row));
}

HostMatrix HostMatrix::transposed() const {
    HostMatrix view = *this;
    std::swap(view.rows, view.columns);
    std::swap(view.row_step, view.column_step);
    return view;
}

HostMatrix HostMatrix::block(s64 first_row, s64 first_column, s64 row_count, s64 column_count) const {
    HostMatrix view = *this;
    view.data = address(first_row, first_column);
    view.rows = row_count;
    view.columns = column_count;
    return view;
}

HostMatrix HostMatrix::as(Shape other) const {
    HostMatrix view = *this;
    view.shape = other;
    return view;
}

s64 HostMatrix::tiled_offset(s64 row, s64 column) const {
    const s64 group = column / 32 * column_step;
    column %= 32;
    switch (order) {
        case CUBLASLT_ORDER_COL4_4R2_8C:  // Tiles of 8 rows, with the even rows first, interleaved by 4 columns.
            return group + row / 8 * 256 + row % 2 * 128 + column / 4 * 16 + row % 8 / 2 * 4 + column % 4;
        case CUBLASLT_ORDER_COL32_2R_4R4:  // Tiles of 32 rows, whose pairs of rows are transposed as a 4 by 4 matrix.
            return group + row / 32 * 1024 + (row % 8 / 2 * 8 + row % 32 / 8 * 2 + row % 2) * 32 + column;
        default: return group + row * 32 + column;
    }
}

}  // namespace simt::libraries::cublas
