__device__ void store(int* out);

__global__ void fill(int* out) { store(out); }

void launch(int* out, int threads) { fill<<<1, threads>>>(out); }
