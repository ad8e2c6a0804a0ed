// Routines on symmetric, Hermitian and triangular matrices, and the two that work element by element.
#include "api/libraries/cublas/openblas.hpp"
#include "api/libraries/cublas/routines.hpp"

namespace simt::libraries::cublas {
namespace {

/// Only the Hermitian updates have complex matrices and a real beta.
bool is_hermitian(const Array& beta, const Array& c) { return beta.type != c.type; }

/// Checks the update. cuBLAS takes either kind of transposition as the one that suits the routine.
Update checked(Update u, bool hermitian) {
    check(u.uplo);
    check(u.trans);
    check_size("n", u.n);
    check_size("k", u.k);
    if (u.trans != CUBLAS_OP_N) u.trans = hermitian ? CUBLAS_OP_C : CUBLAS_OP_T;
    return u;
}

/// Checks the sizes, and adds the square matrix that stands on one side of an `m` by `n` one.
ArgumentId add_square(Routine& r, const TriangularProduct& p, const Array& a, ArgumentId factor) {
    check(p.side);
    check(p.uplo);
    check(p.trans);
    check(p.diag);
    check_size("m", p.m);
    check_size("n", p.n);
    const s64 size = p.side == CUBLAS_SIDE_LEFT ? p.m : p.n;
    return r.matrix("A", a, size, size, {Read, factor}, triangle(p.uplo, size, p.diag));
}

void check_in_place(const Array& input, cublasOperation_t trans, const Array& c) {
    require(input.address != c.address || c.address == nullptr || (trans == CUBLAS_OP_N && input.ld == c.ld),
            "C is also an input, but that is transposed or has another leading dimension");
}

}  // namespace

void symm(Routine& r, const char* name, cublasSideMode_t side, cublasFillMode_t uplo, s64 m, s64 n, Array alpha,
          Array a, Array b, Array beta, Array c) {
    const auto scale = r.scalar("alpha", alpha);
    const auto keep = r.scalar("beta", beta);
    const auto square = add_square(r, {side, uplo, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, m, n}, a, scale);
    const auto other = r.matrix("B", b, m, n, {Read, scale});
    const auto out = r.matrix("C", c, m, n, {ReadWrite, keep});
    r.submit([=](const Batch& at) {
        blas(name, {side, uplo, m, n, at[scale], at[square], at[other], at[keep], at[out]});
    });
}

void syrk(Routine& r, const char* name, Update u, Array alpha, Array a, Array beta, Array c) {
    u = checked(u, is_hermitian(beta, c));
    const auto scale = r.scalar("alpha", alpha);
    const auto keep = r.scalar("beta", beta);
    const auto in = r.matrix("A", a, u.trans, u.n, u.k, {Read, scale});
    const auto out = r.matrix("C", c, u.n, u.n, {ReadWrite, keep}, triangle(u.uplo, u.n));
    r.submit([=](const Batch& at) { blas(name, {u.uplo, u.trans, u.n, u.k, at[scale], at[in], at[keep], at[out]}); });
}

void syrk_ex(Routine& r, const char* name, Update u, Array alpha, Array a, Array beta, Array c) {
    require_supported(a.type == CUDA_C_32F && c.type == CUDA_C_32F, "A and C must have the type CUDA_C_32F");
    syrk(r, name, u, alpha, a, beta, c);
}

void syr2k(Routine& r, const char* name, Update u, Array alpha, Array a, Array b, Array beta, Array c) {
    u = checked(u, is_hermitian(beta, c));
    const auto scale = r.scalar("alpha", alpha);
    const auto keep = r.scalar("beta", beta);
    const auto left = r.matrix("A", a, u.trans, u.n, u.k, {Read, scale});
    const auto right = r.matrix("B", b, u.trans, u.n, u.k, {Read, scale});
    const auto out = r.matrix("C", c, u.n, u.n, {ReadWrite, keep}, triangle(u.uplo, u.n));
    r.submit([=](const Batch& at) {
        blas(name, {u.uplo, u.trans, u.n, u.k, at[scale], at[left], at[right], at[keep], at[out]});
    });
}

// BLAS does not have this, so it is a general product of which one triangle is kept.
void syrkx(Routine& r, Update u, Array alpha, Array a, Array b, Array beta, Array c) {
    const bool hermitian = is_hermitian(beta, c);
    u = checked(u, hermitian);
    const cublasOperation_t transb = u.trans != CUBLAS_OP_N ? CUBLAS_OP_N : hermitian ? CUBLAS_OP_C : CUBLAS_OP_T;
    const Part part = triangle(u.uplo, u.n);
    const auto scale = r.scalar("alpha", alpha);
    const auto keep = r.scalar("beta", beta);
    const auto left = r.matrix("A", a, u.trans, u.n, u.k, {Read, scale});
    const auto right = r.matrix("B", b, u.trans, u.n, u.k, {Read, scale});
    const auto out = r.matrix("C", c, u.n, u.n, {ReadWrite, keep}, part);
    r.submit([=](const Batch& at) {
        const HostMatrix result = at[out];
        const HostMatrix whole = result.converted(c.type);
        blas("?gemm",
             {u.trans, transb, u.n, u.n, u.k, at[scale], at[left], at[right], at[keep].converted(c.type), whole});
        for (s64 j = 0; j < u.n; ++j) {
            if (hermitian) whole.set(j, j, whole.get(j, j).real());
            for (auto [i, end] = part(j); i < end; ++i) result.set(i, j, whole.get(i, j));
        }
    });
}

void trmm(Routine& r, TriangularProduct p, Array alpha, Array a, Array b, Array c) {
    const auto scale = r.scalar("alpha", alpha);
    const auto square = add_square(r, p, a, scale);
    const auto in = r.matrix("B", b, p.m, p.n, {Read, scale});
    const auto out = r.matrix("C", c, p.m, p.n, Write);
    r.submit([=](const Batch& at) {
        const HostMatrix product = at[in].converted(c.type);
        blas("?trmm", {p.side, p.uplo, p.trans, p.diag, p.m, p.n, at[scale], at[square], product});
        at[out].assign(product);
    });
}

void trsm(Routine& r, TriangularProduct p, Array alpha, Array a, Array b) {
    const auto scale = r.scalar("alpha", alpha);
    const auto square = add_square(r, p, a, scale);
    const auto values = r.matrix("B", b, p.m, p.n, {ReadWrite, scale});
    r.submit([=](const Batch& at) {
        blas("?trsm", {p.side, p.uplo, p.trans, p.diag, p.m, p.n, at[scale], at[square], at[values]});
    });
}

void geam(Routine& r, cublasOperation_t transa, cublasOperation_t transb, s64 m, s64 n, Array alpha, Array a,
          Array beta, Array b, Array c) {
    check(transa, "transa");
    check(transb, "transb");
    check_size("m", m);
    check_size("n", n);
    check_in_place(a, transa, c);
    check_in_place(b, transb, c);
    const auto a_scale = r.scalar("alpha", alpha);
    const auto b_scale = r.scalar("beta", beta);
    const auto first = r.matrix("A", a, transa, m, n, {Read, a_scale});
    const auto second = r.matrix("B", b, transb, m, n, {Read, b_scale});
    const auto out = r.matrix("C", c, m, n, Write);
    r.submit([=](const Batch& at) {
        at[out].fill([&, x = at[first], y = at[second], p = at[a_scale].get(), q = at[b_scale].get()](s64 i, s64 j) {
            return p * x.get(transa, i, j) + q * y.get(transb, i, j);
        });
    });
}

void dgmm(Routine& r, cublasSideMode_t side, s64 m, s64 n, Array a, Array x, Array c) {
    check(side);
    check_size("m", m);
    check_size("n", n);
    const bool scales_rows = side == CUBLAS_SIDE_LEFT;
    const auto in = r.matrix("A", a, m, n, Read);
    const auto factors = r.vector("x", x, scales_rows ? m : n, Read);
    const auto out = r.matrix("C", c, m, n, Write);
    r.submit([=](const Batch& at) {
        at[out].fill([&, matrix = at[in], diagonal = at[factors]](s64 i, s64 j) {
            return matrix.get(i, j) * diagonal.get(scales_rows ? i : j);
        });
    });
}

}  // namespace simt::libraries::cublas
