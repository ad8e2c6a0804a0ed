// Streams and events on a GPU.
#pragma once

#include <mutex>

#include "backend/gpu/driver.hpp"

namespace simt::backend::cuda {

class GpuStream final : public Stream {
public:
    GpuStream(std::shared_ptr<Gpu> gpu, StreamKind kind) : gpu_(std::move(gpu)), kind_(kind) {}
    ~GpuStream() override;

    /// Made when first needed, and again after a reset.
    static CUstream handle_of(Stream& stream);

private:
    const std::shared_ptr<Gpu> gpu_;
    const StreamKind kind_;
    std::mutex mutex_;
    CUstream handle_ = nullptr;
    u64 generation_ = 0;
};

class GpuMarker final : public Marker, public std::enable_shared_from_this<GpuMarker> {
public:
    GpuMarker(std::shared_ptr<Gpu> gpu, CUstream stream);
    ~GpuMarker() override;

    /// Null if a fault or a reset has taken it, which counts as reached.
    CUevent event() const { return generation_ == gpu_->generation() ? event_ : nullptr; }

private:
    friend class GpuClock;

    const std::shared_ptr<Gpu> gpu_;
    const u64 generation_;
    CUevent event_ = nullptr;
    mutable std::optional<Backend::TimePoint> time_;
};

/// Gives markers times. The driver only tells the span between two events, as a float, so each is measured from the
/// one asked about before it, which is usually near.
class GpuClock {
public:
    explicit GpuClock(Gpu& gpu) : gpu_(gpu) {}

    std::optional<Backend::TimePoint> reached(const GpuMarker& marker);

private:
    Gpu& gpu_;
    std::mutex mutex_;
    std::shared_ptr<const GpuMarker> last_;
};

}  // namespace simt::backend::cuda
