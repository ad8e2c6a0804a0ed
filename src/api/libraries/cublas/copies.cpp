// cublasSetVector and its kin, which are pitched copies of the runtime.
#include <cublas_v2.h>

#include <optional>

#include "api/libraries/cublas/errors.hpp"
#include "support/types.hpp"

namespace simt::libraries::cublas {
namespace {

struct Direction {
    cudaMemcpyKind kind;
    std::optional<cudaStream_t> stream;  ///< None for a copy that waits.
};

void copy(Direction direction, u64 rows, u64 columns, s64 bytes, const void* from, s64 from_ld, void* to, s64 to_ld) {
    require(bytes > 0, "elemSize is not positive");
    require(from_ld > 0 && to_ld > 0, "an increment or leading dimension is not positive");
    if (rows == 0 || columns == 0) return;
    const auto size = [&](u64 elements) { return elements * static_cast<u64>(bytes); };
    const cudaError_t error =
        direction.stream ? cudaMemcpy2DAsync(to, size(to_ld), from, size(from_ld), size(rows), columns, direction.kind,
                                             *direction.stream)
                         : cudaMemcpy2D(to, size(to_ld), from, size(from_ld), size(rows), columns, direction.kind);
    if (error != cudaSuccess) {
        refuse(fmt::format("its copy failed with {}", cudaGetErrorName(error)), CUBLAS_STATUS_MAPPING_ERROR);
    }
}

cublasStatus_t copy_vector(const char* function, Direction direction, s64 n, s64 bytes, const void* x, s64 incx,
                           void* y, s64 incy) {
    return run(function, [&] {
        require(n >= 0, "n is negative", CUBLAS_STATUS_MAPPING_ERROR);
        if (n > 0 && incx == 1 && incy == 1) return copy(direction, n, 1, bytes, x, n, y, n);
        copy(direction, 1, n, bytes, x, incx, y, incy);
    });
}

cublasStatus_t copy_matrix(const char* function, Direction direction, s64 rows, s64 columns, s64 bytes, const void* a,
                           s64 lda, void* b, s64 ldb) {
    return run(function, [&] {
        require(rows >= 0 && columns >= 0, "rows or cols is negative");
        copy(direction, rows, columns, bytes, a, lda, b, ldb);
    });
}

}  // namespace
}  // namespace simt::libraries::cublas

using namespace simt::libraries::cublas;

#define SIMT_COPIES(Verb, kind, wide, I)                                                                             \
    cublasStatus_t cublas##Verb##Vector##wide(I n, I bytes, const void* x, I incx, void* y, I incy) {                \
        return copy_vector(__func__, {kind}, n, bytes, x, incx, y, incy);                                            \
    }                                                                                                                \
    cublasStatus_t cublas##Verb##VectorAsync##wide(I n, I bytes, const void* x, I incx, void* y, I incy,             \
                                                   cudaStream_t stream) {                                            \
        return copy_vector(__func__, {kind, stream}, n, bytes, x, incx, y, incy);                                    \
    }                                                                                                                \
    cublasStatus_t cublas##Verb##Matrix##wide(I rows, I columns, I bytes, const void* a, I lda, void* b, I ldb) {    \
        return copy_matrix(__func__, {kind}, rows, columns, bytes, a, lda, b, ldb);                                  \
    }                                                                                                                \
    cublasStatus_t cublas##Verb##MatrixAsync##wide(I rows, I columns, I bytes, const void* a, I lda, void* b, I ldb, \
                                                   cudaStream_t stream) {                                            \
        return copy_matrix(__func__, {kind, stream}, rows, columns, bytes, a, lda, b, ldb);                          \
    }
SIMT_COPIES(Set, cudaMemcpyHostToDevice, , int)
SIMT_COPIES(Get, cudaMemcpyDeviceToHost, , int)
SIMT_COPIES(Set, cudaMemcpyHostToDevice, _64, int64_t)
SIMT_COPIES(Get, cudaMemcpyDeviceToHost, _64, int64_t)
