// Batches of LU and QR factorisations and their solvers, through LAPACK.
#include <algorithm>
#include <numeric>

#include "api/libraries/cublas/openblas.hpp"
#include "api/libraries/cublas/routines.hpp"

namespace simt::libraries::cublas {
namespace {

/// For each row, the row that it is swapped with. Both count from 1.
using Pivots = std::vector<int>;

/// A null array of pivots turns pivoting off.
std::optional<ArgumentId> add_pivots(Routine& r, const int* pivots, s64 n, Access access) {
    if (pivots == nullptr) return std::nullopt;
    return r.values("the array of pivots", {pivots, 1, n}, n, access);
}

ArgumentId add_infos(Routine& r, int* infos) { return r.values("the array of infos", {infos, 1, 1}, 1, Write); }

Pivots read_pivots(const Batch& at, std::optional<ArgumentId> given, s64 n) {
    Pivots pivots(n);
    std::iota(pivots.begin(), pivots.end(), 1);
    if (!given) return pivots;
    const HostMatrix stored = at[*given];
    for (s64 i = 0; i < n; ++i) {
        pivots[i] = static_cast<int>(stored.get(i).real());
        require(pivots[i] >= 1 && pivots[i] <= n, "a pivot is not a row of its matrix");
    }
    return pivots;
}

/// The place of the first zero on the diagonal, counting from 1, or else 0.
double first_zero_pivot(const HostMatrix& factors) {
    for (s64 i = 0; i < std::min(factors.rows, factors.columns); ++i) {
        if (factors.get(i, i) == 0.0) return static_cast<double>(i + 1);
    }
    return 0;
}

Pivots factorise(const HostMatrix& a) {
    Pivots pivots(a.rows);
    int info = 0;
    blas("?getrf", {a.rows, a.rows, a, pivots.data(), &info});
    return pivots;
}

// LAPACK always pivots, so this eliminates one column at a time.
void factorise_unpivoted(const HostMatrix& a) {
    const HostMatrix minus_one = HostMatrix::constant(a.type->id, -1);
    for (s64 j = 0; j + 1 < a.rows; ++j) {
        const s64 rest = a.rows - j - 1;
        const HostMatrix column = a.block(j + 1, j, rest, 1).as(Shape::Vector);
        const HostMatrix row = a.block(j, j + 1, 1, rest).transposed().as(Shape::Vector);
        if (const Number pivot = a.get(j, j); pivot != 0.0)
            column.fill([&](s64 i, s64) { return column.get(i) / pivot; });
        blas(is_complex(a.type->id) ? "?geru" : "?ger",
             {rest, rest, minus_one, column, row, a.block(j + 1, j + 1, rest, rest)});
    }
}

void solve(cublasOperation_t trans, const HostMatrix& factors, Pivots pivots, const HostMatrix& b) {
    int info = 0;
    blas("?getrs", {trans, b.rows, b.columns, factors, pivots.data(), b, &info});
}

void invert(const HostMatrix& factors, Pivots pivots, const HostMatrix& inverse) {
    inverse.fill([](s64 i, s64 j) { return i == j ? 1 : 0; });
    solve(CUBLAS_OP_N, factors, std::move(pivots), inverse);
}

/// Checks arguments as LAPACK does: `info` gets 0, or minus the number that cuBLAS gives the first bad one.
class Info {
public:
    explicit Info(int* info) : info_(info) { give(info, 0); }

