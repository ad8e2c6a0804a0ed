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
