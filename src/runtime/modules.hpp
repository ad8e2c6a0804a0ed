// Device code that a program loads while it runs, and the linking of such code.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/types.hpp"

namespace simt::ptx {
class LinkInputs;
}  // namespace simt::ptx

namespace simt::runtime {

enum class ModuleId : u64 {};

enum class ModuleScope {
    Device,   ///< It belongs to the device that loads it, and is unloaded when that device is reset.
    Process,  ///< Each device loads it at first use, and it outlasts a reset. CUDA calls this a library.
};

/// Code that cannot be loaded or linked. what() suits an error log, and has already been shown to the user.
class LoadError : public CallError {
public:
    LoadError(ErrorCode code, const std::string& message) : CallError(code, message) {}
};

// An image is PTX, a fat binary, or a cubin that carries PTX. It is copied. These throw a LoadError for a bad one.
/// Without a `size`, the image's own headers or the zero byte after its text give it.
ModuleId load_module(Context& context, const void* image, std::optional<u64> size, ModuleScope scope);
ModuleId load_module_file(Context& context, const std::string& path, ModuleScope scope);

// These throw InvalidHandle for a module that is not loaded, and NotFound for a name that it does not define.
/// Its handles become stale at once. Its variables are freed after a wait for the devices that have loaded it.
void unload_module(ModuleId module);
/// A handle for KernelCall::function and Program::kernel(), the same each time. Asking for it parses nothing.
const void* module_kernel(ModuleId module, const std::string& name);
/// In the order in which the module defines them.
std::vector<const void*> module_kernels(ModuleId module);
MemoryRange module_variable(Context& context, ModuleId module, const std::string& name);
/// Nothing for a module of the whole process.
std::optional<u32> module_device(ModuleId module);

/// Call this when a device has been reset.
void forget_modules(u32 device);

struct KernelIdentity {
    const char* name = nullptr;  ///< Mangled, and valid until the module is unloaded.
    ModuleId module{};           ///< A translation unit of the program's own is a module too, which cannot be unloaded.
};

/// Takes a handle from module_kernel(), or a registered kernel's host address. Throws InvalidHandle for any other.
KernelIdentity identify_kernel(const void* kernel);

/// Links device code into one image. One thread at a time may use it. Its members throw a LoadError.
class ImageLinker {
public:
    /// `target` is a compute capability such as 90, which chooses among the entries of a fat binary.
    explicit ImageLinker(u32 target);

    /// Takes an image, a host object file or a static library, and copies it. `name` is for messages.
    void add(std::string_view input, const std::string& name);
    void add_file(const std::string& path);
    /// Returns a cubin that load_module() takes. It carries PTX and no machine code.
    std::string link() const;

private:
    std::shared_ptr<ptx::LinkInputs> inputs_;
};

}  // namespace simt::runtime
