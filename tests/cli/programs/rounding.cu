// Prints what shows which floating-point flags the device code was built with.
#include <cstdio>

__global__ void probe(float near_one, float tiny, float huge, float half_of_huge) {
    // The square's last term, 2^-24, survives only in a fused multiply-add.
    const bool fused = near_one * near_one - (1.0f + 0x1p-11f) != 0.0f;
    const bool flushed = __float_as_int(tiny * near_one) == 0;
    // The approximate division gives 0 for divisors above 2^126.
    const bool approximate = half_of_huge / huge == 0.0f;
    printf("fused=%d flushed=%d approximate=%d\n", fused, flushed, approximate);
}

int main() {
    probe<<<1, 1>>>(1.0f + 0x1p-12f, 0x1p-140f, 0x1p127f, 0x1p126f);
    return cudaDeviceSynchronize();
}
