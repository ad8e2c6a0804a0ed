// What every function of the CUDA runtime API does around its body.
#pragma once

#include <cuda_runtime_api.h>

#include <type_traits>

#include "runtime/cuda_error.hpp"
#include "runtime/process.hpp"

namespace simt::runtime {

/// To be called in a catch block: makes the exception this thread's last error, reports it if it should be, and gives
/// its code. `launch_return_address` is that of a `<<<>>>` launch, which drops the code.
cudaError_t fail_call(const char* function, const void* launch_return_address = nullptr) noexcept;

/// Runs `body(context)`, whether or not a kernel has left a sticky error. The body throws its errors; a code that it
/// returns (cudaErrorNotReady) is an answer, and does not become the last error.
template <class Body>
cudaError_t host_call(Body body, const char* function = __builtin_FUNCTION()) noexcept {
    try {
        Context& context = Process::get().context();
        if constexpr (std::is_void_v<decltype(body(context))>) {
            body(context);
            return cudaSuccess;
        } else {
            return body(context);
        }
    } catch (...) {
        return fail_call(function);
    }
}

/// The same for a call that fails once a kernel has left a sticky error.
template <class Body>
cudaError_t device_call(Body body, const char* function = __builtin_FUNCTION()) noexcept {
    return host_call(
        [&](Context& context) {
            context.check();
            return body(context);
        },
        function);
}

}  // namespace simt::runtime
