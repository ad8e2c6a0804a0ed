// Hand-written kernels, registered the way a compiler would, so that the runtime is tested without one.
#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "simt_compat/runtime_templates.h"

/// Registers PTX that holds the kernel `name`, and returns the host address by which to launch it.
const void* register_kernel(const char* name, const std::string& code);

const void* increment();      ///< (int* values): adds 1 to the element of each thread of the block.
const void* wait_for_flag();  ///< (int* flag, int* result): spins until *flag is not 0, then stores it.
const void* greet();          ///< (): prints "hi".

/// What `kernel<<<1, threads, 0, stream>>>(values...)` compiles to. It is a macro because the runtime takes the line of
/// __cudaPushCallConfiguration for the line of the launch.
#define LAUNCH(kernel, threads, stream, ...) \
    (__cudaPushCallConfiguration(1, threads, 0, stream), launch_stub(kernel __VA_OPT__(, ) __VA_ARGS__))

void launch_pushed(const void* kernel, void** arguments);

template <class... Values>
void launch_stub(const void* kernel, Values... values) {
    void* arguments[] = {&values..., nullptr};
    launch_pushed(kernel, arguments);
}

inline int* device_ints(std::size_t count) {
    int* values = nullptr;
    cudaMalloc(&values, count * sizeof(int));
    return values;
}

inline int first_of(const int* values) {
    int value = -1;
    cudaMemcpy(&value, values, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}
