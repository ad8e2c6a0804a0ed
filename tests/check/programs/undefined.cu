// Each marked line loads an undefined value that is then used. `fresh` starts unwritten, and `zeros` starts written.
#include <cstdio>
#include <initializer_list>

#define KERNEL(name) __global__ void name(int* fresh, int* zeros)

struct Padded {
    char tag;
    double weight;
};

KERNEL(sum) { zeros[threadIdx.x] += fresh[threadIdx.x]; }  // finds uninitialized: global

KERNEL(doubled) { zeros[threadIdx.x] = fresh[threadIdx.x] * 2; }  // finds uninitialized

KERNEL(low_bits) { zeros[threadIdx.x] = fresh[threadIdx.x] & 15; }  // finds uninitialized

KERNEL(set_a_bit) { fresh[threadIdx.x] |= 4; }  // finds uninitialized

KERNEL(as_index) { zeros[64] = zeros[fresh[0]]; }  // finds uninitialized

KERNEL(printed) {
    if (threadIdx.x == 0) printf("%d\n", *fresh);  // finds uninitialized
}

KERNEL(one_byte_short) {
    char* const bytes = reinterpret_cast<char*>(fresh + threadIdx.x);
    for (int i = 0; i < 3; ++i) bytes[i] = 1;
    __syncthreads();
    if (fresh[threadIdx.x ^ 1] > 0) zeros[threadIdx.x] = 1;  // finds uninitialized
}

KERNEL(shared_of_the_block_before) {
    __shared__ int s[32];
    if (blockIdx.x == 0) s[threadIdx.x] = 1;
    __syncthreads();
    zeros[blockIdx.x * 32 + threadIdx.x] = s[31 - threadIdx.x] + 1;  // finds uninitialized: shared variable s
}

KERNEL(through_a_tile) {
    __shared__ int s[32];
    s[threadIdx.x] = fresh[threadIdx.x];  // finds uninitialized
    __syncthreads();
    zeros[threadIdx.x] = s[31 - threadIdx.x] + 1;
}

KERNEL(copy_now) { zeros[threadIdx.x] = fresh[threadIdx.x]; }  // finds uninitialized
KERNEL(use_later) { zeros[threadIdx.x] += 1; }

__attribute__((noinline)) __device__ Padded heavier(Padded item, int by) { return {item.tag, item.weight + by}; }

KERNEL(through_a_call) {
    const int by = fresh[threadIdx.x];  // finds uninitialized
    zeros[threadIdx.x] = heavier({1, 2}, by).weight;
}

KERNEL(only_copied) { zeros[threadIdx.x] = fresh[threadIdx.x]; }

KERNEL(padding) {
    Padded* const items = reinterpret_cast<Padded*>(fresh);
    items[threadIdx.x].tag = 1;
    items[threadIdx.x].weight = 2;
    __syncthreads();
    items[32 + threadIdx.x] = items[threadIdx.x ^ 1];
    __syncthreads();
    const Padded item = heavier(items[32 + (threadIdx.x ^ 2)], 1);
    zeros[threadIdx.x] = item.tag + item.weight;
}

KERNEL(three_fields_of_four) {
    __shared__ float4 s[32];
    s[threadIdx.x].x = s[threadIdx.x].y = s[threadIdx.x].z = 1;
    __syncthreads();
    const float4 v = s[threadIdx.x ^ 1];
    zeros[threadIdx.x] = v.x + v.y + v.z;
}

KERNEL(bit_fields) {
    struct Flags {
        unsigned low : 3, middle : 9, high : 20;
    };
    Flags* const flags = reinterpret_cast<Flags*>(fresh);
    flags[threadIdx.x].middle = threadIdx.x;
    __syncthreads();
    zeros[threadIdx.x] = flags[threadIdx.x ^ 1].middle + 1;
}

KERNEL(loaded_but_not_chosen) {
    if (threadIdx.x < 8) fresh[threadIdx.x] = 1;
    const int next = *static_cast<volatile int*>(fresh + threadIdx.x) + 1;
    zeros[threadIdx.x] = threadIdx.x < 8 ? next : 0;
}

KERNEL(set_in_the_source_lane) {
    __shared__ int s[32];
    if (threadIdx.x == 3) s[3] = 9;
    __syncwarp();
    zeros[threadIdx.x] = __shfl_sync(~0U, s[threadIdx.x], 3) + 1;
}

KERNEL(unset_in_the_source_lane) {
    if (threadIdx.x != 3) fresh[threadIdx.x] = 9;
    __syncwarp();
    const int own = fresh[threadIdx.x];  // finds uninitialized
    zeros[threadIdx.x] = __shfl_sync(~0U, own, 3) + 1;
}

KERNEL(exchange_sets_it) {
    atomicExch(fresh + threadIdx.x, 1);
    __syncthreads();
    zeros[threadIdx.x] = fresh[threadIdx.x ^ 1] + 1;
}

KERNEL(source_has_returned) {
    if (threadIdx.x == 31) return;
    zeros[threadIdx.x] = __shfl_down_sync(~0U, threadIdx.x, 1);  // finds warp-sync: takes no part
}

KERNEL(ballot_without_caller) {
    zeros[threadIdx.x] = __ballot_sync(0xff, zeros[threadIdx.x]);  // finds warp-sync: 8-31
}

int main() {
    constexpr int kBytes = 4096;
    using Kernel = void (*)(int*, int*);
    const auto run = [](Kernel kernel, int blocks = 1, Kernel then = nullptr) {
        int *fresh = nullptr, *zeros = nullptr, *copy = nullptr;
        for (int** buffer : {&fresh, &zeros, &copy}) cudaMalloc(buffer, kBytes);
        cudaMemset(zeros, 0, kBytes);
        kernel<<<blocks, 32>>>(fresh, zeros);
        cudaMemcpy(copy, zeros, kBytes, cudaMemcpyDeviceToDevice);
        if (then != nullptr) then<<<blocks, 32>>>(fresh, copy);
        for (int* buffer : {fresh, zeros, copy}) cudaFree(buffer);
    };
    for (const Kernel kernel :
         {sum, doubled, low_bits, set_a_bit, as_index, printed, one_byte_short, through_a_tile, through_a_call,
          only_copied, padding, three_fields_of_four, bit_fields, loaded_but_not_chosen, set_in_the_source_lane,
          unset_in_the_source_lane, exchange_sets_it, source_has_returned, ballot_without_caller}) {
        run(kernel);
    }
    run(shared_of_the_block_before, 2);
    run(copy_now, 1, use_later);
}
