// How the runtime refuses a call. Each API front turns these exceptions into its own error codes or exceptions.
#pragma once

#include <stdexcept>
#include <string>

#include "backend/command.hpp"
#include "support/failure.hpp"

namespace simt::runtime {

/// Why a call failed. The names follow CUDA's.
enum class ErrorCode {
    None,
    // Arguments
    InvalidValue,
    InvalidHandle,
    InvalidDevice,
    InvalidContext,
    InvalidDeviceFunction,
    InvalidSymbol,
    InvalidPitch,
    InvalidCopyDirection,
    InvalidChannelFormat,
    InvalidFilterSetting,
    InvalidNormSetting,
    InvalidClusterSize,
    CooperativeLaunchTooLarge,
    LaunchOutOfResources,
    MissingConfiguration,
    UnsupportedLimit,
    // Device code that is loaded at run time
    InvalidImage,
    NoBinaryForGpu,
    UnsupportedPtxVersion,
    FileNotFound,
    NotFound,
    // The state of the process or the device
    OutOfMemory,
    NotInitialized,
    NotPermitted,
    IllegalState,
    ContextDestroyed,
    HostMemoryAlreadyRegistered,
    HostMemoryNotRegistered,
    PeerAccessUnsupported,
    PeerAccessAlreadyEnabled,
    PeerAccessNotEnabled,
    // Stream capture and graphs
    CaptureUnsupported,
    CaptureInvalidated,
    CaptureMerge,
    CaptureUnmatched,
    CaptureUnjoined,
    CaptureIsolation,
    CaptureImplicit,
    CaptureWrongThread,
    CapturedEvent,
    GraphUpdateFailed,
    // Sticky errors that a kernel leaves
    IllegalAddress,
    MisalignedAddress,
    InvalidAddressSpace,
    IllegalInstruction,
    StackOverflow,
    InvalidPc,
    Assert,
    LaunchFailure,
    LaunchTimeout,
    // What simt could not do
    InvalidSource,
    InvalidPtx,
    NotSupported,
    OperatingSystem,
    Unknown,
};

ErrorCode code_of(backend::DeviceError error);
ErrorCode code_of(Failure::Kind kind);

/// A refusal that needs no more explanation than its code, so what() is empty.
class CallError : public std::runtime_error {
public:
    explicit CallError(ErrorCode code) : CallError(code, "") {}

    ErrorCode code() const { return code_; }

protected:
    CallError(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

private:
    ErrorCode code_;
};

/// A refusal that leaves work undone, and so deserves a warning if the program ignores the error.
class Misuse : public CallError {
public:
    /// `kernel` is empty unless a launch was refused.
    Misuse(ErrorCode code, const std::string& reason, const std::string& kernel = "");

    bool is_launch() const { return is_launch_; }

private:
    bool is_launch_;
};

/// A copy, fill or free with a bad pointer, size or direction. No correct program makes one, so `check` reports it even
/// if the program reads the error.
class MemoryMisuse : public Misuse {
public:
    explicit MemoryMisuse(const std::string& reason, ErrorCode code = ErrorCode::InvalidValue) : Misuse(code, reason) {}
};

[[noreturn]] void throw_error(ErrorCode code);

inline void require(bool condition, ErrorCode otherwise = ErrorCode::InvalidValue) {
    if (!condition) throw_error(otherwise);
}

}  // namespace simt::runtime
