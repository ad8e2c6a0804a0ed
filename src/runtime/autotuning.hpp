// The launches with which an autotuner tries a configuration. They are timed and checked, but reports do not list them.
#pragma once

#include <string>

namespace simt::runtime {

/// This thread's launches are a trial until end_trial(), which it must call only after they have finished.
/// `configuration` is for findings to quote, and may be empty. Trials may nest. This does not start the runtime.
void begin_trial(std::string configuration);
void end_trial();

/// Whether this thread is in a trial.
bool is_in_trial();
/// The configuration of the latest trial. Any thread may ask.
std::string trial_configuration();

}  // namespace simt::runtime
