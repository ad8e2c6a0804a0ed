#include "backend/gpu/gpu_backend.hpp"

#include <shared_mutex>

#include "backend/gpu/gpu_module.hpp"
#include "backend/gpu/gpu_streams.hpp"
#include "backend/gpu/launches.hpp"
#include "backend/staged_view.hpp"
#include "support/failure.hpp"
#include "support/overloaded.hpp"
#include "support/thread.hpp"

namespace simt::backend::cuda {
namespace {

/// Translates each command into calls of the CUDA driver, which does the ordering of streams itself.
class GpuBackend final : public Backend {
public:
    GpuBackend(const GpuInfo& info, const GpuOptions& options, Listener& listener)
        : Backend(describe_gpu(info), 0), listener_(listener), launches_(gpu_, memory_, completions_, info, options) {}

    DeviceMemory& memory() override { return memory_; }

    std::unique_ptr<HostView> open_host_view() override {
        return make_staged_view(memory_, [this](const Copy& copy) {
            const std::shared_lock lock(capture_mutex_);
            memory_.copy(gpu_.own_stream(), copy);
            gpu_.check(gpu_->cuStreamSynchronize(gpu_.own_stream()), "copy a library call's operand");
        });
    }

    std::shared_ptr<Module> load_module(std::shared_ptr<const ptx::Index> code,
                                        const ManagedStorage& managed) override {
        if (!managed.on_host.empty())
            throw Failure(Failure::Kind::Unsupported,
                          "on the cuda backend, __managed__ variables need nvcc: --compiler nvcc");
        const std::shared_lock lock(capture_mutex_);
        return std::make_shared<GpuModule>(std::move(code), shared_gpu_, memory_, description());
    }

    std::shared_ptr<Stream> create_stream(StreamKind kind) override {
        return std::make_shared<GpuStream>(shared_gpu_, kind);
    }

    std::shared_ptr<SyncPoint> submit(Stream& stream, Command command) override {
        if (command.is_no_op()) return nullptr;
        CUstream handle = GpuStream::handle_of(stream);
        for (const std::shared_ptr<SyncPoint>& point : command.after) {
            if (CUevent event = event_of(*point))
                gpu_.check(gpu_->cuStreamWaitEvent(handle, event, 0), "wait for an event");
        }
        std::shared_ptr<SyncPoint> recorded;
        std::visit(Overloaded{
                       [&](const Launch&) { launch(handle, std::move(command)); },
                       [&](const Copy& copy) {
                           const std::shared_lock lock(capture_mutex_);
                           memory_.copy(handle, copy);
                           // The staging buffer must live until the copy is done.
                           if (copy.staging) completions_.track(handle, std::move(command));
                       },
                       [&](const Fill& fill) {
                           const std::shared_lock lock(capture_mutex_);
                           memory_.fill(handle, fill);
                       },
                       [&](const HostCall& call) { call_host(handle, call); },
                       [&](const LibraryCall& call) { call_library(stream, call, command.host_line); },
                       [&](const RecordEvent&) { recorded = std::make_shared<GpuSyncPoint>(shared_gpu_, handle); },
                       [&](const WaitValue& wait) { wait_for_value(handle, wait); },
                       [](const Conditional&) {
                           throw Failure(Failure::Kind::Unsupported,
                                         "the cuda backend does not have conditional graph nodes; the simulator does");
                       },
                       [](const WaitEvent&) {},
                       [](const Allocate&) {},
                       [](const Free&) {},
                   },
                   command.operation);
        return recorded;
    }

    std::optional<TimePoint> query(QueryTarget target) override {
        if (const auto* const point = std::get_if<const SyncPoint*>(&target)) {
            const std::optional<TimePoint> time = clock_.time_of(static_cast<const GpuSyncPoint&>(**point));
            if (time) completions_.collect();
            return time;
        }
        const CUresult result = gpu_->cuStreamQuery(GpuStream::handle_of(*std::get<Stream*>(target)));
        if (result == CUDA_ERROR_NOT_READY) return std::nullopt;
        after_wait(result);
        return std::chrono::steady_clock::now();
    }

