#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "simt/buffer.hpp"
#include "simt/report.hpp"

namespace simt {

/// Accepts a number of any type, which braces would otherwise refuse to narrow. launch() checks its range instead.
struct Count {
    long long value = 0;

    constexpr Count() = default;
    template <class Number, class = std::enable_if_t<std::is_arithmetic<Number>::value || std::is_enum<Number>::value>>
    constexpr Count(Number number) : value(static_cast<long long>(number)) {}
};

/// The size of a grid or a block: `n`, `{x, y}`, `{x, y, z}` or a `dim3`.
struct Shape {
    Count x = 1, y = 1, z = 1;

    constexpr Shape() = default;
    template <class Number, class = std::enable_if_t<std::is_convertible<Number, Count>::value>>
    constexpr Shape(Number length) : x(length) {}
    constexpr Shape(Count width, Count height, Count depth = 1) : x(width), y(height), z(depth) {}
    template <class Triple, class = decltype(Triple::z), class = void>
    constexpr Shape(const Triple& size) : x(size.x), y(size.y), z(size.z) {}
};

namespace detail {

struct Caller {
    const char* function;
    const char* file;
    int line;

    constexpr Caller(const char* in_function = __builtin_FUNCTION(), const char* in_file = __builtin_FILE(),
                     int on_line = __builtin_LINE())
        : function(in_function), file(in_file), line(on_line) {}
};

}  // namespace detail

/// The options of a launch. Give only the fields that you need, in this order: `{.grid = n / 256, .block = 256}`.
struct LaunchConfig {
    Shape grid = {};
    Shape block = {};
    Count shared_bytes = {};      ///< The dynamic shared memory of each block; see dynamic_shared().
    bool trace = false;           ///< Fills the Report's counters.
    bool allow_findings = false;  ///< Findings that do not end the launch go into the Report instead of an Error.
    std::string name = {};        ///< A lambda's default name is the `function@file:line` of its launch.
    bool check = false;           ///< Looks for races and the other faults that `simt check` finds.
    bool compare = false;         ///< Runs it on the simulator as well as the GPU, and fills Report::comparison.
    Tolerance tolerance = {};
    detail::Caller caller = {};  ///< The default records where the configuration was written.
};

/// Whether there is a real GPU that this build of simt can use.
__attribute__((visibility("default"))) bool has_gpu();

/// Chooses what runs the process's kernels, overriding SIMT_BACKEND. Call it before any other use of the device. Throws
/// an Error that says why if that backend is not available.
__attribute__((visibility("default"))) void use_backend(Backend backend);

/// Waits for kernels launched with plain CUDA, and throws an Error for what they did wrong since the last call.
/// Unlike after cudaDeviceSynchronize, the device is usable afterwards.
__attribute__((visibility("default"))) void synchronize();

namespace detail {

/// Pairs a configuration that is kept in a variable with the line of the launch that uses it.
struct PlacedConfig {
    const LaunchConfig& config;
    Caller caller;

    PlacedConfig(const LaunchConfig& value, const char* function = __builtin_FUNCTION(),
                 const char* file = __builtin_FILE(), int line = __builtin_LINE())
        : config(value), caller(function, file, line) {}
};

enum class KernelKind { Function, Lambda };

__attribute__((visibility("default"))) Report launch(const LaunchConfig& config, const Caller& caller, KernelKind kind,
                                                     const void* kernel, void** arguments);

#ifdef __CUDACC__

template <class T>
T for_device(const T& value) {
    return value;
}
template <class T>
T* for_device(T* pointer) {
    return pointer;
}
template <class T>
Span<T> for_device(Buffer<T>& buffer) {
    return buffer.span();
}
template <class T>
Span<const T> for_device(const Buffer<T>& buffer) {
    return buffer.span();
}
template <class T, class Allocator>
Span<T> for_device(const std::vector<T, Allocator>&) {
    static_assert(sizeof(T) == 0, "a kernel cannot reach a std::vector: copy it into a simt::Buffer");
    return {};
}

template <class... Values>
Report launch_with(const LaunchConfig& config, const Caller& caller, KernelKind kind, void (*kernel)(Values...),
                   std::common_type_t<Values>... values) {
    void* arguments[] = {static_cast<void*>(&values)..., nullptr};
    return launch(config, caller, kind, reinterpret_cast<const void*>(kernel), arguments);
}

template <class Lambda, class... Values>
__global__ void run_lambda(Lambda lambda, Values... values) {
    lambda(values...);
}

template <class Lambda, class... Values>
Report launch_any(const LaunchConfig& config, const Caller& caller, const Lambda& lambda, Values... values) {
    return launch_with(config, caller, KernelKind::Lambda, &run_lambda<Lambda, Values...>, lambda, values...);
}

template <class... Parameters, class... Values>
Report launch_any(const LaunchConfig& config, const Caller& caller, void (*kernel)(Parameters...), Values... values) {
    return launch_with(config, caller, KernelKind::Function, kernel, values...);
}

#endif

}  // namespace detail

#ifdef __CUDACC__

/// Runs `kernel`, a `__device__` lambda or a `__global__` function, in every thread of the grid, and waits for it.
/// A Buffer among the arguments arrives as a Span; the others arrive as copies. Throws an Error if the launch is
/// refused or the kernel does anything wrong.
template <class Kernel, class... Arguments>
Report launch(LaunchConfig&& config, Kernel kernel, Arguments&&... arguments) {
    return detail::launch_any(config, config.caller, kernel, detail::for_device(arguments)...);
}

template <class Kernel, class... Arguments>
Report launch(detail::PlacedConfig placed, Kernel kernel, Arguments&&... arguments) {
    return detail::launch_any(placed.config, placed.caller, kernel, detail::for_device(arguments)...);
}

#endif

}  // namespace simt
