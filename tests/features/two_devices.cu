// Run with --gpus 2. Returns the line of the first check that fails; with an argument, it omits peer access.
// With `pool open` or `pool closed`, it only shares the memory of a pool.
#include <thread>

#define EXPECT(condition) \
    if (!(condition)) return __LINE__

__device__ int own = 5;
__managed__ int common = 1;

__global__ void add(int* cell, const int* amount) {
    *cell += *amount + own++;
    atomicAdd(&common, 1);
}

int read(const int* cell) {
    int value = -1;
    cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}

/// Device 1 uses memory from device 0's pool, which has to allow that even though the two are peers.
int share_pool(bool allows) {
    int* cell = nullptr;
    cudaMemPool_t pool = nullptr;
    cudaMallocAsync(&cell, 4, nullptr);
    cudaMemset(cell, 0, 4);
    cudaDeviceSynchronize();
    cudaDeviceGetDefaultMemPool(&pool, 0);
    const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, 1}, cudaMemAccessFlagsProtReadWrite};
    if (allows) EXPECT(cudaMemPoolSetAccess(pool, &access, 1) == cudaSuccess);
    cudaSetDevice(1);
    cudaDeviceEnablePeerAccess(0, 0);
    add<<<1, 1>>>(cell, cell);
    EXPECT(cudaDeviceSynchronize() == (allows ? cudaSuccess : cudaErrorIllegalAddress));
    cudaSetDevice(0);
    EXPECT(read(cell) == (allows ? 5 : 0));
    return 0;
}

int main(int argc, char** argv) {
    if (argc > 2) return share_pool(argv[2][0] == 'o');
    int count = 0;
    EXPECT(cudaGetDeviceCount(&count) == cudaSuccess && count == 2 && cudaSetDevice(2) == cudaErrorInvalidDevice);
    int* cells[2] = {};
    cudaStream_t streams[2] = {};
    size_t free_before = 0, free_after = 0;
    cudaMemGetInfo(&free_before, nullptr);
    for (const int device : {1, 0}) {
        cudaSetDevice(device);
        if (device == 0) cudaMemGetInfo(&free_after, nullptr);
        cudaMalloc(&cells[device], 1 << 20);
        cudaMemset(cells[device], 0, 4);
        cudaStreamCreate(&streams[device]);
        cudaPointerAttributes attributes{};
        EXPECT(cudaPointerGetAttributes(&attributes, cells[device]) == cudaSuccess && attributes.device == device);
    }
    EXPECT(free_before == free_after);

    cudaGetLastError();
    add<<<1, 1, 0, streams[1]>>>(cells[0], cells[0]);
    EXPECT(cudaGetLastError() == cudaErrorInvalidResourceHandle);

    // Device 1 waits for device 0, and then reads its memory.
    cudaEvent_t done = nullptr;
    cudaEventCreate(&done);
    add<<<1, 1, 0, streams[0]>>>(cells[0], cells[0]);
    cudaEventRecord(done, streams[0]);
    cudaSetDevice(1);
    if (argc == 1) {
        EXPECT(cudaDeviceEnablePeerAccess(0, 0) == cudaSuccess);
        EXPECT(cudaDeviceEnablePeerAccess(0, 0) == cudaErrorPeerAccessAlreadyEnabled);
    }
    cudaStreamWaitEvent(streams[1], done);
    add<<<1, 1, 0, streams[1]>>>(cells[1], cells[0]);
    if (argc > 1) {
        EXPECT(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
        cudaSetDevice(0);
        EXPECT(read(cells[0]) == 5);
        return 0;
    }
    EXPECT(read(cells[1]) == 10 && common == 3);
    EXPECT(cudaMemcpyPeer(cells[0], 0, cells[1], 1, 4) == cudaSuccess && read(cells[0]) == 10);

    int in_new_thread = -1;
    std::thread([&] { cudaGetDevice(&in_new_thread); }).join();
    EXPECT(in_new_thread == 0);

    cudaEvent_t later = nullptr;
    cudaEventCreate(&later);
    cudaEventRecord(later);
    cudaDeviceSynchronize();
    float milliseconds = 0;
    EXPECT(cudaEventElapsedTime(&milliseconds, done, later) == cudaErrorInvalidResourceHandle);
    cudaGetLastError();

    // A reset takes only its own device's graphs.
    cudaGraphExec_t executables[2] = {};
    for (const int device : {0, 1}) {
        cudaGraph_t graph = nullptr;
        cudaSetDevice(device);
        cudaStreamBeginCapture(streams[device], cudaStreamCaptureModeGlobal);
        add<<<1, 1, 0, streams[device]>>>(cells[device], cells[device]);
        cudaStreamEndCapture(streams[device], &graph);
        cudaGraphInstantiate(&executables[device], graph, 0);
    }
    EXPECT(cudaDeviceReset() == cudaSuccess && read(cells[0]) == 10);
    EXPECT(cudaGraphLaunch(executables[1], nullptr) == cudaErrorInvalidValue);
    cudaGetLastError();
    cudaSetDevice(0);
    EXPECT(cudaGraphLaunch(executables[0], streams[0]) == cudaSuccess && read(cells[0]) == 10 + 10 + 6);
    EXPECT(cudaFree(cells[0]) == cudaSuccess);
}