    void require(int position, bool condition, const char* reason) const {
        if (!condition) *info_ = -position;
        libraries::require(condition, reason);
    }

private:
    int* info_;
};

HostMatrix workspace(cudaDataType type, s64 size) { return HostMatrix::zeros(type, size, 1, Shape::Contiguous); }

}  // namespace

void getrf(Routine& r, s64 n, Array a, int* pivots, int* infos) {
    check_size("n", n);
    if (n == 0) return;
    const auto matrix = r.matrix("A", a, n, n, ReadWrite);
    const auto swaps = add_pivots(r, pivots, n, Write);
    const auto info = add_infos(r, infos);
    r.submit([=](const Batch& at) {
        if (swaps) {
            at[*swaps].fill([chosen = factorise(at[matrix])](s64 i, s64) { return chosen[i]; });
        } else {
            factorise_unpivoted(at[matrix]);
        }
        at[info].set(0, 0, first_zero_pivot(at[matrix]));
    });
}

void getrs(Routine& r, cublasOperation_t trans, s64 n, s64 nrhs, Array a, const int* pivots, Array b, int* info,
           s64 batches) {
    const Info arguments(info);
    arguments.require(1, trans <= CUBLAS_OP_C, "trans is out of range");
    arguments.require(2, n >= 0, "n is negative");
    arguments.require(3, nrhs >= 0, "nrhs is negative");
    arguments.require(5, a.ld >= std::max<s64>(n, 1), "lda is less than n, or than 1");
    arguments.require(8, b.ld >= std::max<s64>(n, 1), "ldb is less than n, or than 1");
    require(batches > 0, "the batch count is not positive", CUBLAS_STATUS_EXECUTION_FAILED);
    const auto factors = r.batched(batches).matrix("A", a, n, n, Read);
    const auto swaps = add_pivots(r, pivots, n, Read);
    const auto values = r.matrix("B", b, n, nrhs, ReadWrite);
    r.submit([=](const Batch& at) { solve(trans, at[factors], read_pivots(at, swaps, n), at[values]); });
}

void getri(Routine& r, s64 n, Array a, const int* pivots, Array c, int* infos) {
    check_size("n", n);
    if (n == 0) return;
    const auto factors = r.matrix("A", a, n, n, Read);
    const auto swaps = add_pivots(r, pivots, n, Read);
    const auto inverse = r.matrix("C", c, n, n, Write);
    const auto info = add_infos(r, infos);
    r.submit([=](const Batch& at) {
        at[info].set(0, 0, first_zero_pivot(at[factors]));
        invert(at[factors], read_pivots(at, swaps, n), at[inverse]);
    });
}

void matinv(Routine& r, s64 n, Array a, Array c, int* infos) {
    check_size("n", n);
    require(n <= 32, "n is more than 32");
    if (n == 0) return;
    const auto matrix = r.matrix("A", a, n, n, Read);
    const auto inverse = r.matrix("Ainv", c, n, n, Write);
    const auto info = add_infos(r, infos);
    r.submit([=](const Batch& at) {
        const HostMatrix factors = at[matrix].converted(a.type);
        invert(factors, factorise(factors), at[inverse]);
        at[info].set(0, 0, first_zero_pivot(factors));
    });
}

void geqrf(Routine& r, s64 m, s64 n, Array a, Array tau, int* info, s64 batches) {
    const Info arguments(info);
    arguments.require(1, m >= 0, "m is negative");
    arguments.require(2, n >= 0, "n is negative");
    arguments.require(4, a.ld >= std::max<s64>(m, 1), "lda is less than m, or than 1");
    arguments.require(7, batches >= 0, "the batch count is negative");
    const auto matrix = r.batched(batches).matrix("A", a, m, n, ReadWrite);
    const auto factors = r.values("tau", tau, std::min(m, n), Write);
    r.submit([=](const Batch& at) {
        int result = 0;
        blas("?geqrf", {m, n, at[matrix], at[factors], workspace(a.type, n), n, &result});
    });
}

void gels(Routine& r, cublasOperation_t trans, s64 m, s64 n, s64 nrhs, Array a, Array c, int* info, int* infos,
          s64 batches) {
    const Info arguments(info);
    arguments.require(1, m >= 0, "m is negative");
    arguments.require(3, n >= 0, "n is negative");
    arguments.require(2, nrhs >= 0, "nrhs is negative");
    arguments.require(5, a.ld >= std::max<s64>(m, 1), "lda is less than m, or than 1");
    arguments.require(7, c.ld >= std::max<s64>(m, 1), "ldc is less than m, or than 1");
    arguments.require(8, batches >= 0, "the batch count is negative");
    if (batches == 0) return;
    require_supported(trans == CUBLAS_OP_N && m >= n, "cuBLAS needs A untransposed, with no more columns than rows");
    if (n == 0 || nrhs == 0) return;
    const auto matrix = r.batched(batches).matrix("A", a, m, n, ReadWrite);
    const auto values = r.matrix("C", c, m, nrhs, ReadWrite);
    const auto singular = infos != nullptr ? std::optional(add_infos(r, infos)) : std::nullopt;
    r.submit([=](const Batch& at) {
        const s64 size = n + std::max(n, nrhs);
        int result = 0;
        blas("?gels", {trans, m, n, nrhs, at[matrix], at[values], workspace(a.type, size), size, &result});
        if (singular) at[*singular].set(0, 0, first_zero_pivot(at[matrix]));
    });
}

}  // namespace simt::libraries::cublas
