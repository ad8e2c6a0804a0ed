// What clang cannot build must not build, and the message must say why.
#include <cuda.h>

__managed__ int shared_with_host;

int main() { return cuInit(0); }
