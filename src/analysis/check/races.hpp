#pragma once

#include "analysis/check/finding_log.hpp"
#include "analysis/check/shadow_memory.hpp"
#include "analysis/check/target.hpp"

namespace simt::analysis {

/// Finds accesses of one block that conflict with an earlier access which does not happen before them.
class RaceCheck {
public:
    RaceCheck(FindingLog& file, SyncGraph& graph, Ordering& ordering, ShadowMemory& global)
        : log_(file), graph_(graph), ordering_(ordering), global_(global) {}

    void on_access(const Target& target);
    /// At the start of a block, and at its barriers.
    void new_phase() {
        if (!same_value_stores_.empty()) same_value_stores_ = {};
    }
    void forget() { shared_.clear(); }

private:
    /// One lane's access to one word.
    struct Visit {
        const Target& target;
        unsigned lane;
        Address word;
        Record record;
        u32 threads;  ///< How many neighbouring lanes it stands for.
    };

    template <bool Shared>
    void visit_lanes(const Target& target, Record record);
    void synchronise(const Target& target, Record record);
    void visit_slowly(Visit visit, ShadowPage& page);
    Record& place_for(const Visit& visit, ShadowPage& page, std::span<Record*> kept);

    Ordering::Access access_of(const Visit& visit, Record earlier) const;
    bool precedes(Record earlier, const Visit& visit);
    bool repeats_store(const Visit& visit, std::span<Record*> records);
    bool is_harmless(Record earlier, const Visit& visit, std::span<Record*> records);
    void note_same_value(Address word, u32 thread);

    // In race_finding.cpp:
    void report(Record earlier, const Visit& visit);

    FindingLog& log_;
    SyncGraph& graph_;
    Ordering& ordering_;
    ShadowMemory& global_;
    ShadowMemory shared_;
    /// By word and warp, the lanes that have stored what another thread stored too.
    std::unordered_map<u64, isa::Mask> same_value_stores_;
};

}  // namespace simt::analysis
