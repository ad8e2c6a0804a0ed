// What the loader and libsimt.so know of each other.
#pragma once

#include <cstdint>

namespace simt::loader {

/// In a program that simt started, libcuda.so.1 is simt's. The loader lets dlopen() find NVIDIA's under this name.
inline constexpr const char* kNvidiaDriverAlias = "simt-nvidia-driver";

/// The command sets this variable to the folder that has simt's sitecustomize.py.
inline constexpr const char* kPythonStartupVariable = "SIMT_PYTHON_STARTUP";

}  // namespace simt::loader

#pragma GCC visibility push(default)
extern "C" {

/// Takes the place of a function of NVIDIA's libraries that simt lacks. It reports the function by name, and returns
/// what that function would for an error. `simt cc` links programs to it, so its signature must stay.
std::intptr_t simt_missing_function(const char* name);

/// The loader calls this at the first call of each function of NVRTC and nvJitLink. It returns a wrapper, or null to
/// keep NVIDIA's function. `original` finds NVIDIA's functions by name, from any thread and at any later time.
void* simt_wrap_function(const char* name, void* (*original)(const char* name));
}
#pragma GCC visibility pop
