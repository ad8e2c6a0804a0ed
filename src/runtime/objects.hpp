// What a program makes with the runtime API, by the handles that it gets. Those of all devices are kept together.
#pragma once

#include <atomic>

#include "runtime/allocations.hpp"
#include "runtime/graph.hpp"
#include "support/shared_map.hpp"

namespace simt::runtime {

struct StreamInfo {
    std::shared_ptr<backend::Stream> queue;
    u32 device = 0;
    unsigned flags = 0;
    int priority = 0;
    bool is_legacy = false;
};

struct EventInfo {
    u32 device = 0;
    unsigned flags = 0;
    std::shared_ptr<backend::Marker> marker;  ///< Null until the event is recorded.
    std::optional<CapturingStream> captured;  ///< If it was recorded in a capture: that stream, as it was.
};

struct ArrayInfo {
    device::Texture texels;
    cudaChannelFormatDesc format;
    cudaExtent extent;
    unsigned flags = 0;
};

struct Pool {
    u32 device = 0;
    std::array<std::atomic<u64>, cudaMemPoolAttrUsedMemHigh + 1> values{0, 1, 1, 1};  ///< By attribute.
};

struct Objects {
    SharedMap<cudaStream_t, StreamInfo> streams;
    SharedMap<cudaEvent_t, EventInfo> events;
    SharedMap<cudaArray_const_t, ArrayInfo> arrays;
    SharedMap<Address, unsigned> host_flags;  ///< Of pinned and registered memory, by its start.
    Allocations allocations;                  ///< Only kept under `check`.

    SharedMap<cudaMemPool_t, std::shared_ptr<Pool>> pools;
    SharedMap<Address, std::shared_ptr<Pool>> pools_of_memory;

    SharedMap<cudaGraph_t, std::shared_ptr<Graph>> graphs;
    SharedMap<cudaGraphExec_t, std::shared_ptr<Graph>> executables;
    SharedMap<cudaGraphNode_t, std::weak_ptr<Graph>> graphs_of_nodes;
    SharedMap<const backend::Stream*, std::shared_ptr<CapturingStream>> captures;
    SharedMap<Address, bool> graph_memory;

    std::atomic<u64> handle_count = 0;
};

}  // namespace simt::runtime
