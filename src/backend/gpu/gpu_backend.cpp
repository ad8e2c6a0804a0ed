#include "backend/gpu/gpu_backend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <shared_mutex>

#include "backend/gpu/gpu_module.hpp"
#include "backend/gpu/gpu_streams.hpp"
#include "backend/gpu/launches.hpp"
#include "backend/sim/simulated_module.hpp"
#include "memory/describe.hpp"
#include "support/failure.hpp"
#include "support/thread.hpp"

namespace simt::backend::cuda {
namespace {

constexpr std::pair<std::string_view, CUlimit> kLimits[] = {
    {"StackSize", CU_LIMIT_STACK_SIZE},
    {"PrintfFifoSize", CU_LIMIT_PRINTF_FIFO_SIZE},
    {"MallocHeapSize", CU_LIMIT_MALLOC_HEAP_SIZE},
};

class GpuBackend final : public Backend {
public:
    GpuBackend(const GpuFacts& facts, const GpuOptions& options)
        : description_(describe_gpu(facts)), launches_(gpu_, memory_, completions_, facts, options) {}

    const device::Description& description() const override { return description_; }

    u64 create_texture(const device::Texture& /*texture*/) override {
        throw Failure(Failure::Kind::Unsupported,
                      "the cuda backend does not have textures or surfaces; the simulator does");
    }

    std::shared_ptr<Module> load_module(std::string_view ptx, const ManagedHomes& homes) override {
        if (!homes.on_host.empty())
            throw Failure(Failure::Kind::Unsupported,
                          "on the cuda backend, __managed__ variables need nvcc: --compiler nvcc");
        const std::shared_lock lock(capture_mutex_);
        return std::make_shared<GpuModule>(ptx, gpu_, memory_, description_);
    }

    bool set_limit(std::string_view name, u64 value) override {
        const auto* const known = std::ranges::find(kLimits, name, &std::pair<std::string_view, CUlimit>::first);
        const CUresult result = known == std::end(kLimits) ? CUDA_SUCCESS : gpu_->cuCtxSetLimit(known->second, value);
        if (result != CUDA_ERROR_INVALID_VALUE) gpu_.check(result, fmt::format("set cudaLimit{}", name));
        return result != CUDA_ERROR_INVALID_VALUE;
    }

    std::optional<Address> allocate(MemoryKind kind, u64 size, const void* stored_at, HostLine made_at) override {
        const std::shared_lock lock(capture_mutex_);
        return memory_.allocate(kind, size, stored_at, std::move(made_at));
    }

    bool register_host(void* memory, u64 size) override { return memory_.register_host(memory, size); }
    void declare_elements(Address address, ElementType type) override { memory_.declare_elements(address, type); }

    bool release(Address address, HostLine freed_at) override {
        const std::shared_lock lock(capture_mutex_);
        return memory_.release(address, std::move(freed_at));
    }

    std::optional<MemoryRange> find(Address address) const override {
        const auto allocation = memory_.table().find(address);
        return allocation ? std::optional(range_of(*allocation)) : std::nullopt;
    }

    bool is_device_address(Address address) const override {
        const std::optional<MemoryRange> range = find(address);
        return range && !range->host_visible;
    }

    std::string describe(Address address) const override { return memory::describe(memory_.table(), address); }
    std::string unset_pointer_hint() const override { return memory::unset_pointer_hint(memory_.table()); }

    u64 free_memory_bytes() const override {
        std::size_t free = 0;
        std::size_t total = 0;
        gpu_.check(gpu_->cuMemGetInfo(&free, &total), "measure free memory");
        return free;
    }

    std::shared_ptr<Stream> create_stream(StreamKind kind) override {
        return std::make_shared<GpuStream>(shared_gpu_, kind);
    }

    void launch(Stream& stream, Launch launch) override {
        if (!launch.analyses.plugins.empty())
            throw Failure(Failure::Kind::Unsupported,
                          "tracing and checking need the simulator, and the backend is cuda");
        if (launch.compare || launch.record) {
            const std::unique_lock lock(capture_mutex_);
            launches_.capture(GpuStream::handle_of(stream), std::move(launch));
        } else {
            const std::shared_lock lock(capture_mutex_);
            launches_.queue(GpuStream::handle_of(stream), std::move(launch));
        }
    }

