// A race in words: both accesses, and why nothing orders them.
#include <fmt/core.h>

#include "analysis/check/races.hpp"
#include "analysis/wording.hpp"

namespace simt::analysis {
namespace {

/// The greater makes the better example, since its remedy also cures the lesser.
enum class Distance { SameWarp, SameBlock, OtherBlock };

std::string_view deed(Record record) {
    if (!record.writes) return "reads";
    return static_cast<Scope>(record.scope) < Scope::Block ? "writes" : "atomically writes";
}

std::string cause(Distance distance, Record earlier, Record later, bool is_signalled) {
    if (is_signalled) return "a flag announced the earlier access, but no __threadfence follows where the flag is read";
    if (static_cast<Scope>(earlier.scope) >= Scope::Block && static_cast<Scope>(later.scope) >= Scope::Block)
        return "different blocks: an atomic of block scope is atomic only within its block";
    const bool is_one_line = earlier.line == later.line;
    if (distance == Distance::OtherBlock) {
        return is_one_line ? "different blocks: __syncthreads does not order them; use an atomic, or a second launch"
                           : "different blocks: __syncthreads does not order them; use a second launch, or a flag with "
                             "__threadfence on both sides";
    }
    if (is_one_line && earlier.writes && later.writes)
        return "they store different values to one place, and either may win; use an atomic, or let one thread store";
    const std::string_view or_atomic = is_one_line ? "; if both update one value, use an atomic" : "";
    if (distance == Distance::SameBlock)
        return fmt::format("different warps, with no __syncthreads between the two accesses{}", or_atomic);
    return fmt::format(
        "warp-synchronous code: lanes of one warp need not run in step, volatile or not; put __syncwarp between the "
        "two accesses{}",
        or_atomic);
}

}  // namespace

void RaceCheck::report(Record earlier, const Visit& visit) {
    if (log_.racing_words != nullptr)
        log_.racing_words->insert(visit.word + (visit.target.space == ir::Space::Shared ? memory::kSharedWindow : 0));
    const Record later = visit.record;
    const Ordering::Access other = access_of(visit, earlier);
    const Distance distance = other.block != ordering_.block()                         ? Distance::OtherBlock
                              : earlier.thread / kWarpSize != later.thread / kWarpSize ? Distance::SameBlock
                                                                                       : Distance::SameWarp;
    const auto line = static_cast<u32>(later.line);
    const auto other_line = static_cast<u32>(earlier.line);
    const bool is_first_word = visit.word <= visit.target.access.addresses[visit.lane];
    Finding* const finding = log_.count(FindingKind::Race, std::minmax(line, other_line),
                                        is_first_word ? visit.threads : 0, static_cast<int>(distance));
    if (finding == nullptr) return;

    finding->count = std::max<u64>(finding->count, 1);
    finding->locations = {log_.location(line)};
    if (other_line != line) finding->relate(log_.location(other_line), "the other access");
    const Address address = visit.word + isa::first_lane(earlier.bytes & later.bytes);
    const auto on_line = [&](u32 index) {
        return log_.location(index).line == 0 ? "" : fmt::format(" on line {}", log_.location(index).line);
    };
    finding->message = fmt::format("race in {} memory in kernel {}\n{} {}{} what {} {}{}\n{}\n{}",
                                   visit.target.space == ir::Space::Shared ? "shared" : "global", log_.kernel_name,
                                   log_.thread(visit.target.event, visit.lane), deed(later), on_line(line),
                                   thread_name(log_.launch, other.block, other.thread), deed(earlier),
                                   on_line(other_line), log_.place(visit.target.space, address),
                                   cause(distance, earlier, later, ordering_.is_signalled(other, later.thread)));
}

}  // namespace simt::analysis
