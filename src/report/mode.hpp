#pragma once

namespace simt::report {

/// What to look for while the program runs. Each is a verb of the command, and a value of SIMT_MODE.
enum class Mode { Run, Trace, Check };

constexpr const char* mode_name(Mode mode) {
    switch (mode) {
        case Mode::Run: return "run";
        case Mode::Trace: return "trace";
        case Mode::Check: return "check";
    }
    return "unknown";
}

}  // namespace simt::report
