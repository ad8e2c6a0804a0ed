#pragma once

#include <stdexcept>
#include <string>

namespace simt::backend {

/// Thrown if a GPU's driver refuses a launch that passed the runtime's own checks. That is the program's error, as it
/// would be without simt, and not a Failure.
class LaunchRefusal : public std::runtime_error {
public:
    enum class Cause { OutOfResources, OutOfMemory, CooperativeLaunchTooLarge, InvalidClusterSize, InvalidValue };

    LaunchRefusal(Cause cause, const std::string& reason, std::string kernel)
        : std::runtime_error(reason), cause_(cause), kernel_(std::move(kernel)) {}

    Cause cause() const { return cause_; }
    const std::string& kernel() const { return kernel_; }

private:
    Cause cause_;
    std::string kernel_;
};

}  // namespace simt::backend
