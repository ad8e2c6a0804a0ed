#pragma once

#include <driver_types.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "backend/backend.hpp"
#include "plugins/launch_policy.hpp"
#include "report/collect/recorder.hpp"
#include "runtime/objects.hpp"

namespace simt::runtime {

/// One device. Any thread may use it.
class Context {
public:
    /// These go back to their defaults at a reset.
    struct Settings {
        SharedMap<cudaLimit, std::size_t> limits;  ///< Those that the program has set.
        std::atomic<unsigned> device_flags = 0;
        std::atomic<cudaFuncCache> cache_config = cudaFuncCachePreferNone;
        std::atomic<cudaMemPool_t> pool = nullptr;
    };

    Context(std::unique_ptr<backend::Backend> backend, plugins::LaunchPolicy& policy, report::Recorder& recorder,
            Objects& objects);

    u32 ordinal() const { return backend_->ordinal(); }
    backend::Backend& backend() { return *backend_; }
    const device::Description& device() const { return backend_->description(); }
    plugins::LaunchPolicy& policy() { return policy_; }
    report::Recorder& recorder() { return recorder_; }
    Objects& state() { return state_; }
    Settings& settings() { return settings_; }

    /// A handle for any object. None is ever reused, so a stale one is refused instead of hitting another.
    void* new_handle();
    cudaMemPool_t new_pool();
    cudaMemPool_t default_pool() const { return default_pool_; }
    /// Also understands the default streams. Both throw a CudaError for a bad handle.
    StreamInfo stream(cudaStream_t handle);
    EventInfo event(cudaEvent_t handle) const;

    /// Throws the sticky error, if a kernel has left one.
    void check();
    bool has_thrown_sticky_error() const { return has_thrown_sticky_error_; }
    void flush_output();

    /// Waits for a stream, a marker or, with no argument, the device. Then flushes output, and checks.
    template <class... What>
    void synchronize(What&... what) {
        backend_->synchronize(what...);
        flush_output();
        release_finished();
        check();
    }

    /// Frees memory at once. False if that has been done.
    bool release(const backend::MemoryRange& range, HostLine freed_at);
    /// Frees it when release_finished() finds the marker reached. False if that has been asked for already.
    bool release_after(std::shared_ptr<backend::Marker> marker, const backend::MemoryRange& range, HostLine freed_at);
    void release_finished();
    /// Waits for those markers. False if there are none.
    bool release_pending();

    /// Holds the first few findings of launches that nobody waits for, until simt::synchronize() takes them.
    void keep_findings(const std::vector<Finding>& findings);
    std::vector<Finding> take_findings();

    void reset();
    /// Memory that was allocated at another count is gone.
    u64 reset_count() const { return reset_count_; }

private:
    const std::unique_ptr<backend::Backend> backend_;
    plugins::LaunchPolicy& policy_;
    report::Recorder& recorder_;
    const std::shared_ptr<backend::Stream> legacy_stream_;
    Objects& state_;
    Settings settings_;
    cudaMemPool_t default_pool_ = new_pool();
    SharedMap<Address, std::pair<std::shared_ptr<backend::Marker>, HostLine>> releasing_;
    std::atomic<u64> reset_count_ = 0;
    std::atomic<bool> has_thrown_sticky_error_ = false;
    std::mutex output_mutex_;
    std::mutex findings_mutex_;
    std::vector<Finding> findings_;
};

}  // namespace simt::runtime
