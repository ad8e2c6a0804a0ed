#include "api/driver/earlier_versions.hpp"

#include "api/common/parameters.hpp"

#define SIMT_EXPORT extern "C" [[gnu::visibility("default")]] CUresult

// The second version of these corrected a detail of behaviour, and kept the parameters.
#define SIMT_SAME_AS_V2(function, count) \
    SIMT_EXPORT function(SIMT_PARAMETERS(function##_v2, count)) { return function##_v2(SIMT_ARGUMENTS(count)); }

SIMT_SAME_AS_V2(cuCtxDestroy, 1)
SIMT_SAME_AS_V2(cuCtxPopCurrent, 1)
SIMT_SAME_AS_V2(cuCtxPushCurrent, 1)
SIMT_SAME_AS_V2(cuDeviceGetUuid, 2)
SIMT_SAME_AS_V2(cuDevicePrimaryCtxRelease, 1)
SIMT_SAME_AS_V2(cuDevicePrimaryCtxReset, 1)
SIMT_SAME_AS_V2(cuDevicePrimaryCtxSetFlags, 2)
SIMT_SAME_AS_V2(cuEventDestroy, 1)
SIMT_SAME_AS_V2(cuEventElapsedTime, 3)
SIMT_SAME_AS_V2(cuLinkAddData, 8)
SIMT_SAME_AS_V2(cuLinkAddFile, 6)
SIMT_SAME_AS_V2(cuLinkCreate, 4)
SIMT_SAME_AS_V2(cuMemHostRegister, 3)
SIMT_SAME_AS_V2(cuStreamBatchMemOp, 4)
SIMT_SAME_AS_V2(cuStreamDestroy, 1)
SIMT_SAME_AS_V2(cuStreamWaitValue32, 4)
SIMT_SAME_AS_V2(cuStreamWaitValue64, 4)
SIMT_SAME_AS_V2(cuStreamWriteValue32, 4)
SIMT_SAME_AS_V2(cuStreamWriteValue64, 4)

namespace {

CUmemLocation location_of(CUdevice device) {
    return device == CU_DEVICE_CPU ? CUmemLocation{CU_MEM_LOCATION_TYPE_HOST, 0}
                                   : CUmemLocation{CU_MEM_LOCATION_TYPE_DEVICE, device};
}

}  // namespace

SIMT_EXPORT cuCtxCreate_v3(CUcontext* context, CUexecAffinityParam* affinities, int count, unsigned flags,
                           CUdevice device) {
    CUctxCreateParams parameters{affinities, count, nullptr};
    return cuCtxCreate_v4(context, &parameters, flags, device);
}

SIMT_EXPORT cuCtxCreate_v2(CUcontext* context, unsigned flags, CUdevice device) {
    return cuCtxCreate_v4(context, nullptr, flags, device);
}

SIMT_EXPORT cuCtxCreate(CUcontext* context, unsigned flags, CUdevice device) {
    return cuCtxCreate_v2(context, flags, device);
}

SIMT_EXPORT cuCtxDetach(CUcontext context) { return cuCtxDestroy_v2(context); }

SIMT_EXPORT cuMemAdvise(CUdeviceptr pointer, size_t bytes, CUmem_advise advice, CUdevice device) {
    return cuMemAdvise_v2(pointer, bytes, advice, location_of(device));
}

CUresult cuMemPrefetchAsync(CUdeviceptr pointer, size_t bytes, CUdevice device, CUstream stream) {
    return cuMemPrefetchAsync_v2(pointer, bytes, location_of(device), 0, stream);
}

CUresult cuStreamBeginCapture(CUstream stream) {
    return cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id) {
    return cuStreamGetCaptureInfo_v3(stream, status, id, nullptr, nullptr, nullptr, nullptr);
}

CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph,
                                   const CUgraphNode** dependencies, size_t* count) {
    return cuStreamGetCaptureInfo_v3(stream, status, id, graph, dependencies, nullptr, count);
}

// The first versions of these have no data for edges.

CUresult cuStreamUpdateCaptureDependencies(CUstream stream, CUgraphNode* nodes, size_t count, unsigned flags) {
    return cuStreamUpdateCaptureDependencies_v2(stream, nodes, nullptr, count, flags);
}

SIMT_EXPORT cuGraphAddDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to, size_t count) {
    return cuGraphAddDependencies_v2(graph, from, to, nullptr, count);
}

SIMT_EXPORT cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to, size_t count) {
    return cuGraphRemoveDependencies_v2(graph, from, to, nullptr, count);
}

SIMT_EXPORT cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, size_t* count) {
    return cuGraphGetEdges_v2(graph, from, to, nullptr, count);
}

SIMT_EXPORT cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
    return cuGraphNodeGetDependencies_v2(node, nodes, nullptr, count);
}

SIMT_EXPORT cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
    return cuGraphNodeGetDependentNodes_v2(node, nodes, nullptr, count);
}

SIMT_EXPORT cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                           CUgraphNodeParams* parameters) {
    return cuGraphAddNode_v2(node, graph, after, nullptr, count, parameters);
}

SIMT_EXPORT cuGraphInstantiate_v2(CUgraphExec* executable, CUgraph graph, CUgraphNode* bad_node, char* log,
                                  size_t log_bytes) {
    CUDA_GRAPH_INSTANTIATE_PARAMS parameters{};
    const CUresult result = cuGraphInstantiateWithParams(executable, graph, &parameters);
    if (bad_node != nullptr) *bad_node = parameters.hErrNode_out;
    if (log != nullptr && log_bytes > 0) log[0] = '\0';
    return result;
}

SIMT_SAME_AS_V2(cuGraphInstantiate, 5)

SIMT_EXPORT cuGraphExecUpdate(CUgraphExec executable, CUgraph graph, CUgraphNode* bad_node,
                              CUgraphExecUpdateResult* outcome) {
    CUgraphExecUpdateResultInfo info{};
    const CUresult result = cuGraphExecUpdate_v2(executable, graph, &info);
    if (bad_node != nullptr) *bad_node = info.errorNode;
    if (outcome != nullptr) *outcome = info.result;
    return result;
}
