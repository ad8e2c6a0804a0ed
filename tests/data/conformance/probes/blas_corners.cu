// cuBLAS's handle, its copies, null pointers, overlapping operands, reduced precision, and cuBLASLt's algorithms.
// flags: -lcublas -lcublasLt
#include <cublasLt.h>

#include "blas_probe.h"

// With an argument, only the observation of that number is made, and the others are skipped.
int only = -1, counter;
#define SHOW(...) (only < 0 || only == counter++ ? void(printf("%s: %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))) : void())

constexpr cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
cublasHandle_t h;
float *a, *b, *c;
const float one = 1, zero = 0;

template <class Value>
long long got(cublasStatus_t (*get)(cublasHandle_t, Value*)) {
    Value value;
    const int status = get(h, &value);
    return status ? -status : (long long)value;
}

void settings() {
    for (int status : {0, 1, 2, 3, 7, 8, 11, 13, 14, 15, 16})
        printf("%s, %s, %s, %s\n", cublasGetStatusName(cublasStatus_t(status)), cublasGetStatusString(cublasStatus_t(status)),
               cublasLtGetStatusName(cublasStatus_t(status)), cublasLtGetStatusString(cublasStatus_t(status)));
    int value;
    SHOW(got(cublasGetVersion) / 10000);
    SHOW(cublasLtGetVersion() / 10000);
    SHOW(cublasGetCudartVersion() / 1000);
    SHOW((cublasGetProperty(MAJOR_VERSION, &value), value));
    SHOW(cublasGetProperty(libraryPropertyType(3), &value));
    SHOW(cublasGetVersion(nullptr, &value));
    SHOW(got(cublasGetStream));
    SHOW(got(cublasGetPointerMode));
    SHOW(got(cublasGetAtomicsMode));
    SHOW(got(cublasGetMathMode));
    SHOW(got(cublasGetSmCountTarget));
    SHOW(cublasSetPointerMode(h, cublasPointerMode_t(2)));
    SHOW(cublasSetAtomicsMode(h, cublasAtomicsMode_t(2)));
    SHOW((cublasSetAtomicsMode(h, CUBLAS_ATOMICS_ALLOWED), got(cublasGetAtomicsMode)));
    for (int mode : {1, 2, 3, 4, 5, 7, 8, 11, 12, 16, 19, 32, 0})
        printf("math mode %d: %d", mode, cublasSetMathMode(h, cublasMath_t(mode))), printf(" %lld\n", got(cublasGetMathMode));
    SHOW(cublasSetSmCountTarget(h, -1));
    SHOW((cublasSetSmCountTarget(h, 8), got(cublasGetSmCountTarget)));
    SHOW(cublasSetSmCountTarget(h, 0));
    SHOW(cublasSetWorkspace(h, a + 1, 1024));
    SHOW(cublasSetWorkspace(h, a + 4, 1024));
    SHOW(cublasSetWorkspace(h, a, 1024));
    SHOW(cublasSetWorkspace(h, nullptr, 0));
    SHOW(cublasSetStream(h, cudaStreamPerThread));
    SHOW(got(cublasGetStream));
    SHOW(cublasSetStream(h, nullptr));
    SHOW(cublasSetStream(nullptr, nullptr));
    SHOW(cublasDestroy(nullptr));
}

