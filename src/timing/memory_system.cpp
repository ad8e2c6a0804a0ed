#include "timing/memory_system.hpp"

#include <utility>

namespace simt::timing {
namespace {

// Of HBM: 1 KiB rows, in 64 banks for each channel.
constexpr u64 kLinesPerRow = 8;
constexpr u64 kBanksPerChannel = 64;
constexpr std::size_t kAtomicLinesTracked = 1 << 14;

u32 count_of(u32 sectors) { return static_cast<u32>(std::popcount(sectors)); }

/// DRAM delivers 64 bytes at least.
u32 whole_bursts(u32 sectors) { return sectors | (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1; }

}  // namespace

MemorySystem::MemorySystem(const device::Description& device)
    : timing_(device.timing),
      l2_(device.attributes.at("L2CacheSize")),
      slices_(std::max<std::size_t>(static_cast<std::size_t>(timing_.l2_slices), 1)),
      channels_(std::max<std::size_t>(static_cast<std::size_t>(timing_.dram_channels), 1)) {}

Cycles MemorySystem::visit_slice(Cycles now, u64 line, u32 sectors, f64 sectors_per_cycle, f64 requests_per_cycle) {
    const Cycles share = std::max(count_of(sectors) / sectors_per_cycle, 1 / requests_per_cycle);
    return slices_[spread(line, slices_.size())].book(now, share * static_cast<f64>(slices_.size()));
}

Cycles MemorySystem::visit_dram(Cycles now, u64 line, u32 sector_count) {
    open_rows_.resize(channels_.size() * kBanksPerChannel);
    const u64 row = line / kLinesPerRow + 1;
    const bool opens_row = std::exchange(open_rows_[spread(row, open_rows_.size())], row) != row;
    const Cycles share =
        std::max(sector_count / timing_.dram_sectors_per_cycle, opens_row ? 1 / timing_.dram_rows_per_cycle : 0);
    return channels_[spread(~line, channels_.size())].book(now, share * static_cast<f64>(channels_.size()));
}

Cycles MemorySystem::fetch(Cycles now, u64 number, Cache::Line& line, u32 sectors) {
    if (const u32 missing = sectors & ~line.valid) {
        const u32 fetched = whole_bursts(missing);
        line.valid |= fetched;
        line.filled = std::max(line.filled, now + visit_dram(now, number, count_of(fetched)) + timing_.dram_latency);
        traffic.dram_read_bytes += u64{count_of(fetched)} * device::kSectorBytes;
    }
    return line.filled - now;
}

/// Once L2 holds all the unwritten data that it will, each new sector sends an old one to DRAM.
Cycles MemorySystem::make_dirty(Cycles now, u64 number, Cache::Line& line, u32 sectors) {
    const u32 fresh = count_of(sectors & ~line.dirty);
    line.dirty |= sectors;
    line.valid |= sectors;
    dirty_bytes_ += u64{fresh} * device::kSectorBytes;
    if (fresh == 0 || static_cast<f64>(dirty_bytes_) <= timing_.l2_dirty_bytes) return 0;
    traffic.dram_write_bytes += u64{fresh} * device::kSectorBytes;
    return visit_dram(now, number, fresh);
}

Cycles MemorySystem::load(Cycles now, u64 number, u32 sectors) {
    const Cycles wait =
        visit_slice(now, number, sectors, timing_.l2_load_sectors_per_cycle, timing_.l2_loads_per_cycle);
    Cache::Line& line = l2_.at(number);
    traffic.l2_sectors += count_of(sectors);
    traffic.l2_hits += count_of(sectors & line.valid);
    return std::max(wait + timing_.l2_latency, fetch(now, number, line, sectors));
}

Cycles MemorySystem::store(Cycles now, u64 number, u32 sectors, bool partly) {
    Cycles wait = visit_slice(now, number, sectors, timing_.l2_store_sectors_per_cycle, timing_.l2_stores_per_cycle);
    Cache::Line& line = l2_.at(number);
    // The rest of a sector must come from DRAM, though the store does not wait for it.
    if (partly && (sectors & ~line.valid) != 0)
        wait = std::max(wait, fetch(now, number, line, sectors) - timing_.dram_latency);
    return std::max(wait, make_dirty(now, number, line, sectors)) + timing_.l2_latency;
}

Cycles MemorySystem::update(Cycles now, u64 number, u32 sectors, u32 repeats) {
    atomic_lines_.resize(kAtomicLinesTracked);
    const Cycles turn = repeats * timing_.l2_same_word_interval;
    Cycles wait =
        std::max(visit_slice(now, number, sectors, timing_.l2_atomic_sectors_per_cycle, timing_.l2_atomics_per_cycle),
                 atomic_lines_[spread(number, atomic_lines_.size())].book(now, turn) + turn);
    Cache::Line& line = l2_.at(number);
    const Cycles arrival = fetch(now, number, line, sectors);
    wait = std::max(wait, make_dirty(now, number, line, sectors));
    return std::max(wait + timing_.l2_latency, arrival);
}

Cycles MemorySystem::idle_from() const {
    Cycles last = 0;
    for (const std::vector<Server>* servers : {&slices_, &channels_, &atomic_lines_}) {
        for (const Server& server : *servers) last = std::max(last, server.free);
    }
    return last;
}

void MemorySystem::forget_queues() {
    std::ranges::fill(slices_, Server{});
    std::ranges::fill(channels_, Server{});
    atomic_lines_.clear();
}

Cycles MemorySystem::busy(Resource resource) const {
    if (resource == Resource::Atomics)
        return atomic_lines_.empty() ? 0 : std::ranges::max(atomic_lines_, {}, &Server::busy).busy;
    const std::vector<Server>& servers = resource == Resource::L2 ? slices_ : channels_;
    Cycles sum = 0;
    for (const Server& server : servers) sum += server.busy;
    return sum / static_cast<f64>(servers.size());
}

}  // namespace simt::timing
