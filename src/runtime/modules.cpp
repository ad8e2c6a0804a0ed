#include "runtime/modules.hpp"

#include <fmt/core.h>

#include <map>
#include <mutex>

#include "ir/lower/lower.hpp"
#include "ptx/cubin.hpp"
#include "ptx/image.hpp"
#include "ptx/link_inputs.hpp"
#include "report/terminal/text.hpp"
#include "runtime/process.hpp"
#include "runtime/program.hpp"
#include "runtime/ptx_checks.hpp"
#include "support/files.hpp"

namespace simt::runtime {
namespace {

struct ModuleEntry {
    Program::Binary* binary = nullptr;
    std::map<std::string, const void*> kernels;  ///< The handles given out so far. Program points to their names.

    bool is_registered() const { return binary->wrapper != nullptr; }
};

struct ModuleTable {
    std::mutex mutex;  ///< Taken before Program's.
    std::map<ModuleId, ModuleEntry> entries;

    ModuleEntry& at(ModuleId module) {
        const auto found = entries.find(module);
        require(found != entries.end(), ErrorCode::InvalidHandle);
        return found->second;
    }
};

ModuleTable& table() {
    static ModuleTable instance;
    return instance;
}

template <class Id>
Id new_id() {
    return context_of(0).objects().new_id<Id>();
}

/// A GPU would refuse the code too, and the program may expect that, so this does not change simt's exit status.
[[noreturn]] void refuse(ErrorCode code, const std::string& message) {
    report::print(report::note(report::printable(message), report::stderr_style()));
    throw LoadError(code, message);
}

[[noreturn]] void give_up(ErrorCode code, const std::string& message) {
    Process::get().recorder().failure(message);
    throw LoadError(code, message);
}

/// Turns a Failure into a LoadError, whose message starts with `name` if there is one.
template <class Action>
auto reporting_errors(const std::string& name, Action action, ErrorCode if_invalid = ErrorCode::InvalidPtx) try {
    return action();
} catch (const Failure& failure) {
    const std::string message = name.empty() ? failure.what() : fmt::format("{}: {}", name, failure.what());
    if (dynamic_cast<const ptx::DamagedImage*>(&failure) != nullptr) refuse(ErrorCode::InvalidImage, message);
    if (dynamic_cast<const PtxTooNew*>(&failure) != nullptr) refuse(ErrorCode::UnsupportedPtxVersion, message);
    if (failure.kind() == Failure::Kind::InvalidPtx) refuse(if_invalid, message);
    const bool lacks_ptx = dynamic_cast<const ptx::MissingPtx*>(&failure) != nullptr;
    give_up(lacks_ptx ? ErrorCode::NoBinaryForGpu : code_of(failure.kind()), message);
}

std::string read_image(const std::string& path) try { return read_file(path); } catch (const Failure& failure) {
    refuse(ErrorCode::FileNotFound, failure.what());
}

ModuleId load(Context& context, std::string ptx, bool is_from_binary, ModuleScope scope) {
    const auto code = std::make_shared<const ptx::Index>(std::move(ptx));
    if (!is_from_binary) require_loadable(*code, context.device().capability());
    Program::Binary& binary =
        program().add_binary(code, scope == ModuleScope::Device ? std::optional(context.ordinal()) : std::nullopt);
    try {
        const std::shared_ptr<backend::Module> module = program().load(context.backend(), binary);
        if (!is_from_binary) require_valid_kernels(*code, *module);
    } catch (...) {
        for (const auto& [device, module] : program().remove(binary, {})) module->unload();
        throw;
    }
    const auto id = new_id<ModuleId>();
    const std::lock_guard lock(table().mutex);
    table().entries[id].binary = &binary;
    return id;
}

const ptx::Index& code_in(ModuleEntry& entry) {
    if (entry.is_registered()) program().load(current_context().backend(), *entry.binary);
    return *entry.binary->code;
}

const void* handle_of(ModuleEntry& entry, std::string_view name) {
    auto& [kept_name, handle] = *entry.kernels.try_emplace(std::string(name)).first;
    if (handle == nullptr) {
        handle = pointer_at(new_id<Address>());
        program().add_kernel(*entry.binary, handle, kept_name.c_str());
    }
    return handle;
}

std::map<u32, std::shared_ptr<backend::Module>> remove_from_program(const ModuleEntry& entry) {
    std::vector<const void*> handles;
    for (const auto& [name, handle] : entry.kernels) handles.push_back(handle);
    return program().remove(*entry.binary, handles);
}

}  // namespace

ModuleId load_module(Context& context, const void* image, std::optional<u64> size, ModuleScope scope) {
    require(image != nullptr);
    return reporting_errors("", [&] {
        const std::string_view bytes =
            size ? std::string_view(static_cast<const char*>(image), *size) : ptx::image_at(image);
        return load(context, ptx::extract_ptx(bytes, context.device().capability()), ptx::is_binary(bytes), scope);
    });
}

ModuleId load_module_file(Context& context, const std::string& path, ModuleScope scope) {
    std::string image = read_image(path);
    return reporting_errors(path, [&] {
        const bool is_binary = ptx::is_binary(image);
        return load(context, ptx::take_ptx(std::move(image), context.device().capability()), is_binary, scope);
    });
}

void unload_module(ModuleId module) {
    std::unique_lock lock(table().mutex);
    require(!table().at(module).is_registered(), ErrorCode::NotPermitted);
    const auto loaded = remove_from_program(table().at(module));
    table().entries.erase(module);
    lock.unlock();
    // All devices finish first, since they share managed variables.
    for (const auto& [device, code] : loaded) context_of(device).backend().wait(backend::WholeDevice{});
    for (const auto& [device, code] : loaded) code->unload();
}

void forget_modules(u32 device) {
    const std::lock_guard lock(table().mutex);
    std::erase_if(table().entries, [&](const auto& numbered) {
        const bool is_own = numbered.second.binary->device == device;
        if (is_own) remove_from_program(numbered.second);
        return is_own;
    });
}

const void* module_kernel(ModuleId module, const std::string& name) {
    const std::lock_guard lock(table().mutex);
    ModuleEntry& entry = table().at(module);
    require(code_in(entry).has_kernel(name), ErrorCode::NotFound);
    return handle_of(entry, name);
}

std::vector<const void*> module_kernels(ModuleId module) {
    const std::lock_guard lock(table().mutex);
    ModuleEntry& entry = table().at(module);
    const ptx::Index& code = code_in(entry);
    std::vector<const void*> handles;
    for (const ptx::Item& item : code.items()) {
        if (item.is_defined_kernel()) handles.push_back(handle_of(entry, code.name_of(item)));
    }
    return handles;
}

MemoryRange module_variable(Context& context, ModuleId module, const std::string& name) {
    const std::lock_guard lock(table().mutex);
    Program::Binary& binary = *table().at(module).binary;
    const auto range = program().load(context.backend(), binary)->variable(name);
    if (!range) throw_error(binary.code->has_kernel(name) ? ErrorCode::InvalidValue : ErrorCode::NotFound);
    return *range;
}

std::optional<u32> module_device(ModuleId module) {
    const std::lock_guard lock(table().mutex);
    return table().at(module).binary->device;
}

KernelIdentity identify_kernel(const void* kernel) {
    const std::lock_guard lock(table().mutex);
    const Program::Symbol symbol = program().kernel_symbol(kernel);
    for (const auto& [id, entry] : table().entries) {
        if (entry.binary == symbol.binary) return {symbol.name, id};
    }
    const auto id = new_id<ModuleId>();
    table().entries[id].binary = symbol.binary;
    return {symbol.name, id};
}

ImageLinker::ImageLinker(u32 target) : inputs_(std::make_shared<ptx::LinkInputs>(target)) {}

void ImageLinker::add(std::string_view input, const std::string& name) {
    reporting_errors(name, [&] { inputs_->add(input); });
}

void ImageLinker::add_file(const std::string& path) { add(read_image(path), path); }

std::string ImageLinker::link() const {
    return reporting_errors(
        "", [&] { return ptx::cubin_of(inputs_->link(ir::is_built_in)); }, ErrorCode::InvalidSource);
}

}  // namespace simt::runtime
