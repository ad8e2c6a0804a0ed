// A part of a run that has its own verb, options and report, such as Python's `with simt.trace():`.
#pragma once

#include <string>

#include "backend/command.hpp"
#include "plugins/launch_policy.hpp"
#include "report/collect/recorder.hpp"

namespace simt::runtime {

/// Covers the work of all threads from its construction until close(). Scopes may overlap. A launch then gets the
/// analyses of the run and of every open scope, and each report takes the results that it asked for.
class Scope {
public:
    /// Waits for earlier work. `settings.journal` must name an empty folder. Throws a Failure on a real GPU.
    explicit Scope(const options::Settings& settings);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

    /// Waits for the scope's work. It clears a sticky error, so that one faulty kernel does not fail all later scopes.
    report::RunReport close();

    const options::Settings& settings() const { return policy_.settings(); }
    const std::string& device_id() const { return device_id_; }

private:
    void leave();

    const std::string device_id_;
    plugins::LaunchPolicy& policy_;
    report::Recorder recorder_;
};

/// Adds what the open scopes want to a launch that has the run's own analyses. `kernel` is as for LaunchPolicy::plan().
void observe_for_scopes(backend::Launch& launch, const std::string& kernel);

bool has_open_scope();

/// Whether kernels record which bytes they write at present. Otherwise shadow memory may be out of date.
bool are_writes_tracked();

}  // namespace simt::runtime
