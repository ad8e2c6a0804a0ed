// Each marked line has a fault, and all other kernels are correct. `one` is 1, which the compiler cannot know.
#include <initializer_list>

#define KERNEL(name) __global__ void name(int* out, int one)

__constant__ int first_table[64], second_table[64];

KERNEL(into_a_shared_neighbour) {
    __shared__ int a[64], b[64], c[64];
    a[threadIdx.x] = b[threadIdx.x] = c[threadIdx.x] = threadIdx.x;
    __syncthreads();
    const int sum = a[63 - threadIdx.x] + c[63 - threadIdx.x];
    out[threadIdx.x] = sum + b[threadIdx.x + one];  // finds out-of-bounds: past the end of
}

KERNEL(by_one_byte) {
    __shared__ char text[63];
    __shared__ double after[64];
    after[threadIdx.x] = one;
    text[threadIdx.x] = one;  // finds out-of-bounds: just past the end of
    __syncthreads();
    out[threadIdx.x] = text[threadIdx.x % 63] + after[63 - threadIdx.x];
}

KERNEL(either_shared_array) {
    __shared__ int a[64], b[64];
    int *from = a, *to = b;
    a[threadIdx.x] = 0;
    for (int round = 0; round < 3 * one; ++round) {
        __syncthreads();
        to[threadIdx.x] = from[63 - threadIdx.x] + 1;
        int* const old = from;
        from = to;
        to = old;
    }
    out[threadIdx.x] = from[threadIdx.x];
}

KERNEL(into_a_constant_neighbour) {
    const int other = second_table[threadIdx.x];
    out[threadIdx.x] = other + first_table[threadIdx.x + one];  // finds out-of-bounds: first_table
}

KERNEL(into_a_local_neighbour) {
    int a[8], b[8], c[8];
    for (int i = 0; i < 8; ++i) a[i] = b[i] = c[i] = out[threadIdx.x] + i;
    a[one] = b[one] = c[one] = 0;
    const int sum = a[threadIdx.x % 8] + c[threadIdx.x % 8];
    out[threadIdx.x] = sum + b[threadIdx.x % 8 + one];  // finds out-of-bounds
}

KERNEL(barrier_on_each_side) {
    if (threadIdx.x < 32) {
        out[threadIdx.x] = one;
        __syncthreads();  // finds barrier-divergence
        out[64 + threadIdx.x] = 1;
    } else {
        atomicAdd(out + 200, one);
        __syncthreads();  // finds barrier-divergence
        atomicAdd(out + 201, 2);
    }
}

KERNEL(barrier_that_some_go_around) {
    if (threadIdx.x < 40 * one) {
        out[64 + threadIdx.x] = 1;
        __syncthreads();  // finds barrier-divergence: skip
    }
    out[threadIdx.x] = one;
}

KERNEL(loop_of_uneven_length) {
    int sum = 0;
    for (int i = threadIdx.x; i < 100 * one; i += blockDim.x) {
        sum += out[128 + i];
        __syncthreads();  // finds barrier-divergence: skip
    }
    out[threadIdx.x] = sum;
}

KERNEL(early_return_with_a_store) {
    if (threadIdx.x >= 40 * one) {
        out[threadIdx.x] = 0;
        return;
    }
    __syncthreads();
    out[threadIdx.x] = one;
}

KERNEL(returns_from_a_loop) {
    for (unsigned round = 0;; round += one) {
        out[threadIdx.x] = round;
        if (round == threadIdx.x) return;
        out[64 + threadIdx.x] = round;
        __syncthreads();
    }
}

KERNEL(barrier_by_block) {
    if (blockIdx.x == 0) __syncthreads();
    out[threadIdx.x] = one;
}

int main() {
    int* out = nullptr;
    cudaMalloc(&out, 1024);
    cudaMemset(out, 0, 1024);
    for (const auto kernel :
         {into_a_shared_neighbour, by_one_byte, either_shared_array, into_a_constant_neighbour, into_a_local_neighbour,
          barrier_on_each_side, barrier_that_some_go_around, early_return_with_a_store, returns_from_a_loop,
          barrier_by_block, loop_of_uneven_length}) {
        kernel<<<1, 64>>>(out, 1);
    }
    cudaFree(out);
}
