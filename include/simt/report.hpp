// What a launch gives back, or throws.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "simt/comparison.hpp"
#include "simt/counters.hpp"
#include "simt/values.hpp"

namespace simt {

/// Every counter of a launch without `.trace = true`. It is not 0, so that a test for "no conflicts" cannot pass by
/// counting nothing.
inline constexpr std::uint64_t kNotCounted = ~std::uint64_t{0};

/// What is known of one launch.
struct Report : Counters {
    std::string kernel;
    Dim3 grid;
    Dim3 block;
    std::vector<Finding> findings;
    std::vector<LineCounters> lines;  ///< Of a traced launch, by file and line. They add up to the launch's counters.
    Comparison comparison = {};       ///< Its verdict is NotCompared unless the launch was compared with a GPU.
};

/// Anything that goes wrong in the C++ API. The simulated device stays usable, and buffers keep their memory.
class __attribute__((visibility("default"))) Error : public std::runtime_error {
public:
    explicit Error(const std::string& message, std::vector<Finding> findings = {});
    Error(const Error&) = default;
    Error& operator=(const Error&) = default;
    ~Error() override;

    /// What the kernel did wrong. Empty if the error is not a kernel's: no memory, say, or a refused launch.
    const std::vector<Finding>& findings() const { return findings_; }

private:
    std::vector<Finding> findings_;
};

}  // namespace simt
