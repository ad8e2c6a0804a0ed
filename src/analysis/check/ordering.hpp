#pragma once

#include <utility>

#include "analysis/check/sync_graph.hpp"
#include "engine/exec/barriers.hpp"

namespace simt::analysis {

/// With whom an access is atomic, or a fence takes effect. Polled is for a volatile store with no fence before it,
/// which is atomic only with a loop that waits for it.
enum class Scope : u8 { None, Polled, Block, Device };

/// How one lane's atomic or volatile access takes part in synchronisation.
struct FlagUse {
    Address flag = 0;  ///< A generic address.
    Scope scope = Scope::Device;
    bool reads = false;
    bool writes = false;
    bool acquires = false;
    bool releases = false;
};

/// Which earlier accesses happen before those that one block's threads make now.
///
/// Barriers of the whole block and of whole warps are just a time each. Only the rest goes through the SyncGraph.
class Ordering {
public:
    Ordering(SyncGraph& graph, u32 warps) : graph_(graph), warps_(warps) {}

    void start(u64 block);
    void resume() { turn_began_ = graph_.enter(block_); }
    /// After the graph was cleared.
    void forget();

    void on_fence(const engine::WarpEvent& event);
    void on_arrival(const engine::WarpEvent& event);
    void on_barrier_complete(u32 barrier, u32 waiting_warps);
    void on_collective(const engine::WarpEvent& first, isa::Mask lanes);
    void on_flag(u32 thread, const FlagUse& use);

    u64 block() const { return block_; }
    Time turn_began() const { return turn_began_; }
    /// The block's accesses before this are over for all its threads.
    Time last_barrier() const { return last_barrier_; }
    bool has_fenced(u32 thread) const {
        return common_.has_fenced || (has_state(thread) && threads_[thread].has_fenced);
    }

    struct Access {
        u64 block;
        u32 thread;
        Time time;
        bool writes;
    };
    bool precedes(const Access& earlier, u32 thread);
    /// Whether it would, had the thread fenced after the flags that it has read.
    bool is_signalled(const Access& earlier, u32 thread);

private:
    template <class T>
    struct ByScope {
        T block{};
        T device{};
    };

    struct View {
        Knowledge known = 0;
        ByScope<Knowledge> signalled;  ///< Seen in flags. A fence makes it known.
        ByScope<Knowledge> released;   ///< Known at the last fence. A flag passes it on.
        bool has_fenced = false;
    };

    struct Thread : View {
        ByScope<Time> fenced_at;  ///< Its own accesses before these belong to `released` too.
    };

    struct Warp {
        Time synced = 0;
        Time met = 0;  ///< In any collective, by when its lanes' loads have been made.
        Knowledge barriers = 0;
    };

    struct Gathering {
        View view;
        bool is_partial = false;
    };

    bool has_state(u32 thread) const { return (warps_with_state_ >> thread / kWarpSize & 1) != 0; }
    Thread& state(u32 thread);
    Past past_of(u32 warp, isa::Mask lanes, Time before) const { return {block_, u32{1} << warp, lanes, before}; }
    Knowledge all_known(u32 thread);
    void acquire(Thread& thread, Scope scope);
    void merge(View& into, const View& other);
    void release_own_accesses(u32 warp, isa::Mask lanes);
    View gather(u32 warp, isa::Mask lanes);
    void scatter(const View& view, u32 warp, isa::Mask lanes);

    SyncGraph& graph_;
    u64 block_ = 0;
    Time turn_began_ = 0;
    Time last_barrier_ = 0;
    View common_;  ///< What all threads have had since the last barrier.
    std::vector<Warp> warps_;
    std::vector<Thread> threads_;
    u32 warps_with_state_ = 0;
    std::array<Gathering, engine::Barriers::kCount> gatherings_;
    std::unordered_map<Address, Knowledge> flags_;  ///< What has been released within the block.
};

}  // namespace simt::analysis