    void wait(WaitTarget target) override {
        std::visit(Overloaded{
                       [&](const SyncPoint* point) {
                           if (CUevent event = event_of(*point)) after_wait(gpu_->cuEventSynchronize(event));
                       },
                       [&](Stream* stream) { after_wait(gpu_->cuStreamSynchronize(GpuStream::handle_of(*stream))); },
                       [&](WholeDevice) { after_wait(gpu_->cuCtxSynchronize()); },
                   },
                   target);
    }

    void drain() override {
        if (completions_.wait(kIdleTimeout)) wait(WholeDevice{});
    }

    DeviceError sticky_error() const override { return gpu_.sticky_error(); }
    DeviceOutput take_output() override { return {}; }  // The driver prints a kernel's output itself.

    void reset(ResetScope scope) override {
        // On a GPU a fault destroys the context and its memory, so the error cannot be cleared alone.
        if (scope == ResetScope::StickyError) return;
        const std::unique_lock lock(capture_mutex_);
        completions_.collect();
        completions_.abandon();
        gpu_.reset();
        memory_.forget_all();
    }

private:
    static CUevent event_of(const SyncPoint& point) { return static_cast<const GpuSyncPoint&>(point).event(); }

    void launch(CUstream stream, Command command) {
        const Launch& launch = *command.as<Launch>();
        if (!launch.analyses.plugins.empty())
            throw Failure(Failure::Kind::Unsupported,
                          "tracing and checking need the simulator, and the backend is cuda");
        if (launch.compare || launch.record) {
            const std::unique_lock lock(capture_mutex_);
            launches_.capture(stream, std::move(command));
        } else {
            const std::shared_lock lock(capture_mutex_);
            launches_.queue(stream, std::move(command));
        }
    }

    void call_host(CUstream stream, const HostCall& call) {
        using Pending = std::pair<GpuBackend*, HostCall>;
        const CUstreamCallback run = [](CUstream, CUresult status, void* data) {
            const std::unique_ptr<Pending> pending(static_cast<Pending*>(data));
            GpuBackend& self = *pending->first;
            self.gpu_.is_lost(status);
            self.listener_.on_host_call(self.ordinal(), pending->second);
        };
        const std::shared_lock lock(capture_mutex_);
        auto pending = std::make_unique<Pending>(this, call);
        if (gpu_.check(gpu_->cuStreamAddCallback(stream, run, pending.get(), 0), "queue a callback")) {
            static_cast<void>(pending.release());
            completions_.track(stream, {call});
        } else {
            // After a fault the driver queues nothing, but the listener is still owed its call.
            start_thread([&] { listener_.on_host_call(ordinal(), call); }).join();
        }
    }

    /// The driver's callbacks may not copy memory, so the submitting thread waits for the stream and runs the call.
    void call_library(Stream& stream, const LibraryCall& call, const HostLine& line) {
        wait(&stream);
        if (sticky_error() == DeviceError::None) gpu_.leave_error(listener_.on_library_call(ordinal(), call, line));
    }

    void wait_for_value(CUstream stream, const WaitValue& wait) {
        const auto condition = static_cast<unsigned>(wait.condition);
        gpu_.check(wait.bytes == sizeof(u32)
                       ? gpu_->cuStreamWaitValue32(stream, wait.address, static_cast<u32>(wait.value), condition)
                       : gpu_->cuStreamWaitValue64(stream, wait.address, wait.value, condition),
                   "wait for a value");
    }

    void after_wait(CUresult result) {
        gpu_.check(result, "wait for the GPU");
        completions_.collect();
    }

    Listener& listener_;
    /// A launch that is being compared or recorded holds this exclusively. All else that changes memory shares it.
    std::shared_mutex capture_mutex_;
    const std::shared_ptr<Gpu> shared_gpu_ = std::make_shared<Gpu>();  ///< Streams and sync points may outlive us.
    Gpu& gpu_ = *shared_gpu_;
    GpuMemory memory_{gpu_, capture_mutex_};
    Completions completions_{gpu_, listener_};
    GpuClock clock_{gpu_};
    Launches launches_;
};

}  // namespace
}  // namespace simt::backend::cuda

namespace simt::backend {

std::unique_ptr<Backend> make_gpu_backend(const GpuOptions& options, Listener& listener) {
    return std::make_unique<cuda::GpuBackend>(cuda::Driver::get().info_of(0), options, listener);
}

}  // namespace simt::backend
