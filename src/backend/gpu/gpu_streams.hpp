// Streams and events on a GPU.
#pragma once

#include <mutex>

#include "backend/gpu/driver.hpp"

namespace simt::backend::cuda {

class GpuStream final : public Stream {
public:
    GpuStream(std::shared_ptr<Gpu> gpu, StreamKind kind) : gpu_(std::move(gpu)), kind_(kind) {}
    ~GpuStream() override;

    /// The driver's stream, which is created on first use and again after a reset.
    static CUstream handle_of(Stream& stream);

private:
    const std::shared_ptr<Gpu> gpu_;
    const StreamKind kind_;
    std::mutex mutex_;
    CUstream handle_ = nullptr;
    u64 generation_ = 0;
};

class GpuSyncPoint final : public SyncPoint, public std::enable_shared_from_this<GpuSyncPoint> {
public:
    GpuSyncPoint(std::shared_ptr<Gpu> gpu, CUstream stream);
    ~GpuSyncPoint() override;

    /// Null if a fault or a reset has destroyed the event. The point then counts as reached.
    CUevent event() const { return generation_ == gpu_->generation() ? event_ : nullptr; }

private:
    friend class GpuClock;

    const std::shared_ptr<Gpu> gpu_;
    const u64 generation_;
    CUevent event_ = nullptr;
    mutable std::optional<TimePoint> time_;
};

/// Gives sync points absolute times. The driver only reports the interval between two events, as a float, so for
/// precision each point is measured from the one queried before it, which is usually close in time.
class GpuClock {
public:
    explicit GpuClock(Gpu& gpu) : gpu_(gpu) {}

    /// Nothing if the point has not been reached yet.
    std::optional<TimePoint> time_of(const GpuSyncPoint& point);

private:
    Gpu& gpu_;
    std::mutex mutex_;
    std::shared_ptr<const GpuSyncPoint> last_;
};

}  // namespace simt::backend::cuda
