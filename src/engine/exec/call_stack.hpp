#pragma once

#include <algorithm>
#include <memory>

#include "engine/launch.hpp"

namespace simt::engine {

/// The middle of the local window, so that an index just below an array still lands in it.
inline constexpr Address kFirstLocalAddress = memory::kWindowBytes / 2;

/// One call of a function by some lanes of a warp.
struct Frame {
    struct alignas(64) Line {
        std::byte bytes[64];
    };

    const CompiledFunction* code = nullptr;
    isa::Registers registers;
    Frame* caller = nullptr;
    const Step* call = nullptr;
    Mask lanes = 0;       ///< Those that have not returned.
    u32 local_begin = 0;  ///< Offsets into each lane's local memory.
    u32 local_end = 0;
    u32 depth = 0;
    std::vector<Line> storage;

    Backtrace backtrace(const Step& step) const;
};

/// A warp's frames and its lanes' local memory. Frames form a tree, since paths make their calls apart.
class CallStack {
public:
    static constexpr u32 kDeepestCall = 4096;

    explicit CallStack(const CompiledFunction& kernel);

    Frame& root() { return root_; }
    /// Leaves the root alone, with the values hoisted into it, and zeroes what a thread might read unwritten.
    void restart(Mask lanes);

    /// A new frame with the call's arguments in it, or null if the stack would pass its limits.
    Frame* call(Frame& caller, const Step& step, const CompiledFunction& callee, Mask lanes);
    /// Gives the lanes' results to the caller.
    void return_from(Frame& frame, Mask lanes);
    void exit_from(Frame& frame, Mask lanes);

    std::byte* local_memory(unsigned lane) { return local_.data() + std::size_t{lane} * local_stride_; }
    u32 local_stride() const { return local_stride_; }

    /// Visits the bytes that decide what the lanes do next, until `visit` returns false.
    template <class Visit>
    bool visit_state(Visit visit) const {
        const auto registers = [&](const Frame& frame) {
            return frame.lanes == 0 ||
                   visit(frame.registers.end - frame.code->register_bytes, frame.code->register_bytes);
        };
        return registers(root_) &&
               std::all_of(frames_.begin(), frames_.end(), [&](auto& frame) { return registers(*frame); }) &&
               visit(local_.data(), local_.size());
    }

private:
    void prepare(Frame& frame, const CompiledFunction& code);
    void reserve_local(u32 bytes);
    void leave(Frame& frame, Mask lanes);
    void copy(const std::vector<Place>& to, Frame& to_frame, const std::vector<Place>& from, Frame& from_frame,
              Mask lanes);

    Frame root_;
    std::vector<std::unique_ptr<Frame>> frames_;
    std::vector<Frame*> free_frames_;
    std::vector<std::byte> local_;
    u32 local_stride_ = 0;
    u32 local_used_ = 0;
};

}  // namespace simt::engine
