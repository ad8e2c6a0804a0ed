// Calls routines on buffers that hold exactly what the BLAS definitions need. The argument says what to spoil:
// "short" makes each buffer in turn one element shorter, and "unwritten" leaves out the last element that is read.
// The program prints the function and the operand of each such call.
#include <cublasLt.h>
#include <cublas_v2.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

namespace {

using Offsets = std::vector<int>;
struct Buffer {
    const char* name;
    Offsets read;
    Offsets written;
};
using Pointers = std::vector<float*>;

constexpr cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
constexpr cublasFillMode_t kLower = CUBLAS_FILL_MODE_LOWER, kUpper = CUBLAS_FILL_MODE_UPPER;
const float one = 1, zero = 0;
cublasHandle_t handle;
std::string mode;
int failures = 0;

template <class Keep>
Offsets elements(int rows, int columns, int ld, Keep keep) {
    Offsets offsets;
    for (int j = 0; j < columns; ++j) {
        for (int i = 0; i < rows; ++i) {
            if (keep(i, j)) offsets.push_back(i + j * ld);
        }
    }
    return offsets;
}

Offsets matrix(int rows, int columns, int ld) {
    return elements(rows, columns, ld, [](int, int) { return true; });
}

Offsets vector(int n, int increment) { return matrix(1, n, increment); }

Offsets twice(Offsets offsets, int stride) {
    for (const int offset : Offsets(offsets)) offsets.push_back(offset + stride);
    return offsets;
}

/// `spoiled` is the index of a buffer, or -1.
void call_once(const std::vector<Buffer>& buffers, int spoiled, const std::function<int(const Pointers&)>& call) {
    Pointers pointers;
    for (const Buffer& buffer : buffers) {
        const bool is_spoiled = static_cast<int>(pointers.size()) == spoiled;
        Offsets read = buffer.read;
        int size = 1 + std::max(read.empty() ? 0 : read.back(), buffer.written.empty() ? 0 : buffer.written.back());
        if (is_spoiled && mode == "short") --size;
        if (is_spoiled && !read.empty()) read.pop_back();
        cudaMalloc(&pointers.emplace_back(), size * sizeof(float));
        for (const int offset : read) cudaMemcpy(pointers.back() + offset, &one, sizeof one, cudaMemcpyHostToDevice);
    }
    const bool is_refused = spoiled >= 0 && mode == "short";
    if ((call(pointers) != 0) != is_refused) ++failures;
    for (size_t i = 0; i < buffers.size() && spoiled < 0; ++i) {
        // Reading the results is a finding unless the call has marked them as written.
        float sum = 0;
        for (const int offset : buffers[i].written) failures += cublasSasum(handle, 1, pointers[i] + offset, 1, &sum);
    }
    for (float* pointer : pointers) cudaFree(pointer);
}

void test(const char* function, const std::vector<Buffer>& buffers, const std::function<int(const Pointers&)>& call) {
    if (mode == "exact") return call_once(buffers, -1, call);
    for (size_t i = 0; i < buffers.size(); ++i) {
        if (mode == "unwritten" && buffers[i].read.empty()) continue;
        printf("%s %s\n", function, buffers[i].name);
        call_once(buffers, static_cast<int>(i), call);
    }
}

int lt_product(const Pointers& p) {
    cublasLtMatmulDescOpaque_t product;
    cublasLtMatrixLayoutOpaque_t a, b, d;
    const int row_major = CUBLASLT_ORDER_ROW, epilogue = CUBLASLT_EPILOGUE_GELU_AUX_BIAS;
    const int64_t aux_ld = 8;
    cublasLtMatmulDescInit(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatmulDescSetAttribute(&product, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue);
    cublasLtMatmulDescSetAttribute(&product, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &p[3], sizeof p[3]);
    cublasLtMatmulDescSetAttribute(&product, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, &p[4], sizeof p[4]);
    cublasLtMatmulDescSetAttribute(&product, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, &aux_ld, sizeof aux_ld);
    cublasLtMatrixLayoutInit(&a, CUDA_R_32F, 2, 4, 5);
    cublasLtMatrixLayoutSetAttribute(&a, CUBLASLT_MATRIX_LAYOUT_ORDER, &row_major, sizeof row_major);
    cublasLtMatrixLayoutInit(&b, CUDA_R_32F, 4, 3, 6);
    cublasLtMatrixLayoutInit(&d, CUDA_R_32F, 2, 3, 7);
    return cublasLtMatmul(reinterpret_cast<cublasLtHandle_t>(handle), &product, &one, p[0], &a, p[1], &b, &zero, p[2],
                          &d, p[2], &d, nullptr, nullptr, 0, nullptr);
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 2 || cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) return 1;
    mode = argv[1];
    const Offsets lower = elements(3, 3, 5, [](int i, int j) { return i >= j; });
    const Offsets upper = elements(3, 3, 4, [](int i, int j) { return i <= j; });

    test("cublasSaxpy", {{"x", vector(3, 2)}, {"y", vector(3, 3), vector(3, 3)}},
         [](const Pointers& p) { return cublasSaxpy(handle, 3, &one, p[0], -2, p[1], 3); });
    test("cublasSgemv", {{"A", matrix(2, 3, 4)}, {"x", vector(2, 3)}, {"y", {}, vector(3, 2)}},
         [](const Pointers& p) { return cublasSgemv(handle, T, 2, 3, &one, p[0], 4, p[1], 3, &zero, p[2], 2); });
    // The first element of this band's storage lies outside the matrix.
    const Offsets band = elements(3, 3, 4, [](int i, int j) { return i + j >= 1; });
    test("cublasSgbmv", {{"A", band}, {"x", vector(3, 1)}, {"y", {}, vector(4, 1)}},
         [](const Pointers& p) { return cublasSgbmv(handle, N, 4, 3, 1, 1, &one, p[0], 4, p[1], 1, &zero, p[2], 1); });
    const Offsets short_band = elements(2, 3, 2, [](int i, int j) { return i + j < 3; });
    test("cublasStbmv", {{"A", short_band}, {"x", vector(3, 1), vector(3, 1)}}, [](const Pointers& p) {
        return cublasStbmv(handle, kLower, N, CUBLAS_DIAG_NON_UNIT, 3, 1, p[0], 2, p[1], 1);
    });
    test("cublasSspr", {{"x", vector(3, 1)}, {"AP", vector(6, 1), vector(6, 1)}},
         [](const Pointers& p) { return cublasSspr(handle, kUpper, 3, &one, p[0], 1, p[1]); });
    test("cublasSgemm", {{"A", matrix(4, 2, 5)}, {"B", matrix(4, 3, 6)}, {"C", {}, matrix(2, 3, 7)}},
         [](const Pointers& p) { return cublasSgemm(handle, T, N, 2, 3, 4, &one, p[0], 5, p[1], 6, &zero, p[2], 7); });
    const Offsets outputs = twice(matrix(2, 2, 3), 9);
    test("cublasSgemmStridedBatched",
         {{"A", twice(matrix(2, 3, 2), 7)}, {"B", matrix(3, 2, 3)}, {"C", outputs, outputs}}, [](const Pointers& p) {
             return cublasSgemmStridedBatched(handle, N, N, 2, 2, 3, &one, p[0] + 7, 2, -7, p[1], 3, 0, &one, p[2], 3,
                                              9, 2);
         });
    test("cublasSsymm", {{"A", upper}, {"B", matrix(2, 3, 2)}, {"C", {}, matrix(2, 3, 2)}}, [](const Pointers& p) {
        return cublasSsymm(handle, CUBLAS_SIDE_RIGHT, kUpper, 2, 3, &one, p[0], 4, p[1], 2, &zero, p[2], 2);
    });
    test("cublasSsyrk", {{"A", matrix(3, 2, 3)}, {"C", lower, lower}},
         [](const Pointers& p) { return cublasSsyrk(handle, kLower, N, 3, 2, &one, p[0], 3, &one, p[1], 5); });
    const Offsets below_diagonal = elements(3, 3, 5, [](int i, int j) { return i > j; });
    test("cublasStrsm", {{"A", below_diagonal}, {"B", matrix(3, 2, 3), matrix(3, 2, 3)}}, [](const Pointers& p) {
        return cublasStrsm(handle, CUBLAS_SIDE_LEFT, kLower, N, CUBLAS_DIAG_UNIT, 3, 2, &one, p[0], 5, p[1], 3);
    });
    test("cublasSgeam", {{"A", matrix(3, 2, 4)}, {"C", {}, matrix(2, 3, 2)}},
         [](const Pointers& p) { return cublasSgeam(handle, T, N, 2, 3, &one, p[0], 4, &zero, nullptr, 2, p[1], 2); });
    test("cublasLtMatmul",
         {{"A", matrix(4, 2, 5)},
          {"B", matrix(4, 3, 6)},
          {"D", {}, matrix(2, 3, 7)},
          {"the bias", vector(2, 1)},
          {"the auxiliary matrix", {}, matrix(2, 3, 8)}},
         lt_product);

    // Only when the call runs is it known that this beta is zero, and so that C is not read.
    float* scalars = nullptr;
    const float values[] = {1, 0, 1, 1};
    cudaMalloc(&scalars, sizeof values);
    cudaMemcpy(scalars, values, sizeof values, cudaMemcpyHostToDevice);
    test("cublasSgemm_64", {{"A", matrix(2, 2, 2)}, {"C", {}, matrix(2, 2, 3)}}, [&](const Pointers& p) {
        cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
        const int status = cublasSgemm_64(handle, N, N, 2, 2, 2, scalars, p[0], 2, scalars, 2, scalars + 1, p[1], 3);
        cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
        return status;
    });
    cudaFree(scalars);
    printf("%d failures\n", failures + cublasDestroy(handle));
}
