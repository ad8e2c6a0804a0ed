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

Context::Context(std::unique_ptr<backend::Backend> backend, report::Recorder& recorder)
    : backend_(std::move(backend)),
      recorder_(recorder),
      legacy_stream_(backend_->create_stream(backend::StreamKind::Legacy)) {}

void* Context::new_handle() {
    constexpr Address kFirst = 0x5157'0000'0000;  // Unlike the small numbers that an unset variable tends to hold.
    return pointer_at(kFirst + 16 * handle_count_++);
}

StreamInfo Context::stream(cudaStream_t handle) {
    ThreadState& thread = this_thread();
    if (handle == nullptr) handle = thread.per_thread_default_stream ? cudaStreamPerThread : cudaStreamLegacy;
    if (handle == cudaStreamLegacy) return {legacy_stream_};
    if (handle == cudaStreamPerThread) {
        if (!thread.own_stream) thread.own_stream = backend_->create_stream(backend::StreamKind::Blocking);
        return {thread.own_stream};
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
    state_.streams.clear();
    state_.events.clear();
    state_.host_flags.clear();
    state_.limits.clear();
    state_.allocations.clear();
    state_.device_flags = 0;
    state_.cache_config = cudaFuncCachePreferNone;
    take_findings();
    program().reload(*backend_);
}

}  // namespace simt::runtime
