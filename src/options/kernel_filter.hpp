#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace simt::options {

/// Decides which kernels `--kernel` selects. Not thread-safe.
class KernelFilter {
public:
    /// `pattern` is an ECMAScript regular expression that may match anywhere in a name. Throws a Failure if it is
    /// malformed.
    explicit KernelFilter(const std::string& pattern);

    bool selects(std::string_view kernel);

private:
    std::function<bool(std::string_view)> matches_;  ///< Empty if there is no pattern, which selects every kernel.
    std::map<std::string, bool, std::less<>> cache_;
};

}  // namespace simt::options
