// From PTX back to the user's source.
#pragma once

#include <optional>
#include <string>

#include "ptx/syntax.hpp"
#include "simt/values.hpp"
#include "support/failure.hpp"

namespace simt::ir {

/// The innermost line of the user's own that an instruction was made from or inlined at. Where the compiler gave it
/// no line, the nearest one that has. Nothing if the function is library code throughout, or has no line information.
std::optional<SourceLocation> user_line(const ptx::Module& module, const ptx::Function& function,
                                        const ptx::Instruction& instruction);

/// user_line() of each of the function's instructions, or none if it gives nothing.
std::vector<SourceLocation> user_lines(const ptx::Module& module, const ptx::Function& function);

/// An instruction, for errors about it.
struct Culprit {
    const ptx::Module* module = nullptr;
    const ptx::Function* function = nullptr;
    const ptx::Instruction* instruction = nullptr;  ///< Null for a fault in the function's declarations.
    std::optional<SourceLocation> called_at;        ///< The user's line that leads into this function.

    std::optional<SourceLocation> location() const;
    [[noreturn]] void invalid(const std::string& reason) const { fail(Failure::Kind::InvalidPtx, reason); }
    [[noreturn]] void unsupported(const std::string& reason) const { fail(Failure::Kind::Unsupported, reason); }

private:
    [[noreturn]] void fail(Failure::Kind kind, const std::string& reason) const;
};

}  // namespace simt::ir
