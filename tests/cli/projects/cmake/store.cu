__device__ void store(int* out) { out[threadIdx.x] = threadIdx.x; }
