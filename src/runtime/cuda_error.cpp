#include "runtime/cuda_error.hpp"

#include <algorithm>
#include <array>

namespace simt::runtime {
namespace {

struct ErrorText {
    cudaError_t code;
    const char* name;
    const char* string;
};

constexpr auto kErrorTexts = std::to_array<ErrorText>({
#define SIMT_CUDA_ERROR(name, code, string) {name, #name, string},
#include "simt_compat/errors.def"
#undef SIMT_CUDA_ERROR
});

ErrorText text_of(cudaError_t code) {
    const auto* found = std::ranges::find(kErrorTexts, code, &ErrorText::code);
    return found == kErrorTexts.end() ? ErrorText{code, "unrecognized error code", "unrecognized error code"} : *found;
}

}  // namespace

CudaError::CudaError(cudaError_t code) : CudaError(code, error_string(code)) {}

Misuse::Misuse(cudaError_t code, const std::string& reason, const std::string& kernel)
    : CudaError(code, kernel.empty() ? reason : "kernel " + kernel + " was not launched: " + reason),
      is_launch_(!kernel.empty()) {}

const char* error_name(cudaError_t code) { return text_of(code).name; }

const char* error_string(cudaError_t code) { return text_of(code).string; }

cudaError_t code_of(backend::DeviceError error) {
    using enum backend::DeviceError;
    switch (error) {
        case None: return cudaSuccess;
        case IllegalAddress: return cudaErrorIllegalAddress;
        case MisalignedAddress: return cudaErrorMisalignedAddress;
        case InvalidAddressSpace: return cudaErrorInvalidAddressSpace;
        case IllegalInstruction: return cudaErrorIllegalInstruction;
        case Assert: return cudaErrorAssert;
        case Trap: return cudaErrorLaunchFailure;
        case Deadlock: return cudaErrorLaunchTimeout;  // What a GPU with a watchdog says.
        case SimulatorFailure: return cudaErrorNotSupported;
    }
    return cudaErrorUnknown;
}

cudaError_t code_of(Failure::Kind kind) {
    using enum Failure::Kind;
    switch (kind) {
        case Usage: return cudaErrorInitializationError;
        case Compile: return cudaErrorInvalidSource;
        case InvalidPtx: return cudaErrorInvalidPtx;
        case Unsupported: return cudaErrorNotSupported;
        case System: return cudaErrorOperatingSystem;
    }
    return cudaErrorUnknown;
}

}  // namespace simt::runtime
