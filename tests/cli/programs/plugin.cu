// A library whose variable starts afresh each time that it is loaded.
__device__ unsigned sum;

__global__ void add_lanes() {
    unsigned lane;
    asm("mov.u32 %0, %laneid;" : "=r"(lane));  // With one percent sign, which clang alone would refuse.
    atomicAdd(&sum, lane);
}

extern "C" unsigned sum_of_lanes() {
    add_lanes<<<1, 32>>>();
    unsigned result = 0;
    cudaMemcpyFromSymbol(&result, sum, sizeof sum);
    return result;
}
