// The routines behind the functions in simt_compat/blas_routines.def. Each serves all types. Where one serves several
// of BLAS's routines, `name` says which, as blas() takes it.
#pragma once

#include "api/libraries/cublas/routine.hpp"

namespace simt::libraries::cublas {

// Level 1. Only the Ex forms have an execution type.
using Execution = std::optional<cudaDataType>;
void scal(Routine& r, s64 n, Array alpha, Array x, Execution execution = {});
void axpy(Routine& r, s64 n, Array alpha, Array x, Array y, Execution execution = {});
void copy(Routine& r, s64 n, Array x, Array y);
void swap(Routine& r, s64 n, Array x, Array y);
void dot(Routine& r, bool conjugates, s64 n, Array x, Array y, Array result, Execution execution = {});
void nrm2(Routine& r, s64 n, Array x, Array result, Execution execution = {});
void asum(Routine& r, s64 n, Array x, Array result, Execution execution = {});
void find_extreme(Routine& r, const char* name, s64 n, Array x, Array result);
void rot(Routine& r, s64 n, Array x, Array y, Array c, Array s, Execution execution = {});
void rotm(Routine& r, s64 n, Array x, Array y, Array param, Execution execution = {});
void rotg(Routine& r, Array a, Array b, Array c, Array s);
void rotmg(Routine& r, Array d1, Array d2, Array x1, Array y1, Array param);

// Level 2
enum class Storage { Full, Banded, Packed };
/// How one triangle of an `n` by `n` matrix is stored. A band has `k` diagonals beside the main one.
struct Triangle {
    Storage storage;
    cublasFillMode_t uplo;
    s64 n;
    s64 k = 0;
};
void gemv(Routine& r, cublasOperation_t trans, s64 m, s64 n, Array alpha, Array a, Array x, Array beta, Array y);
void gbmv(Routine& r, cublasOperation_t trans, s64 m, s64 n, s64 kl, s64 ku, Array alpha, Array a, Array x, Array beta,
          Array y);
void trmv(Routine& r, const char* name, Triangle t, cublasOperation_t trans, cublasDiagType_t diag, Array a, Array x);
void symv(Routine& r, const char* name, Triangle t, Array alpha, Array a, Array x, Array beta, Array y);
void ger(Routine& r, const char* name, s64 m, s64 n, Array alpha, Array x, Array y, Array a);
void syr(Routine& r, const char* name, Triangle t, Array alpha, Array x, Array a);
void syr2(Routine& r, const char* name, Triangle t, Array alpha, Array x, Array y, Array a);
void tpttr(Routine& r, cublasFillMode_t uplo, s64 n, Array packed, Array a);
void trttp(Routine& r, cublasFillMode_t uplo, s64 n, Array a, Array packed);

// General products
struct Product {
    cublasOperation_t transa;
    cublasOperation_t transb;
    s64 m;
    s64 n;
    s64 k;
};
/// A host array of either of the two types of sizes.
struct Sizes {
    Sizes(const s32* sizes) : narrow(sizes) {}
    Sizes(const s64* sizes) : wide(sizes) {}
    s64 operator[](s64 index) const;

    const s32* narrow = nullptr;
    const s64* wide = nullptr;
};
/// Batches of products, each with its own sizes.
struct Groups {
    const cublasOperation_t* transa;
    const cublasOperation_t* transb;
    Sizes m, n, k, lda, ldb, ldc;
    s64 count;
    Sizes batches;
};
/// With no compute type, the type of alpha and the handle's math mode decide.
using Compute = std::optional<cublasComputeType_t>;
void gemm(Routine& r, Product p, Array alpha, Array a, Array b, Array beta, Array c, Compute compute = {});
void gemm_ex(Routine& r, Product p, const void* alpha, Array a, Array b, const void* beta, Array c, s64 batches,
             cublasComputeType_t compute, cublasGemmAlgo_t algo);
void gemm_groups(Routine& r, const Groups& groups, Array alpha, Array a, Array b, Array beta, Array c,
                 Compute compute = {});
void gemm_groups_ex(Routine& r, const Groups& groups, const void* alpha, Array a, Array b, const void* beta, Array c,
                    cublasComputeType_t compute);

// The rest of level 3
/// An update of one triangle of an `n` by `n` matrix, of rank `k`.
struct Update {
    cublasFillMode_t uplo;
    cublasOperation_t trans;
    s64 n;
    s64 k;
};
/// A triangular matrix on one side of an `m` by `n` matrix.
struct TriangularProduct {
    cublasSideMode_t side;
    cublasFillMode_t uplo;
    cublasOperation_t trans;
    cublasDiagType_t diag;
    s64 m;
    s64 n;
};
void symm(Routine& r, const char* name, cublasSideMode_t side, cublasFillMode_t uplo, s64 m, s64 n, Array alpha,
          Array a, Array b, Array beta, Array c);
void syrk(Routine& r, const char* name, Update u, Array alpha, Array a, Array beta, Array c);
void syrk_ex(Routine& r, const char* name, Update u, Array alpha, Array a, Array beta, Array c);
void syr2k(Routine& r, const char* name, Update u, Array alpha, Array a, Array b, Array beta, Array c);
void syrkx(Routine& r, Update u, Array alpha, Array a, Array b, Array beta, Array c);
void trmm(Routine& r, TriangularProduct p, Array alpha, Array a, Array b, Array c);
void trsm(Routine& r, TriangularProduct p, Array alpha, Array a, Array b);
void geam(Routine& r, cublasOperation_t transa, cublasOperation_t transb, s64 m, s64 n, Array alpha, Array a,
          Array beta, Array b, Array c);
void dgmm(Routine& r, cublasSideMode_t side, s64 m, s64 n, Array a, Array x, Array c);

// Batches of factorisations. `info` is on the host, and `infos` has a value on the device for each matrix.
void getrf(Routine& r, s64 n, Array a, int* pivots, int* infos);
void getrs(Routine& r, cublasOperation_t trans, s64 n, s64 nrhs, Array a, const int* pivots, Array b, int* info,
           s64 batches);
void getri(Routine& r, s64 n, Array a, const int* pivots, Array c, int* infos);
void matinv(Routine& r, s64 n, Array a, Array c, int* infos);
void geqrf(Routine& r, s64 m, s64 n, Array a, Array tau, int* info, s64 batches);
void gels(Routine& r, cublasOperation_t trans, s64 m, s64 n, s64 nrhs, Array a, Array c, int* info, int* infos,
          s64 batches);

}  // namespace simt::libraries::cublas
