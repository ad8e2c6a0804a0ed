// flags: -rdc=true -lcudadevrt
// What captures, graphs, pools, textures, clusters and the device runtime answer when they are used oddly or wrongly.
#include <cstdio>

#define SHOW(call) (std::printf("%s: %s\n", #call, cudaGetErrorName(call)), cudaGetLastError())

__global__ void add(int* cell, int amount) { *cell += amount; }
__global__ void __cluster_dims__(2, 1, 1) paired() {
    __shared__ int cell;
    if (blockIdx.x != 1) return;
    printf("own: %u %u\n", __isShared(__cluster_map_shared_rank(&cell, 0)),
           __isShared(__cluster_map_shared_rank(&cell, 1)));
}

/// Copies of every length up to 16 bytes, with zeros after them, and one bulk copy back.
__global__ void short_copies(const unsigned char* in, unsigned char* out) {
    __shared__ alignas(16) unsigned char tile[17 * 16];
    const auto at = static_cast<unsigned>(__cvta_generic_to_shared(tile + 16 * threadIdx.x));
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2; cp.async.wait_all; fence.proxy.async;"
                 :
                 : "r"(at), "l"(in), "r"(threadIdx.x)
                 : "memory");
    __syncthreads();
    if (threadIdx.x != 0) return;
    asm volatile(
        "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 272; cp.async.bulk.commit_group; "
        "cp.async.bulk.wait_group 0;"
        :
        : "l"(out), "r"(at)
        : "memory");
}

__global__ void parent(int* cell) {
    add<<<1, 2000>>>(cell, 1);
    const cudaError_t error = cudaGetLastError();
    printf("child: %s, then %s\n", cudaGetErrorName(error), cudaGetErrorString(cudaGetLastError()));
    int* memory = nullptr;
    cudaMalloc(&memory, 4);
    *memory = 40;
    add<<<1, 1>>>(cell, *memory);
    cudaFree(memory);
}

void captures(cudaStream_t stream, int* cell) {
    cudaStream_t other = nullptr;
    cudaEvent_t event = nullptr;
    cudaGraph_t graph = nullptr;
    int value = 0;
    void* memory = nullptr;
    cudaStreamCreate(&other);
    cudaEventCreate(&event);
    SHOW(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamEndCapture(stream, &graph));
    for (int mistake = 0; mistake < 7; ++mistake) {
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        if (mistake == 0) SHOW(cudaStreamSynchronize(stream));
        if (mistake == 1) SHOW(cudaMalloc(&memory, 4));
        if (mistake == 2) SHOW(cudaMemcpy(&value, cell, 4, cudaMemcpyDeviceToHost));
        if (mistake == 3) SHOW(cudaDeviceSynchronize());
        if (mistake == 4) {
            SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
            cudaEventRecord(event, stream);
            cudaStreamWaitEvent(other, event);
            add<<<1, 1, 0, other>>>(cell, 1);
        }
        if (mistake == 5) SHOW(cudaMallocHost(&memory, 4));
        if (mistake == 6) {
            cudaStreamCaptureStatus status{};
            SHOW(cudaStreamIsCapturing(nullptr, &status));
        }
        SHOW(cudaMemsetAsync(cell, 0, 4, stream));
        SHOW(cudaStreamEndCapture(stream, &graph));
    }
}

void graphs(cudaStream_t stream, int* cell) {
    cudaGraph_t graph = nullptr;
    cudaGraph_t clone = nullptr;
    cudaGraphExec_t executable = nullptr;
    int* scratch = nullptr;
    static int on_host = 0;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMallocAsync(&scratch, 4, stream);
    cudaMemcpyAsync(scratch, &on_host, 4, cudaMemcpyHostToDevice, stream);
    add<<<1, 1, 0, stream>>>(scratch, 5);
    cudaMemcpyAsync(cell, scratch, 4, cudaMemcpyDeviceToDevice, stream);
    cudaFreeAsync(scratch, stream);
    SHOW(cudaStreamEndCapture(stream, &graph));
    cudaGraphNode_t nodes[8];
    size_t count = 8;
    cudaGraphGetNodes(graph, nodes, &count);
    cudaKernelNodeParams launch{};
    cudaGraphKernelNodeGetParams(nodes[2], &launch);
    std::printf("%zu nodes; the kernel adds %d\n", count, *static_cast<int*>(launch.kernelParams[1]));
    cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
    for (unsigned round = 0; round < 3; ++round) {
        on_host = static_cast<int>(100 * round);
        cudaGraphNodeSetEnabled(executable, nodes[2], round != 1);
        cudaGraphLaunch(executable, stream);
        cudaStreamSynchronize(stream);
        std::printf("round %u: %d\n", round, *cell);
    }
    cudaGraphExecDestroy(executable);

    cudaGraphCreate(&graph, 0);
    cudaGraphAddEmptyNode(&nodes[0], graph, nullptr, 0);
    cudaGraphInstantiate(&executable, graph);
    cudaGraphAddEmptyNode(&nodes[1], graph, nodes, 1);
    SHOW(cudaGraphClone(&clone, graph));
    cudaGraphExecUpdateResultInfo outcome{};
    SHOW(cudaGraphExecUpdate(executable, clone, &outcome));
    std::printf("outcome %d\n", outcome.result);
    SHOW(cudaGraphAddDependencies(graph, &nodes[1], &nodes[0], nullptr, 1));
    SHOW(cudaGraphInstantiate(&executable, graph));
}

void textures(int* cell) {
    cudaArray_t array = nullptr;
    const cudaChannelFormatDesc three = cudaCreateChannelDesc(32, 32, 32, 0, cudaChannelFormatKindFloat);
    const cudaChannelFormatDesc integers = cudaCreateChannelDesc<int>();
    SHOW(cudaMallocArray(&array, &three, 4, 4));
    SHOW(cudaMallocArray(&array, &integers, 4, 4));
    cudaResourceDesc resource{};
    resource.res.array.array = array;
    cudaTextureDesc reading{};
    cudaTextureObject_t texture = 0;
    reading.filterMode = cudaFilterModeLinear;
    SHOW(cudaCreateTextureObject(&texture, &resource, &reading, nullptr));
    reading.readMode = cudaReadModeNormalizedFloat;
    SHOW(cudaCreateTextureObject(&texture, &resource, &reading, nullptr));
    SHOW(cudaFreeArray(array));
}

int main() {
    int* cell = nullptr;
    cudaStream_t stream = nullptr;
    cudaMallocManaged(&cell, 1024);
    cudaStreamCreate(&stream);
    captures(stream, cell);
    graphs(stream, cell);
    textures(cell);

    paired<<<3, 1>>>();
    SHOW(cudaPeekAtLastError());
    paired<<<2, 1>>>();
    cudaDeviceSynchronize();
    *cell = 2;
    parent<<<1, 1>>>(cell);
    SHOW(cudaDeviceSynchronize());
    std::printf("after the children: %d\n", *cell);
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 26));

    auto* const bytes = reinterpret_cast<unsigned char*>(cell);
    for (int i = 0; i < 16; ++i) bytes[i] = static_cast<unsigned char>(i + 1);
    short_copies<<<1, 17>>>(bytes, bytes + 16);
    cudaDeviceSynchronize();
    for (int i = 0; i < 17 * 16; ++i) std::printf("%x%s", bytes[16 + i], i % 16 == 15 ? "\n" : " ");
    cudaFree(cell);
}
