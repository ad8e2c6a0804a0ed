// A second set of kernels for the timing model, of the same sorts as kernels.cu. Each is launched once.
#include <cstdio>
#include <vector>

#define KERNEL extern "C" __global__ void
#define ID (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL triad_float4(float4* out, const float4* a, const float4* b) {
    float4 x = a[ID], y = b[ID];
    out[ID] = {x.x + 3 * y.x, x.y + 3 * y.y, x.z + 3 * y.z, x.w + 3 * y.w};
}
KERNEL fill_only(float* out) { out[ID] = threadIdx.x; }
KERNEL write_stride4(float* out, const float* in) { out[4 * ID] = in[ID]; }
KERNEL read_stride32(float* out, const float* in) { out[ID] = in[32 * ID]; }
KERNEL scatter_random(float* out, const unsigned* index, unsigned mask) { out[index[ID] & mask] = 1; }
KERNEL gather_small_table(float* out, const float* table, const unsigned* index) { out[ID] = table[index[ID] & 0x3ffff]; }
KERNEL bytes_to_gray(unsigned char* out, const unsigned char* rgb) {
    out[ID] = (77 * rgb[3 * ID] + 150 * rgb[3 * ID + 1] + 29 * rgb[3 * ID + 2]) >> 8;
}
KERNEL row_sums(float* out, const float* in, int width) {
    float sum = 0;
    for (int i = 0; i < width; ++i) sum += in[ID * width + i];
    out[ID] = sum;
}
KERNEL column_sums(float* out, const float* in, int width, int height) {
    float sum = 0;
    for (int i = 0; i < height; ++i) sum += in[i * width + ID];
    out[ID] = sum;
}
KERNEL reduce_sequential(float* out, const float* in) {
    __shared__ float part[512];
    part[threadIdx.x] = in[ID];
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half >>= 1) {
        if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}
KERNEL scan_block(unsigned* out, const unsigned* in) {
    __shared__ unsigned cells[256];
    cells[threadIdx.x] = in[ID];
    for (unsigned gap = 1; gap < 256; gap *= 2) {
        __syncthreads();
        unsigned left = threadIdx.x >= gap ? cells[threadIdx.x - gap] : 0;
        __syncthreads();
        cells[threadIdx.x] += left;
    }
    out[ID] = cells[threadIdx.x];
}
KERNEL dot_with_atomic(float* out, const float* a, const float* b) {
    float product = a[ID] * b[ID];
    for (int d = 16; d > 0; d /= 2) product += __shfl_xor_sync(~0u, product, d);
    if (threadIdx.x % 32 == 0) atomicAdd(out, product);
}
KERNEL histogram_global(unsigned* bins, const unsigned* in) { atomicAdd(&bins[in[ID] >> 20], 1u); }
KERNEL matmul_tiled32(float* c, const float* a, const float* b, int n) {
    __shared__ float ta[32][32], tb[32][32];
    int tx = threadIdx.x, ty = threadIdx.y, col = blockIdx.x * 32 + tx, row = blockIdx.y * 32 + ty;
    float sum = 0;
    for (int k0 = 0; k0 < n; k0 += 32) {
        ta[ty][tx] = a[row * n + k0 + tx];
        tb[ty][tx] = b[(k0 + ty) * n + col];
        __syncthreads();
        for (int k = 0; k < 32; ++k) sum += ta[ty][k] * tb[k][tx];
        __syncthreads();
    }
    c[row * n + col] = sum;
}
__constant__ float taps[25];
KERNEL convolve_5x5(float* out, const float* in, int w) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    float sum = 0;
    for (int j = 0; j < 5; ++j)
        for (int i = 0; i < 5; ++i) sum += taps[j * 5 + i] * in[(y + j) * w + x + i];
    out[y * w + x] = sum;
}
KERNEL gravity(float* out, const float4* bodies, int n) {
    __shared__ float4 tile[128];
    float4 me = bodies[ID % n];
    float pull = 0;
    for (int base = 0; base < n; base += 128) {
        tile[threadIdx.x] = bodies[base + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 128; ++j) {
            float dx = tile[j].x - me.x, dy = tile[j].y - me.y, dz = tile[j].z - me.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.1f);
            pull += dx * tile[j].w * inverse * inverse * inverse;
        }
        __syncthreads();
    }
    out[ID] = pull;
}
KERNEL escape_times(int* out, int side) {
    float cx = (ID % side) * 3.0f / side - 2, cy = (ID / side) * 2.0f / side - 1, x = 0, y = 0;
    int i = 0;
    for (; i < 200 && x * x + y * y < 4; ++i) {
        float t = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = t;
    }
    out[ID] = i;
}
KERNEL euclid(unsigned* out, const unsigned* in) {
    unsigned a = in[ID], b = in[ID + 1];
    while (b != 0) {
        unsigned rest = a % b;
        a = b, b = rest;
    }
    out[ID] = a;
}
KERNEL exp_log_divide(float* out, const float* in, int steps) {
    float x = in[ID];
    for (int s = 0; s < steps; ++s) x = logf(expf(x / (x + 2)) + 1) + sqrtf(x);
    out[ID] = x;
}
KERNEL fp64_one_chain(double* out, double m, int steps) {
    double x = threadIdx.x;
    for (int s = 0; s < steps; ++s) x = x * m + 1;
    out[ID] = x;
}
KERNEL four_way_switch(unsigned* out, const unsigned* in, int steps) {
    unsigned x = in[ID];
    for (int s = 0; s < steps; ++s) {
        switch (x >> 30) {
            case 0: for (int i = 0; i < 6; ++i) x = x * x + 0x9e3779b1u; break;
            case 1: for (int i = 0; i < 6; ++i) x = (x ^ x >> 7) * 0x85ebca77u; break;
            case 2: for (int i = 0; i < 6; ++i) x += (x << 11 | 5) ^ x >> 3; break;
            default: for (int i = 0; i < 6; ++i) x = __brev(x) + 0x3c6ef372u;
        }
    }
    out[ID] = x;
}
KERNEL shared_stride8(float* out, int steps) {
    __shared__ float cells[2048];
    for (int i = threadIdx.x; i < 2048; i += 256) cells[i] = i;
    __syncthreads();
    float sum = 0;
    for (int s = 0; s < steps; ++s) sum += cells[(8 * threadIdx.x + s) & 2047];
    out[ID] = sum;
}
KERNEL chase_in_each_lane(unsigned* out, const unsigned* next, int steps) {
    unsigned at = ID;
    for (int s = 0; s < steps; ++s) at = next[at] >> 12;
    out[ID] = at;
}
KERNEL tiny_blocks(float* out, const float* in) { out[ID] = 2 * in[ID]; }

