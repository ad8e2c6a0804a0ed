#include "backend/gpu/gpu_streams.hpp"

namespace simt::backend::cuda {

GpuStream::~GpuStream() {
    if (handle_ != nullptr && generation_ == gpu_->generation()) (*gpu_)->cuStreamDestroy(handle_);
}

CUstream GpuStream::handle_of(Stream& stream) {
    auto& self = static_cast<GpuStream&>(stream);
    if (self.kind_ == StreamKind::Legacy) return CU_STREAM_LEGACY;
    Gpu& gpu = *self.gpu_;
    const std::scoped_lock lock(self.mutex_);
    if (self.handle_ == nullptr || self.generation_ != gpu.generation()) {
        self.handle_ = nullptr;
        self.generation_ = gpu.generation();
        const unsigned flags = self.kind_ == StreamKind::NonBlocking ? CU_STREAM_NON_BLOCKING : CU_STREAM_DEFAULT;
        gpu.check(gpu->cuStreamCreate(&self.handle_, flags), "create a stream");
    }
    return self.handle_;
}

GpuSyncPoint::GpuSyncPoint(std::shared_ptr<Gpu> gpu, CUstream stream)
    : gpu_(std::move(gpu)), generation_(gpu_->generation()) {
    if (gpu_->check((*gpu_)->cuEventCreate(&event_, CU_EVENT_DEFAULT), "create an event")) {
        gpu_->check((*gpu_)->cuEventRecord(event_, stream), "record an event");
    }
}

GpuSyncPoint::~GpuSyncPoint() {
    if (event() != nullptr) (*gpu_)->cuEventDestroy(event_);
}

std::optional<TimePoint> GpuClock::time_of(const GpuSyncPoint& point) {
    using namespace std::chrono;
    const std::scoped_lock lock(mutex_);
    if (point.time_) return point.time_;
    if (point.event() == nullptr) return steady_clock::now();
    const CUresult state = gpu_->cuEventQuery(point.event());
    if (state == CUDA_ERROR_NOT_READY) return std::nullopt;
    if (!gpu_.check(state, "query an event")) return steady_clock::now();

    point.time_ = steady_clock::now();
    float span = 0;
    if (last_ && last_->event() != nullptr &&
        gpu_.check(gpu_->elapsed_time(&span, last_->event(), point.event()), "time an event")) {
        point.time_ = *last_->time_ + round<steady_clock::duration>(duration<double, std::milli>(span));
    }
    last_ = point.shared_from_this();
    return point.time_;
}

}  // namespace simt::backend::cuda
