// The calls by which a program registers its device code, before main() or when a library is loaded.
#include "api/cudart/compiler_hooks.hpp"
#include "api/cudart/entry.hpp"
#include "runtime/process.hpp"
#include "runtime/program.hpp"

using namespace simt::cudart;

namespace {

/// These hooks cannot return an error. Whatever fails to register is refused later, when it is used.
template <class Action>
void with_binary(void** handle, Action action) noexcept try {
    if (handle != nullptr) action(*reinterpret_cast<Program::Binary*>(handle));
} catch (...) {
    fail_call("registration");
}

}  // namespace

void** __cudaRegisterFatBinary(void* wrapper) try {
    return reinterpret_cast<void**>(&program().add_binary(wrapper));
} catch (...) {
    fail_call(__func__);
    return nullptr;
}

void __cudaRegisterFatBinaryEnd(void** binary) {
    // clang's host code reads managed variables without calling us first, so they need their initial values now.
    with_binary(binary, [](Program::Binary& unit) {
        if (!unit.in_place.empty()) program().load(current_context().backend(), unit);
    });
}

void __cudaSimtRegisterManagedSection(const char* begin, const char* end) try {
    if (begin != end) program().add_managed_section(begin, end);
} catch (...) {
    fail_call(__func__);
}

void __cudaUnregisterFatBinary(void** binary) {
    // In a forked child, a thread that no longer exists may hold the program's lock.
    if (Process::is_forked_child()) return;
    with_binary(binary, [](Program::Binary& unit) { program().retire(unit); });
}

void __cudaRegisterFunction(void** binary, const char* host_stub, char*, const char* name, int, uint3*, uint3*, dim3*,
                            dim3*, int*) {
    with_binary(binary, [&](Program::Binary& unit) { program().add_kernel(unit, host_stub, name); });
}

void __cudaRegisterVar(void** binary, char* host_shadow, char*, const char* name, int, size_t, int, int) {
    with_binary(binary, [&](Program::Binary& unit) { program().add_variable(unit, host_shadow, name); });
}

void __cudaRegisterManagedVar(void** binary, void** host_pointer, char*, const char* name, int, size_t bytes, int,
                              int) {
    with_binary(binary,
                [&](Program::Binary& unit) { program().add_managed_variable(unit, host_pointer, name, bytes); });
}

// nvcc's host code calls this before it first touches a managed variable.
char __cudaInitModule(void** binary) {
    bool loaded = false;
    with_binary(binary, [&](Program::Binary& unit) {
        program().load(current_context().backend(), unit);
        loaded = true;
    });
    return static_cast<char>(loaded);
}

// Nothing calls this now that simt has a driver, but a symbol that a release exported stays.
extern "C" [[gnu::visibility("default")]] void __cudaSimtDriverWanted() {}
