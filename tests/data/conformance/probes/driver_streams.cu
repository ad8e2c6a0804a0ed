// The driver API's streams, events, graphs, arrays and textures.
// flags: -lcuda
#include "driver_probe.h"

CUstream s, t; CUevent e, later; CUdeviceptr p, q; CUgraph graph; CUgraphExec exec; CUgraphNode nodes[8]; size_t z; unsigned u; int n; float ms; unsigned words[16];
void streams() { start(); cuStreamCreate(&s, CU_STREAM_NON_BLOCKING); cuStreamCreate(&t, CU_STREAM_NON_BLOCKING); cuEventCreate(&e, 0); cuEventCreate(&later, 0); p = zeroed(256); q = zeroed(256); function("add"); }
unsigned after_launch() { cuGraphLaunch(exec, s); return word(p); }
void count(void* counter) { ++*(int*)counter; }
float sample(CUtexObject texture, float x, float y) {
    void* arguments[] = {&p, &texture, &x, &y}; cuLaunchKernel(function("sample"), 1, 1, 1, 1, 1, 1, 0, 0, arguments, nullptr);
    unsigned bits = word(p); float value; memcpy(&value, &bits, 4); return value;
}

int main() {
    section("streams and events", [] {
        streams(); CUstream other; T(cuStreamCreate(&other, 4)); T(cuStreamCreateWithPriority(&other, 0, -99)); cuStreamGetPriority(other, &n); V(n); cuStreamGetFlags(s, &u); V(u); T(cuStreamGetDevice(s, &n)); V(n);
        unsigned long long first, second; T(cuStreamGetId(s, &first)); cuStreamGetId(t, &second); V(first != second); T(cuStreamDestroy(0)); T(cuStreamQuery(CU_STREAM_PER_THREAD));
        CUevent event; T(cuEventCreate(&event, 64)); T(cuEventQuery(e)); T(cuEventDestroy(nullptr)); T(cuEventRecord(nullptr, s)); T(cuStreamWaitEvent(s, e, 8));
        n = 0; T(cuLaunchHostFunc(s, count, &n)); cuStreamAddCallback(s, [](CUstream stream, CUresult status, void*) { V(stream == s); T(status); T(cuMemAlloc(&q, 4)); }, nullptr, 0); cuStreamSynchronize(s); V(n);
        add(function("add"), p, 1, s); T(cuCtxRecordEvent(primary, e)); T(cuEventSynchronize(e)); T(cuStreamQuery(s)); T(cuCtxWaitEvent(primary, e));
    });
    section("values", [] {
        streams(); T(cuStreamWriteValue32(s, p, 5, 0)); T(cuStreamWriteValue64(s, p + 8, 0x100000002, 0)); V(word(p)); V(word(p + 8)); V(word(p + 12));
        T(cuStreamWriteValue32(s, p + 2, 5, 0)); T(cuStreamWriteValue64(s, p + 4, 5, 0)); T(cuStreamWriteValue32(s, 0, 5, 0)); T(cuStreamWriteValue32(s, p, 5, 8)); T(cuStreamWaitValue32(s, p, 5, 8)); T(cuStreamWaitValue32(s, (CUdeviceptr)words, 0, 0));
        T(cuStreamWaitValue32(s, p, 4, CU_STREAM_WAIT_VALUE_GEQ)); T(cuStreamWaitValue32(s, p, 0xfffffff0, CU_STREAM_WAIT_VALUE_GEQ)); T(cuStreamWaitValue32(s, p, 6, CU_STREAM_WAIT_VALUE_AND)); T(cuStreamWaitValue32(s, p, 0, CU_STREAM_WAIT_VALUE_NOR));
        T(cuStreamWaitValue64(s, p + 8, 0x100000002, CU_STREAM_WAIT_VALUE_EQ)); T(cuStreamSynchronize(s));
        unsigned* flag; cuMemHostAlloc((void**)&flag, 4, CU_MEMHOSTALLOC_DEVICEMAP); *flag = 0; cuStreamWaitValue32(s, (CUdeviceptr)flag, 1, CU_STREAM_WAIT_VALUE_EQ); cuStreamWriteValue32(s, q, 9, 0);
        usleep(20000); T(cuStreamQuery(s)); __atomic_store_n(flag, 1, __ATOMIC_SEQ_CST); T(cuStreamSynchronize(s)); V(word(q));
        CUstreamBatchMemOpParams batch[2] = {}; batch[0].writeValue.operation = CU_STREAM_MEM_OP_WRITE_VALUE_32; batch[0].writeValue.address = p; batch[0].writeValue.value = 11;
        batch[1].waitValue.operation = CU_STREAM_MEM_OP_WAIT_VALUE_32; batch[1].waitValue.address = p; batch[1].waitValue.value = 11; T(cuStreamBatchMemOp(s, 2, batch, 0)); V(word(p)); T(cuStreamBatchMemOp(s, 0, batch, 0)); T(cuStreamBatchMemOp(s, 2, batch, 1));
    });
    section("capture", [] {
        streams(); T(cuStreamBeginCapture(0, CU_STREAM_CAPTURE_MODE_GLOBAL)); T(cuStreamBeginCapture(s, CU_STREAM_CAPTURE_MODE_GLOBAL)); cuMemsetD32Async(p, 2, 1, s); cuEventRecord(e, s); cuStreamWaitEvent(t, e, 0); add(function("add"), p, 3, t);
        CUstreamCaptureStatus status; const CUgraphNode* last; T(cuStreamGetCaptureInfo(t, &status, nullptr, nullptr, &last, nullptr, &z)); V(status); V(z); cuEventRecord(e, t); cuStreamWaitEvent(s, e, 0); T(cuStreamEndCapture(s, &graph));
        z = 8; T(cuGraphGetNodes(graph, nodes, &z)); V(z); CUgraphNodeType type; cuGraphNodeGetType(nodes[0], &type); V(type); T(cuGraphInstantiate(&exec, graph, 0)); V(after_launch());
        CUDA_MEMSET_NODE_PARAMS fill; T(cuGraphMemsetNodeGetParams(nodes[0], &fill)); V(fill.elementSize); V(fill.width); V(fill.value);
        CUDA_KERNEL_NODE_PARAMS kernel = {}; T(cuGraphKernelNodeGetParams(nodes[1], &kernel)); V(kernel.func == function("add")); V(*(unsigned*)kernel.kernelParams[1]); V(kernel.ctx == primary); T(cuGraphKernelNodeGetParams(nodes[0], &kernel));
        cuStreamBeginCapture(s, CU_STREAM_CAPTURE_MODE_GLOBAL); T(cuMemAlloc(&q, 4)); T(cuStreamEndCapture(s, &graph));
    });
    section("graphs", [] {
        streams(); T(cuGraphCreate(&graph, 0)); CUDA_MEMSET_NODE_PARAMS fill = {q, 0, 10, 4, 1, 1}; T(cuGraphAddMemsetNode(nodes, graph, nullptr, 0, &fill, primary));
        CUDA_MEMCPY3D box = {}; box.srcMemoryType = box.dstMemoryType = CU_MEMORYTYPE_DEVICE; box.srcDevice = q; box.dstDevice = p; box.WidthInBytes = 4; box.Height = box.Depth = 1; T(cuGraphAddMemcpyNode(nodes + 1, graph, nodes, 1, &box, primary));
        struct { CUdeviceptr p; unsigned n; } packed = {p, 5}; size_t bytes = 12; void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
        CUDA_KERNEL_NODE_PARAMS kernel = {function("add"), 1, 1, 1, 2, 1, 1, 0, nullptr, extra}; T(cuGraphAddKernelNode(nodes + 2, graph, nodes + 1, 1, &kernel));
        n = 0; CUDA_HOST_NODE_PARAMS call = {count, &n}; T(cuGraphAddHostNode(nodes + 3, graph, nullptr, 0, &call)); T(cuGraphAddDependencies(graph, nodes + 2, nodes + 3, nullptr, 1)); T(cuGraphGetEdges(graph, nullptr, nullptr, nullptr, &z)); V(z);
        T(cuGraphInstantiate(&exec, graph, 0)); V(after_launch()); V(n); packed.n = 6; T(cuGraphExecKernelNodeSetParams(exec, nodes[2], &kernel)); V(after_launch()); fill.value = 20; T(cuGraphExecMemsetNodeSetParams(exec, nodes[0], &fill, primary)); V(after_launch());
        box.srcDevice = q + 4; T(cuGraphExecMemcpyNodeSetParams(exec, nodes[1], &box, primary)); V(after_launch()); box = {}; T(cuGraphMemcpyNodeGetParams(nodes[1], &box)); V(box.srcMemoryType); V(box.srcDevice == q); V(box.WidthInBytes); V(box.Depth);
        packed.n = 7; T(cuGraphKernelNodeSetParams(nodes[2], &kernel)); CUgraphExecUpdateResultInfo outcome; T(cuGraphExecUpdate(exec, graph, &outcome)); V(after_launch());
        CUlibrary library; cuLibraryLoadData(&library, PTX, nullptr, nullptr, 0, nullptr, nullptr, 0); CUgraphNodeParams any = {}; any.type = CU_GRAPH_NODE_TYPE_KERNEL; cuLibraryGetKernel(&any.kernel.kern, library, "add");
        any.kernel.gridDimX = any.kernel.gridDimY = any.kernel.gridDimZ = any.kernel.blockDimX = any.kernel.blockDimY = any.kernel.blockDimZ = 1; any.kernel.extra = extra; T(cuGraphAddNode(nodes + 4, graph, nodes + 3, nullptr, 1, &any));
        T(cuGraphExecUpdate(exec, graph, &outcome)); V(outcome.result); T(cuGraphExecDestroy(exec)); CUDA_GRAPH_INSTANTIATE_PARAMS options = {}; T(cuGraphInstantiateWithParams(&exec, graph, &options)); V(after_launch());
        CUgraphNodeParams copy = {}; copy.type = CU_GRAPH_NODE_TYPE_MEMCPY; copy.memcpy.copyCtx = primary; copy.memcpy.copyParams = box; T(cuGraphAddNode(nodes + 5, graph, nodes + 4, nullptr, 1, &copy)); cuGraphInstantiate(&exec, graph, 0); V(after_launch());
        CUDA_MEM_ALLOC_NODE_PARAMS allocation = {{CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE, 0}}, nullptr, 0, 64};
        T(cuGraphAddMemAllocNode(nodes + 6, graph, nullptr, 0, &allocation)); T(cuGraphAddMemFreeNode(nodes + 7, graph, nodes + 6, 1, allocation.dptr)); T(cuGraphDestroy(graph)); T(cuGraphLaunch(nullptr, s));
    });
    section("arrays and textures", [] {
        streams(); CUarray array, other; CUDA_ARRAY_DESCRIPTOR shape = {4, 2, CU_AD_FORMAT_FLOAT, 3}; T(cuArrayCreate(&array, &shape)); shape.NumChannels = 1; shape.Format = (CUarray_format)5; T(cuArrayCreate(&array, &shape));
        shape.Format = CU_AD_FORMAT_FLOAT; shape.Width = 0; T(cuArrayCreate(&array, &shape)); shape.Width = 4; T(cuArrayCreate(&array, &shape)); shape = {}; T(cuArrayGetDescriptor(&shape, array)); V(shape.Height); V(shape.Format);
        float texels[8] = {0, 1, 2, 3, 10, 11, 12, 13}; CUDA_MEMCPY2D rows = {}; rows.srcMemoryType = CU_MEMORYTYPE_HOST; rows.srcHost = texels; rows.srcPitch = rows.WidthInBytes = 16; rows.Height = 2;
        rows.dstMemoryType = CU_MEMORYTYPE_ARRAY; rows.dstArray = array; T(cuMemcpy2D(&rows)); rows.dstY = 1; T(cuMemcpy2D(&rows)); rows.dstY = 0;
        CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY}; resource.res.array.hArray = array; CUDA_TEXTURE_DESC sampling = {{CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP}, CU_TR_FILTER_MODE_LINEAR}; CUtexObject texture;
        T(cuTexObjectCreate(&texture, &resource, &sampling, nullptr)); V(10 * sample(texture, 2, 1)); CUDA_RESOURCE_DESC read = {}; T(cuTexObjectGetResourceDesc(&read, texture)); V(read.res.array.hArray == array); T(cuTexObjectDestroy(texture));
        sampling = {{CU_TR_ADDRESS_MODE_WRAP, CU_TR_ADDRESS_MODE_BORDER}, CU_TR_FILTER_MODE_POINT, CU_TRSF_NORMALIZED_COORDINATES}; sampling.borderColor[0] = 99; cuTexObjectCreate(&texture, &resource, &sampling, nullptr); V(sample(texture, 1.3f, 0.7f)); V(sample(texture, 0, 2));
        sampling = {}; T(cuTexObjectGetTextureDesc(&sampling, texture)); V(sampling.flags); V(sampling.addressMode[1]); V(sampling.borderColor[0]);
        shape = {4, 2, CU_AD_FORMAT_UNSIGNED_INT8, 4}; cuArrayCreate(&other, &shape); memset(texels, 51, sizeof texels); rows.dstArray = other; cuMemcpy2D(&rows); resource.res.array.hArray = other; sampling = {};
        T(cuTexObjectCreate(&texture, &resource, &sampling, nullptr)); V(1000 * sample(texture, 0, 0)); sampling.flags = CU_TRSF_READ_AS_INTEGER; cuTexObjectCreate(&texture, &resource, &sampling, nullptr); sample(texture, 0, 0); V(word(p));
        sampling.filterMode = CU_TR_FILTER_MODE_LINEAR; T(cuTexObjectCreate(&texture, &resource, &sampling, nullptr));
        shape = {4, 2, CU_AD_FORMAT_SIGNED_INT32, 1}; cuArrayCreate(&other, &shape); rows.dstArray = other; cuMemcpy2D(&rows); resource.res.array.hArray = other; sampling = {}; T(cuTexObjectCreate(&texture, &resource, &sampling, nullptr)); sample(texture, 0, 0); V(word(p));
        resource = {CU_RESOURCE_TYPE_PITCH2D}; resource.res.pitch2D = {q, CU_AD_FORMAT_FLOAT, 1, 4, 2, 32}; cuMemsetD32(q + 36, 0x40400000, 1); T(cuTexObjectCreate(&texture, &resource, &sampling, nullptr)); V(sample(texture, 1, 1));
        CUDA_ARRAY3D_DESCRIPTOR line = {8, 0, 0, CU_AD_FORMAT_UNSIGNED_INT32, 1, CUDA_ARRAY3D_SURFACE_LDST}; T(cuArray3DCreate(&other, &line)); words[0] = 77; T(cuMemcpyHtoA(other, 8, words, 4)); T(cuMemcpyAtoD(p, other, 8, 4)); V(word(p)); T(cuMemcpyHtoA(other, 32, words, 4));
        resource = {CU_RESOURCE_TYPE_ARRAY}; resource.res.array.hArray = other; CUsurfObject surface; T(cuSurfObjectCreate(&surface, &resource)); T(cuSurfObjectDestroy(surface)); T(cuArrayDestroy(other)); T(cuArrayDestroy(nullptr));
        CUmipmappedArray pyramid; line = {8, 8, 0, CU_AD_FORMAT_HALF, 2}; T(cuMipmappedArrayCreate(&pyramid, &line, 3)); T(cuMipmappedArrayGetLevel(&other, pyramid, 2)); cuArray3DGetDescriptor(&line, other); V(line.Width); V(line.Format); T(cuMipmappedArrayGetLevel(&other, pyramid, 3)); T(cuMipmappedArrayDestroy(pyramid));
    });
}
