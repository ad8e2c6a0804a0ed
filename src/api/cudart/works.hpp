// What more than one family of API functions needs. Each is defined beside the plain form of its call.
#pragma once

#include "runtime/graph.hpp"
#include "runtime/transfer.hpp"

namespace simt::runtime {

Work kernel_work(Context& context, const cudaKernelNodeParams* parameters, const LaunchAttributes& attributes = {});
Work host_work(cudaHostFn_t function, void* data);
Work record_work(Context& context, cudaEvent_t event);
Work wait_work(Context& context, cudaEvent_t event);
Copy copy_3d(Context& context, const cudaMemcpy3DParms* parameters);

/// With no place or size yet. Throws for a format that a GPU, or simt, does not have.
device::Texture texels_of(const cudaChannelFormatDesc& format);
/// Throws a CudaError for a bad handle.
ArrayInfo array_of(Context& context, cudaArray_const_t handle);
/// Where a box of an array begins. `corner` and `extent` count bytes along x. Throws a Misuse if it does not fit.
backend::Pitched box_in(const ArrayInfo& array, cudaPos corner, const backend::Extent& extent);

void allocate(Context& context, backend::MemoryKind kind, void** pointer, u64 bytes);
/// The live range that `pointer` starts. Throws a Misuse unless the function that releases `expected` memory may.
backend::MemoryRange releasable(Context& context, void* pointer, backend::MemoryKind expected);
/// Memory that stays a graph's until the device is reset, so that each launch of the graph finds it.
void* allocate_for_graph(Context& context, u64 bytes);

}  // namespace simt::runtime
