// What every function of the CUDA runtime API does around its body, and the state that this API keeps per thread.
#pragma once

#include <cuda_runtime_api.h>

#include <exception>
#include <type_traits>
#include <vector>

#include "api/cudart/error_codes.hpp"
#include "runtime/context.hpp"

namespace simt::cudart {

using namespace runtime;

/// What stands between `<<<` and `>>>`.
struct CallConfiguration {
    dim3 grid;
    dim3 block;
    std::size_t shared_bytes = 0;
    cudaStream_t stream = nullptr;
    const void* return_address = nullptr;  ///< It lies in the line that launches.
};

struct ApiThreadState {
    cudaError_t last_error = cudaSuccess;
    bool per_thread_default_stream = false;         ///< True during a call to a `_ptds` or `_ptsz` function.
    std::vector<CallConfiguration> configurations;  ///< A stack, since a launch's arguments may launch kernels too.
    const void* launch_return_address = nullptr;    ///< From the configuration just popped, until the launch takes it.
    /// Set while the driver API calls a function of this one. A failure is then stored here, and not reported.
    std::exception_ptr* forwarded_failure = nullptr;
};

ApiThreadState& api_thread();

/// Calls a function of either API, with stream 0 meaning this thread's own stream.
template <class Result, class... Parameters>
Result with_own_stream(Result (*function)(Parameters...), Parameters... arguments) {
    ApiThreadState& thread = api_thread();
    thread.per_thread_default_stream = true;
    const Result result = function(arguments...);
    thread.per_thread_default_stream = false;
    return result;
}

/// This thread's current device, whether or not the thread has a context on it.
Context& thread_device();
/// The same, but the primary context becomes current if none is, unless the call comes from the driver API.
Context& calling_context();

/// Call this in a catch block. It makes the exception this thread's last error, reports it if it deserves that, and
/// returns its code. `launch_return_address` is set for a `<<<>>>` launch, which drops the code.
cudaError_t fail_call(const char* function, const void* launch_return_address = nullptr) noexcept;

/// Runs `body(context)`, whether or not a kernel has left a sticky error. The body throws its errors. A code that it
/// returns, such as cudaErrorNotReady, is an answer and does not become the last error.
template <Context& (*FindContext)() = calling_context, class Body>
cudaError_t api_call(Body body, const char* function = __builtin_FUNCTION()) noexcept {
    try {
        Context& context = FindContext();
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

/// The same for a call that leaves this thread's context as it is, such as one that only describes a device.
template <class Body>
cudaError_t contextless_call(Body body, const char* function = __builtin_FUNCTION()) noexcept {
    return api_call<thread_device>(body, function);
}

/// The same for a call that fails once a kernel has left a sticky error.
template <class Body>
cudaError_t device_call(Body body, const char* function = __builtin_FUNCTION()) noexcept {
    return api_call(
        [&](Context& context) {
            context.check();
            return body(context);
        },
        function);
}

}  // namespace simt::cudart
