// How cuBLAS gets on with the rest of a program. The argument chooses a scenario. It is in C, as the headers must be.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { kSize = 300, kCount = kSize * kSize };

static cublasHandle_t handle;
static float *ones, *result;

// The program's own BLAS, which must not be taken for the one that simt uses.
void sgemm_(void) { abort(); }

static cublasStatus_t multiply(const float* alpha, float beta, int lda) {
    return cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, kSize, kSize, kSize, alpha, ones, lda, ones, kSize, &beta,
                       result, kSize);
}

static void print_result(void) {
    float last = 0;
    cudaDeviceSynchronize();
    cublasGetVector(1, sizeof last, result + kCount - 1, 1, &last, 1);
    printf("%g\n", last);
}

static void graph(void) {
    cudaStream_t stream;
    cudaGraph_t captured;
    cudaGraphExec_t executable;
    float alpha = 2;
    cudaStreamCreate(&stream);
    cublasSetStream(handle, stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    multiply(&alpha, 1, kSize);
    alpha = 100;
    cudaStreamEndCapture(stream, &captured);
    print_result();
    cudaGraphInstantiate(&executable, captured, 0);
    for (int i = 0; i < 3; ++i) cudaGraphLaunch(executable, stream);
    print_result();
}

static void fork_and_exit_while_busy(void) {
    const float alpha = 1;
    for (int i = 0; i < 8; ++i) {
        int status = -1;
        multiply(&alpha, 1, kSize);
        if (fork() == 0) exit(0);
        wait(&status);
        if (status != 0) exit(1);
    }
    print_result();
    for (int i = 0; i < 8; ++i) multiply(&alpha, 1, kSize);
}

static void mistakes(void) {
    const float alpha = 1;
    cublasLtMatrixLayoutOpaque_t layout = {{0}};
    int order = 0;
    printf("%d", multiply(&alpha, 0, kSize - 1));
    printf(" %d", multiply(ones, 0, kSize));
    printf(" %d", cublasLtMatrixLayoutSetAttribute(&layout, CUBLASLT_MATRIX_LAYOUT_ORDER, &order, sizeof order));
    cublasDestroy(handle);
    printf(" %d\n", multiply(&alpha, 0, kSize));
    print_result();
}

static void short_member(void) {
    const float alpha = 1;
    float* const members[] = {result, result + kCount - 3};
    float** pointers;
    cudaMalloc((void**)&pointers, sizeof members);
    cudaMemcpy(pointers, members, sizeof members, cudaMemcpyHostToDevice);
    const float* const* inputs = (const float* const*)pointers;
    printf("%d", cublasSgemmBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 1, &alpha, inputs, 2, inputs, 1, &alpha,
                                    pointers, 2, 2));
    printf(" %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}

int main(int argc, char** argv) {
    static float values[kCount];
    for (int i = 0; i < kCount; ++i) values[i] = 1;
    if (argc != 2 || cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) return 1;
    cudaMalloc((void**)&ones, sizeof values);
    cudaMalloc((void**)&result, sizeof values);
    cudaMemset(result, 0, sizeof values);
    cublasSetVector(kCount, sizeof(float), values, 1, ones, 1);
    if (strcmp(argv[1], "graph") == 0) graph();
    if (strcmp(argv[1], "fork") == 0) fork_and_exit_while_busy();
    if (strcmp(argv[1], "mistakes") == 0) mistakes();
    if (strcmp(argv[1], "short_member") == 0) short_member();
    return 0;
}
