// What every function of the driver API does around its body.
#pragma once

#include <cuda.h>

#include "api/cudart/translate.hpp"
#include "runtime/context_stack.hpp"

namespace simt::driver {

using namespace runtime;
using cudart::deref;
using cudart::from_cuda;
using cudart::id_of;
using cudart::require_flags;
using cudart::require_one_of;

CUresult to_result(ErrorCode code);

/// Call this in a catch block. It reports the exception if it deserves that, and returns its code.
CUresult fail_call(const char* symbol) noexcept;

/// Throws unless cuInit, or any call of another API, has started the runtime.
void require_initialized();

/// Runs `body()`, which throws its errors. A code that it returns, such as CUDA_ERROR_NOT_READY, is an answer.
template <class Body>
CUresult guarded_call(Body body, const char* symbol = __builtin_FUNCTION()) noexcept {
    try {
        if constexpr (std::is_void_v<decltype(body())>) {
            body();
            return CUDA_SUCCESS;
        } else {
            return body();
        }
    } catch (...) {
        return fail_call(symbol);
    }
}

/// Runs `body(context)` for a call that needs cuInit but no current context.
template <class Body>
CUresult driver_call(Body body, const char* symbol = __builtin_FUNCTION()) noexcept {
    return guarded_call(
        [&] {
            require_initialized();
            return body(cudart::thread_device());
        },
        symbol);
}

/// The same for a call that works in the current context.
template <class Body>
CUresult context_call(Body body, const char* symbol = __builtin_FUNCTION()) noexcept {
    return driver_call(
        [&](Context& context) {
            active_context();
            return body(context);
        },
        symbol);
}

/// Makes a device current for the length of one call, without touching the context stack.
class OnDevice {
public:
    explicit OnDevice(const Context& context);
    OnDevice(const OnDevice&) = delete;
    OnDevice& operator=(const OnDevice&) = delete;
    ~OnDevice();

private:
    int before_;
};

inline ContextId id_of(CUcontext context) { return std::bit_cast<ContextId>(context); }
inline CUcontext handle_of(ContextId id) { return std::bit_cast<CUcontext>(id); }
inline ModuleId id_of(CUmodule module) { return std::bit_cast<ModuleId>(module); }
inline ArrayId id_of(CUarray array) { return std::bit_cast<ArrayId>(array); }

/// A null `handle` stands for the current context. Throws a Misuse unless the context is active.
std::shared_ptr<ContextHandle> context_or_current(Context& context, CUcontext handle);

inline bool is_default(StreamId stream) { return stream == StreamId::Legacy || stream == StreamId::PerThread; }
/// A default stream is the current context's, so using one throws if there is none. Any other stream needs none.
void require_context_for(CUstream stream);
/// The device to which a stream belongs.
Context& device_of(Context& context, CUstream stream);

}  // namespace simt::driver
