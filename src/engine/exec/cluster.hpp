// Thread block clusters. A launch that has them runs one block at a time, so nothing here needs a lock.
#pragma once

#include <map>

#include "engine/launch.hpp"

namespace simt::engine {

class Block;

/// Where a block is among the clusters of its grid.
struct ClusterCoordinates {
    ClusterCoordinates(const Launch& launch, u64 block);

    Dim3 counts;   ///< The grid's size in clusters.
    Dim3 cluster;  ///< The cluster's position in the grid.
    /// The block's position in the cluster.
    Dim3 within;
    u64 index = 0;  ///< The cluster's linear index.
    u32 rank = 0;
};

/// The linear index in the grid of the block with that rank in that cluster.
u64 block_of_cluster(const Launch& launch, u64 cluster, u32 rank);

/// The blocks of one cluster and the cluster barrier, which does not wait for threads that have exited.
class Cluster {
public:
    Cluster(u32 blocks, u32 threads_per_block);

    /// The block with that rank. Null unless it has started and not finished.
    Block*& member(u32 rank) { return members_[rank]; }
    u32 size() const { return static_cast<u32>(members_.size()); }
    bool is_over() const { return live_ == 0; }

    void arrive(u32 rank, u32 thread);
    void exit(u32 rank, u32 thread);
    u64 arrivals(u32 rank, u32 thread) const { return arrivals_[rank * threads_per_block_ + thread]; }
    /// Whether all threads have arrived at the barrier as often as this one has.
    bool is_barrier_complete_for(u32 rank, u32 thread) const { return arrivals(rank, thread) <= phase_; }

private:
    void stop_awaiting();

    std::vector<Block*> members_;
    std::vector<u64> arrivals_;
    const u32 threads_per_block_;
    u64 phase_ = 0;
    u32 live_;
    u32 awaited_;
};

/// A launch's clusters that have started and not finished, by linear index.
using Clusters = std::map<u64, Cluster>;

}  // namespace simt::engine
