// Thunks that find their target at their first call, as a PLT entry does. The loader cannot load a library while the
// dynamic linker is in the middle of loading another, and most programs never call most of these functions.
#pragma once

#include <cstddef>
#include <string_view>

#include "loader/nvidia_libraries.hpp"

namespace simt::loader {

/// The one of NVIDIA's functions that a thunk stands for.
struct Function {
    std::string_view name;
    const NvidiaLibrary* library = nullptr;
    const char* symbol_version = nullptr;  ///< The version to prefer in the library's replacement, or null.
    void* original = nullptr;              ///< NVIDIA's own code, if the library is wrapped.
    const void* copy = nullptr;            ///< The address of the loaded library that holds that code.
};

inline constexpr std::size_t kThunkBytes = 16;

/// Overwrites `kThunkBytes` of writable memory with a thunk. Only one thread at a time may make thunks.
void write_thunk(void* code, const Function& function);

}  // namespace simt::loader
