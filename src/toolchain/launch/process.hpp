// Child processes. No shell is involved: each argument arrives as it is.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace simt::toolchain {

using Arguments = std::vector<std::string>;

inline void append(Arguments& to, const Arguments& more) { to.insert(to.end(), more.begin(), more.end()); }

struct Command {
    Arguments arguments;                             ///< The first is the program's path.
    std::map<std::string, std::string> environment;  ///< Laid over ours.
};

struct ExitStatus {
    long process_id = 0;
    int code = 0;
    int signal = 0;  ///< The one that killed it, or 0.
};

/// Runs a command on our stdin, stdout and stderr. A signal that asks us to stop meanwhile is passed on to it instead.
/// Throws a Failure if it cannot be started.
ExitStatus run_attached(const Command& command);

struct ToolResult {
    bool succeeded = false;
    std::string out;
    std::string err;
    int code = 0;
};

/// The user stopped a tool. Whoever catches this should end by the same signal.
struct Interrupted {
    int signal = 0;
};

/// Runs a command with no input, and keeps its output. Throws Interrupted, or a Failure if it cannot be started.
ToolResult run_tool(const Command& command);

/// The variable's value, or empty.
std::string environment_value(const char* name);

/// The path of the first program of that name on PATH, or empty.
std::string find_on_path(const std::string& name);
/// All of them, in order.
Arguments find_all_on_path(const std::string& name);

}  // namespace simt::toolchain
