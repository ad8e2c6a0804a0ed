#include "runtime/process.hpp"

#include <pthread.h>

#include <algorithm>

#include "backend/gpu/gpu_backend.hpp"
#include "runtime/host_access.hpp"
#include "runtime/interrupts.hpp"
#include "runtime/thread_state.hpp"

// The library is linked with --wrap=__cxa_atexit, so that none of its static objects is ever destroyed: the program's
// static destructors call it, and its threads run, while exit() goes on.
extern "C" int __real___cxa_atexit(void (*function)(void*), void* argument, void* library);
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }
// The last std::ios_base::Init to be destroyed flushes the program's std::cout, so the library must hold none. Xbyak
// brings one in builds without NDEBUG.
extern "C" void __wrap__ZNSt8ios_base4InitC1Ev(void* /*object*/) {}

namespace simt::runtime {
namespace {

std::atomic<Process*> started = nullptr;
std::atomic<bool> forked = false;
std::atomic<std::optional<Backend>> chosen_backend;

// Runs before the destructors of the objects that existed at the first call, which queued work may still use.
void drain_at_exit(void* /*argument*/) {
    if (Process* process = Process::if_started()) process->drain();
}

// Runs after all the program's destructors.
[[gnu::destructor]] void finish_at_exit() {
    if (Process* process = Process::if_started()) process->finish();
}

}  // namespace

Process::Process() {
    const plugins::Registry& registry = plugins::Registry::built_in();
    options::Settings settings;
    std::vector<std::unique_ptr<backend::Backend>> backends;
    try {
        settings = options::settings_from_environment();
        checks_ = settings.mode == options::Mode::Check;
        if (const std::optional<Backend> chosen = chosen_backend) settings.backend = chosen;
        policy_.emplace(registry, settings);
        const backend::SimulatorOptions options{settings.jobs, settings.seed, settings.vector_unit,
                                                policy_->tracks_writes(), policy_->models_time()};
        if (settings.uses_gpu()) {
            backends.push_back(backend::make_gpu_backend({options, settings.recording_parts}));
        } else {
            backends = backend::make_simulators(device::load(settings.device), settings.gpus, options);
        }
    } catch (const Failure&) {
        failure_ = std::current_exception();
    }
    if (!policy_) policy_.emplace(registry, settings);
    recorder_.emplace(settings, backends.empty() ? settings.device : backends[0]->description().id,
                      registry.sections(settings));
    unread_errors_.emplace(*recorder_);
    for (auto& backend : backends) contexts_.emplace_back(std::move(backend), *policy_, *recorder_, objects_);

    __real___cxa_atexit(drain_at_exit, nullptr, nullptr);
    pthread_atfork(nullptr, nullptr, [] { forked = true; });
    started = this;
    if (!settings.journal.empty() && !contexts_.empty() && !settings.uses_gpu()) watch_interrupts();
    if (!checks_ || contexts_.empty()) return;
    watch_segmentation_faults(
        [](Address address) { return !forked && is_off_limits_to_host(started.load()->contexts_.front(), address); },
        [](Address address, const CallSite& site, bool is_fatal) {
            started.load()->report_host_access(address, site, is_fatal);
        });
}

Process& Process::get() {
    static Process process;
    return process;
}

bool Process::choose_backend(Backend backend) {
    chosen_backend = backend;
    return get().policy_->settings().uses_gpu() == (backend == Backend::Cuda);
}

Process* Process::if_started() { return forked ? nullptr : started.load(); }

bool Process::is_forked_child() { return forked; }

Context& Process::context() { return context(this_thread().device); }

Context& Process::context(int device) {
    // As on a GPU. The backend's threads stay with the parent, and a callback that waited would wait for itself.
    require(!forked, cudaErrorInitializationError);
    require(!this_thread().in_callback, cudaErrorNotPermitted);
    if (contexts_.empty()) std::rethrow_exception(failure_);
    require(device >= 0 && device < std::ssize(contexts_), cudaErrorInvalidDevice);
    return contexts_[static_cast<std::size_t>(device)];
}

void Process::drain() noexcept {
    try {
        for (Context& context : contexts_) {
            if (!this_thread().in_callback) context.backend().drain();
            context.flush_output();
        }
    } catch (const std::exception& error) {
        recorder_->failure(error.what());
    }
}

void Process::report_host_access(Address address, const CallSite& site, bool is_fatal) noexcept try {
    recorder_->finding(explain_host_access(contexts_.front(), address, site));
    if (!is_fatal) return;
    unread_errors_->report();
    recorder_->finish();
} catch (const std::exception& error) {
    recorder_->failure(error.what());
}

void Process::finish() noexcept {
    drain();
    unread_errors_->report();
    // After a kernel's fault every free fails, so nothing can be said of what the program meant to free.
    const auto is_sound = [](Context& context) {
        return context.backend().sticky_error() == backend::DeviceError::None;
    };
    if (std::ranges::all_of(contexts_, is_sound)) {
        for (const Finding& leak : objects_.allocations.leaks()) recorder_->finding(leak);
    }
    recorder_->finish();
}

}  // namespace simt::runtime
