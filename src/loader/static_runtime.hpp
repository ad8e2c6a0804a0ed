// Recognises NVIDIA's runtime where it is part of another file, as in a program from plain `nvcc a.cu`. That runtime
// talks to the driver through private tables, so it can only be bypassed, and that takes its functions' symbols.
#pragma once

#include "loader/mapped_elf.hpp"

namespace simt::loader {

struct StaticRuntime {
    SymbolTable symbols;                   ///< It is empty if the file has no runtime that can be bypassed.
    const char* symbol_version = nullptr;  ///< That of the same release's shared runtime.
};

StaticRuntime find_static_runtime(const MappedElf& file);

/// If the file holds a runtime that cannot be bypassed, says why and what to do, as in "it holds...". Otherwise null.
const char* explain_static_runtime(const MappedElf& file);

}  // namespace simt::loader
