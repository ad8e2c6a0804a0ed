// What simt::launch returns, and what it throws.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "simt/comparison.hpp"
#include "simt/counters.hpp"
#include "simt/values.hpp"

namespace simt {

/// The value of every counter in a launch without `.trace = true`. It is not 0, so that a test for "no conflicts"
/// cannot pass by counting nothing.
inline constexpr std::uint64_t kNotCounted = ~std::uint64_t{0};

/// The result of one launch.
struct Report : Counters {
    std::string kernel;
    Dim3 grid;
    Dim3 block;
    std::vector<Finding> findings;
    std::vector<LineCounters> lines;  ///< A traced launch's counters by file and line. They add up to its totals.
    Comparison comparison = {};       ///< Its verdict is NotCompared unless the launch was compared with a GPU.
};

/// Thrown for anything that goes wrong in the C++ API. The device stays usable, and buffers keep their memory.
class __attribute__((visibility("default"))) Error : public std::runtime_error {
public:
    explicit Error(const std::string& message, std::vector<Finding> findings = {});
    Error(const Error&) = default;
    Error& operator=(const Error&) = default;
    ~Error() override;

    /// What the kernel did wrong. This is empty for other errors, such as a failed allocation or a refused launch.
    const std::vector<Finding>& findings() const { return findings_; }

private:
    std::vector<Finding> findings_;
};

}  // namespace simt
