#pragma once

#include <unordered_map>

#include "ir/module.hpp"
#include "ir/source.hpp"

namespace simt::ir {

/// Collects the functions and variables that one kernel uses, and lays out its parameters and shared memory.
class Linker {
public:
    Linker(Module& module, const ptx::Function& entry);

    Module& module() const { return module_; }

    /// The index in Kernel::variables of a kernel parameter or a global, constant or shared variable.
    u32 variable(const ptx::Variable& declaration, const ErrorContext& user);
    /// The index of the shared memory that the driver reserves, where cooperative groups keep their scratch space.
    u32 reserved_shared_memory();
    Space space_of(u32 variable) const { return kernel_.variables[variable].space; }

    /// The index in Kernel::functions of a function that the kernel can call.
    u32 function(const ptx::Function& callee, const ErrorContext& caller);
    void link_indirect_callees(const ErrorContext& caller);

    /// Returns the next function that has been linked but not yet decoded.
    std::optional<ErrorContext> next_function();
    Kernel finish(std::vector<Function> functions);

private:
    void lay_out_shared_memory();

    Module& module_;
    Kernel kernel_;
    std::unordered_map<const ptx::Variable*, u32> variables_;
    std::vector<const ptx::Variable*> shared_;
    std::unordered_map<const ptx::Function*, u32> function_indices_;
    std::vector<ErrorContext> functions_;
    std::size_t next_function_ = 0;
    std::optional<u32> reserved_;
    bool has_indirect_callees_ = false;
};

}  // namespace simt::ir
