// Looking up the driver's functions by name, through either API.
#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <cerrno>

#include "api/driver/earlier_versions.hpp"
#include "api/driver/entry.hpp"
#include "api/driver/symbols.hpp"
#include "loader/nvidia_libraries.hpp"
#include "loader/static_runtime.hpp"
#include "runtime/process.hpp"

using namespace simt;
using namespace simt::driver;

namespace {

CUdriverProcAddressQueryResult look_up(const char* name, void** function, s64 version, u64 flags) {
    require(name != nullptr && function != nullptr && version <= CUDA_VERSION);
    require(flags <= (CU_GET_PROC_ADDRESS_LEGACY_STREAM | CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM));
    const EntryPoint found =
        find_entry_point(name, static_cast<int>(version), (flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) != 0);
    *function = found.address;
    if (found.address != nullptr) return CU_GET_PROC_ADDRESS_SUCCESS;
    return found.is_known ? CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
}

/// Reports the file that holds `code`, if it has a runtime that the loader could not bypass.
void report_static_runtime(const void* code) {
    Dl_info info;
    void* object = nullptr;
    if (dladdr1(code, &info, &object, RTLD_DL_LINKMAP) == 0) return;
    const char* const path = static_cast<const link_map*>(object)->l_name;
    if (loader::library_of_file(path) != nullptr && loader::name_in_path(path) != "cudart") return;
    const bool is_program = *path == '\0';
    if (const char* cause = loader::explain_static_runtime(loader::MappedElf(is_program ? "/proc/self/exe" : path))) {
        Process::get().recorder().failure(
            fmt::format("cannot run '{}': {}", is_program ? program_invocation_name : path, cause));
    }
}

}  // namespace

CUresult cuGetProcAddress_v2(const char* name, void** function, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult* status) {
    return guarded_call([&] {
        const CUdriverProcAddressQueryResult result = look_up(name, function, version, flags);
        if (status != nullptr) *status = result;
    });
}

CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags) {
    return guarded_call(
        [&] { require(look_up(name, function, version, flags) == CU_GET_PROC_ADDRESS_SUCCESS, ErrorCode::NotFound); });
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version,
                                             unsigned long long flags, cudaDriverEntryPointQueryResult* status) {
    return cudart::contextless_call([&](Context&) {
        if (flags == cudaEnableDefault && cudart::api_thread().per_thread_default_stream)
            flags = cudaEnablePerThreadDefaultStream;
        const CUdriverProcAddressQueryResult result = look_up(name, function, version, flags);
        if (status != nullptr) *status = static_cast<cudaDriverEntryPointQueryResult>(result);
    });
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* status) {
    return cudaGetDriverEntryPointByVersion(name, function, CUDART_VERSION, flags, status);
}

// The driver's private tables are for NVIDIA's own libraries. Those that work with simt carry on without them, so the
// refusal is reported only to NVIDIA's runtime, which cannot.

CUresult cuGetExportTable(const void** table, const CUuuid* /*id*/) {
    if (table != nullptr) *table = nullptr;
    try {
        report_static_runtime(__builtin_return_address(0));
    } catch (const std::bad_alloc&) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    return CUDA_ERROR_INVALID_VALUE;
}

extern "C" [[gnu::visibility("default")]] cudaError_t cudaGetExportTable(const void** table, const cudaUUID_t* id) {
    return static_cast<cudaError_t>(cuGetExportTable(table, id));
}
