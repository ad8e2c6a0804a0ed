#include "runtime/context.hpp"

#include <cstdio>
#include <utility>

#include "runtime/addresses.hpp"
#include "runtime/cuda_error.hpp"
#include "runtime/program.hpp"
#include "runtime/thread_state.hpp"

namespace simt::runtime {
namespace {

constexpr std::size_t kMaxKeptFindings = 16;

void write(const std::string& text, std::FILE* file) {
    if (text.empty()) return;
    std::fwrite(text.data(), 1, text.size(), file);
    std::fflush(file);
}

}  // namespace

Context::Context(std::unique_ptr<backend::Backend> backend, plugins::LaunchPolicy& policy, report::Recorder& recorder,
                 Objects& objects)
    : backend_(std::move(backend)),
      policy_(policy),
      recorder_(recorder),
      legacy_stream_(backend_->create_stream(backend::StreamKind::Legacy)),
      state_(objects) {
    settings_.pool = default_pool_;
}

void* Context::new_handle() {
    constexpr Address kFirst = 0x5157'0000'0000;  // Unlike the small numbers that an unset variable tends to hold.
    return pointer_at(kFirst + 16 * state_.handle_count++);
}

cudaMemPool_t Context::new_pool() {
    auto* const handle = static_cast<cudaMemPool_t>(new_handle());
    const auto pool = std::make_shared<Pool>();
    pool->device = ordinal();
    state_.pools.set(handle, pool);
    return handle;
}

StreamInfo Context::stream(cudaStream_t handle) {
    ThreadState& thread = this_thread();
    if (handle == nullptr) handle = thread.per_thread_default_stream ? cudaStreamPerThread : cudaStreamLegacy;
    if (handle == cudaStreamLegacy) return {.queue = legacy_stream_, .device = ordinal(), .is_legacy = true};
    if (handle == cudaStreamPerThread) {
        std::shared_ptr<backend::Stream>& own = thread.own_streams[ordinal()];
        if (!own) own = backend_->create_stream(backend::StreamKind::Blocking);
        return {own, ordinal()};
    }
    std::optional<StreamInfo> stream = state_.streams.find(handle);
    if (!stream) throw Misuse(cudaErrorInvalidResourceHandle, "the stream was never created, or has been destroyed");
    return *std::move(stream);
}

EventInfo Context::event(cudaEvent_t handle) const {
    std::optional<EventInfo> event = state_.events.find(handle);
    if (!event) throw Misuse(cudaErrorInvalidResourceHandle, "the event was never created, or has been destroyed");
    return *std::move(event);
}

void Context::check() {
    const cudaError_t error = code_of(backend_->sticky_error());
    if (error == cudaSuccess) return;
    has_thrown_sticky_error_ = true;
    throw CudaError(error);
}

void Context::flush_output() {
    const std::lock_guard lock(output_mutex_);
    const backend::DeviceOutput output = backend_->take_output();
    write(output.out, stdout);
    write(output.err, stderr);
}

bool Context::release(const backend::MemoryRange& range, HostLine freed_at) {
    state_.host_flags.erase(range.address);
    state_.allocations.remove(range.address);
    if (const auto pool = state_.pools_of_memory.find(range.address);
        pool && state_.pools_of_memory.erase(range.address))
        (*pool)->values[cudaMemPoolAttrUsedMemCurrent] -= range.size;
    return backend_->release(range.address, std::move(freed_at));
}

bool Context::release_after(std::shared_ptr<backend::Marker> marker, const backend::MemoryRange& range,
                            HostLine freed_at) {
    if (releasing_.find(range.address)) return false;
    state_.allocations.remove(range.address);
    releasing_.set(range.address, {std::move(marker), std::move(freed_at)});
    release_finished();
    return true;
}

void Context::release_finished() {
    for (const auto& [address, pending] : releasing_.all()) {
        if (!backend_->reached(*pending.first) || !releasing_.erase(address)) continue;
        if (const auto range = backend_->find(address)) release(*range, pending.second);
    }
}

bool Context::release_pending() {
    const auto all = releasing_.all();
    for (const auto& [address, pending] : all) backend_->synchronize(*pending.first);
    release_finished();
    return !all.empty();
}

void Context::keep_findings(const std::vector<Finding>& findings) {
    const std::lock_guard lock(findings_mutex_);
    for (const Finding& finding : findings) {
        if (findings_.size() < kMaxKeptFindings || finding.ended_launch) findings_.push_back(finding);
    }
}

std::vector<Finding> Context::take_findings() {
    const std::lock_guard lock(findings_mutex_);
    return std::exchange(findings_, {});
}

void Context::reset() {
    backend_->drain();
    flush_output();
    backend_->reset();
    ++reset_count_;
    has_thrown_sticky_error_ = false;
    const auto is_own = [&](const auto& object) { return object.device == ordinal(); };
    state_.streams.erase_if(is_own);
    state_.events.erase_if(is_own);
    state_.arrays.erase_if([&](const ArrayInfo& array) { return !backend_->find(array.texels.address); });
    state_.allocations.keep_only([&](Address address) { return backend_->find(address).has_value(); });
    state_.pools_of_memory.erase_if([&](const std::shared_ptr<Pool>& pool) {
        if (is_own(*pool)) pool->values[cudaMemPoolAttrUsedMemCurrent] = 0;
        return is_own(*pool);
    });
    // A graph does not know its device, and its kernels may be gone.
    state_.graphs.clear();
    state_.executables.clear();
    state_.captures.clear();
    releasing_.clear();
    settings_.limits.clear();
    settings_.device_flags = 0;
    settings_.cache_config = cudaFuncCachePreferNone;
    settings_.pool = default_pool_;
    take_findings();
    program().reload(*backend_);
}

}  // namespace simt::runtime