int main() {
    constexpr int Mi = 1 << 20;
    std::vector<unsigned> random(16 * Mi);
    std::vector<float> numbers(16 * Mi);
    unsigned x = 1;
    for (size_t i = 0; i < random.size(); ++i) {
        x ^= x << 13, x ^= x >> 17, x ^= x << 5;
        random[i] = x, numbers[i] = 1 + x % 16;
    }
    unsigned* words;
    float *in, *out;
    if (cudaMalloc(&words, 64 * Mi) || cudaMalloc(&in, 64 * Mi) || cudaMalloc(&out, 64 * Mi)) return 1;
    cudaMemcpy(words, random.data(), 64 * Mi, cudaMemcpyHostToDevice);
    cudaMemcpy(in, numbers.data(), 64 * Mi, cudaMemcpyHostToDevice);
    cudaMemset(out, 0, 64 * Mi);
    auto* counts = (unsigned*)out;

    triad_float4<<<4096, 256>>>((float4*)out, (float4*)in, (float4*)in + Mi);
    fill_only<<<16384, 512>>>(out);
    write_stride4<<<8192, 256>>>(out, in);
    read_stride32<<<2048, 256>>>(out, in);
    scatter_random<<<4096, 256>>>(out, words, 4 * Mi - 1);
    gather_small_table<<<8192, 256>>>(out, in, words);
    bytes_to_gray<<<16384, 256>>>((unsigned char*)out, (unsigned char*)words);
    row_sums<<<128, 128>>>(out, in, 256);
    column_sums<<<64, 128>>>(out, in, 8192, 512);
    reduce_sequential<<<8192, 512>>>(out, in);
    scan_block<<<8192, 256>>>(counts, words);
    dot_with_atomic<<<4096, 256>>>(out, in, in + Mi);
    histogram_global<<<4096, 256>>>(counts, words);
    matmul_tiled32<<<dim3(16, 16), dim3(32, 32)>>>(out, in, in + Mi, 512);
    convolve_5x5<<<dim3(64, 128), dim3(32, 8)>>>(out, in, 2048);
    gravity<<<264, 128>>>(out, (float4*)in, 1024);
    escape_times<<<2304, 256>>>((int*)out, 768);
    euclid<<<4096, 256>>>(counts, words);
    exp_log_divide<<<1056, 256>>>(out, in, 32);
    fp64_one_chain<<<132, 64>>>((double*)out, 0.5, 4096);
    four_way_switch<<<528, 256>>>(counts, words, 32);
    shared_stride8<<<264, 256>>>(out, 256);
    chase_in_each_lane<<<132, 64>>>(counts, words, 64);
    tiny_blocks<<<32768, 32>>>(out, in);
    return cudaDeviceSynchronize();
}
