// Lowers a few lines of PTX to the IR, for the tests of the layers below the engine.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ir/module.hpp"

namespace simt::test {

/// The IR of a kernel `k` whose instructions are exactly those of `body`. `declarations` go before the kernel.
///
/// The kernel has the 64-bit parameters `a` and `b`. The body may use %p0-%p7 (pred), %h0-%h7 (b16), %r0-%r15 (b32),
/// %d0-%d7 (b64) and %f0-%f7 (f32). Line N of the body has the source location test.cu:N.
class LoweredKernel {
public:
    /// Throws a Failure for bad PTX.
    explicit LoweredKernel(const std::string& body, const std::string& declarations = "");

    const ir::Function& entry() const { return kernel.entry(); }
    const ir::Instruction& operator[](std::size_t index) const { return entry().instructions.at(index); }

    ir::Kernel kernel;

private:
    std::vector<std::vector<std::byte>> memory_;
    std::unique_ptr<ir::Module> module_;
};

}  // namespace simt::test
