// Device code that the program loads while it runs, and the handles of kernels.
#include "api/common/jit_options.hpp"
#include "api/cudart/translate.hpp"
#include "runtime/modules.hpp"

using namespace simt;
using namespace simt::cudart;

namespace {

/// Neither option changes anything here: an image is always copied, and there are no unified functions.
void check_library_options(const cudaLibraryOption* options, unsigned count) {
    require(count == 0 || options != nullptr);
    for (unsigned i = 0; i < count; ++i)
        require_one_of(options[i], {cudaLibraryHostUniversalFunctionAndDataTable, cudaLibraryBinaryIsPreserved});
}

cudaKernel_t kernel_handle(const void* kernel) { return static_cast<cudaKernel_t>(const_cast<void*>(kernel)); }

void* registered(const void* symbol) try {
    identify_kernel(symbol);
    return const_cast<void*>(symbol);
} catch (const CallError&) {
    throw Misuse(ErrorCode::InvalidDeviceFunction, "the address is not that of a kernel");
}

MemoryRange variable_in(Context& context, cudaLibrary_t library, const char* name) {
    require(name != nullptr && *name != 0);
    const std::optional<u32> device = module_device(id_of(library));
    return module_variable(device ? context_of(*device) : context, id_of(library), name);
}

void describe_variable(const MemoryRange& variable, void** pointer, size_t* bytes) {
    require(pointer != nullptr || bytes != nullptr);
    if (pointer != nullptr) *pointer = pointer_at(variable.address);
    if (bytes != nullptr) *bytes = variable.size;
}

}  // namespace

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* image, cudaJitOption* jit_options,
                                void** jit_values, unsigned jit_count, cudaLibraryOption* options, void** /*values*/,
                                unsigned count) {
    return contextless_call([&](Context& context) {
        require(library != nullptr && image != nullptr);
        check_library_options(options, count);
        api::JitOptions(jit_count, jit_options, jit_values).run([&] {
            *library = handle_of(load_module(context, image, std::nullopt, ModuleScope::Process));
        });
    });
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t* library, const char* path, cudaJitOption* jit_options,
                                    void** jit_values, unsigned jit_count, cudaLibraryOption* options,
                                    void** /*values*/, unsigned count) {
    return contextless_call([&](Context& context) {
        require(library != nullptr && path != nullptr);
        check_library_options(options, count);
        api::JitOptions(jit_count, jit_options, jit_values).run([&] {
            *library = handle_of(load_module_file(context, path, ModuleScope::Process));
        });
    });
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
    return contextless_call([&](Context&) {
        require(!module_device(id_of(library)), ErrorCode::InvalidHandle);
        unload_module(id_of(library));
    });
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* name) {
    return contextless_call([&](Context&) {
        require(kernel != nullptr && name != nullptr && *name != 0);
        *kernel = kernel_handle(module_kernel(id_of(library), name));
    });
}

cudaError_t cudaLibraryGetKernelCount(unsigned* count, cudaLibrary_t library) {
    return contextless_call(
        [&](Context&) { deref(count) = static_cast<unsigned>(module_kernels(id_of(library)).size()); });
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t* kernels, unsigned capacity, cudaLibrary_t library) {
    return contextless_call([&](Context&) {
        require(kernels != nullptr);
        const std::vector<const void*> all = module_kernels(id_of(library));
        for (size_t i = 0; i < std::min<size_t>(capacity, all.size()); ++i) kernels[i] = kernel_handle(all[i]);
    });
}

cudaError_t cudaLibraryGetGlobal(void** pointer, size_t* bytes, cudaLibrary_t library, const char* name) {
    return device_call(
        [&](Context& context) { describe_variable(variable_in(context, library, name), pointer, bytes); });
}

cudaError_t cudaLibraryGetManaged(void** pointer, size_t* bytes, cudaLibrary_t library, const char* name) {
    return device_call([&](Context& context) {
        const MemoryRange variable = variable_in(context, library, name);
        require(variable.host_visible, ErrorCode::NotFound);
        describe_variable(variable, pointer, bytes);
    });
}

// A kernel has one handle in all APIs. For the program's own kernels it is their address on the host.

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* symbol) {
    return api_call([&](Context&) { deref(kernel) = kernel_handle(registered(symbol)); });
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* symbol) {
    return api_call([&](Context&) { deref(function) = static_cast<cudaFunction_t>(registered(symbol)); });
}
