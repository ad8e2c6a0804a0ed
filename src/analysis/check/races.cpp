#include "analysis/check/races.hpp"

#include <cstring>

#include "engine/exec/block_memory.hpp"

namespace simt::analysis {
namespace {

using isa::Mask;
using isa::Operation;

Scope scope_of(Record record) { return static_cast<Scope>(record.scope); }

Scope scope_of(const ir::Instruction& access) {
    const isa::Modifiers& m = access.modifiers;
    const bool is_strong = access.operation() == Operation::Atomic || m.has(isa::Modifier::Relaxed) ||
                           m.has(isa::Modifier::Acquire) || m.has(isa::Modifier::Release) ||
                           m.has(isa::Modifier::Volatile) || m.has(isa::Modifier::Cv);
    return !is_strong ? Scope::None : m.has(isa::Modifier::Cta) ? Scope::Block : Scope::Device;
}

/// Whether all that conflicts with `earlier` conflicts with `later` too.
bool stands_for(Record later, Record earlier) {
    return (earlier.bytes & ~later.bytes) == 0 && later.writes >= earlier.writes && later.scope <= earlier.scope;
}

bool is_alike(Record a, Record b) { return a.bytes == b.bytes && a.writes == b.writes && a.scope == b.scope; }

u32 stored_word(const Target& target, unsigned lane, Address word) {
    const ir::Instruction& store = target.event.instruction();
    const u32 element_bytes = isa::bytes_of(store.sources[1].type);
    u32 value = 0;
    for (u32 byte = 0; byte < kWordBytes; ++byte) {
        const u64 offset = word + byte - target.access.addresses[lane];
        if (offset >= target.access.width) continue;
        const u64 element = target.event.value(1 + offset / element_bytes, lane);
        value |= static_cast<u32>(element >> offset % element_bytes * 8 & 0xff) << byte * 8;
    }
    return value;
}

/// Whether the lane stores what the word holds by then.
bool changes_nothing(const Target& target, unsigned lane, Address word, u32 bytes) {
    const u32 value = stored_word(target, lane, word);
    for (unsigned other = lane; other-- > 0;) {
        if ((target.lanes >> other & 1) != 0 && target.access.addresses[other] == target.access.addresses[lane])
            return stored_word(target, other, word) == value;
    }
    return std::ranges::all_of(std::array{0U, 1U, 2U, 3U}, [&](u32 byte) {
        return (bytes >> byte & 1) == 0 || target.bytes[word - target.begin + byte] == std::byte(value >> byte * 8);
    });
}

u64 key_of(Address word, u32 thread) { return word * kWarpSize + thread / kWarpSize; }

}  // namespace

void RaceCheck::on_access(const Target& target) {
    const ir::Instruction& access = target.event.instruction();
    const Scope scope = scope_of(access);
    const Record record{.time = graph_.now(),
                        .writes = access.operation() != Operation::Load,
                        .scope = static_cast<u8>(scope),
                        .observes = scope != Scope::None && log_.facts.is_result_used(target.event),
                        .repeated = scope != Scope::None && log_.facts.polls(target.event.at()),
                        .line = std::min(log_.line(target.event), Record::kLastLine)};
    if (target.is_private) {
        visit_lanes<true>(target, record);
    } else {
        visit_lanes<false>(target, record);
    }
    if (scope != Scope::None) synchronise(target, record);
}

void RaceCheck::synchronise(const Target& target, Record record) {
    const ir::Instruction& access = target.event.instruction();
    const isa::Modifiers& m = access.modifiers;
    FlagUse use{.scope = scope_of(record),
                .reads = access.operation() != Operation::Store,
                .writes = record.writes != 0,
                .acquires = m.has(isa::Modifier::Acquire) || m.has(isa::Modifier::AcqRel),
                .releases = m.has(isa::Modifier::Release) || m.has(isa::Modifier::AcqRel)};
    const Address window = target.is_private ? engine::window_of(target.space) : 0;
    for (const unsigned lane : isa::Lanes(target.lanes)) {
        use.flag = window + target.access.addresses[lane];
        ordering_.on_flag(target.event.thread(lane), use);
    }
}

template <bool Shared>
void RaceCheck::visit_lanes(const Target& target, const Record pattern) {
    const auto& addresses = target.access.addresses;
    const u32 width = target.access.width;
    const u32 first_thread = target.event.thread(0);
    const bool needs_fence = pattern.writes && target.event.instruction().modifiers.has(isa::Modifier::Volatile);
    const bool is_plain_read = !pattern.writes && scope_of(pattern) == Scope::None;
    const Time last_barrier = ordering_.last_barrier();
    // Only this block has touched its shared memory, and nothing there before its last barrier matters.
    const Time own_from = Shared ? 0 : ordering_.turn_began();
    const Time live_from = Shared ? last_barrier : 1;
    ShadowMemory& history = Shared ? shared_ : global_;

    unsigned run_start = isa::first_lane(target.lanes);
    for (Mask rest = target.lanes; rest != 0;) {
        const unsigned lane = isa::first_lane(rest);
        const Address address = addresses[lane];
        rest &= rest - 1;
        // Of neighbours that read one place, the first and the last speak for all.
        if (address != addresses[run_start]) run_start = lane;
        if (is_plain_read && lane != run_start && rest != 0 && addresses[isa::first_lane(rest)] == address) continue;

        Record record = pattern;
        record.thread = first_thread + lane;
        record.bytes = width >= kWordBytes ? 0xf : ((1U << width) - 1) << address % kWordBytes;
        if (needs_fence && !ordering_.has_fenced(record.thread)) record.scope = static_cast<u8>(Scope::Polled);
        ShadowPage& page = history.page_of(address);
        for (Address word = address / kWordBytes * kWordBytes; word < address + width; word += kWordBytes) {
            const auto index = static_cast<u32>(word / kWordBytes % ShadowPage::kWords);
            Record* place = nullptr;
            Record* newest_peer = nullptr;
            u32 peers = 0;
            bool is_simple = true;
            for (u32 plane = 0; plane < page.planes(); ++plane) {
                Record& earlier = page.at(plane, index);
                const bool is_over =
                    earlier.time >= own_from && (earlier.thread == record.thread || earlier.time < last_barrier);
                if (earlier.time < live_from || (is_over && stands_for(record, earlier))) {
                    // What a thread has observed may yet excuse a conflict with another record.
                    is_simple &= earlier.time < live_from || earlier.observes <= record.observes;
                    if (is_simple || earlier.time < live_from) earlier = {};
                    if (place == nullptr) place = &earlier;
                } else if (is_alike(record, earlier) && (!record.writes || scope_of(record) == Scope::Device)) {
                    // Of those that ran in one block, the later is more likely a neighbour.
                    if (peers++ == 0 || earlier.time >= newest_peer->time) newest_peer = &earlier;
                } else {
                    is_simple &= is_over || (earlier.bytes & record.bytes) == 0 || !(earlier.writes | record.writes);
                }
            }
            if (peers > 1) place = newest_peer;
            if (is_simple && place != nullptr) {
                *place = record;
            } else {
                const Mask run =
                    target.lanes & static_cast<Mask>(isa::low_bits(lane + 1) & ~isa::low_bits(run_start + 1));
                const u32 threads = is_plain_read ? std::max(isa::count_lanes(run), 1U) : 1;
                visit_slowly({target, lane, word, record, threads}, page);
            }
        }
    }
}

Ordering::Access RaceCheck::access_of(const Visit& visit, Record earlier) const {
    const bool is_own = visit.target.is_private || earlier.time >= ordering_.turn_began();
    return {is_own ? ordering_.block() : graph_.block_at(earlier.time), static_cast<u32>(earlier.thread),
            static_cast<Time>(earlier.time), earlier.writes != 0};
}

bool RaceCheck::precedes(Record earlier, const Visit& visit) {
    const Ordering::Access access = access_of(visit, earlier);
    // An access that bypasses the cache needs no fence to see what a flag announced.
    const bool bypasses = scope_of(visit.target.event.instruction()) != Scope::None;
    return ordering_.precedes(access, visit.record.thread) ||
           (bypasses && ordering_.is_signalled(access, visit.record.thread));
}

void RaceCheck::note_same_value(Address word, u32 thread) {
    same_value_stores_[key_of(word, thread)] |= isa::kLaneBit[thread % kWarpSize];
}

/// Whether the visit stores what an unordered store has put there already. If so, marks both.
bool RaceCheck::repeats_store(const Visit& visit, std::span<Record*> records) {
    if (visit.target.access.style != device::AccessStyle::Store) return false;
    bool repeats = false;
    for (Record* const earlier : records) {
        if (!earlier->writes || (earlier->bytes & visit.record.bytes) == 0 || precedes(*earlier, visit)) continue;
        if (scope_of(*earlier) != scope_of(visit.record)) return false;
        if (!repeats && !changes_nothing(visit.target, visit.lane, visit.word, visit.record.bytes)) return false;
        earlier->repeated = repeats = true;
        if (access_of(visit, *earlier).block == ordering_.block()) note_same_value(visit.word, earlier->thread);
    }
    if (repeats) note_same_value(visit.word, visit.record.thread);
    return repeats;
}

/// For two accesses to the same bytes, one a write, that nothing orders.
bool RaceCheck::is_harmless(Record earlier, const Visit& visit, std::span<Record*> records) {
    const Record later = visit.record;
    const Scope common = std::min(scope_of(earlier), scope_of(later));
    if (common == Scope::Device || (common == Scope::Block && access_of(visit, earlier).block == ordering_.block()))
        return true;
    if (common == Scope::Polled && (earlier.writes ? !later.writes && later.repeated : earlier.repeated)) return true;
    if (later.writes && later.repeated) return true;
    const auto comes_after = [&](auto is_wanted) {
        return std::ranges::any_of(records,
                                   [&](Record* other) { return is_wanted(*other) && precedes(*other, visit); });
    };
    if (earlier.repeated && !later.writes) {
        // The reader gets the same value whoever stores last, once one such store is certain.
        const auto stores = same_value_stores_.find(key_of(visit.word, later.thread));
        if (stores != same_value_stores_.end() && (stores->second >> later.thread % kWarpSize & 1) != 0) return true;
        if (comes_after([](Record other) { return other.writes && other.repeated; })) return true;
    }
    // Whoever has seen the result of an atomic write comes after it.
    return earlier.writes && scope_of(earlier) >= Scope::Block && comes_after([&](Record other) {
               return other.observes && other.time >= earlier.time && (other.bytes & earlier.bytes) != 0;
           });
}

void RaceCheck::visit_slowly(Visit visit, ShadowPage& page) {
    const auto index = static_cast<u32>(visit.word / kWordBytes % ShadowPage::kWords);
    std::array<Record*, ShadowPage::kSharedPlanes> storage{};
    std::size_t count = 0;
    for (u32 plane = 0; plane < page.planes(); ++plane) {
        if (page.at(plane, index).time != 0) storage[count++] = &page.at(plane, index);
    }
    const std::span records(storage.data(), count);
    visit.record.repeated |= repeats_store(visit, records);

    u32 superseded = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const Record earlier = *records[i];
        if ((earlier.bytes & visit.record.bytes) == 0) continue;
        if (!precedes(earlier, visit)) {
            if (!(earlier.writes | visit.record.writes) || is_harmless(earlier, visit, records)) continue;
            report(earlier, visit);
            visit.threads = 0;
            // A read stays, so that a later writer farther away makes the better example.
            if (!earlier.writes) continue;
        }
        if (stands_for(visit.record, earlier)) superseded |= 1U << i;
    }
    for (const unsigned i : isa::Lanes(superseded)) *records[i] = {};
    place_for(visit, page, records) = visit.record;
}

/// Of accesses alike, a word keeps the oldest and the newest. When it has no room, a read goes before a write.
Record& RaceCheck::place_for(const Visit& visit, ShadowPage& page, std::span<Record*> kept) {
    Record* newest_peer = nullptr;
    u32 peers = 0;
    for (Record* const record : kept) {
        if (is_alike(*record, visit.record) && (peers++ == 0 || record->time >= newest_peer->time))
            newest_peer = record;
    }
    if (peers > 1) return *newest_peer;

    const auto index = static_cast<u32>(visit.word / kWordBytes % ShadowPage::kWords);
    for (u32 plane = 0; plane < page.planes(); ++plane) {
        if (page.at(plane, index).time == 0) return page.at(plane, index);
    }
    if (page.planes() <
        (visit.target.space == ir::Space::Shared ? ShadowPage::kSharedPlanes : ShadowPage::kGlobalPlanes))
        return page.add_plane(index);
    if (peers > 0) return *newest_peer;
    return **std::ranges::min_element(kept, {}, [](const Record* r) { return u64{r->writes} << kTimeBits | r->time; });
}

}  // namespace simt::analysis
