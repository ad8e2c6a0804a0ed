#include "timing/l1.hpp"

namespace simt::timing {

Cycles L1::load(Cycles now, u64 number, u32 sectors, bool bypasses) {
    const auto from_l2 = [&](u32 wanted) {
        const Cycles wait = inward.book(now, std::popcount(wanted) / timing_.sm_load_sectors_per_cycle);
        return std::max(memory_.load(now, number, wanted), wait + timing_.l2_latency);
    };
    if (bypasses) return from_l2(sectors);
    Cache::Line& line = cache_.at(number);
    memory_.traffic.l1_sectors += static_cast<u64>(std::popcount(sectors));
    memory_.traffic.l1_hits += static_cast<u64>(std::popcount<u32>(sectors & line.valid));
    if (const u32 missing = sectors & ~line.valid) {
        line.valid |= missing;
        line.filled = std::max(line.filled, now + from_l2(missing));
    }
    return std::max(line.filled - now, timing_.l1_latency);
}

Cycles L1::access(Cycles now, const Op& op, const Entry*& entry, const Entry* end, u64 local_base) {
    const Entry head = *entry++;
    const Entry* const first = entry;
    while (entry != end && entry->kind == Entry::kLine) ++entry;
    const auto space = static_cast<ir::Space>(head.detail);
    const Cycles cost = std::max<Cycles>(head.count, static_cast<f64>(entry - first) / timing_.l1_lines_per_cycle);
    const Cycles through = now + banks.book(now, cost) + cost - 1;
    if (first == entry) return through + (space == ir::Space::Shared ? timing_.shared_latency : timing_.l1_latency);

    Cycles longest = 0;
    for (const Entry& line : std::span(first, entry)) {
        const u64 number = line.index + (space == ir::Space::Local ? local_base : 0);
        if (op.kind == Op::Kind::Load) {
            longest = std::max(longest, load(now, number, line.sectors(), op.bypasses_l1));
            continue;
        }
        if (space == ir::Space::Local) cache_.at(number).valid |= line.sectors();
        const Cycles share = std::max(std::popcount(line.sectors()) / timing_.sm_store_sectors_per_cycle,
                                      1 / timing_.sm_stores_per_cycle);
        const Cycles sent = outward.book(now, share * line.count) + timing_.l2_latency;
        longest = std::max({longest, sent,
                            op.kind == Op::Kind::Store
                                ? memory_.store(now, number, line.sectors(), (line.detail & Entry::kPartly) != 0)
                                : memory_.update(now, number, line.sectors(), line.count)});
    }
    // Nothing waits for a store, but there is room for only so many on their way.
    if (op.kind != Op::Kind::Load)
        banks.free = std::max(banks.free, now + longest - timing_.dram_latency - timing_.l2_latency);
    return through + longest;
}

}  // namespace simt::timing
