// Routines on a matrix and vectors.
#include <algorithm>

#include "api/libraries/cublas/openblas.hpp"
#include "api/libraries/cublas/routines.hpp"

namespace simt::libraries::cublas {
namespace {

ArgumentId add_vector(Routine& r, const char* name, const Array& vector, s64 n, Use use) {
    if (vector.ld == 0) refuse(fmt::format("inc{} is zero", name));
    return r.vector(name, vector, n, use);
}

/// A band of a matrix with `m` rows, stored with each diagonal in a row and the main one in row `ku`.
ArgumentId add_band(Routine& r, const Array& a, s64 m, s64 n, s64 kl, s64 ku, Use use, bool has_diagonal = true) {
    // A triangle's main diagonal is in its first or last row.
    const s64 top = !has_diagonal && ku == 0 ? 1 : 0;
    const s64 bottom = kl + ku + (!has_diagonal && kl == 0 ? 0 : 1);
    return r.matrix("A", a, kl + ku + 1, n, use, [=](s64 column) {
        return Rows{std::max(top, ku - column), std::min(bottom, ku - column + m)};
    });
}

ArgumentId add_triangle(Routine& r, const Triangle& t, const Array& a, Use use,
                        cublasDiagType_t diag = CUBLAS_DIAG_NON_UNIT) {
    check(t.uplo);
    check_size("n", t.n);
    check_size("k", t.k);
    const bool has_diagonal = diag == CUBLAS_DIAG_NON_UNIT;
    if (t.storage == Storage::Full) return r.matrix("A", a, t.n, t.n, use, triangle(t.uplo, t.n, diag));
    if (t.storage == Storage::Banded) {
        const s64 below = t.uplo == CUBLAS_FILL_MODE_LOWER ? t.k : 0;
        return add_band(r, a, t.n, t.n, below, t.k - below, use, has_diagonal);
    }
    if (!has_diagonal) use.access = partial(use.access);
    return r.values("AP", a, t.n * (t.n + 1) / 2, use);
}

/// The size that only the routines on bands take.
Parameter band_width(const Triangle& t) { return t.storage == Storage::Banded ? Parameter(t.k) : Parameter(); }

}  // namespace

// cuBLAS accepts more here than BLAS does: negative sizes, which it takes as zero, and increments of zero.
void gemv(Routine& r, cublasOperation_t trans, s64 m, s64 n, Array alpha, Array a, Array x, Array beta, Array y) {
    check(trans);
    if (m <= 0 || n <= 0) return;
    const auto scale = r.scalar("alpha", alpha);
    const auto keep = r.scalar("beta", beta);
    const auto matrix = r.matrix("A", a, m, n, {Read, scale});
    const auto from = r.vector("x", x, trans == CUBLAS_OP_N ? n : m, {Read, scale});
    const auto to = r.vector("y", y, trans == CUBLAS_OP_N ? m : n, {ReadWrite, keep});
    r.submit([=](const Batch& at) { blas("?gemv", {trans, m, n, at[scale], at[matrix], at[from], at[keep], at[to]}); });
}

void gbmv(Routine& r, cublasOperation_t trans, s64 m, s64 n, s64 kl, s64 ku, Array alpha, Array a, Array x, Array beta,
          Array y) {
    check(trans);
    check_size("m", m);
    check_size("n", n);
    check_size("kl", kl);
    check_size("ku", ku);
    const auto scale = r.scalar("alpha", alpha);
    const auto keep = r.scalar("beta", beta);
    const auto band = add_band(r, a, m, n, kl, ku, {Read, scale});
    const auto from = add_vector(r, "x", x, trans == CUBLAS_OP_N ? n : m, {Read, scale});
    const auto to = add_vector(r, "y", y, trans == CUBLAS_OP_N ? m : n, {ReadWrite, keep});
    if (m == 0 || n == 0) return;
    r.submit([=](const Batch& at) {
        blas("?gbmv", {trans, m, n, kl, ku, at[scale], at[band], at[from], at[keep], at[to]});
    });
}

void trmv(Routine& r, const char* name, Triangle t, cublasOperation_t trans, cublasDiagType_t diag, Array a, Array x) {
    check(trans);
    check(diag);
    const auto matrix = add_triangle(r, t, a, Read, diag);
    const auto values = add_vector(r, "x", x, t.n, ReadWrite);
    r.submit([=](const Batch& at) { blas(name, {t.uplo, trans, diag, t.n, band_width(t), at[matrix], at[values]}); });
}

void symv(Routine& r, const char* name, Triangle t, Array alpha, Array a, Array x, Array beta, Array y) {
    if (t.storage == Storage::Full && t.n == 0 && a.ld == 0) a.ld = 1;  // Only here does cuBLAS allow an lda of 0.
    const auto scale = r.scalar("alpha", alpha);
    const auto keep = r.scalar("beta", beta);
    const auto matrix = add_triangle(r, t, a, {Read, scale});
    const auto from = add_vector(r, "x", x, t.n, {Read, scale});
    const auto to = add_vector(r, "y", y, t.n, {ReadWrite, keep});
    r.submit([=](const Batch& at) {
        blas(name, {t.uplo, t.n, band_width(t), at[scale], at[matrix], at[from], at[keep], at[to]});
    });
}

void ger(Routine& r, const char* name, s64 m, s64 n, Array alpha, Array x, Array y, Array a) {
    check_size("m", m);
    check_size("n", n);
    const auto scale = r.scalar("alpha", alpha);
    const auto column = add_vector(r, "x", x, m, {Read, scale});
    const auto row = add_vector(r, "y", y, n, {Read, scale});
    const auto matrix = r.matrix("A", a, m, n, ReadWrite);
    r.submit([=](const Batch& at) { blas(name, {m, n, at[scale], at[column], at[row], at[matrix]}); });
}

void syr(Routine& r, const char* name, Triangle t, Array alpha, Array x, Array a) {
    const auto scale = r.scalar("alpha", alpha);
    const auto matrix = add_triangle(r, t, a, ReadWrite);
    const auto values = add_vector(r, "x", x, t.n, {Read, scale});
    r.submit([=](const Batch& at) { blas(name, {t.uplo, t.n, at[scale], at[values], at[matrix]}); });
}

void syr2(Routine& r, const char* name, Triangle t, Array alpha, Array x, Array y, Array a) {
    const auto scale = r.scalar("alpha", alpha);
    const auto matrix = add_triangle(r, t, a, ReadWrite);
    const auto first = add_vector(r, "x", x, t.n, {Read, scale});
    const auto second = add_vector(r, "y", y, t.n, {Read, scale});
    if (name != std::string_view("?syr2") || !is_complex(a.type)) {
        return r.submit([=](const Batch& at) {
            blas(name, {t.uplo, t.n, at[scale], at[first], at[second], at[matrix]});
        });
    }
    // BLAS has this for complex numbers only as an update of any rank.
    r.submit([=](const Batch& at) {
        blas("?syr2k", {t.uplo, CUBLAS_OP_N, t.n, 1, at[scale], at[first].as(Shape::Matrix),
                        at[second].as(Shape::Matrix), HostMatrix::constant(a.type, 1), at[matrix]});
    });
}

void tpttr(Routine& r, cublasFillMode_t uplo, s64 n, Array packed, Array a) {
    const auto from = add_triangle(r, {Storage::Packed, uplo, n}, packed, Read);
    const auto to = add_triangle(r, {Storage::Full, uplo, n}, a, Write);
    r.submit([=](const Batch& at) {
        int info = 0;
        blas("?tpttr", {uplo, n, at[from], at[to], &info});
    });
}

void trttp(Routine& r, cublasFillMode_t uplo, s64 n, Array a, Array packed) {
    const auto from = add_triangle(r, {Storage::Full, uplo, n}, a, Read);
    const auto to = add_triangle(r, {Storage::Packed, uplo, n}, packed, Write);
    r.submit([=](const Batch& at) {
        int info = 0;
        blas("?trttp", {uplo, n, at[from], at[to], &info});
    });
}

}  // namespace simt::libraries::cublas
