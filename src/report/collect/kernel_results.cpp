#include "report/collect/kernel_results.hpp"

#include <utility>

namespace simt::report {
namespace {

bool differ(Dim3 a, Dim3 b) { return a.x != b.x || a.y != b.y || a.z != b.z; }

}  // namespace

void KernelResults::merge(KernelResults other) {
    // Results merge in launch order, so that the examples they keep do not depend on which stream finished first.
    if (other.kernel.order < kernel.order) std::swap(*this, other);
    const KernelLaunches& later = other.kernel;
    kernel.launches += later.launches;
    kernel.grids_vary = kernel.grids_vary || later.grids_vary || differ(kernel.grid, later.grid);
    kernel.blocks_vary = kernel.blocks_vary || later.blocks_vary || differ(kernel.block, later.block);
    results.merge(other.results);
}

}  // namespace simt::report
