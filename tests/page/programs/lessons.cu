// One warp each. A test finds a line by the word in its comment.
__global__ void clean(float* data) { data[threadIdx.x] = 1; }

__global__ void column(float* data) {
    __shared__ float tile[32][8];
    tile[threadIdx.x][0] = 1;  // COLUMN
    __syncthreads();
    data[threadIdx.x * 4] = tile[0][0];  // SPREAD
}

__global__ void parted(volatile float* data) {
    if (threadIdx.x < 5) {  // BRANCH
        data[threadIdx.x] = 1;
        data[threadIdx.x] = 2;  // FEW
    }
    data[threadIdx.x + 32] = 3;
}

__global__ void racy(int* data) {
    __shared__ int slots[64];
    slots[threadIdx.x] = data[threadIdx.x];       // WRITE
    data[threadIdx.x] = slots[63 - threadIdx.x];  // READ
}

__global__ void wild(int* data) {
    *data = 1;  // WILD
}

int main(int argc, char** argv) {
    const char lesson = argc > 1 ? argv[1][0] : 't';
    float* data = nullptr;
    cudaMalloc(&data, 1024);
    cudaMemset(data, 0, 1024);
    if (lesson == 'r') racy<<<1, 64>>>(reinterpret_cast<int*>(data));
    if (lesson == 'w') wild<<<1, 1>>>(nullptr);
    if (lesson == 't') {
        for (int i = 0; i < 3; ++i) clean<<<1, 32>>>(data);
        column<<<1, 32>>>(data);
        parted<<<1, 20>>>(data);
    }
    cudaFree(data);
}