void copies() {
    float from[64], to[64] = {};
    for (int i = 0; i < 64; i++) from[i] = i + 1;
    const auto digest = [&] {
        cudaDeviceSynchronize();
        Hash hash;
        for (float x : to) hash.add(x);
        return hash.digest();
    };
    SHOW((cublasSetVector(5, 4, from, 2, a, 3), cublasGetVector(13, 4, a, 1, to, 2), digest()));
    SHOW((cublasSetMatrix(3, 4, 4, from, 5, a, 6), cublasGetMatrix(6, 4, 4, a, 6, to, 7), digest()));
    SHOW((cublasSetVectorAsync(9, 8, from, 1, a, 1, 0), cublasGetVectorAsync_64(9, 4, a, 2, to, 1, 0), digest()));
    SHOW((cublasSetMatrixAsync_64(2, 3, 8, from, 4, a, 2, 0), cublasGetMatrixAsync(4, 3, 4, a, 4, to, 9, 0), digest()));
    SHOW(cublasSetVector(0, 4, from, 1, a, 1));
    SHOW(cublasSetVector(-1, 4, from, 1, a, 1));
    SHOW(cublasSetVector(4, 0, from, 1, a, 1));
    SHOW(cublasSetVector(4, 4, from, 0, a, 1));
    SHOW(cublasGetVector(4, 4, a, 1, to, -1));
    SHOW(cublasSetVector(4, 4, from, 1, nullptr, 1));
    SHOW(cublasSetMatrix(0, 4, 4, from, 1, a, 1));
    SHOW(cublasSetMatrix(-1, 4, 4, from, 4, a, 4));
    SHOW(cublasSetMatrix(4, 4, 4, from, 3, a, 4));
    SHOW(cublasGetMatrix(4, 4, 4, a, 4, to, 0));
    cudaGetLastError();
}

