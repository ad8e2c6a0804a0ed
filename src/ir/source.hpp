// Maps PTX instructions back to lines of the user's source, and reports errors at them.
#pragma once

#include <optional>
#include <string>

#include "ptx/syntax.hpp"
#include "simt/values.hpp"
#include "support/failure.hpp"

namespace simt::ir {

/// The innermost line of the user's own code that an instruction was compiled from or inlined into. An instruction
/// without one takes the line of its nearest neighbour. Returns nothing if the whole function is library code, or has
/// no line information.
std::optional<SourceLocation> user_line(const ptx::Module& module, const ptx::Function& function,
                                        const ptx::Instruction& instruction);

/// Returns user_line() for each of the function's instructions, or an empty list if they have no lines.
std::vector<SourceLocation> user_lines(const ptx::Module& module, const ptx::Function& function);

/// The instruction being processed, so that an error can name it and its source line.
struct ErrorContext {
    const ptx::Module* module = nullptr;
    const ptx::Function* function = nullptr;
    const ptx::Instruction* instruction = nullptr;  ///< Null for an error in the function's declarations.
    std::optional<SourceLocation> called_at;        ///< The user's line that calls this function, directly or not.

    std::optional<SourceLocation> location() const;
    [[noreturn]] void invalid(const std::string& reason) const { fail(Failure::Kind::InvalidPtx, reason); }
    [[noreturn]] void unsupported(const std::string& reason) const { fail(Failure::Kind::Unsupported, reason); }

private:
    [[noreturn]] void fail(Failure::Kind kind, const std::string& reason) const;
};

}  // namespace simt::ir
