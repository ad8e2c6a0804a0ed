// Modules and libraries.
#include "api/common/jit_options.hpp"
#include "api/driver/forward.hpp"

using namespace simt;
using namespace simt::driver;

namespace {

CUmodule adopted(Context& context, ModuleId module) {
    adopt(context, module);
    return std::bit_cast<CUmodule>(module);
}

}  // namespace

CUresult cuModuleLoad(CUmodule* module, const char* path) {
    return context_call([&](Context& context) {
        context.check();
        require(module != nullptr && path != nullptr);
        *module = adopted(context, load_module_file(context, path, ModuleScope::Device));
    });
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count, CUjit_option* options, void** values) {
    return context_call([&](Context& context) {
        context.check();
        require(module != nullptr && image != nullptr);
        api::JitOptions(count, options, values).run([&] {
            *module = adopted(context, load_module(context, image, std::nullopt, ModuleScope::Device));
        });
    });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
    return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

CUresult cuModuleLoadFatBinary(CUmodule* module, const void* image) { return cuModuleLoadData(module, image); }

CUresult cuModuleUnload(CUmodule module) {
    return driver_call([&](Context& context) {
        if (!module_device(id_of(module)))
            throw Misuse(ErrorCode::NotPermitted, "the module belongs to a library, or to the program itself");
        disown(context, id_of(module));
        unload_module(id_of(module));
    });
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
    return driver_call([&](Context&) { deref(mode) = CU_MODULE_LAZY_LOADING; });
}

// A library has the same handle as its module, and a kernel as its function.

SIMT_FORWARD(driver_call, cuLibraryLoadData, cudaLibraryLoadData, 8)
SIMT_FORWARD(driver_call, cuLibraryLoadFromFile, cudaLibraryLoadFromFile, 8)
SIMT_FORWARD(driver_call, cuLibraryUnload, cudaLibraryUnload, 1)
SIMT_FORWARD(driver_call, cuLibraryGetKernel, cudaLibraryGetKernel, 3)
SIMT_FORWARD(driver_call, cuLibraryGetKernelCount, cudaLibraryGetKernelCount, 2)
SIMT_FORWARD(driver_call, cuLibraryEnumerateKernels, cudaLibraryEnumerateKernels, 3)
SIMT_FORWARD(context_call, cuLibraryGetGlobal, cudaLibraryGetGlobal, 4)
SIMT_FORWARD(driver_call, cuLibraryGetManaged, cudaLibraryGetManaged, 4)

SIMT_FORWARD(driver_call, cuModuleGetFunction, cudaLibraryGetKernel, 3)
SIMT_FORWARD(driver_call, cuModuleGetFunctionCount, cudaLibraryGetKernelCount, 2)
SIMT_FORWARD(driver_call, cuModuleEnumerateFunctions, cudaLibraryEnumerateKernels, 3)
SIMT_FORWARD(driver_call, cuModuleGetGlobal_v2, cudaLibraryGetGlobal, 4)

CUresult cuLibraryGetModule(CUmodule* module, CUlibrary library) {
    return context_call([&](Context&) {
        require(!module_device(id_of(library)), ErrorCode::InvalidHandle);
        deref(module) = std::bit_cast<CUmodule>(library);
    });
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
    return context_call([&](Context&) {
        identify_kernel(kernel);
        deref(function) = std::bit_cast<CUfunction>(kernel);
    });
}

CUresult cuKernelGetLibrary(CUlibrary* library, CUkernel kernel) {
    return driver_call([&](Context&) { deref(library) = std::bit_cast<CUlibrary>(identify_kernel(kernel).module); });
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
    return driver_call([&](Context&) { deref(module) = std::bit_cast<CUmodule>(identify_kernel(function).module); });
}
