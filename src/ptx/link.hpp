// Device linking: the PTX of separately compiled files becomes one module.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace simt::ptx {

class Index;
struct Item;

/// Whether the item only declares a symbol, and is not an `extern __shared__` array, which is never defined.
bool needs_definition(const Index& unit, const Item& item);

struct LinkedText {
    std::string text;
    /// For each unit, the new names of the private symbols that clashed with another unit's.
    std::vector<std::map<std::string, std::string>> renamed;
    std::vector<std::string> undefined;  ///< The symbols that are declared, and that no unit defines.
};

/// A symbol that no unit defines stays external, and fails only the kernels that use it. Source lines are the only
/// debug information that is kept. Throws a Failure if a symbol is defined twice or the text is not PTX.
LinkedText link(std::vector<std::string> units);

}  // namespace simt::ptx
