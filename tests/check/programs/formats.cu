// A GPU garbles the marked calls of printf, and prints the others as the host would.
#include <cstdio>

__global__ void print(size_t size, char byte, int digits) {
    printf("%zu\n", size);          // warns: write %llu, and cast the argument to unsigned long long
    printf("%02hhx\n", byte);       // warns: write %02x
    printf("%.*f\n", digits, 1.5);  // warns: write the precision as a number
    printf("%lu %lld %hd %*d 100%%\n", size, 2LL, byte, digits, 7);
}

int main() {
    print<<<3, 2>>>(4, 5, 2);
    return cudaDeviceSynchronize();
}
