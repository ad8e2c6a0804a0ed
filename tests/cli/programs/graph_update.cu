// Updates a graph with one of the same shape, and then with a larger one.
#include <cstdio>

int main() {
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphExec_t executable;
    cudaGraphCreate(&graph, 0);
    cudaGraphAddEmptyNode(&node, graph, nullptr, 0);
    cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
    for (int round = 0; round < 2; ++round) {
        cudaGraphExecUpdateResult result = cudaGraphExecUpdateError;
        const cudaError_t error = cudaGraphExecUpdate(executable, graph, nullptr, &result);
        std::printf("%d %d\n", error, result);
        cudaGraphAddEmptyNode(&node, graph, nullptr, 0);
    }
}
