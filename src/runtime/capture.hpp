// Where a call's work goes: to its stream, or into the graph that is being captured from that.
#pragma once

#include "runtime/context.hpp"

namespace simt::runtime {

/// Null unless the stream is being captured. Throws for the legacy stream while one that it waits for is.
std::shared_ptr<CapturingStream> capture_of(Context& context, const StreamInfo& stream);

void submit(Context& context, cudaStream_t stream, Work work);

/// The queue of a call that cannot be captured. Throws a Misuse during a capture, which it spoils.
std::shared_ptr<backend::Stream> uncaptured(Context& context, cudaStream_t stream);

/// The same for a call that has no stream. One that `waits` for the device is never allowed; the others depend on the
/// capture's mode.
void require_no_capture(Context& context, bool waits);

/// Throws a CudaError unless all of `after` are in the graph.
cudaGraphNode_t add_node(Context& context, const std::shared_ptr<Graph>& graph, std::vector<cudaGraphNode_t> after,
                         Work work);

}  // namespace simt::runtime
