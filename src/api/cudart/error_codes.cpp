#include "api/cudart/error_codes.hpp"

#include <algorithm>
#include <array>

namespace simt::cudart {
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

cudaError_t to_cuda(runtime::ErrorCode code) {
    using enum runtime::ErrorCode;
    switch (code) {
        case None: return cudaSuccess;
        case InvalidValue: return cudaErrorInvalidValue;
        case InvalidHandle: return cudaErrorInvalidResourceHandle;
        case InvalidDevice: return cudaErrorInvalidDevice;
        case InvalidContext: return cudaErrorDeviceUninitialized;
        case InvalidDeviceFunction: return cudaErrorInvalidDeviceFunction;
        case InvalidSymbol: return cudaErrorInvalidSymbol;
        case InvalidPitch: return cudaErrorInvalidPitchValue;
        case InvalidCopyDirection: return cudaErrorInvalidMemcpyDirection;
        case InvalidChannelFormat: return cudaErrorInvalidChannelDescriptor;
        case InvalidFilterSetting: return cudaErrorInvalidFilterSetting;
        case InvalidNormSetting: return cudaErrorInvalidNormSetting;
        case InvalidClusterSize: return cudaErrorInvalidClusterSize;
        case CooperativeLaunchTooLarge: return cudaErrorCooperativeLaunchTooLarge;
        case LaunchOutOfResources: return cudaErrorLaunchOutOfResources;
        case MissingConfiguration: return cudaErrorMissingConfiguration;
        case UnsupportedLimit: return cudaErrorUnsupportedLimit;
        case InvalidImage: return cudaErrorInvalidKernelImage;
        case NoBinaryForGpu: return cudaErrorNoKernelImageForDevice;
        case UnsupportedPtxVersion: return cudaErrorUnsupportedPtxVersion;
        case FileNotFound: return cudaErrorFileNotFound;
        case NotFound: return cudaErrorSymbolNotFound;
        case OutOfMemory: return cudaErrorMemoryAllocation;
        case NotInitialized: return cudaErrorInitializationError;
        case NotPermitted: return cudaErrorNotPermitted;
        case IllegalState: return cudaErrorIllegalState;
        case ContextDestroyed: return cudaErrorContextIsDestroyed;
        case HostMemoryAlreadyRegistered: return cudaErrorHostMemoryAlreadyRegistered;
        case HostMemoryNotRegistered: return cudaErrorHostMemoryNotRegistered;
        case PeerAccessUnsupported: return cudaErrorPeerAccessUnsupported;
        case PeerAccessAlreadyEnabled: return cudaErrorPeerAccessAlreadyEnabled;
        case PeerAccessNotEnabled: return cudaErrorPeerAccessNotEnabled;
        case CaptureUnsupported: return cudaErrorStreamCaptureUnsupported;
        case CaptureInvalidated: return cudaErrorStreamCaptureInvalidated;
        case CaptureMerge: return cudaErrorStreamCaptureMerge;
        case CaptureUnmatched: return cudaErrorStreamCaptureUnmatched;
        case CaptureUnjoined: return cudaErrorStreamCaptureUnjoined;
        case CaptureIsolation: return cudaErrorStreamCaptureIsolation;
        case CaptureImplicit: return cudaErrorStreamCaptureImplicit;
        case CaptureWrongThread: return cudaErrorStreamCaptureWrongThread;
        case CapturedEvent: return cudaErrorCapturedEvent;
        case GraphUpdateFailed: return cudaErrorGraphExecUpdateFailure;
        case IllegalAddress: return cudaErrorIllegalAddress;
        case MisalignedAddress: return cudaErrorMisalignedAddress;
        case InvalidAddressSpace: return cudaErrorInvalidAddressSpace;
        case IllegalInstruction: return cudaErrorIllegalInstruction;
        case StackOverflow: return cudaErrorHardwareStackError;
        case InvalidPc: return cudaErrorInvalidPc;
        case Assert: return cudaErrorAssert;
        case LaunchFailure: return cudaErrorLaunchFailure;
        case LaunchTimeout: return cudaErrorLaunchTimeout;
        case InvalidSource: return cudaErrorInvalidSource;
        case InvalidPtx: return cudaErrorInvalidPtx;
        case NotSupported: return cudaErrorNotSupported;
        case OperatingSystem: return cudaErrorOperatingSystem;
        case Unknown: break;
    }
    return cudaErrorUnknown;
}

const char* error_name(cudaError_t code) { return text_of(code).name; }

const char* error_string(cudaError_t code) { return text_of(code).string; }

}  // namespace simt::cudart
