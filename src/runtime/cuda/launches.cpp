// The ways to launch a kernel.
#include <span>
#include <utility>

#include "runtime/cuda/compiler_hooks.hpp"
#include "runtime/entry.hpp"
#include "runtime/launcher.hpp"
#include "runtime/thread_state.hpp"
#include "support/text.hpp"

using namespace simt;
using namespace simt::runtime;

namespace {

Dim3 to_dim3(dim3 size) { return {size.x, size.y, size.z}; }

unsigned push_configuration(const CallConfiguration& configuration) noexcept try {
    this_thread().configurations.push_back(configuration);
    return cudaSuccess;
} catch (...) {
    return fail_call("a launch");
}

void launch_kernel(Context& context, const void* kernel, const CallConfiguration& call, void** arguments) {
    context.check();
    const CallSite site = call.return_address != nullptr ? CallSite(call.return_address) : CallSite::capture();
    launch(
        context,
        {
            .kernel = program().kernel(context.backend(), kernel),
            .shape = {to_dim3(call.grid), to_dim3(call.block), call.shared_bytes},
            .arguments = arguments,
            .stream = call.stream,
            .host_line = [site] { return site.user_line(); },
            .on_finish = [&context](const backend::LaunchOutcome& outcome) { context.keep_findings(outcome.findings); },
        });
}

/// Lets through the attributes that only tune performance.
void check_attribute(const cudaLaunchAttribute& attribute) {
    const auto refuse = [](const std::string& what) {
        throw Failure(Failure::Kind::Unsupported, "cudaLaunchKernelEx: " + what + " is not supported");
    };
    const auto& [x, y, z] = attribute.val.clusterDim;
    switch (attribute.id) {
        case cudaLaunchAttributeIgnore:
        case cudaLaunchAttributeAccessPolicyWindow:
        case cudaLaunchAttributeProgrammaticStreamSerialization:
        case cudaLaunchAttributePriority:
        case cudaLaunchAttributePreferredSharedMemoryCarveout: return;
        case cudaLaunchAttributeCooperative:
            if (attribute.val.cooperative != 0) refuse("a cooperative launch");
            return;
        case cudaLaunchAttributeClusterDimension:
            if (x != 1 || y != 1 || z != 1) refuse("a cluster of thread blocks");
            return;
    }
    refuse(concat("launch attribute ", attribute.id));
}

}  // namespace

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
    return push_configuration({grid, block, shared_bytes, stream, __builtin_return_address(0)});
}

// Our own twin: clang's stubs call cudaLaunchKernel by that name, whichever the default stream is.
unsigned __cudaPushCallConfiguration_ptsz(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
    if (stream == nullptr) stream = cudaStreamPerThread;
    return push_configuration({grid, block, shared_bytes, stream, __builtin_return_address(0)});
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, void* stream) try {
    ThreadState& thread = this_thread();
    require(!thread.configurations.empty(), cudaErrorMissingConfiguration);
    const CallConfiguration& call = thread.configurations.back();
    *grid = call.grid;
    *block = call.block;
    *shared_bytes = call.shared_bytes;
    *static_cast<cudaStream_t*>(stream) = call.stream;
    thread.launch_return_address = call.return_address;
    thread.configurations.pop_back();
    return cudaSuccess;
} catch (...) {
    return fail_call(__func__);
}

// nvcc keeps the handle for ever, so it is the one thing that outlives a reset: the stub's own address.
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* host_stub) {
    *kernel = static_cast<cudaKernel_t>(const_cast<void*>(host_stub));
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                               cudaStream_t stream) {
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
    const void* return_address = nullptr;
    try {
        return_address = std::exchange(this_thread().launch_return_address, nullptr);
        launch_kernel(Process::get().context(), kernel, {grid, block, shared_bytes, stream, return_address}, arguments);
        return cudaSuccess;
    } catch (...) {
        return fail_call(__func__, return_address);
    }
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
    return host_call([&](Context& context) {
        require(config != nullptr && (config->attrs != nullptr || config->numAttrs == 0));
        for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs))
            check_attribute(attribute);
        launch_kernel(context, kernel, {config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream},
                      arguments);
    });
}
