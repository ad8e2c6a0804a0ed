// The attributes and occupancy of kernels. A CUfunction and its CUkernel are one handle.
#include "api/driver/forward.hpp"
#include "runtime/kernels.hpp"

using namespace simt;
using namespace simt::driver;

namespace {

int attribute_of(const void* kernel, CUfunction_attribute attribute) {
    cudaFuncAttributes all{};
    call_runtime(cudaFuncGetAttributes, &all, kernel);
    switch (attribute) {
        case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return all.maxThreadsPerBlock;
        case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return static_cast<int>(all.sharedSizeBytes);
        case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return static_cast<int>(all.constSizeBytes);
        case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return static_cast<int>(all.localSizeBytes);
        case CU_FUNC_ATTRIBUTE_NUM_REGS: return all.numRegs;
        case CU_FUNC_ATTRIBUTE_PTX_VERSION: return all.ptxVersion;
        case CU_FUNC_ATTRIBUTE_BINARY_VERSION: return all.binaryVersion;
        case CU_FUNC_ATTRIBUTE_CACHE_MODE_CA: return all.cacheModeCA;
        case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return all.maxDynamicSharedSizeBytes;
        case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return all.preferredShmemCarveout;
        case CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET: return all.clusterDimMustBeSet;
        case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH: return all.requiredClusterWidth;
        case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT: return all.requiredClusterHeight;
        case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH: return all.requiredClusterDepth;
        case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED: return all.nonPortableClusterSizeAllowed;
        case CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE: return all.clusterSchedulingPolicyPreference;
        default: throw_error(ErrorCode::InvalidValue);
    }
}

}  // namespace

SIMT_FORWARD(driver_call, cuFuncGetName, cudaFuncGetName, 2)
SIMT_FORWARD(driver_call, cuFuncGetParamInfo, cudaFuncGetParamInfo, 4)
SIMT_FORWARD(driver_call, cuFuncSetAttribute, cudaFuncSetAttribute, 3)
SIMT_FORWARD(driver_call, cuFuncSetCacheConfig, cudaFuncSetCacheConfig, 2)
SIMT_FORWARD(driver_call, cuFuncSetSharedMemConfig, cudaFuncSetSharedMemConfig, 2)
SIMT_FORWARD(driver_call, cuKernelGetName, cudaFuncGetName, 2)
SIMT_FORWARD(context_call, cuKernelGetParamInfo, cudaFuncGetParamInfo, 4)

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
    return driver_call([&](Context&) { deref(value) = attribute_of(function, attribute); });
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device) {
    return driver_call([&](Context&) {
        const OnDevice scope(context_of(device));
        deref(value) = attribute_of(kernel, attribute);
    });
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device) {
    return driver_call(
        [&](Context&) { call_runtime(cudaKernelSetAttributeForDevice, kernel, attribute, value, device); });
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache config, CUdevice device) {
    return driver_call([&](Context&) {
        const OnDevice scope(context_of(device));
        call_runtime(cudaFuncSetCacheConfig, kernel, config);
    });
}

CUresult cuFuncLoad(CUfunction function) {
    return driver_call([&](Context& context) { program().kernel(context.backend(), function); });
}

// Any use of a function loads it, so no program can tell one that is not loaded yet from one that is.
CUresult cuFuncIsLoaded(CUfunctionLoadingState* state, CUfunction function) {
    return driver_call([&](Context&) {
        identify_kernel(function);
        deref(state) = CU_FUNCTION_LOADING_STATE_LOADED;
    });
}

SIMT_FORWARD(context_call, cuOccupancyMaxActiveBlocksPerMultiprocessor, cudaOccupancyMaxActiveBlocksPerMultiprocessor,
             4)
SIMT_FORWARD(context_call, cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
             cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, 5)
SIMT_FORWARD(context_call, cuOccupancyAvailableDynamicSMemPerBlock, cudaOccupancyAvailableDynamicSMemPerBlock, 4)

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* min_grid, int* block, CUfunction function,
                                                   CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes, int limit,
                                                   unsigned flags) {
    return context_call([&](Context& context) {
        require_flags(flags, CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
        require(min_grid != nullptr && block != nullptr && limit >= 0);
        const LoadedKernel kernel = program().kernel(context.backend(), function);
        const int most = static_cast<int>(max_threads_per_block(context, kernel));
        constexpr int kWarp = kWarpSize;
        int best_blocks = *block = 0;
        // Of the sizes that keep the most threads resident, the largest wins.
        for (int size = limit == 0 ? most : std::min(limit, most); size > 0; size = (size - 1) / kWarp * kWarp) {
            const u64 bytes = shared_bytes_for != nullptr ? shared_bytes_for(size) : shared_bytes;
            const auto blocks = static_cast<int>(resident_blocks(context, kernel, size, bytes));
            if (blocks * size <= best_blocks * *block) continue;
            best_blocks = blocks;
            *block = size;
        }
        *min_grid = best_blocks * static_cast<int>(context.device().sm_count);
    });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* min_grid, int* block, CUfunction function,
                                          CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes, int limit) {
    return cuOccupancyMaxPotentialBlockSizeWithFlags(min_grid, block, function, shared_bytes_for, shared_bytes, limit,
                                                     CU_OCCUPANCY_DEFAULT);
}
