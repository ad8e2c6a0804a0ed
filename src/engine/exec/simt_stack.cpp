#include "engine/exec/simt_stack.hpp"

#include <algorithm>
#include <utility>

namespace simt::engine {

bool SimtStack::rotate() {
    auto lowest = paths_.end();
    for_each_leaf([&](std::size_t i) {
        if (paths_[i].wait == Path::Wait::None) lowest = paths_.begin() + static_cast<std::ptrdiff_t>(i);
    });
    if (lowest == paths_.end()) return false;
    std::rotate(lowest, lowest + 1, paths_.end());
    return true;
}

unsigned SimtStack::runnable_count() const {
    unsigned count = 0;
    for_each_leaf([&](std::size_t i) { count += paths_[i].wait == Path::Wait::None ? 1 : 0; });
    return count;
}

bool SimtStack::skip_reconvergence(Mask wanted) {
    Mask above = 0;
    for (std::size_t i = paths_.size(); i-- > 0; above |= paths_[i].lanes) {
        Path released = paths_[i];
        released.lanes &= ~above;
        if (released.lanes == paths_[i].lanes || (released.lanes & wanted) == 0) continue;
        paths_[i].lanes &= above;
        push(released);
        return true;
    }
    return false;
}

std::ptrdiff_t SimtStack::parent_of(std::size_t index) const {
    auto below = static_cast<std::ptrdiff_t>(index) - 1;
    while (below >= 0 && (paths_[static_cast<std::size_t>(below)].lanes & paths_[index].lanes) == 0) --below;
    return below;
}

void SimtStack::merge_equal_paths() {
    std::array<std::size_t, kWarpSize> leaves;  // From the top down.
    std::size_t count = 0;
    for_each_leaf([&](std::size_t i) {
        if (paths_[i].wait == Path::Wait::None) leaves[count++] = i;
    });
    for (std::size_t lower = 1; lower < count; ++lower) {
        Path& path = paths_[leaves[lower]];
        for (std::size_t upper = 0; upper < lower && path.lanes != 0; ++upper) {
            Path& other = paths_[leaves[upper]];
            if (other.lanes != 0 && other.pc == path.pc && other.frame == path.frame &&
                other.reconvergence == path.reconvergence && parent_of(leaves[upper]) == parent_of(leaves[lower])) {
                other.lanes |= std::exchange(path.lanes, 0);
            }
        }
    }
    remove(0, nullptr);
}

}  // namespace simt::engine
