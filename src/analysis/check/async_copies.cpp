#include "analysis/check/async_copies.hpp"

#include <fmt/core.h>

#include "analysis/check/shadow_memory.hpp"

namespace simt::analysis {

void AsyncCopyCheck::start() {
    if (threads_.empty()) return;
    threads_.clear();
    filling_.clear();
}

void AsyncCopyCheck::on_shared_access(const Target& target) {
    const engine::WarpEvent& event = target.event;
    const bool copies = event.instruction().is_async && target.access.style == device::AccessStyle::Store;
    if (!copies && filling_.empty()) return;
    const u32 line = log_.line(event);
    for (const unsigned lane : isa::Lanes(target.lanes)) {
        const Address address = target.access.addresses[lane];
        if (copies) {
            Thread& thread = threads_[event.thread(lane)];
            thread.copies.push_back({address, target.access.width, thread.groups});
        }
        for (Address word = address / kWordBytes; word * kWordBytes < address + target.access.width; ++word) {
            if (copies) filling_[word] = line;
            const auto copy = copies ? filling_.end() : filling_.find(word);
            if (copy == filling_.end()) continue;
            if (Finding* const finding = log_.count(FindingKind::Race, std::minmax(line, copy->second), 1)) {
                finding->locations = {log_.location(line)};
                if (copy->second != line) finding->relate(log_.location(copy->second), "the copy");
                finding->message = fmt::format(
                    "race with an asynchronous copy in kernel {}\n{} uses memory that a copy may still be "
                    "filling\n{}\nthe thread that started the copy must wait for it first; __syncthreads does not",
                    log_.kernel_name, log_.thread(event, lane), log_.place(target.space, address));
            }
            break;
        }
    }
}

void AsyncCopyCheck::on_builtin(const engine::WarpEvent& event) {
    const ir::Instruction& instruction = event.instruction();
    for (const unsigned lane : isa::Lanes(event.active)) {
        Thread& thread = threads_[event.thread(lane)];
        if (instruction.builtin() == isa::Builtin::CommitCopies) {
            ++thread.groups;
            continue;
        }
        const auto is_awaited = [&](const Copy& copy) {
            return instruction.sources.empty() || copy.group + event.value(0, lane) < thread.groups;
        };
        for (; !thread.copies.empty() && is_awaited(thread.copies.front()); thread.copies.pop_front()) {
            const Copy& copy = thread.copies.front();
            for (Address word = copy.address / kWordBytes; word * kWordBytes < copy.address + copy.bytes; ++word)
                filling_.erase(word);
        }
    }
}

}  // namespace simt::analysis
