#include "analysis/check/async_copies.hpp"

#include "analysis/check/history.hpp"
#include "support/text.hpp"

namespace simt::analysis {

void AsyncCopyCheck::start() {
    if (threads_.empty()) return;
    threads_.clear();
    filling_.clear();
}

void AsyncCopyCheck::on_shared_access(const Target& target) {
    const engine::Moment& moment = target.moment;
    const bool copies = moment.instruction().is_async && target.access.style == device::AccessStyle::Store;
    if (!copies && filling_.empty()) return;
    const u32 line = file_.line(moment);
    for (const unsigned lane : isa::Lanes(target.lanes)) {
        const Address address = target.access.addresses[lane];
        if (copies) {
            Thread& thread = threads_[moment.thread(lane)];
            thread.copies.push_back({address, target.access.width, thread.groups});
        }
        for (Address word = address / kWordBytes; word * kWordBytes < address + target.access.width; ++word) {
            if (copies) filling_[word] = line;
            const auto copy = copies ? filling_.end() : filling_.find(word);
            if (copy == filling_.end()) continue;
            if (Finding* const finding = file_.count(FindingKind::Race, std::minmax(line, copy->second), 1)) {
                finding->locations = {file_.location(line)};
                if (copy->second != line) finding->relate(file_.location(copy->second), "the copy");
                finding->message = concat(
                    "race with an asynchronous copy in kernel ", file_.kernel_name, "\n", file_.thread(moment, lane),
                    " uses memory that a copy may still be filling\n", file_.place(target.space, address),
                    "\nthe thread that started the copy must wait for it first; __syncthreads does not");
            }
            break;
        }
    }
}

void AsyncCopyCheck::on_service(const engine::Moment& moment) {
    const ir::Instruction& instruction = moment.instruction();
    for (const unsigned lane : isa::Lanes(moment.active)) {
        Thread& thread = threads_[moment.thread(lane)];
        if (instruction.service() == isa::Service::CommitCopies) {
            ++thread.groups;
            continue;
        }
        const auto is_awaited = [&](const Copy& copy) {
            return instruction.sources.empty() || copy.group + moment.value(0, lane) < thread.groups;
        };
        for (; !thread.copies.empty() && is_awaited(thread.copies.front()); thread.copies.pop_front()) {
            const Copy& copy = thread.copies.front();
            for (Address word = copy.address / kWordBytes; word * kWordBytes < copy.address + copy.bytes; ++word)
                filling_.erase(word);
        }
    }
}

}  // namespace simt::analysis