    void copy(Stream& stream, Pitched to, Pitched from, Extent extent, std::shared_ptr<void> keep_alive) override {
        const std::shared_lock lock(capture_mutex_);
        memory_.copy(GpuStream::handle_of(stream), to, from, extent);
        if (keep_alive) completions_.after_other_work(GpuStream::handle_of(stream), [keep_alive](DeviceError, bool) {});
    }

    void fill(Stream& stream, Pitched to, u8 value, Extent extent) override {
        const std::shared_lock lock(capture_mutex_);
        memory_.fill(GpuStream::handle_of(stream), to, value, extent);
    }

    void call_host(Stream& stream, std::function<void()> function) override {
        struct Call {
            Gpu& gpu;
            std::function<void()> function;
        };
        const CUstreamCallback run = [](CUstream, CUresult status, void* data) {
            const std::unique_ptr<Call> call(static_cast<Call*>(data));
            call->gpu.is_lost(status);
            call->function();
        };
        const std::shared_lock lock(capture_mutex_);
        auto call = std::make_unique<Call>(Call{gpu_, std::move(function)});
        if (gpu_.check(gpu_->cuStreamAddCallback(GpuStream::handle_of(stream), run, call.get(), 0),
                       "queue a callback")) {
            static_cast<void>(call.release());
            completions_.after_other_work(GpuStream::handle_of(stream));
        } else {
            start_thread(call->function).join();
        }
    }

    void wait_for(Stream& stream, std::shared_ptr<Marker> marker) override {
        if (CUevent event = static_cast<const GpuMarker&>(*marker).event()) {
            gpu_.check(gpu_->cuStreamWaitEvent(GpuStream::handle_of(stream), event, 0), "wait for an event");
        }
    }

    std::shared_ptr<Marker> mark(Stream& stream) override {
        return std::make_shared<GpuMarker>(shared_gpu_, GpuStream::handle_of(stream));
    }

    std::optional<TimePoint> reached(const Marker& marker) override {
        const std::optional<TimePoint> time = clock_.reached(static_cast<const GpuMarker&>(marker));
        if (time) completions_.collect();
        return time;
    }

    bool idle(Stream& stream) override {
        const CUresult result = gpu_->cuStreamQuery(GpuStream::handle_of(stream));
        if (result != CUDA_ERROR_NOT_READY) waited(result);
        return result != CUDA_ERROR_NOT_READY;
    }

    void synchronize(const Marker& marker) override {
        if (CUevent event = static_cast<const GpuMarker&>(marker).event()) waited(gpu_->cuEventSynchronize(event));
    }
    void synchronize(Stream& stream) override { waited(gpu_->cuStreamSynchronize(GpuStream::handle_of(stream))); }
    void synchronize() override { waited(gpu_->cuCtxSynchronize()); }

    DeviceError sticky_error() const override { return gpu_.sticky_error(); }
    void clear_error() override {}                      // A fault has destroyed the context, and its memory.
    DeviceOutput take_output() override { return {}; }  // The driver writes it itself.

    void reset() override {
        const std::unique_lock lock(capture_mutex_);
        completions_.collect();
        completions_.abandon();
        gpu_.reset();
        memory_.forget_all();
    }

    void drain() override {
        if (completions_.wait(kPatience)) synchronize();
    }

private:
    void waited(CUresult result) {
        gpu_.check(result, "wait for the GPU");
        completions_.collect();
    }

    const device::Description description_;
    const std::shared_ptr<Gpu> shared_gpu_ = std::make_shared<Gpu>();  ///< Streams and markers may outlive us.
    Gpu& gpu_ = *shared_gpu_;
    GpuMemory memory_{gpu_};
    Completions completions_{gpu_};
    GpuClock clock_{gpu_};
    Launches launches_;
    std::shared_mutex capture_mutex_;  ///< A captured launch holds it alone.
};

}  // namespace
}  // namespace simt::backend::cuda

namespace simt::backend {

std::unique_ptr<Backend> make_gpu_backend(const GpuOptions& options) {
    return std::make_unique<cuda::GpuBackend>(cuda::Driver::get().facts_of(0), options);
}

}  // namespace simt::backend
