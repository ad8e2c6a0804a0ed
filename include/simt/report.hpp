// What a launch gives back, or throws.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "simt/values.hpp"

namespace simt {

/// What is known of one launch.
struct Report {
    std::string kernel;
    Dim3 grid;
    Dim3 block;
    std::vector<Finding> findings;
};

/// Anything that goes wrong in the C++ API. The device stays usable, and buffers keep their memory.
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
