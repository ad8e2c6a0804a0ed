// Links images, object files and static libraries by linking the PTX that they carry.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/index.hpp"

namespace simt::ptx {

class LinkInputs {
public:
    /// `target` is a compute capability such as 90, which chooses among the entries of a fat binary.
    explicit LinkInputs(u32 target) : target_(target) {}

    /// Throws as linkable_ptx() does, and for PTX that cannot be indexed.
    void add(std::string_view input);

    /// Takes only those members of libraries that define a symbol which is needed and not built in. Throws a Failure if
    /// there is no input, or if a symbol is defined twice or not at all.
    std::string link(const std::function<bool(const std::string&)>& is_built_in) const;

private:
    u32 target_;
    std::vector<std::string> units_;
    std::deque<Index> library_members_;
};

}  // namespace simt::ptx
