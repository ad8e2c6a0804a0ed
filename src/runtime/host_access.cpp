#include "runtime/host_access.hpp"

#include <fmt/core.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

#include "runtime/objects.hpp"
#include "support/text.hpp"

namespace simt::runtime {
namespace {

struct Fault {
    Address address = 0;
    HostLine line;
};

FaultFilter the_filter = nullptr;
FaultListener the_listener = nullptr;
struct sigaction previous_action {};

// The handler may run on the program's small signal stack, so the listener gets a large one. Threads take turns on it.
std::atomic<pid_t> listening_thread = 0;
Fault current_fault;
ucontext_t handler_context;
ucontext_t listener_context;
std::array<std::byte, 1 << 20> listener_stack;

bool program_has_handler() { return previous_action.sa_handler != SIG_DFL && previous_action.sa_handler != SIG_IGN; }

// This is not async-signal-safe, and need not be. The signal comes from a load or store through the program's own bad
// pointer. At that moment neither the allocator nor the runtime holds a lock, and stdio's locks are recursive.
void tell_listener(Address address) {
    const pid_t self = gettid();
    if (listening_thread == self) return;  // The listener itself has crashed.
    for (pid_t nobody = 0; !listening_thread.compare_exchange_weak(nobody, self); nobody = 0) usleep(1000);
    current_fault = {address, HostLine::capture()};
    getcontext(&listener_context);
    listener_context.uc_stack = {.ss_sp = listener_stack.data(), .ss_size = listener_stack.size()};
    listener_context.uc_link = &handler_context;
    makecontext(
        &listener_context, [] { the_listener(current_fault.address, current_fault.line, !program_has_handler()); }, 0);
    swapcontext(&handler_context, &listener_context);
    listening_thread = 0;
}

void on_segmentation_fault(int signal, siginfo_t* info, void* context) {
    const int saved_errno = errno;
    const bool was_sent = info->si_code <= 0;
    if (!was_sent && the_filter(address_of(info->si_addr))) tell_listener(address_of(info->si_addr));
    errno = saved_errno;

    if (!program_has_handler()) {
        if (was_sent && previous_action.sa_handler == SIG_IGN) return;
        std::signal(signal, SIG_DFL);  // On return, the instruction faults again.
        if (was_sent) std::raise(signal);
    } else if ((previous_action.sa_flags & SA_SIGINFO) != 0) {
        previous_action.sa_sigaction(signal, info, context);
    } else {
        previous_action.sa_handler(signal);
    }
}

}  // namespace

void watch_segmentation_faults(FaultFilter filter, FaultListener listener) {
    the_filter = filter;
    the_listener = listener;
    sigaction(SIGSEGV, nullptr, &previous_action);
    struct sigaction action = previous_action;  // The program's handler keeps its mask and flags.
    action.sa_sigaction = on_segmentation_fault;
    action.sa_flags |= SA_SIGINFO;
    sigaction(SIGSEGV, &action, nullptr);
}

bool is_off_limits_to_host(Context& context, Address address) {
    return context.memory().is_device_address(address) ||
           context.objects().allocation_log.was_freed_host_memory(address);
}

Finding explain_host_access(Context& context, Address address, const HostLine& line) {
    const backend::DeviceMemory& memory = context.memory();
    const std::string where = fmt::format("\nAddress {} is {}.", hex(address), memory.describe(address));
    if (!memory.is_device_address(address)) {
        return {.kind = FindingKind::UseAfterFree,
                .message = "host code used managed or pinned memory that has been freed" + where,
                .locations = line.locations()};
    }
    // free() reads the header that the C library keeps just before each of its own blocks.
    const bool looks_like_free = !memory.find(address) && memory.find(address + 2 * sizeof(void*));
    return {.kind = FindingKind::HostAccess,
            .message =
                fmt::format("host code touched device memory{}\n{}", where,
                            looks_like_free ? "Memory from cudaMalloc is given back with cudaFree, not free or delete."
                                            : "Only kernels may use it. Copy it with cudaMemcpy, or allocate it with "
                                              "cudaMallocManaged."),
            .locations = line.locations()};
}

}  // namespace simt::runtime
