// Uses every kind of stream command, and prints results that must be the same on a GPU as on the simulator.
#include <cstdio>
#include <initializer_list>

__global__ void add(unsigned* words, unsigned amount) { words[threadIdx.x] += amount; }
__global__ void fault(unsigned* word) { *word = 1; }

constexpr int kWords = 16;
constexpr size_t kBytes = kWords * sizeof(unsigned);

static void CUDART_CB print_words(void* words) {
    for (int i = 0; i < kWords; ++i) std::printf("%x%c", static_cast<unsigned*>(words)[i], i + 1 < kWords ? ' ' : '\n');
}

static void CUDART_CB print_status(cudaStream_t, cudaError_t status, void*) { std::printf("callback: %d\n", status); }

static void fill_in_a_graph(unsigned* words, unsigned* pinned, unsigned element_bytes, size_t rows,
                            cudaStream_t stream) {
    const cudaMemsetParams fill{words + 1, 16, 0x01020304, element_bytes, 8 / element_bytes, rows};
    const cudaHostNodeParams print{print_words, pinned};
    cudaGraph_t graph;
    cudaGraphNode_t nodes[3];
    cudaGraphExec_t executable;
    cudaGraphCreate(&graph, 0);
    cudaGraphAddMemsetNode(&nodes[0], graph, nullptr, 0, &fill);
    cudaGraphAddMemcpyNode1D(&nodes[1], graph, &nodes[0], 1, pinned, words, kBytes, cudaMemcpyDeviceToHost);
    cudaGraphAddHostNode(&nodes[2], graph, &nodes[1], 1, &print);
    cudaGraphInstantiate(&executable, graph, 0);
    cudaMemsetAsync(words, 0, kBytes, stream);
    cudaGraphLaunch(executable, stream);
}

int main(int count, char**) {
    cudaStream_t first, second;
    cudaEvent_t added;
    unsigned *words, *pinned;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreate(&added);
    cudaMallocHost(&pinned, kBytes);
    cudaMallocAsync(&words, kBytes, first);

    unsigned pageable[kWords] = {1, 2, 3};
    cudaMemcpyAsync(words, pageable, kBytes, cudaMemcpyHostToDevice, first);
    pageable[0] = 9;
    add<<<1, kWords, 0, first>>>(words, 0x10);
    cudaEventRecord(added, first);
    cudaStreamWaitEvent(second, added);
    cudaMemcpyAsync(pinned, words, kBytes, cudaMemcpyDeviceToHost, second);
    cudaLaunchHostFunc(second, print_words, pinned);
    for (const unsigned element_bytes : {1, 2, 4}) {
        for (const size_t rows : {1, 3}) fill_in_a_graph(words, pinned, element_bytes, rows, second);
    }
    cudaFreeAsync(words, second);
    while (cudaStreamQuery(second) == cudaErrorNotReady) {
    }
    std::printf("event: %d\n", cudaEventQuery(added));

    if (count > 1) fault<<<1, 1, 0, second>>>(nullptr);
    cudaStreamAddCallback(second, print_status, nullptr, 0);
    cudaLaunchHostFunc(second, print_words, pinned);
    std::printf("at the end: %d\n", cudaDeviceSynchronize());
}
