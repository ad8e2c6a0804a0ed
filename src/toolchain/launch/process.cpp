#include "toolchain/launch/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <optional>

#include "support/failure.hpp"
#include "support/text.hpp"

namespace simt::toolchain {
namespace {

constexpr std::array kStopSignals{SIGINT, SIGQUIT, SIGTERM, SIGHUP};

volatile std::sig_atomic_t child_id = 0;
volatile std::sig_atomic_t stop_signal = 0;

void forward_signal(int signal, siginfo_t* info, void* /*context*/) {
    stop_signal = signal;
    // A signal from the terminal, such as Ctrl-C, has already reached the child and must not be sent twice.
    if (child_id > 0 && (info->si_code != SI_KERNEL || signal == SIGHUP)) kill(child_id, signal);
}

/// Forwards termination signals to the child while it exists. They are blocked until the child's ID is known.
class SignalRelay {
public:
    SignalRelay() {
        stop_signal = 0;
        struct sigaction action {};
        action.sa_sigaction = forward_signal;
        action.sa_flags = SA_SIGINFO | SA_RESTART;
        for (const int signal : kStopSignals) sigaddset(&action.sa_mask, signal);
        sigprocmask(SIG_BLOCK, &action.sa_mask, &mask_);
        for (std::size_t i = 0; i < kStopSignals.size(); ++i) {
            sigaction(kStopSignals[i], nullptr, &previous_[i]);
            if (previous_[i].sa_handler != SIG_IGN) sigaction(kStopSignals[i], &action, nullptr);
        }
        // If simt's parent left SIGCHLD ignored, waitpid could not return the child's status.
        std::signal(SIGCHLD, SIG_DFL);
    }
    SignalRelay(const SignalRelay&) = delete;
    SignalRelay& operator=(const SignalRelay&) = delete;
    ~SignalRelay() { restore(); }

    void relay_to(pid_t child) const {
        child_id = child;
        sigprocmask(SIG_SETMASK, &mask_, nullptr);
    }

    void restore() const {
        for (std::size_t i = 0; i < kStopSignals.size(); ++i) sigaction(kStopSignals[i], &previous_[i], nullptr);
        relay_to(0);
    }

private:
    sigset_t mask_{};
    std::array<struct sigaction, kStopSignals.size()> previous_{};
};

/// An anonymous file in memory that collects a child's output.
class MemoryFile {
public:
    MemoryFile() : descriptor_(memfd_create("simt", MFD_CLOEXEC)) {
        if (descriptor_ < 0)
            throw Failure(Failure::Kind::System, fmt::format("cannot make a file: {}", std::strerror(errno)));
    }
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;
    ~MemoryFile() { close(descriptor_); }

    int descriptor() const { return descriptor_; }

    std::string content() const {
        std::string text(std::max<off_t>(lseek(descriptor_, 0, SEEK_END), 0), '\0');
        text.resize(std::max<ssize_t>(pread(descriptor_, text.data(), text.size(), 0), 0));
        return text;
    }

private:
    int descriptor_;
};

struct Capture {
    MemoryFile out;
    MemoryFile err;
};

[[noreturn]] void exec_in_child(const Command& command, const Capture* capture, const MemoryFile& start_error) {
    // If simt is killed, the child must die too: it may be running an endless kernel.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (capture != nullptr) {
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(capture->out.descriptor(), STDOUT_FILENO);
        dup2(capture->err.descriptor(), STDERR_FILENO);
    }
    for (const auto& [name, value] : command.environment) setenv(name.c_str(), value.c_str(), 1);
    std::vector<char*> arguments;
    for (const std::string& argument : command.arguments) arguments.push_back(const_cast<char*>(argument.c_str()));
    arguments.push_back(nullptr);
    execv(arguments[0], arguments.data());
    dprintf(start_error.descriptor(), "%s", std::strerror(errno));
    _exit(127);
}

ExitStatus run(const Command& command, const Capture* capture) {
    const auto cannot_start = [&](const std::string& cause) {
        return Failure(Failure::Kind::System, fmt::format("cannot start '{}': {}", command.arguments.front(), cause));
    };
    const MemoryFile start_error;
    const SignalRelay relay;
    const pid_t child = fork();
    if (child < 0) throw cannot_start(std::strerror(errno));
    if (child == 0) {
        relay.restore();
        exec_in_child(command, capture, start_error);
    }
    relay.relay_to(child);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (const std::string cause = start_error.content(); !cause.empty()) throw cannot_start(cause);
    return WIFSIGNALED(status) ? ExitStatus{child, 0, WTERMSIG(status)} : ExitStatus{child, WEXITSTATUS(status), 0};
}

}  // namespace

ExitStatus run_attached(const Command& command) { return run(command, nullptr); }

ToolResult run_tool(const Command& command) {
    const Capture capture;
    const ExitStatus status = run(command, &capture);
    if (stop_signal != 0) throw Interrupted{stop_signal};
    ToolResult result{status.code == 0 && status.signal == 0, capture.out.content(), capture.err.content(),
                      status.code};
    if (status.signal != 0) result.err += fmt::format("{}: {}\n", command.arguments.front(), strsignal(status.signal));
    return result;
}

std::string environment_value(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

std::string prepend_to_variable(const std::string& entry, const char* variable) {
    const std::string existing = environment_value(variable);
    return existing.empty() ? entry : entry + ':' + existing;
}

Arguments find_all_on_path(const std::string& name) {
    Arguments found;
    const std::string folders = environment_value("PATH");
    for (const std::string_view folder : split(folders, ':')) {
        const std::filesystem::path path = std::filesystem::path(folder) / name;
        std::error_code error;
        if (access(path.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(path, error)) {
            found.push_back(std::filesystem::absolute(path));
        }
    }
    return found;
}

std::string find_on_path(const std::string& name) {
    const Arguments found = find_all_on_path(name);
    return found.empty() ? "" : found.front();
}

}  // namespace simt::toolchain
