// The happens-before relation of a launch.
//
// Nearly all synchronisation is __syncthreads or a full __syncwarp, and each of those needs only an epoch: an access
// happens before the current one if it is older than the last barrier that both threads took part in.
//
// Everything else follows the release and acquire patterns of the PTX memory model, with an AccessSet in place of a
// vector clock. A fence *releases* all that happens before it, and the thread's next strong write attaches that set to
// the flag that it writes. A strong read *observes* the flag's set, and the reader's next fence *acquires* it. A flag
// is any address that gets strong accesses, which scope.hpp defines.
#pragma once

#include <unordered_map>
#include <utility>

#include "analysis/check/scope.hpp"
#include "analysis/check/sync_graph.hpp"
#include "engine/exec/barriers.hpp"

namespace simt::analysis {

/// One thread's strong access to a flag.
struct FlagAccess {
    Address flag = 0;  ///< A generic address.
    Scope scope = Scope::Device;
    bool reads = false;
    bool writes = false;
    bool acquires = false;
    bool releases = false;
};

/// Tracks, for each thread of one block, which earlier accesses of the launch happen before its next one.
class HappensBefore {
public:
    struct Access {
        u64 block;
        u32 thread;
        Epoch epoch;
        bool writes;
    };

    HappensBefore(SyncGraph& graph, u32 warps) : graph_(graph), warps_(warps) {}

    void start_block(u64 block);
    /// Must be called whenever the block continues after another has run.
    void resume() { time_slice_start_ = graph_.switch_to(block_); }
    /// Discards all epochs and sets, after the graph has been cleared.
    void reset();

    void on_fence(const engine::WarpEvent& event);
    void on_arrival(const engine::WarpEvent& event);
    void on_barrier_complete(u32 barrier, u32 waiting_warps);
    /// `lanes` are all the lanes that take part, and `first` is the event of any of them.
    void on_collective(const engine::WarpEvent& first, isa::Mask lanes);
    void on_flag_access(u32 thread, const FlagAccess& access);

    u64 block() const { return block_; }
    /// The epoch at which this block last started or resumed. Every later access is this block's.
    Epoch time_slice_start() const { return time_slice_start_; }
    /// The epoch of the last block-wide barrier. The block's earlier accesses happen before all its later ones.
    Epoch last_barrier() const { return last_barrier_; }
    bool has_fenced(u32 thread) const {
        return common_.has_fenced || (has_state(thread) && threads_[thread].has_fenced);
    }

    /// Whether `earlier` happens before the thread's next access.
    bool is_ordered(const Access& earlier, u32 thread);
    /// Whether `earlier` was released through a flag that the thread has read, whether or not it has fenced since.
    bool is_observed(const Access& earlier, u32 thread);

private:
    template <class T>
    struct ByScope {
        T block{};
        T device{};
    };

    struct SyncState {
        AccessSet acquired = 0;  ///< The accesses that happen before the thread's next one.
        /// Accesses that were published by flags which the thread has read. Its next fence of that scope acquires them.
        ByScope<AccessSet> observed;
        /// The accesses that happen before the last fence. The next write to a flag publishes them.
        ByScope<AccessSet> released;
        bool has_fenced = false;
    };

    struct Thread : SyncState {
        /// The thread's own accesses before this epoch belong in `released` too. They are added only when needed, so
        /// that lanes which fenced together share one node.
        ByScope<Epoch> fenced_at;
    };

    struct Warp {
        Epoch last_syncwarp = 0;    ///< The last full-warp __syncwarp, which orders loads and stores.
        Epoch last_collective = 0;  ///< The last full-warp collective. A shuffle or vote orders only loads.
        /// `common_.acquired` and the accesses that barriers order, as one set. 0 until it is needed.
        AccessSet ordered_by_barriers = 0;
    };

    /// A barrier with a thread count, such as `bar.sync 1, 64`, which only some of the block's warps may join.
    struct PartialBarrier {
        SyncState arrived;  ///< The join of the states of the threads that have arrived.
        bool is_pending = false;
    };

    bool has_state(u32 thread) const { return (warps_with_state_ >> thread / kWarpSize & 1) != 0; }
    Thread& state(u32 thread);
    AccessRange accesses_of(u32 warp, isa::Mask lanes, Epoch before) const {
        return {block_, u32{1} << warp, lanes, before};
    }
    /// All that happens before the thread's next access, apart from its own accesses since its last barrier.
    AccessSet predecessors(u32 thread);
    void acquire(Thread& thread, Scope scope);
    void merge(SyncState& into, const SyncState& other);
    /// Moves the accesses that `fenced_at` stands for into `released`.
    void release_own_accesses(u32 warp, isa::Mask lanes);
    SyncState join_lanes(u32 warp, isa::Mask lanes);
    void assign_lanes(const SyncState& joined, u32 warp, isa::Mask lanes);

    SyncGraph& graph_;
    u64 block_ = 0;
    Epoch time_slice_start_ = 0;
    Epoch last_barrier_ = 0;
    /// The join of all threads' states at the last barrier. A thread's whole state is this joined with its own.
    SyncState common_;
    std::vector<Warp> warps_;
    std::vector<Thread> threads_;
    /// A bit for each warp whose threads have gained a SyncState of their own since the last barrier.
    u32 warps_with_state_ = 0;
    std::array<PartialBarrier, engine::Barriers::kCount> partial_barriers_;
    /// As SyncGraph::released_by_flag, but for releases at block scope.
    std::unordered_map<Address, AccessSet> released_by_flag_;
};

}  // namespace simt::analysis
