#pragma once

#include <array>
#include <optional>
#include <vector>

#include "support/host_line.hpp"

namespace simt::runtime {

/// Where host code called the runtime: return addresses, which only become a line when someone asks.
class CallSite {
public:
    CallSite() = default;
    /// Costs nothing, but finds no line if the caller is a library's function that was not inlined.
    explicit CallSite(const void* return_address) : frames_{return_address} {}

    /// Walks the stack, which takes some microseconds. In a signal handler, it starts at the interrupted instruction.
    static CallSite capture();

    /// The innermost line outside system, toolkit and simt headers. Nothing if the program was built without `-g`.
    std::optional<SourceLocation> user_line() const;
    /// That line, as a finding's locations.
    std::vector<SourceLocation> locations() const;
    /// For a backend, which asks only when it has something to report.
    HostLine deferred() const {
        return [site = *this] { return site.user_line(); };
    }

private:
    std::array<const void*, 32> frames_{};
};

}  // namespace simt::runtime
