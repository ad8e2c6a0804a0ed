// Device linking: the PTX of separately compiled files becomes one module.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

namespace simt::ptx {

struct LinkedText {
    std::string text;
    /// For each unit, the new names of those private symbols whose own names another unit has too.
    std::vector<std::map<std::string, std::string>> renamed;
};

/// A symbol that no unit defines stays external, and only fails the kernels that use it. Of debug information, the
/// source lines are kept. Throws a Failure for a symbol that is defined twice, or for text that is not PTX.
LinkedText link(std::span<const std::string> units);

}  // namespace simt::ptx
