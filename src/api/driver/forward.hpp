// Much of the driver API repeats the runtime API under other names, with the same values and layouts. Such a function
// calls its twin, so that the checks and the translation exist once.
#pragma once

#include "api/common/parameters.hpp"
#include "api/driver/entry.hpp"

namespace simt::driver {

template <class T>
concept Sized = requires {
    sizeof(T);
};

/// The runtime API's form of an argument: a handle, an address, an enumerator or a pointer to a struct of one layout.
template <class To, class From>
To as_runtime(From from) {
    if constexpr (std::is_convertible_v<From, To> || std::is_enum_v<To>) {
        return static_cast<To>(from);
    } else {
        if constexpr (std::is_pointer_v<From> && Sized<std::remove_pointer_t<From>> && Sized<std::remove_pointer_t<To>>)
            static_assert(sizeof(*from) == sizeof(std::remove_pointer_t<To>));
        return std::bit_cast<To>(from);
    }
}

/// Calls a function of the runtime API, and throws whatever made it fail. This thread's last error stays as it is.
template <class... Parameters, class... Arguments>
CUresult call_runtime(cudaError_t (*function)(Parameters...), Arguments... arguments) {
    const auto check = []<class Argument>([[maybe_unused]] Argument argument) {
        if constexpr (std::is_same_v<Argument, CUstream>) require_context_for(argument);
    };
    (check(arguments), ...);
    std::exception_ptr failure;
    std::exception_ptr*& destination = cudart::api_thread().forwarded_failure;
    std::exception_ptr* const outer = std::exchange(destination, &failure);
    const cudaError_t answer = function(as_runtime<Parameters>(arguments)...);
    destination = outer;
    if (failure) std::rethrow_exception(failure);
    return static_cast<CUresult>(answer);
}

}  // namespace simt::driver

/// Defines `function` as its twin in the runtime API. `call` is driver_call or context_call.
#define SIMT_FORWARD(call, function, twin, count)                                         \
    CUresult function(SIMT_PARAMETERS(function, count)) {                                 \
        return call([&](Context&) { return call_runtime(twin, SIMT_ARGUMENTS(count)); }); \
    }
