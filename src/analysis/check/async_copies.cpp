#include "analysis/check/async_copies.hpp"

#include <fmt/core.h>

#include "analysis/check/shadow_memory.hpp"

namespace simt::analysis {

void AsyncCopyCheck::start_block() {
    if (threads_.empty()) return;
    threads_.clear();
    filling_.clear();
}

void AsyncCopyCheck::on_shared_access(const CheckedAccess& checked) {
    const engine::WarpEvent& event = checked.event;
    const bool is_copy = event.instruction().is_async && checked.access.style == device::AccessStyle::Store;
    if (!is_copy && filling_.empty()) return;
    const u32 line = context_.line(event);
    for (const unsigned lane : isa::Lanes(checked.lanes)) {
        const Address address = checked.access.addresses[lane];
        if (is_copy) {
            Thread& thread = threads_[event.thread(lane)];
            thread.in_flight.push_back({address, checked.access.width, thread.committed_groups});
        }
        for (Address word = address / kWordBytes; word * kWordBytes < address + checked.access.width; ++word) {
            if (is_copy) filling_[word] = line;
            const auto copy = is_copy ? filling_.end() : filling_.find(word);
            if (copy == filling_.end()) continue;
            if (Finding* const finding =
                    context_.findings.record(FindingKind::Race, std::minmax(line, copy->second), 1)) {
                finding->locations = {context_.location(line)};
                if (copy->second != line) finding->relate(context_.location(copy->second), "the copy");
                finding->message = fmt::format(
                    "race with an asynchronous copy in kernel {}\n{} uses memory that a copy may still be "
                    "filling\n{}\nthe thread that started the copy must wait for it first; __syncthreads does not",
                    context_.kernel_name, context_.describe_thread(event, lane),
                    context_.describe_address(checked.space, address));
            }
            break;
        }
    }
}

void AsyncCopyCheck::on_commit(const engine::WarpEvent& event) {
    for (const unsigned lane : isa::Lanes(event.active)) ++threads_[event.thread(lane)].committed_groups;
}

void AsyncCopyCheck::on_wait(const engine::WarpEvent& event) {
    const bool waits_for_all = event.instruction().sources.empty();
    for (const unsigned lane : isa::Lanes(event.active)) {
        Thread& thread = threads_[event.thread(lane)];
        // The operand of `wait_group` is how many of the latest groups may stay in flight.
        const auto is_awaited = [&](const Copy& copy) {
            return waits_for_all || copy.group + event.value(0, lane) < thread.committed_groups;
        };
        for (; !thread.in_flight.empty() && is_awaited(thread.in_flight.front()); thread.in_flight.pop_front()) {
            const Copy& copy = thread.in_flight.front();
            for (Address word = copy.address / kWordBytes; word * kWordBytes < copy.address + copy.bytes; ++word)
                filling_.erase(word);
        }
    }
}

}  // namespace simt::analysis
