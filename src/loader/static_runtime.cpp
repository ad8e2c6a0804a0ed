#include "loader/static_runtime.hpp"

namespace simt::loader {
namespace {

/// The table that names the runtime's functions. A copy of the shared runtime under another name, as in some Python
/// wheels, has them among its dynamic symbols.
SymbolTable runtime_symbols(const MappedElf& file) {
    const SymbolTable dynamic = file.symbols(SHT_DYNSYM);
    // The runtime calls this and few other files do, which spares them the search.
    if (!dynamic.imports("dlvsym")) return {};
    for (const SymbolTable& table : {file.symbols(SHT_SYMTAB), dynamic}) {
        if (table.find_function("__cudaRegisterFatBinary") != nullptr) return table;
    }
    return {};
}

bool is_before_cuda_12(const SymbolTable& table) { return table.find_function("cudaBindTexture") != nullptr; }

}  // namespace

StaticRuntime find_static_runtime(const MappedElf& file) {
    const SymbolTable table = runtime_symbols(file);
    if (is_before_cuda_12(table)) return {};
    return {table,
            table.find_function("cudaGetDeviceProperties_v2") != nullptr ? "libcudart.so.12" : "libcudart.so.13"};
}

const char* explain_static_runtime(const MappedElf& file) {
    const SymbolTable table = runtime_symbols(file);
    if (is_before_cuda_12(table)) {
        return "it holds the runtime of CUDA 11 or older, and simt stands in for those of CUDA 12 and 13 alone\n"
               "  give simt its sources instead";
    }
    // Without symbols, the runtime shows by the names that its cudaGetErrorName() returns.
    const bool is_stripped = table.symbols.empty() && file.symbols(SHT_DYNSYM).imports("dlvsym") &&
                             file.section(".rodata").find("cudaErrorInsufficientDriver") != std::string_view::npos;
    if (!is_stripped) return nullptr;
    return "it holds NVIDIA's static runtime, which only talks to a real driver, and has been stripped of the symbols "
           "by which simt replaces that\n"
           "  do not strip it, rebuild it with `nvcc -cudart shared`, or give simt its sources";
}

}  // namespace simt::loader
