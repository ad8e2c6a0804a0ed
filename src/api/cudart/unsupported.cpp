// The rest of the runtime's symbols, so that every program links and starts, and only a call to one of them fails.
#include <driver_types.h>
#include <fmt/core.h>

#include <string_view>

#include "api/cudart/entry.hpp"

using namespace simt;
using namespace simt::cudart;

namespace {

/// The name as the program wrote it, without the suffixes that the toolkit's macros add.
std::string_view as_written(std::string_view symbol) { return symbol.substr(0, symbol.find('_', 2)); }

cudaError_t refuse(const char* symbol, const char* feature) noexcept {
    return api_call([&](Context&) {
        throw Failure(
            Failure::Kind::Unsupported,
            fmt::format("{} is not supported: simt does not have {}\n  the call returned cudaErrorNotSupported",
                        as_written(symbol), feature));
    });
}

}  // namespace

// In the C calling convention the caller cleans up the arguments, so they need not be declared.
#define SIMT_UNSUPPORTED(symbol) \
    extern "C" [[gnu::visibility("default")]] cudaError_t symbol() { return refuse(#symbol, SIMT_FEATURE); }
#include "api/cudart/unsupported.def"

// These are called before main(). They do nothing, so that their features fail only where they are used.
extern "C" [[gnu::visibility("default")]] void __cudaRegisterHostVar() {}
extern "C" [[gnu::visibility("default")]] void __cudaRegisterUnifiedTable() {}
