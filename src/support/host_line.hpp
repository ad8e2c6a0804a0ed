#pragma once

#include <array>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "simt/values.hpp"

namespace simt {

/// The line of host code that made a call. It usually holds return addresses, which resolve() looks up in the
/// program's DWARF line tables. That lookup is slow, so it is left until a message needs the line.
class HostLine {
public:
    /// An unknown line.
    HostLine() = default;
    explicit HostLine(SourceLocation line) : place_(std::move(line)) {}
    /// This costs nothing, but finds no line if the caller is a library function that was not inlined.
    explicit HostLine(const void* return_address) : place_(return_address) {}

    /// Walks the stack, which takes a few microseconds. In a signal handler it starts at the interrupted instruction.
    static HostLine capture();

    /// The innermost line outside system, toolkit and simt headers. Empty if the program was built without `-g`.
    std::optional<SourceLocation> resolve() const;
    /// The same line, in the form of Finding::locations.
    std::vector<SourceLocation> locations() const;

private:
    using Backtrace = std::array<const void*, 32>;

    std::variant<const void*, std::shared_ptr<const Backtrace>, SourceLocation> place_;
};

}  // namespace simt
