#pragma once

#include <array>
#include <optional>

#include "simt/values.hpp"

namespace simt::runtime {

/// Where host code called the runtime: return addresses, which only become a line when someone asks.
class CallSite {
public:
    CallSite() = default;
    /// Costs nothing, but finds no line if the caller is a library's function that was not inlined.
    explicit CallSite(const void* return_address) : frames_{return_address} {}

    /// Walks the stack, which takes some microseconds.
    static CallSite capture();

    /// The innermost line outside system, toolkit and simt headers. Nothing if the program was built without `-g`.
    std::optional<SourceLocation> user_line() const;

private:
    std::array<const void*, 20> frames_{};
};

}  // namespace simt::runtime
