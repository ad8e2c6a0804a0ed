#include "loader/audit/thunks.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

#include "loader/audit/installation.hpp"
#include "loader/hooks.hpp"

extern "C" void simt_bind_and_jump();
extern "C" void simt_jump_to_missing();

namespace simt::loader {
namespace {

constexpr int kFailureStatus = 2;

/// A thunk puts the address of its Binding in r11, and jumps to `target`. The assembly below knows the first three
/// fields by their offsets. A Binding lasts as long as the process.
struct Binding {
    std::atomic<void*> target;
    const char* name;
    std::atomic<void*> report_missing;
    Function function;
    const Binding* older;
};

std::atomic<const Binding*> newest_binding = nullptr;

[[noreturn]] void fail() {
    dprintf(STDERR_FILENO, "simt: error: cannot load simt's own library: %s\n", dlerror());
    _exit(kFailureStatus);
}

/// Loads one of simt's libraries beside the program. A plain dlopen() would load it into the loader's own namespace.
void* open_library(const char* name) {
    void* const library = dlmopen(LM_ID_BASE, InstalledFile(name).path(), RTLD_NOW);
    if (library == nullptr) fail();
    return library;
}

/// Whether the function belongs to the copy of its library that was called first. Wrappers keep one set of originals,
/// so if a process loads two releases of a library, the other runs unwrapped.
bool is_in_wrapped_copy(const Function& function) {
    static constinit std::array<std::atomic<const void*>, kMostLibraries> copies{};
    const void* first = nullptr;
    return copies[function.library - nvidia_libraries().data()].compare_exchange_strong(first, function.copy) ||
           first == function.copy;
}

void* find_original(const char* name) {
    for (const Binding* binding = newest_binding; binding != nullptr; binding = binding->older) {
        const Function& function = binding->function;
        if (function.original != nullptr && function.name == name && is_in_wrapped_copy(function))
            return function.original;
    }
    return nullptr;
}

void* find_wrapper(const Function& function) {
    void* const wrappers = open_library(function.library->replacement);
    const auto wrap = reinterpret_cast<decltype(&simt_wrap_function)>(dlsym(wrappers, "simt_wrap_function"));
    void* const wrapper =
        wrap != nullptr && is_in_wrapped_copy(function) ? wrap(function.name.data(), find_original) : nullptr;
    return wrapper != nullptr ? wrapper : function.original;
}

void* find_replacement(const Function& function) {
    if (function.library->replacement == nullptr) return nullptr;
    void* const library = open_library(function.library->replacement);
    const char* const name = function.name.data();
    void* const versioned =
        function.symbol_version != nullptr ? dlvsym(library, name, function.symbol_version) : nullptr;
    return versioned != nullptr ? versioned : dlsym(library, name);
}

}  // namespace

/// Sets a Binding's target. Threads that race here all store the same values.
extern "C" [[gnu::used]] void simt_bind(void* address) {
    Binding& binding = *static_cast<Binding*>(address);
    const Function& function = binding.function;
    void* target = function.original != nullptr ? find_wrapper(function) : find_replacement(function);
    if (target == nullptr) {
        binding.report_missing = dlsym(open_library(kRuntimeLibrary), "simt_missing_function");
        target = reinterpret_cast<void*>(simt_jump_to_missing);
    }
    binding.target = target;
}

void write_thunk(void* code, const Function& function) {
    char* const name = strndup(function.name.data(), function.name.size());
    void* const memory = std::malloc(sizeof(Binding));
    if (name == nullptr || memory == nullptr) std::abort();
    auto* const binding =
        new (memory) Binding{reinterpret_cast<void*>(simt_bind_and_jump), name, nullptr, function, newest_binding};
    binding->function.name = name;
    newest_binding = binding;

    struct [[gnu::packed]] Thunk {
        unsigned char move_to_r11[2] = {0x49, 0xbb};
        const Binding* binding;
        unsigned char jump_through_r11[3] = {0x41, 0xff, 0x23};
    };
    static_assert(sizeof(Thunk) <= kThunkBytes);
    const Thunk thunk{.binding = binding};
    std::memcpy(code, &thunk, sizeof thunk);
}

}  // namespace simt::loader

// Both leave by a jump, so the target sees the caller's own arguments and return address.
asm(R"(
    .pushsection .text
    .hidden simt_bind_and_jump, simt_jump_to_missing
    .globl simt_bind_and_jump, simt_jump_to_missing
simt_bind_and_jump:
    .irp register, rdi, rsi, rdx, rcx, r8, r9, r11
    push %\register
    .endr
    sub $128, %rsp
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups %xmm\n, 16 * \n(%rsp)
    .endr
    mov %r11, %rdi
    call simt_bind
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups 16 * \n(%rsp), %xmm\n
    .endr
    add $128, %rsp
    .irp register, r11, r9, r8, rcx, rdx, rsi, rdi
    pop %\register
    .endr
    jmp *(%r11)
simt_jump_to_missing:
    mov 8(%r11), %rdi
    jmp *16(%r11)
    .popsection
)");
