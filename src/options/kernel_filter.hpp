#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace simt::options {

/// Which kernels `--kernel` selects. Not thread-safe.
class KernelFilter {
public:
    /// An ECMAScript regular expression, sought anywhere in a name. Throws a Failure if it is malformed.
    explicit KernelFilter(const std::string& pattern);

    bool selects(std::string_view kernel);

private:
    std::function<bool(std::string_view)> matches_;  ///< Empty selects all.
    std::map<std::string, bool, std::less<>> known_;
};

}  // namespace simt::options
