#pragma once

#include "backend/launch_refusal.hpp"
#include "runtime/error.hpp"

namespace simt::runtime {

inline Misuse misuse_of(const backend::LaunchRefusal& refusal) {
    using Cause = backend::LaunchRefusal::Cause;
    ErrorCode code = ErrorCode::Unknown;
    switch (refusal.cause()) {
        case Cause::OutOfResources: code = ErrorCode::LaunchOutOfResources; break;
        case Cause::OutOfMemory: code = ErrorCode::OutOfMemory; break;
        case Cause::CooperativeLaunchTooLarge: code = ErrorCode::CooperativeLaunchTooLarge; break;
        case Cause::InvalidClusterSize: code = ErrorCode::InvalidClusterSize; break;
        case Cause::InvalidValue: code = ErrorCode::InvalidValue; break;
    }
    return {code, refusal.what(), refusal.kernel()};
}

}  // namespace simt::runtime
