// What clang cannot build must not build, and the message must say why.
#include <cuda_runtime.h>

__global__ void __cluster_dims__(2) clustered() {}

int main() {}
