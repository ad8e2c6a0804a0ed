#pragma once

#include <functional>
#include <string>
#include <unordered_map>

#include "ir/kernel.hpp"

namespace simt::ir {

/// A parsed module whose variables and functions have addresses.
class Module {
public:
    /// Says where the module's data goes. Both allocators must return zeroed memory.
    struct Placement {
        struct Bytes {
            Address address;
            std::byte* host;
        };
        std::function<Bytes(const std::string& name, u64 size, bool managed)> allocate_variable;
        std::function<Bytes(u64 size)> allocate_constant_bank;
        Address first_function = 0;
        u32 first_shared_address = 0;
        /// Returns the offset in the constant bank at which a constant must be placed, if it has one. Other constants
        /// are placed after the first `fixed_constant_bytes`.
        std::function<std::optional<u64>(const std::string& name)> constant_offset;
        u32 fixed_constant_bytes = 0;
    };

    /// Allocates and initialises the global and constant variables. Throws a Failure.
    Module(ptx::Module text, const Placement& placement);
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;

    const ptx::Module& text() const { return text_; }
    const ptx::Variable* declaration(const std::string& name) const;
    const ptx::Function* function(const std::string& name) const;

    /// Returns null for a shared variable, or for one that another module defines.
    const Variable* placed(const ptx::Variable& declaration) const;
    Address address_of(const ptx::Function& function) const;
    /// The functions that a call through a pointer could reach.
    std::vector<const ptx::Function*> address_taken() const;

    Address constant_bank() const { return constant_bank_; }
    u32 constant_bytes() const { return constant_bytes_; }
    u32 first_shared_address() const { return first_shared_address_; }

    static constexpr u64 kFunctionSpacing = 256;

private:
    void initialise(const ptx::Variable& declaration, std::byte* bytes) const;
    u64 address_in(const ptx::Variable& holder, const ptx::InitialValue& value) const;

    ptx::Module text_;
    std::unordered_map<std::string, const ptx::Variable*> declarations_;
    std::unordered_map<std::string, const ptx::Function*> functions_;
    std::unordered_map<const ptx::Variable*, Variable> placed_;
    Address first_function_;
    u32 first_shared_address_;
    Address constant_bank_ = 0;
    u32 constant_bytes_ = 0;
};

}  // namespace simt::ir
