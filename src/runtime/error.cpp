#include "runtime/error.hpp"

namespace simt::runtime {

ErrorCode code_of(backend::DeviceError error) {
    using enum backend::DeviceError;
    switch (error) {
        case None: return ErrorCode::None;
        case IllegalAddress: return ErrorCode::IllegalAddress;
        case MisalignedAddress: return ErrorCode::MisalignedAddress;
        case InvalidAddressSpace: return ErrorCode::InvalidAddressSpace;
        case IllegalInstruction: return ErrorCode::IllegalInstruction;
        case StackOverflow: return ErrorCode::StackOverflow;
        case InvalidPc: return ErrorCode::InvalidPc;
        case Assert: return ErrorCode::Assert;
        case Trap: return ErrorCode::LaunchFailure;
        case Deadlock: return ErrorCode::LaunchTimeout;  // This is what a GPU with a watchdog timer reports.
        case SimulatorFailure: return ErrorCode::NotSupported;
    }
    return ErrorCode::Unknown;
}

ErrorCode code_of(Failure::Kind kind) {
    using enum Failure::Kind;
    switch (kind) {
        case Usage: return ErrorCode::NotInitialized;
        case Compile: return ErrorCode::InvalidSource;
        case InvalidPtx: return ErrorCode::InvalidPtx;
        case Unsupported: return ErrorCode::NotSupported;
        case System: return ErrorCode::OperatingSystem;
    }
    return ErrorCode::Unknown;
}

Misuse::Misuse(ErrorCode code, const std::string& reason, const std::string& kernel)
    : CallError(code, kernel.empty() ? reason : "kernel " + kernel + " was not launched: " + reason),
      is_launch_(!kernel.empty()) {}

void throw_error(ErrorCode code) { throw CallError(code); }

}  // namespace simt::runtime
