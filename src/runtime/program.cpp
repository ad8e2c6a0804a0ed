#include "runtime/program.hpp"

#include <utility>

#include "ptx/fat_binary.hpp"
#include "runtime/addresses.hpp"
#include "runtime/cuda_error.hpp"
#include "support/text.hpp"

namespace simt::runtime {
namespace {

/// Calls `attempt` unless it has thrown a Failure before, which is then thrown again.
template <class Attempt>
void try_once(std::exception_ptr& failure, Attempt attempt) {
    if (failure) std::rethrow_exception(failure);
    try {
        attempt();
    } catch (const Failure&) {
        failure = std::current_exception();
        throw;
    }
}

}  // namespace

device::KernelLimits LoadedKernel::limits() const {
    const backend::Kernel::Attributes& attributes = code->attributes();
    return {attributes.static_shared_bytes, settings.max_dynamic_shared_bytes, attributes.max_threads,
            attributes.required_block};
}

Program::Binary& Program::add_binary(const void* wrapper) {
    const std::lock_guard lock(mutex_);
    Binary*& binary = live_binaries_[wrapper];
    if (binary == nullptr) binary = &binaries_.emplace_back(Binary{.wrapper = wrapper});
    return *binary;
}

void Program::add_kernel(Binary& binary, const void* host_stub, const char* name) {
    const std::lock_guard lock(mutex_);
    KernelEntry& entry = kernels_[host_stub];
    if (entry.symbol.binary != &binary) entry = {.symbol = {&binary, name}};
}

void Program::add_variable(Binary& binary, const void* host_shadow, const char* name) {
    const std::lock_guard lock(mutex_);
    variables_[host_shadow] = {&binary, name};
}

void Program::add_managed_variable(Binary& binary, void** host_pointer, const char* name, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    binary.managed.emplace_back(name, host_pointer);
    // Host code goes through the pointer even if the module fails to load.
    *host_pointer = stand_ins_.emplace_back(bytes).data();
}

void Program::retire(Binary& binary) {
    const std::lock_guard lock(mutex_);
    binary.managed.clear();
    live_binaries_.erase(binary.wrapper);  // Another library may come to lie at its address.
}

backend::Module& Program::module_of(backend::Backend& backend, Binary& binary) {
    if (binary.module) return *binary.module;
    try_once(binary.failure, [&] {
        const device::Description& device = backend.description();
        binary.module =
            backend.load_module(ptx::registered_ptx(binary.wrapper, device.compute_major * 10 + device.compute_minor));
    });
    for (const auto& [name, host_pointer] : binary.managed) {
        if (const auto range = binary.module->variable(name)) {
            *host_pointer = pointer_at(range->address);
            variables_[*host_pointer] = {&binary, name};
        }
    }
    return *binary.module;
}

void Program::load(backend::Backend& backend, Binary& binary) {
    const std::lock_guard lock(mutex_);
    module_of(backend, binary);
}

LoadedKernel Program::kernel(backend::Backend& backend, const void* host_stub) {
    require(host_stub != nullptr, cudaErrorInvalidDeviceFunction);
    const std::lock_guard lock(mutex_);
    const auto found = kernels_.find(host_stub);
    require(found != kernels_.end(), cudaErrorInvalidResourceHandle);
    KernelEntry& entry = found->second;
    if (!entry.loaded.code) {
        entry.loaded.name = kernel_display_name(entry.symbol.name);
        try_once(entry.failure,
                 [&] { entry.loaded.code = module_of(backend, *entry.symbol.binary).kernel(entry.symbol.name); });
    }
    if (!entry.loaded.code) {
        throw Misuse(cudaErrorInvalidDeviceFunction, "the program holds no device code for it", entry.loaded.name);
    }
    return entry.loaded;
}

backend::MemoryRange Program::variable(backend::Backend& backend, const void* host_shadow) {
    const std::lock_guard lock(mutex_);
    const auto found = variables_.find(host_shadow);
    if (found == variables_.end()) {
        throw MemoryMisuse(
            "the symbol is not a __device__ or __constant__ variable\n"
            "Pass the variable itself: not its address, an element of it, or its name in quotes.",
            cudaErrorInvalidSymbol);
    }
    const Symbol symbol = found->second;
    const auto range = module_of(backend, *symbol.binary).variable(symbol.name);
    if (!range) throw Misuse(cudaErrorInvalidSymbol, "the device code has no variable " + demangle(symbol.name));
    return *range;
}

void Program::configure(const void* host_stub, const KernelSettings& settings) {
    const std::lock_guard lock(mutex_);
    kernels_.at(host_stub).loaded.settings = settings;
}

void Program::reload(backend::Backend& backend) {
    const std::lock_guard lock(mutex_);
    for (auto& [stub, entry] : kernels_) entry.loaded = {};
    for (Binary& binary : binaries_) {
        const bool was_loaded = std::exchange(binary.module, nullptr) != nullptr;
        if (!was_loaded || binary.managed.empty()) continue;
        // Host code asks for its managed variables only once, so their pointers must be good again now.
        for (const auto& [name, host_pointer] : binary.managed) variables_.erase(*host_pointer);
        module_of(backend, binary);
    }
}

Program& program() {
    static Program instance;
    return instance;
}

}  // namespace simt::runtime
