#pragma once

#include <span>

#include "engine/compile/program.hpp"

namespace simt::engine {

struct Frame;

/// Lanes of a warp that share a PC.
struct Path {
    enum class Wait : u64 { None, Barrier, Collective };  // Wide, so that a Path has no padding to compare.

    const Step* pc = nullptr;
    const Step* reconvergence = nullptr;  ///< Where it ends. Null if it ends by leaving the function.
    Frame* frame = nullptr;
    Mask lanes = 0;
    u32 waits_on = 0;  ///< A barrier's number, or a collective's member mask.
    Wait wait = Wait::None;

    void resume() {
        wait = Wait::None;
        ++pc;
    }
};

/// A warp's divergence. When lanes part or make a call, their path stays behind at the place where they will meet,
/// and the paths that they take go above it. So a path can run when no path above it shares a lane with it, and
/// a lane of a path that cannot is "parked" if it is in none of those above.
class Paths {
public:
    void restart(const Path& path) {
        paths_.resize(1);
        paths_[0] = path;
    }

    bool empty() const { return paths_.empty(); }
    Path& top() { return paths_.back(); }
    std::span<Path> all() { return paths_; }
    std::span<const Path> all() const { return paths_; }

    void push(const Path& path) { paths_.push_back(path); }
    void pop() { paths_.pop_back(); }

    /// Parts the top path. Returns the pattern for its sides, to be given to `add_side`; the last added runs first.
    Path split(const Step* reconvergence) {
        Path side = top();
        if (reconvergence == nullptr || reconvergence == side.reconvergence) {
            pop();
        } else {
            top().pc = side.reconvergence = reconvergence;
        }
        return side;
    }

    void add_side(Path side, const Step* pc, Mask lanes) {
        if (pc == side.reconvergence) return;
        side.pc = pc;
        side.lanes = lanes;
        push(side);
    }

    /// Takes lanes out of the paths in one frame, or in all frames if it is null.
    void remove(Mask lanes, const Frame* frame) {
        std::erase_if(paths_, [&](Path& path) {
            if (frame == nullptr || path.frame == frame) path.lanes &= ~lanes;
            return path.lanes == 0;
        });
    }

    /// Brings a path that can run to the top. False if there is none.
    bool select() { return !empty() && (top().wait == Path::Wait::None || (paths_.size() > 1 && rotate())); }
    /// The same, choosing the path that has waited longest.
    bool rotate();
    unsigned runnable_count() const;

    /// Lets the innermost parked lanes that include one of `wanted` go on alone, on top. False if there are none.
    bool release_parked(Mask wanted);

    /// Joins paths that differ only in their lanes, as they do after meeting at a barrier.
    void merge_twins();

    /// Visits the paths that have none above them.
    template <class Visit>
    void for_each_leaf(Visit visit) const {
        Mask above = 0;
        for (std::size_t i = paths_.size(); i-- > 0; above |= paths_[i].lanes) {
            if ((paths_[i].lanes & above) == 0) visit(i);
        }
    }

private:
    std::ptrdiff_t parent_of(std::size_t index) const;

    std::vector<Path> paths_;
};

}  // namespace simt::engine
