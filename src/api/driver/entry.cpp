// Starting the driver, how a failed call is reported, and the names of errors.
#include "api/driver/entry.hpp"

#include "api/common/failed_call.hpp"
#include "api/driver/symbols.hpp"
#include "runtime/process.hpp"
#include "runtime/thread_state.hpp"

namespace simt::driver {
namespace {

/// Null if the driver has no such code.
const char* result_name(int number) {
    switch (number) {
#define SIMT_DRIVER_ERROR(name, code) \
    case code:                        \
        return #name;
#include "simt_compat/driver_api_errors.def"
#undef SIMT_DRIVER_ERROR
        default: return nullptr;
    }
}

/// The two APIs give a code the same number, and with a few exceptions the same text.
const char* result_string(int number) {
    switch (number) {
        case CUDA_ERROR_CONTEXT_ALREADY_CURRENT: return "context already current";
        case CUDA_ERROR_KEY_ROTATION: return "an error happened during the key rotation sequence";
        default:
            return result_name(number) != nullptr ? cudart::error_string(static_cast<cudaError_t>(number)) : nullptr;
    }
}

constexpr api::ErrorCodes kErrorCodes{
    .number_of = [](ErrorCode code) -> int { return to_result(code); },
    .name_of = result_name,
    .never_read = "no cuGetErrorName() or cuGetErrorString() followed",
};

CUresult give_text(CUresult error, const char** text, const char* (*text_of)(int)) {
    if (text == nullptr) return CUDA_ERROR_INVALID_VALUE;
    api::note_error_named(error);
    *text = text_of(error);
    return *text != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

CUresult to_result(ErrorCode code) {
    if (code == ErrorCode::InvalidDeviceFunction) return CUDA_ERROR_INVALID_HANDLE;
    // The runtime API has codes of its own for some bad arguments, such as a pitch.
    const int number = cudart::to_cuda(code);
    return result_name(number) != nullptr ? static_cast<CUresult>(number) : CUDA_ERROR_INVALID_VALUE;
}

CUresult fail_call(const char* symbol) noexcept try {
    return static_cast<CUresult>(api::report_failed_call(kErrorCodes, std::string(function_name(symbol)).c_str()));
} catch (...) {
    return CUDA_ERROR_OUT_OF_MEMORY;  // There was too little memory even to report the error.
}

void require_initialized() { require(Process::if_started() != nullptr, ErrorCode::NotInitialized); }

int refuse_symbol(const char* symbol) noexcept {
    return guarded_call([&] { throw Failure(Failure::Kind::Unsupported, unsupported_message(symbol)); }, symbol);
}

OnDevice::OnDevice(const Context& context)
    : before_(std::exchange(this_thread().device, static_cast<int>(context.ordinal()))) {}

OnDevice::~OnDevice() { this_thread().device = before_; }

std::shared_ptr<ContextHandle> context_or_current(Context& context, CUcontext handle) {
    std::shared_ptr<ContextHandle> found =
        find_context(context, handle != nullptr ? id_of(handle) : active_context().id);
    if (!found->is_active) throw Misuse(ErrorCode::ContextDestroyed, "the primary context has been reset or released");
    return found;
}

void require_context_for(CUstream stream) {
    if (is_default(id_of(stream))) active_context();
}

Context& device_of(Context& context, CUstream stream) {
    require_context_for(stream);
    return context_of(find_stream(context, id_of(stream)).device);
}

}  // namespace simt::driver

using namespace simt::driver;

CUresult cuInit(unsigned flags) {
    return guarded_call([&] {
        require_flags(flags, 0);
        context_of(0);
    });
}

CUresult cuDriverGetVersion(int* version) {
    return guarded_call([&] { deref(version) = CUDA_VERSION; });
}

CUresult cuGetErrorName(CUresult error, const char** name) { return give_text(error, name, result_name); }

CUresult cuGetErrorString(CUresult error, const char** text) { return give_text(error, text, result_string); }
