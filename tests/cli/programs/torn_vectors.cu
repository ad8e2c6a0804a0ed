// One block writes vectors whose members are equal, while another reads them. A GPU never shows half of a write, and
// single-pass scans such as CUB's rely on that. Prints how many reads were torn, for each shape.
#include <cstdio>

constexpr unsigned kRounds = 200000;

struct Words {
    static __device__ void write(void* cell, unsigned i) {
        asm volatile("st.relaxed.gpu.v2.u32 [%0], {%1, %1};" ::"l"(cell), "r"(i) : "memory");
    }
    static __device__ bool is_torn(void* cell) {
        unsigned a, b;
        asm volatile("ld.relaxed.gpu.v2.u32 {%0, %1}, [%2];" : "=r"(a), "=r"(b) : "l"(cell) : "memory");
        return a != b;
    }
};

struct FourWords {
    static __device__ void write(void* cell, unsigned i) {
        asm volatile("st.volatile.v4.u32 [%0], {%1, %1, %1, %1};" ::"l"(cell), "r"(i) : "memory");
    }
    static __device__ bool is_torn(void* cell) {
        unsigned a, b, c, d;
        asm volatile("ld.volatile.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                     : "l"(cell)
                     : "memory");
        return a != b || b != c || c != d;
    }
};

struct DoubleWords {
    static __device__ void write(void* cell, unsigned long long i) {
        asm volatile("st.release.gpu.v2.u64 [%0], {%1, %1};" ::"l"(cell), "l"(i) : "memory");
    }
    static __device__ bool is_torn(void* cell) {
        unsigned long long a, b;
        asm volatile("ld.acquire.gpu.v2.u64 {%0, %1}, [%2];" : "=l"(a), "=l"(b) : "l"(cell) : "memory");
        return a != b;
    }
};

template <class Shape>
__global__ void race(uint4* cells, unsigned* torn) {
    for (unsigned i = 1; i <= kRounds; ++i) {
        if (blockIdx.x == 0) {
            Shape::write(cells + threadIdx.x, i);
        } else if (Shape::is_torn(cells + threadIdx.x)) {
            atomicAdd(torn, 1);
        }
    }
}

template <class Shape>
void count_torn() {
    uint4* cells;
    unsigned* torn;
    cudaMalloc(&cells, 32 * sizeof(uint4));
    cudaMallocManaged(&torn, sizeof *torn);
    *torn = 0;
    for (const int lanes : {1, 32}) {
        cudaMemset(cells, 0, 32 * sizeof(uint4));
        race<Shape><<<2, lanes>>>(cells, torn);
    }
    cudaDeviceSynchronize();
    std::printf("%u\n", *torn);
}

int main() {
    count_torn<Words>();
    count_torn<FourWords>();
    count_torn<DoubleWords>();
    return cudaGetLastError();
}
