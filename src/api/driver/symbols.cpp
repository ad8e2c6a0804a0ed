// This file must not see cuda.h, since it declares every function with no parameters.
#include "api/driver/symbols.hpp"

#include <fmt/core.h>

#include <climits>

// Every symbol has a weak definition that refuses the call, so every program links and starts. The functions that
// simt has replace theirs. In the C calling convention the caller cleans up the arguments.
#define SIMT_DRIVER_SYMBOL(symbol, version) \
    extern "C" [[gnu::weak, gnu::visibility("default")]] int symbol() { return simt::driver::refuse_symbol(#symbol); }
#include "api/driver/symbols.def"
#undef SIMT_DRIVER_SYMBOL

namespace simt::driver {
namespace {

struct Symbol {
    std::string_view name;
    int version = 0;
    int (*address)() = nullptr;

    bool is_per_thread() const { return name.ends_with("_ptds") || name.ends_with("_ptsz"); }
};

constexpr Symbol kSymbols[] = {
#define SIMT_DRIVER_SYMBOL(symbol, version) {#symbol, version, symbol},
#include "api/driver/symbols.def"
#undef SIMT_DRIVER_SYMBOL
};

const Symbol* latest_symbol(std::string_view function, int version, bool per_thread) {
    const Symbol* best = nullptr;
    for (const Symbol& symbol : kSymbols) {
        if (!symbol.name.starts_with(function) || function_name(symbol.name) != function) continue;
        if (symbol.version > version || symbol.is_per_thread() != per_thread) continue;
        if (best == nullptr || symbol.version > best->version) best = &symbol;
    }
    return best;
}

}  // namespace

EntryPoint find_entry_point(std::string_view function, int version, bool per_thread_default_stream) {
    const bool per_thread = per_thread_default_stream && latest_symbol(function, INT_MAX, true) != nullptr;
    if (const Symbol* symbol = latest_symbol(function, version, per_thread))
        return {reinterpret_cast<void*>(symbol->address), true};
    return {nullptr, latest_symbol(function, INT_MAX, false) != nullptr};
}

std::string unsupported_message(std::string_view symbol) {
    const std::string_view function = function_name(symbol);
    const std::string_view latest = latest_symbol(function, INT_MAX, false)->name;
    const std::string outdated = symbol.starts_with(latest)
                                     ? ""
                                     : fmt::format(" in the outdated form {}; the current one is {}", symbol, latest);
    return fmt::format("{} is not supported{}\n  the call returned CUDA_ERROR_NOT_SUPPORTED", function, outdated);
}

}  // namespace simt::driver
