// The ways to launch a kernel.
#include <fmt/core.h>

#include <span>
#include <utility>

#include "api/cudart/compiler_hooks.hpp"
#include "api/cudart/works.hpp"
#include "runtime/capture.hpp"
#include "runtime/entry.hpp"
#include "runtime/launcher.hpp"
#include "runtime/thread_state.hpp"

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

LaunchRequest request_for(Context& context, const void* kernel, const CallConfiguration& call, void** arguments,
                          const LaunchAttributes& attributes) {
    const CallSite site = call.return_address != nullptr ? CallSite(call.return_address) : CallSite::capture();
    return {
        .kernel = program().kernel(context.backend(), kernel),
        .shape = {to_dim3(call.grid), to_dim3(call.block), call.shared_bytes, attributes.cluster},
        .arguments = arguments,
        .host_line = [site] { return site.user_line(); },
        .on_finish = [&context](const backend::LaunchOutcome& outcome) { context.keep_findings(outcome.findings); },
        .is_cooperative = attributes.is_cooperative,
    };
}

/// The work of a graph's node, which can also give its parameters back.
Work node_work(Context& context, const void* kernel, const CallConfiguration& call, void** arguments,
               const LaunchAttributes& attributes) {
    struct Kept {
        cudaKernelNodeParams parameters;
        std::vector<std::vector<std::byte>> values;
        std::vector<void*> addresses;
    };
    const LaunchRequest request = request_for(context, kernel, call, arguments, attributes);
    Work work = launch_work(context, request);
    const auto kept = std::make_shared<Kept>();
    for (const backend::Parameter& parameter : request.kernel.code->attributes().parameters) {
        const auto* const value = static_cast<const std::byte*>(*arguments++);
        kept->addresses.push_back(kept->values.emplace_back(value, value + parameter.size).data());
    }
    kept->parameters = {const_cast<void*>(kernel), call.grid, call.block, static_cast<unsigned>(call.shared_bytes),
                        kept->addresses.data()};
    work.attributes = attributes;
    work.kernel = {kept, &kept->parameters};
    return work;
}

void launch_kernel(Context& context, const void* kernel, const CallConfiguration& call, void** arguments,
                   const LaunchAttributes& attributes = {}) {
    context.check();
    const StreamInfo stream = context.stream(call.stream);
    if (stream.device != context.ordinal()) {
        throw Misuse(cudaErrorInvalidResourceHandle,
                     fmt::format("its stream belongs to device {}, and the current device is {}", stream.device,
                                 context.ordinal()),
                     program().kernel(context.backend(), kernel).name);
    }
    if (capture_of(context, stream))
        return submit(context, call.stream, node_work(context, kernel, call, arguments, attributes));
    launch_work(context, request_for(context, kernel, call, arguments, attributes)).queue(context, *stream.queue);
}

void apply(const cudaLaunchAttribute& attribute, LaunchAttributes& attributes) {
    const auto& [x, y, z] = attribute.val.clusterDim;
    switch (attribute.id) {
        // These only tune performance.
        case cudaLaunchAttributeIgnore:
        case cudaLaunchAttributeAccessPolicyWindow:
        case cudaLaunchAttributeClusterSchedulingPolicyPreference:
        case cudaLaunchAttributeProgrammaticStreamSerialization:
        case cudaLaunchAttributePriority:
        case cudaLaunchAttributePreferredSharedMemoryCarveout: return;
        case cudaLaunchAttributeCooperative: attributes.is_cooperative = attribute.val.cooperative != 0; return;
        case cudaLaunchAttributeClusterDimension: attributes.cluster = {x, y, z}; return;
    }
    throw Failure(Failure::Kind::Unsupported,
                  fmt::format("cudaLaunchKernelEx: launch attribute {} is not supported", attribute.id));
}

}  // namespace

Work simt::runtime::kernel_work(Context& context, const cudaKernelNodeParams* parameters,
                                const LaunchAttributes& attributes) {
    const cudaKernelNodeParams& p = result(parameters);
    if (p.extra != nullptr)
        throw Failure(Failure::Kind::Unsupported, "simt takes a kernel node's arguments in kernelParams, not in extra");
    return node_work(context, p.func, {p.gridDim, p.blockDim, p.sharedMemBytes}, p.kernelParams, attributes);
}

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
        LaunchAttributes attributes;
        for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs))
            apply(attribute, attributes);
        launch_kernel(context, kernel, {config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream},
                      arguments, attributes);
    });
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
    return host_call([&](Context& context) {
        launch_kernel(context, kernel, {grid, block, shared_bytes, stream}, arguments, {.is_cooperative = true});
    });
}