void null_pointers() {
    float result;
    SHOW(cublasSgemm(h, N, N, 4, 4, 4, nullptr, a, 4, b, 4, &one, c, 4));
    SHOW(cublasSgemm(h, N, N, 4, 4, 4, &one, a, 4, b, 4, nullptr, c, 4));
    SHOW(cublasSgemm(h, N, N, 0, 4, 4, nullptr, nullptr, 4, nullptr, 4, nullptr, nullptr, 4));
    SHOW(cublasSgemm(h, N, N, 4, 4, 4, &zero, nullptr, 4, nullptr, 4, &zero, c, 4));
    SHOW(cublasSgemm(h, N, N, 4, 4, 0, &one, nullptr, 4, nullptr, 4, &zero, c, 4));
    SHOW(cublasSgemm(h, N, N, 4, 4, 4, &one, a, 4, b, 4, &zero, nullptr, 4));
    SHOW(cublasSgemm(h, N, N, 4, 4, 4, &one, nullptr, 4, b, 4, &zero, c, 4));
    SHOW(cublasSgemv(h, N, 4, 4, &one, nullptr, 4, b, 1, &one, c, 1));
    SHOW(cublasSdot(h, 4, a, 1, b, 1, nullptr));
    SHOW(cublasSdot(h, 0, nullptr, 1, nullptr, 1, &result));
    SHOW(cublasSdot(h, 4, a, 1, b, 1, c));
    SHOW(cublasSgeam(h, N, N, 4, 4, &one, a, 4, &zero, nullptr, 4, c, 4));
    SHOW(cublasSgeam(h, T, N, 4, 4, &one, a, 4, &zero, nullptr, 1, c, 4));
    SHOW(cublasSgeam(h, N, N, 4, 4, &one, c, 4, &one, b, 4, c, 4));
    SHOW(cublasSgeam(h, T, N, 4, 4, &one, c, 4, &one, b, 4, c, 4));
    SHOW(cublasSgeam(h, N, N, 4, 4, &one, a, 4, &one, c, 5, c, 4));
    SHOW(cublasSgeam(h, N, T, 4, 4, &one, a, 4, &zero, c, 4, c, 4));
    SHOW(cublasSdgmm(h, CUBLAS_SIDE_LEFT, 4, 4, c, 5, a, 1, c, 4));
    SHOW(cublasGetMathMode(h, nullptr));
    SHOW(cublasGetStream(h, nullptr));
    SHOW(cublasCreate(nullptr));
    SHOW(cublasLtCreate(nullptr));
    SHOW(cublasLtDestroy(nullptr));
    SHOW(cublasLtMatmulDescDestroy(nullptr));
    const int i1 = 1;
    const auto integers = [&](cublasOperation_t ta, cublasOperation_t tb, int m, int k, int lda, int ldb, int offset = 0) {
        return cublasGemmEx(h, ta, tb, m, 4, k, &i1, (char*)a + offset, CUDA_R_8I, lda, b, CUDA_R_8I, ldb, &i1, c, CUDA_R_32I, m,
                            CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT);
    };
    SHOW(integers(N, N, 4, 4, 8, 8));
    SHOW(integers(N, T, 4, 4, 8, 8));
    SHOW(integers(T, T, 4, 4, 8, 8));
    SHOW(integers(T, N, 3, 4, 8, 8));
    SHOW(integers(T, N, 4, 3, 8, 8));
    SHOW(integers(T, N, 4, 4, 7, 8));
    SHOW(integers(T, N, 4, 4, 8, 7));
    SHOW(integers(T, N, 4, 4, 8, 8, 1));
    SHOW(cublasGemmEx(h, N, N, 4, 4, 4, &one, a, CUDA_R_16F, 4, b, CUDA_R_32F, 4, &one, c, CUDA_R_32F, 4, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    SHOW(cublasGemmEx(h, N, N, 4, 4, 4, &one, a, CUDA_R_16F, 4, b, CUDA_R_16F, 4, &one, c, CUDA_R_32F, 4, CUDA_R_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP));
}

// Multiplies by the identity, which shows how the inputs were rounded.
void rounding(int m, int n, int compute, int math, int algo = -1) {
    const float values[] = {1 + 0x1p-11f, 1 + 0x3p-11f, 1 + 0x3p-12f, 1 + 0x1p-12f, 1 + 0x1p-8f, 1 + 0x3p-8f, 1e6f, 0x1p-30f};
    std::vector<float> left(m * m), right(m * n), out(8);
    for (int i = 0; i < m; i++) left[i * m + i] = 1;
    for (int i = 0; i < 8; i++) right[i] = n > 1 && i == 6 ? 0 : values[i];
    if (n > 1) right[m] = values[6];
    cudaMemcpy(a, left.data(), 4 * m * m, cudaMemcpyHostToDevice);
    cudaMemcpy(b, right.data(), 4 * m * n, cudaMemcpyHostToDevice);
    cublasSetMathMode(h, cublasMath_t(math));
    if (compute) cublasGemmEx(h, N, N, m, n, m, &one, a, CUDA_R_32F, m, b, CUDA_R_32F, m, &zero, c, CUDA_R_32F, m, cublasComputeType_t(compute), cublasGemmAlgo_t(algo));
    else cublasSgemm(h, N, N, m, n, m, &one, a, m, b, m, &zero, c, m);
    cublasSetMathMode(h, CUBLAS_DEFAULT_MATH);
    cudaMemcpy(out.data(), c, 32, cudaMemcpyDeviceToHost);
    if (n > 1) cudaMemcpy(&out[6], c + m, 4, cudaMemcpyDeviceToHost);
    printf("%dx%d compute %d math %d algo %d:", m, n, compute, math, algo);
    for (float x : out) printf(" %a", x);
    puts("");
}

void roundings() {
    const int shapes[][2] = {{8, 8}, {67, 67}, {256, 1}};
    for (const auto& shape : shapes) {
        for (int compute : {68, 74, 75, 77}) rounding(shape[0], shape[1], compute, 0);
        for (int math : {1, 3}) rounding(shape[0], shape[1], 0, math), rounding(shape[0], shape[1], 68, math);
        rounding(shape[0], shape[1], 69, 3), rounding(shape[0], shape[1], 77, 2), rounding(shape[0], shape[1], 68, 0, 99);
    }
}

void algorithms() {
    cublasLtHandle_t lt = (cublasLtHandle_t)h;
    cublasLtMatmulDesc_t desc;
    cublasLtMatrixLayout_t l;
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulHeuristicResult_t results[2];
    cublasLtMatmulAlgo_t algo;
    const cudaDataType f = CUDA_R_32F;
    int count = 0, id = 0, value = 0;
    size_t size;
    cublasLtMatmulDescCreate(&desc, CUBLAS_COMPUTE_32F, f);
    cublasLtMatrixLayoutCreate(&l, f, 16, 16, 16);
    cublasLtMatmulPreferenceCreate(&preference);
    SHOW(cublasLtMatmulAlgoGetIds(lt, CUBLAS_COMPUTE_32F, f, f, f, f, f, 1, &id, &count) + 100 * count);
    SHOW(cublasLtMatmulAlgoGetIds(lt, CUBLAS_COMPUTE_32F, f, f, f, f, f, 0, &value, &count));
    SHOW(cublasLtMatmulAlgoInit(lt, CUBLAS_COMPUTE_32F, f, f, f, f, f, -5, &algo));
    SHOW(cublasLtMatmulAlgoInit(lt, CUBLAS_COMPUTE_32F, f, f, f, f, f, id, &algo));
    SHOW(cublasLtMatmulAlgoConfigSetAttribute(&algo, CUBLASLT_ALGO_CONFIG_ID, &id, 4));
    SHOW(cublasLtMatmulAlgoConfigGetAttribute(&algo, CUBLASLT_ALGO_CONFIG_SPLITK_NUM, &value, 4, &size) + 100 * value);
    SHOW(cublasLtMatmulAlgoCapGetAttribute(&algo, CUBLASLT_ALGO_CAP_STRIDED_BATCH_SUPPORT, &value, 4, &size) + 100 * value);
    SHOW(cublasLtMatmulAlgoGetHeuristic(lt, desc, l, l, l, l, preference, 0, results, &count));
    SHOW(cublasLtMatmulAlgoGetHeuristic(lt, desc, l, l, l, l, nullptr, 1, results, &count));
    SHOW(cublasLtMatmulAlgoGetHeuristic(nullptr, desc, l, l, l, l, preference, 1, results, &count));
    SHOW(cublasLtMatmulAlgoGetHeuristic(lt, desc, l, l, l, l, preference, 1, results, &count) + 100 * count);
    SHOW(cublasLtMatmulAlgoCheck(lt, desc, l, l, l, l, &results[0].algo, &results[1]));
    SHOW(cublasLtMatmul(lt, desc, &one, a, l, b, l, &zero, c, l, c, l, nullptr, nullptr, 0, 0));
    SHOW(cublasLtMatmul(lt, desc, &one, a, l, b, l, &zero, nullptr, nullptr, c, l, nullptr, nullptr, 0, 0));
    SHOW(cublasLtMatmul(nullptr, desc, &one, a, l, b, l, &zero, c, l, c, l, nullptr, nullptr, 0, 0));
    SHOW(cublasLtMatmul(lt, desc, &one, a, nullptr, b, l, &zero, c, l, c, l, nullptr, nullptr, 0, 0));
    SHOW(cublasLtMatmul(lt, desc, &one, a, l, b, l, &zero, c, l, c, l, nullptr, nullptr, 1024, 0));
    SHOW(cublasLtMatmul(lt, desc, &one, nullptr, l, b, l, &zero, c, l, c, l, nullptr, nullptr, 0, 0));
    SHOW(cublasLtMatmul(lt, desc, &one, a, l, b, l, &one, nullptr, l, c, l, nullptr, nullptr, 0, 0));
    cublasLtMatmulDescDestroy(desc), cublasLtMatrixLayoutDestroy(l), cublasLtMatmulPreferenceDestroy(preference);
}

int main(int argc, char** argv) {
    setvbuf(stdout, nullptr, _IONBF, 0);
    if (cublasCreate(&h)) return 1;
    for (float** p : {&a, &b, &c}) cudaMalloc(p, 4 << 20), cudaMemset(*p, 0, 4 << 20);
    if (argc > 2) only = atoi(argv[2]);
    void (*const parts[])() = {settings, copies, null_pointers, roundings, algorithms};
    for (int i = 0; i < 5; i++)
        if (argc < 2 || atoi(argv[1]) == i) parts[i]();
    printf("device: %d\n", cudaDeviceSynchronize());
    for (float* p : {a, b, c}) cudaFree(p);
    return cublasDestroy(h);
}
