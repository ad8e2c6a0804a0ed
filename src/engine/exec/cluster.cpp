#include "engine/exec/cluster.hpp"

namespace simt::engine {
namespace {

u64 index_in(Dim3 size, Dim3 position) { return (u64{position.z} * size.y + position.y) * size.x + position.x; }

Dim3 divided(Dim3 a, Dim3 b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }

}  // namespace

ClusterCoordinates::ClusterCoordinates(const Launch& launch, u64 block) : counts(divided(launch.grid, launch.cluster)) {
    const Dim3 size = launch.cluster;
    const Dim3 position = position_in(launch.grid, block);
    cluster = divided(position, size);
    within = {position.x % size.x, position.y % size.y, position.z % size.z};
    index = index_in(counts, cluster);
    rank = static_cast<u32>(index_in(size, within));
}

u64 block_of_cluster(const Launch& launch, u64 cluster, u32 rank) {
    const Dim3 size = launch.cluster;
    const Dim3 outer = position_in(divided(launch.grid, size), cluster);
    const Dim3 inner = position_in(size, rank);
    return index_in(launch.grid, {outer.x * size.x + inner.x, outer.y * size.y + inner.y, outer.z * size.z + inner.z});
}

Cluster::Cluster(u32 blocks, u32 threads_per_block)
    : members_(blocks),
      arrivals_(std::size_t{blocks} * threads_per_block),
      threads_per_block_(threads_per_block),
      live_(blocks * threads_per_block),
      awaited_(live_) {}

void Cluster::stop_awaiting() {
    if (--awaited_ > 0) return;
    ++phase_;
    awaited_ = live_;
}

void Cluster::arrive(u32 rank, u32 thread) {
    if (!is_barrier_complete_for(rank, thread)) return;  // PTX does not allow a second arrival before the wait.
    ++arrivals_[rank * threads_per_block_ + thread];
    stop_awaiting();
}

void Cluster::exit(u32 rank, u32 thread) {
    --live_;
    if (is_barrier_complete_for(rank, thread)) stop_awaiting();
}

}  // namespace simt::engine
