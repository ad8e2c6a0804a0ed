// Launches two kernels, then does what each of its arguments says.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

template <int kValue>
__global__ void fill(int* out) {
    out[threadIdx.x] = kValue;
}

int main(int argc, char** argv) {
    int* data;
    cudaMalloc(&data, 32 * sizeof(int));
    fill<1><<<1, 32>>>(data);
    fill<2><<<1, 8>>>(data);
    cudaDeviceSynchronize();
    for (int i = 1; i < argc; ++i) {
        const auto is = [&](const char* action) { return strcmp(argv[i], action) == 0; };
        if (is("null")) fill<3><<<1, 1>>>(nullptr);
        if (is("overrun")) fill<4><<<1, 33>>>(data);
        cudaDeviceSynchronize();
        if (is("echo")) printf("%c %s\n", getchar(), argv[++i]);
        if (is("pid")) printf("%d\n", getpid());
        if (is("chdir") && chdir("/") != 0) return 99;
        fflush(stdout);
        if (is("abort")) abort();
        if (is("pause")) pause();
        if (is("exit")) return atoi(argv[++i]);
    }
}
