#include "ir/source.hpp"

#include "ptx/parser.hpp"
#include "support/library_path.hpp"
#include "support/text.hpp"

namespace simt::ir {
namespace {

std::optional<SourceLocation> user_frame(const ptx::Module& module, const ptx::Function& function,
                                         std::optional<u32> at) {
    for (; at; at = function.locations[*at].inlined_at) {
        const ptx::Location& location = function.locations[*at];
        const auto file = module.files.find(location.file);
        if (location.line != 0 && file != module.files.end() && !is_library_path(file->second)) {
            return SourceLocation{file->second, static_cast<int>(location.line)};
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<SourceLocation> user_line(const ptx::Module& module, const ptx::Function& function,
                                        const ptx::Instruction& instruction) {
    if (auto own = user_frame(module, function, instruction.location)) return own;
    std::optional<SourceLocation> nearest;
    bool passed = false;
    for (const ptx::Statement& statement : function.body) {
        const auto* const other = std::get_if<ptx::Instruction>(&statement);
        if (other == nullptr) continue;
        passed |= other == &instruction;
        if (passed && nearest) break;
        if (auto line = user_frame(module, function, other->location)) nearest = std::move(line);
    }
    return nearest;
}

std::optional<SourceLocation> Culprit::location() const {
    auto own = instruction != nullptr ? user_line(*module, *function, *instruction) : std::nullopt;
    return own ? own : called_at;
}

void Culprit::fail(Failure::Kind kind, const std::string& reason) const {
    const std::optional<SourceLocation> line = location();
    std::string message =
        concat(line ? concat(line->file, ":", line->line, ": ") : "",
               kind == Failure::Kind::InvalidPtx ? "invalid PTX: " : "unsupported PTX: ", reason, "\n  ");
    if (instruction != nullptr) message += concat("in `", ptx::to_string(*instruction), "` ");
    message += concat("at PTX line ", instruction != nullptr ? instruction->ptx_line : function->ptx_line, ", in ",
                      kernel_display_name(function->name));
    throw Failure(kind, message);
}

}  // namespace simt::ir
