// Work for a stream, kept to be queued later and many times.
#pragma once

#include <driver_types.h>

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "backend/backend.hpp"

namespace simt::runtime {

class Context;

/// What only some ways of launching can say.
struct LaunchAttributes {
    std::optional<Dim3> cluster;
    bool is_cooperative = false;
};

/// One call's work, with its arguments checked and copied.
struct Work {
    cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
    std::function<void(Context&, backend::Stream&)> queue;  ///< Empty if there is nothing to do.
    std::shared_ptr<const cudaKernelNodeParams> kernel;     ///< How the program gave a launch.
    LaunchAttributes attributes;
};

struct Graph {
    struct Node {
        Work work;
        std::vector<cudaGraphNode_t> after;
        bool is_enabled = true;
    };

    /// Handles rise, so this is the order in which they were added.
    std::map<cudaGraphNode_t, Node> nodes;

    /// Of an executable graph, whose launches never overlap: where the latest ends.
    std::shared_ptr<std::shared_ptr<backend::Marker>> latest_launch;

    /// Each node after those that it depends on, and otherwise as they were added. Throws a Misuse for a cycle.
    std::vector<cudaGraphNode_t> order() const;
    /// The nodes one after another, as they are now. That is an order that CUDA allows.
    Work as_work() const;
};

/// A stream's part in a capture.
struct CapturingStream {
    struct Capture {
        cudaGraph_t handle = nullptr;
        std::shared_ptr<Graph> graph;
        const backend::Stream* origin = nullptr;
        cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
        u64 thread = 0;
        bool is_invalid = false;
        bool is_over = false;
    };

    std::shared_ptr<Capture> capture;
    std::vector<cudaGraphNode_t> last;  ///< What the stream's next work will depend on.
    bool blocks_legacy_stream = false;
    u32 device = 0;

    bool blocks_legacy_stream_of(u32 ordinal) const { return blocks_legacy_stream && device == ordinal; }
};

}  // namespace simt::runtime
