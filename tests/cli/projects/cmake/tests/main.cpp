// Checks no error, so only the simulator can fail it for a fault.
#include <cuda_runtime.h>
#include <string.h>

void launch(int* out, int threads);

int main(int argc, char** argv) {
    if (argc != 2) return 3;
    int* out = nullptr;
    if (strcmp(argv[1], "two words") == 0) cudaMalloc(&out, 32 * sizeof(int));
    launch(out, out == nullptr ? 8 : 32);
    cudaDeviceSynchronize();
    return 0;
}
