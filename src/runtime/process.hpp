// The library's life in its host process: it starts at the first call, and finishes at exit.
#pragma once

#include <deque>
#include <exception>
#include <optional>

#include "runtime/context.hpp"
#include "runtime/unread_errors.hpp"

namespace simt::runtime {

class Process {
public:
    /// Never destroyed, so static destructors may use it.
    static Process& get();
    /// Starts on `backend`, whatever the environment says. False if it had started on the other.
    static bool choose_backend(Backend backend);
    /// Null if no call has needed the device yet, and in a forked child.
    static Process* if_started();
    /// Whether this process was forked from one that had started.
    static bool is_forked_child();

    /// That of this thread's device. Throws if the settings were bad, in a stream's callback, and in a child forked
    /// after the start.
    Context& context();
    /// Also throws if there is no such device.
    Context& context(int device);
    std::deque<Context>& contexts() { return contexts_; }
    /// Context::reset_count() of a device, for callers that context() would refuse.
    u64 reset_count(int device) const { return contexts_.at(device).reset_count(); }
    report::Recorder& recorder() { return *recorder_; }
    UnreadErrors& unread_errors() { return *unread_errors_; }
    /// Whether every kind of fault is looked for.
    bool checks() const { return checks_; }

    /// Lets queued work finish and writes its output.
    void drain() noexcept;
    /// The last thing before the process ends.
    void finish() noexcept;

private:
    Process();

    void report_host_access(Address address, const CallSite& site, bool is_fatal) noexcept;

    std::exception_ptr failure_;
    bool checks_ = false;
    std::optional<plugins::LaunchPolicy> policy_;
    std::optional<report::Recorder> recorder_;
    std::optional<UnreadErrors> unread_errors_;
    Objects objects_;
    std::deque<Context> contexts_;
};

}  // namespace simt::runtime
