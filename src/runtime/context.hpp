#pragma once

#include <driver_types.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "backend/backend.hpp"
#include "report/recorder.hpp"
#include "runtime/allocations.hpp"
#include "runtime/shared_map.hpp"

namespace simt::runtime {

struct StreamInfo {
    std::shared_ptr<backend::Stream> queue;
    unsigned flags = 0;
    int priority = 0;
};

struct EventInfo {
    unsigned flags = 0;
    std::shared_ptr<backend::Marker> marker;  ///< Null until the event is recorded.
};

/// The device and what the program has made on it. Any thread may use it.
class Context {
public:
    /// All of this goes at a reset.
    struct State {
        SharedMap<cudaStream_t, StreamInfo> streams;
        SharedMap<cudaEvent_t, EventInfo> events;
        SharedMap<Address, unsigned> host_flags;   ///< Of pinned and registered memory, by its start.
        SharedMap<cudaLimit, std::size_t> limits;  ///< Those that the program has set.
        Allocations allocations;                   ///< Only kept under `check`.
        std::atomic<unsigned> device_flags = 0;
        std::atomic<cudaFuncCache> cache_config = cudaFuncCachePreferNone;
    };

    Context(std::unique_ptr<backend::Backend> backend, report::Recorder& recorder);

    backend::Backend& backend() { return *backend_; }
    const device::Description& device() const { return backend_->description(); }
    report::Recorder& recorder() { return recorder_; }
    State& state() { return state_; }

    /// A value for a stream or an event. None is ever reused, so a stale one is refused instead of hitting another.
    void* new_handle();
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
        check();
    }

    /// Holds the first few findings of launches that nobody waits for, until simt::synchronize() takes them.
    void keep_findings(const std::vector<Finding>& findings);
    std::vector<Finding> take_findings();

    void reset();
    /// Memory that was allocated at another count is gone.
    u64 reset_count() const { return reset_count_; }

private:
    const std::unique_ptr<backend::Backend> backend_;
    report::Recorder& recorder_;
    const std::shared_ptr<backend::Stream> legacy_stream_;
    State state_;
    std::atomic<u64> handle_count_ = 0;
    std::atomic<u64> reset_count_ = 0;
    std::atomic<bool> has_thrown_sticky_error_ = false;
    std::mutex output_mutex_;
    std::mutex findings_mutex_;
    std::vector<Finding> findings_;
};

}  // namespace simt::runtime
