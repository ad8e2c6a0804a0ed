// The ways to launch a kernel.
#include "api/common/kernel_arguments.hpp"
#include "api/driver/forward.hpp"
#include "runtime/kernels.hpp"

using namespace simt;
using namespace simt::driver;

namespace {

cudaLaunchConfig_t runtime_config(const CUlaunchConfig* config) {
    const CUlaunchConfig& c = deref(config);
    return {{c.gridDimX, c.gridDimY, c.gridDimZ},
            {c.blockDimX, c.blockDimY, c.blockDimZ},
            c.sharedMemBytes,
            c.hStream,
            as_runtime<cudaLaunchAttribute*>(c.attrs),
            c.numAttrs};
}

CUresult launch(const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra,
                const char* symbol = __builtin_FUNCTION()) {
    return driver_call(
        [&](Context& current) {
            const cudaLaunchConfig_t translated = runtime_config(config);
            Context& context = device_of(current, translated.stream);
            KernelCall call = cudart::kernel_call(function, &translated);
            api::KernelArguments given(context, function, arguments, extra);
            call.arguments = given.addresses();
            launch_kernel(context, call, id_of(translated.stream));
        },
        symbol);
}

}  // namespace

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra) {
    return launch(config, function, arguments, extra);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void** arguments,
                        void** extra) {
    const CUlaunchConfig config{grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream};
    return launch(&config, function, arguments, extra);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                   CUstream stream, void** arguments) {
    CUlaunchAttribute cooperative{CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.cooperative = 1}};
    const CUlaunchConfig config{grid_x,  grid_y,       grid_z, block_x,      block_y,
                                block_z, shared_bytes, stream, &cooperative, 1};
    return launch(&config, function, arguments, nullptr);
}

CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction function, const CUlaunchConfig* config) {
    return context_call([&](Context&) {
        const cudaLaunchConfig_t translated = runtime_config(config);
        call_runtime(cudaOccupancyMaxActiveClusters, clusters, function, &translated);
    });
}

CUresult cuOccupancyMaxPotentialClusterSize(int* blocks, CUfunction function, const CUlaunchConfig* config) {
    return context_call([&](Context&) {
        const cudaLaunchConfig_t translated = runtime_config(config);
        call_runtime(cudaOccupancyMaxPotentialClusterSize, blocks, function, &translated);
    });
}
