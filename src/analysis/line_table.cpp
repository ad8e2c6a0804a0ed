#include "analysis/line_table.hpp"

#include <map>
#include <utility>

#include "ir/source.hpp"

namespace simt::analysis {

LineTable::LineTable(const ir::Kernel& kernel) : kernel_(kernel) {
    using Numbers = std::map<std::pair<std::string, int>, u32>;
    Numbers numbers;
    std::vector<std::vector<Numbers::iterator>> entries;
    for (const ir::Function& function : kernel.functions) {
        std::vector<Numbers::iterator>& own = entries.emplace_back();
        const std::vector<SourceLocation> written = ir::user_lines(*kernel.text, *function.text);
        if (written.empty()) continue;
        std::size_t seen = 0;
        for (const ir::Instruction& instruction : function.instructions) {
            // Parts, and an added `ret`, take the line before them.
            if (!instruction.is_micro_op) ++seen;
            const SourceLocation& line = written[std::clamp<std::size_t>(seen, 1, written.size()) - 1];
            own.push_back(numbers.try_emplace({line.file, line.line}).first);
        }
    }
    for (auto& [line, number] : numbers) {
        number = static_cast<u32>(lines_.size());
        lines_.push_back({line.first, line.second});
    }
    if (lines_.empty()) lines_.emplace_back();

    bool has_first_line = false;
    for (const std::vector<Numbers::iterator>& own : entries) {
        std::vector<u32>& lines = by_function_.emplace_back();
        for (const auto entry : own) lines.push_back(entry->second);
        if (!lines.empty() && !std::exchange(has_first_line, true)) first_line_ = lines.front();
    }
}

u32 LineTable::calling_line(const engine::Frame& callee) const {
    for (const engine::Frame* frame = &callee; frame->caller != nullptr; frame = frame->caller) {
        const engine::CodePoint call = engine::point_of(*frame->caller, *frame->call);
        if (has_own_lines(call.function)) return own_line(call);
    }
    return first_line_;
}

}  // namespace simt::analysis
