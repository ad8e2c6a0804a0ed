#pragma once

#include <mutex>

#include "support/types.hpp"

namespace simt::runtime {

/// What CUDA would report of a pool's memory, or of the memory of a device's graphs. simt itself keeps no spare memory,
/// so these are only counts. Any thread may use it.
class MemoryUsage {
public:
    /// An H100 reserves memory for a pool in pieces of this size.
    static constexpr u64 kPieceBytes = u64{32} << 20;

    enum class Figure { Used, PeakUsed, Reserved, PeakReserved };

    /// With `counts_pieces`, all that is reserved counts as used, as it does for graphs.
    explicit MemoryUsage(bool counts_pieces = false) : counts_pieces_(counts_pieces) {}

    void take(u64 bytes);
    void give_back(u64 bytes);
    /// Lowers the reserve to `bytes_to_keep`, or as far as what is in use allows.
    void trim(u64 bytes_to_keep);
    u64 get(Figure figure) const;
    /// A peak can be set to 0, which starts it again from the present figure. Anything else throws a Misuse.
    void set(Figure figure, u64 value);

private:
    u64 used() const { return counts_pieces_ ? reserved_ : taken_; }
    void recount(u64 reserved);

    const bool counts_pieces_;
    mutable std::mutex mutex_;
    u64 taken_ = 0;
    u64 reserved_ = 0;
    u64 peak_used_ = 0;
    u64 peak_reserved_ = 0;
};

}  // namespace simt::runtime
