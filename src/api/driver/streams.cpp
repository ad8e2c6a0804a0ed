// Streams, their capture, host functions and events.
#include "runtime/streams.hpp"

#include "api/driver/forward.hpp"

using namespace simt;
using namespace simt::driver;

SIMT_FORWARD(context_call, cuStreamCreate, cudaStreamCreateWithFlags, 2)
SIMT_FORWARD(context_call, cuStreamCreateWithPriority, cudaStreamCreateWithPriority, 3)
SIMT_FORWARD(driver_call, cuStreamDestroy_v2, cudaStreamDestroy, 1)
SIMT_FORWARD(driver_call, cuStreamGetFlags, cudaStreamGetFlags, 2)
SIMT_FORWARD(driver_call, cuStreamGetPriority, cudaStreamGetPriority, 2)
SIMT_FORWARD(driver_call, cuStreamGetDevice, cudaStreamGetDevice, 2)
SIMT_FORWARD(driver_call, cuStreamGetId, cudaStreamGetId, 2)
SIMT_FORWARD(driver_call, cuStreamGetAttribute, cudaStreamGetAttribute, 3)
SIMT_FORWARD(driver_call, cuStreamSetAttribute, cudaStreamSetAttribute, 3)
SIMT_FORWARD(driver_call, cuStreamCopyAttributes, cudaStreamCopyAttributes, 2)
SIMT_FORWARD(driver_call, cuStreamQuery, cudaStreamQuery, 1)
SIMT_FORWARD(driver_call, cuStreamSynchronize, cudaStreamSynchronize, 1)
SIMT_FORWARD(driver_call, cuStreamWaitEvent, cudaStreamWaitEvent, 3)
SIMT_FORWARD(driver_call, cuStreamAddCallback, cudaStreamAddCallback, 4)
SIMT_FORWARD(driver_call, cuLaunchHostFunc, cudaLaunchHostFunc, 3)

SIMT_FORWARD(driver_call, cuStreamBeginCapture_v2, cudaStreamBeginCapture, 2)
SIMT_FORWARD(driver_call, cuStreamBeginCaptureToGraph, cudaStreamBeginCaptureToGraph, 6)
SIMT_FORWARD(driver_call, cuStreamUpdateCaptureDependencies_v2, cudaStreamUpdateCaptureDependencies, 5)
SIMT_FORWARD(driver_call, cuStreamEndCapture, cudaStreamEndCapture, 2)
SIMT_FORWARD(driver_call, cuStreamIsCapturing, cudaStreamIsCapturing, 2)
SIMT_FORWARD(driver_call, cuStreamGetCaptureInfo_v3, cudaStreamGetCaptureInfo, 7)
SIMT_FORWARD(driver_call, cuThreadExchangeStreamCaptureMode, cudaThreadExchangeStreamCaptureMode, 1)

SIMT_FORWARD(context_call, cuEventCreate, cudaEventCreateWithFlags, 2)
SIMT_FORWARD(driver_call, cuEventDestroy_v2, cudaEventDestroy, 1)
SIMT_FORWARD(driver_call, cuEventRecord, cudaEventRecord, 2)
SIMT_FORWARD(driver_call, cuEventRecordWithFlags, cudaEventRecordWithFlags, 3)
SIMT_FORWARD(driver_call, cuEventQuery, cudaEventQuery, 1)
SIMT_FORWARD(driver_call, cuEventSynchronize, cudaEventSynchronize, 1)
SIMT_FORWARD(driver_call, cuEventElapsedTime_v2, cudaEventElapsedTime, 3)

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext* handle, CUgreenCtx* green_context) {
    return driver_call([&](Context& context) {
        Context& device = device_of(context, stream);
        deref(handle) = handle_of(is_default(id_of(stream)) ? active_context().id : owner_of(device, id_of(stream)));
        if (green_context != nullptr) *green_context = nullptr;
    });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* handle) { return cuStreamGetCtx_v2(stream, handle, nullptr); }
