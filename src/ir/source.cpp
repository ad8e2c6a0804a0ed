#include "ir/source.hpp"

#include <fmt/core.h>

#include "ir/user_frames.hpp"
#include "ptx/parser.hpp"
#include "support/text.hpp"

namespace simt::ir {
namespace {

std::optional<SourceLocation> user_frame(const ptx::Module& module, const ptx::Function& function,
                                         const ptx::Instruction& instruction) {
    std::vector<SourceLocation> frames = user_frames(module, function, instruction);
    return frames.empty() ? std::nullopt : std::optional(std::move(frames.front()));
}

}  // namespace

std::vector<SourceLocation> user_lines(const ptx::Module& module, const ptx::Function& function) {
    std::vector<SourceLocation> lines;
    std::size_t seen = 0;
    for (const ptx::Statement& statement : function.body) {
        const auto* const instruction = std::get_if<ptx::Instruction>(&statement);
        if (instruction == nullptr) continue;
        ++seen;
        std::optional<SourceLocation> line = user_frame(module, function, *instruction);
        if (!line && !lines.empty()) line = lines.back();
        if (line) lines.resize(seen, *line);
    }
    return lines;
}

std::optional<SourceLocation> user_line(const ptx::Module& module, const ptx::Function& function,
                                        const ptx::Instruction& instruction) {
    if (auto own = user_frame(module, function, instruction)) return own;
    const std::vector<SourceLocation> lines = user_lines(module, function);
    auto line = lines.begin();
    for (auto statement = function.body.begin(); line != lines.end(); ++statement) {
        const auto* const other = std::get_if<ptx::Instruction>(&*statement);
        if (other == &instruction) return *line;
        if (other != nullptr) ++line;
    }
    return std::nullopt;
}

std::optional<SourceLocation> ErrorContext::location() const {
    auto own = instruction != nullptr ? user_line(*module, *function, *instruction) : std::nullopt;
    return own ? own : called_at;
}

void ErrorContext::fail(Failure::Kind kind, const std::string& reason) const {
    const std::optional<SourceLocation> line = location();
    std::string message =
        fmt::format("{}{}{}\n  ", line ? fmt::format("{}:{}: ", line->file, line->line) : "",
                    kind == Failure::Kind::InvalidPtx ? "invalid PTX: " : "unsupported PTX: ", reason);
    if (instruction != nullptr) message += fmt::format("in `{}` ", ptx::to_string(*instruction));
    message += fmt::format("at PTX line {}, in {}", instruction != nullptr ? instruction->ptx_line : function->ptx_line,
                           kernel_display_name(function->name));
    throw Failure(kind, message);
}

}  // namespace simt::ir
