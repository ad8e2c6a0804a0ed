// What the runtime observes of each launch, and where the backends' news goes.
#pragma once

#include "backend/backend.hpp"

namespace simt::runtime {

/// Adds the analyses, comparison and time limit that the settings ask for. Call it just before submitting the launch.
void prepare_observation(backend::Launch& launch);

/// The listener of all backends. It records each launch's outcome, and runs the program's host functions.
backend::Listener& backend_listener();

}  // namespace simt::runtime
