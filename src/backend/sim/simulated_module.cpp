#include "backend/sim/simulated_module.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "assembler/ptxas.hpp"
#include "ir/lower/lower.hpp"
#include "ptx/parser.hpp"
#include "support/failure.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace simt::backend {
namespace {

constexpr u64 kFunctionsPerModule = u64{1} << 16;

ir::Module::Placement placement_on(engine::Device& device, u64 number, const ManagedStorage& storage) {
    const auto allocate = [&device](memory::Kind kind, const std::string& name, u64 size) {
        const auto allocation = device.memory.allocate(
            {.size = std::max<u64>(size, 1), .kind = kind, .name = name, .device = device.ordinal});
        if (!allocation)
            throw Failure(Failure::Kind::System,
                          fmt::format("out of memory for the {} bytes of '{}'", size, demangle(name)));
        return ir::Module::Placement::Bytes{allocation->address, allocation->host};
    };
    return {
        .allocate_variable =
            [=, &device, discarded = std::deque<std::vector<std::byte>>()](const std::string& name, u64 size,
                                                                           bool managed) mutable {
                using Bytes = ir::Module::Placement::Bytes;
                if (const auto shared = managed && storage.on_other_device != nullptr
                                            ? storage.on_other_device->variable(name)
                                            : std::nullopt)
                    return Bytes{shared->address, discarded.emplace_back(size).data()};
                if (const auto in_host = storage.on_host.find(name); in_host != storage.on_host.end()) {
                    const auto address = std::bit_cast<Address>(in_host->second);
                    const auto first = device.memory.track({.address = address,
                                                            .size = size,
                                                            .kind = memory::Kind::ManagedVariable,
                                                            .name = name,
                                                            .device = device.ordinal});
                    if (first) std::fill_n(first->host, size, std::byte{0});
                    return Bytes{address, first ? first->host : discarded.emplace_back(size).data()};
                }
                return allocate(managed ? memory::Kind::ManagedVariable : memory::Kind::Variable, name, size);
            },
        .allocate_constant_bank = [=](u64 size) { return allocate(memory::Kind::Constant, "constant memory", size); },
        .first_function = memory::kFirstFunction + number * kFunctionsPerModule * ir::Module::kFunctionSpacing,
        .first_shared_address = device.description.reserved_shared_bytes_per_block,
    };
}

}  // namespace

SimulatedModule::SimulatedModule(std::string_view ptx, engine::Device& device, isa::VectorUnit unit, u64 number,
                                 const ManagedStorage& storage)
    : SimulatedModule(ptx::parse(ptx), placement_on(device, number, storage), unit) {
    ptx_ = std::make_shared<std::string>(ptx);
    architecture_ = std::max(module_->text().target, device.description.capability());
}

SimulatedModule::SimulatedModule(ptx::Module text, const ir::Module::Placement& placement, isa::VectorUnit unit)
    : module_(std::make_shared<ir::Module>(std::move(text), placement)), unit_(unit) {}

std::shared_ptr<const Kernel> SimulatedModule::kernel(const std::string& name) {
    const ptx::Function* const entry = module_->function(name);
    if (entry == nullptr || !entry->is_kernel || !entry->defined) return nullptr;
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<const Kernel>& kernel = kernels_[name];
    if (kernel) return kernel;

    ir::Kernel lowered = ir::lower(*module_, *entry);
    if (log::enabled()) log::debug("lowered " + ir::to_string(lowered));
    // The program points into the module, which must outlive launches that are still running.
    const std::shared_ptr<const engine::Program> program(
        engine::compile(std::move(lowered), unit_).release(),
        [module = module_](const engine::Program* done) { delete done; });
    return kernel = std::make_shared<SimulatedKernel>(
               program, unit_,
               [ptx = ptx_, name, architecture = architecture_] {
                   return ptx ? toolchain::assembled_registers(*ptx, name, architecture) : std::nullopt;
               },
               [weak = weak_from_this()](Address address) {
                   const std::shared_ptr<SimulatedModule> self = weak.lock();
                   return self ? self->kernel_at(address) : nullptr;
               });
}

std::shared_ptr<const Kernel> SimulatedModule::kernel_at(Address address) {
    const std::vector<ptx::Function>& functions = module_->text().functions;
    const auto found =
        std::ranges::find(functions, address, [&](const ptx::Function& each) { return module_->address_of(each); });
    return found == functions.end() ? nullptr : kernel(found->name);
}

std::optional<MemoryRange> SimulatedModule::variable(const std::string& name) {
    const ptx::Variable* const declaration = module_->declaration(name);
    const ir::Variable* const variable = declaration != nullptr ? module_->placed(*declaration) : nullptr;
    if (variable == nullptr) return std::nullopt;
    const Address base = variable->space == ir::Space::Constant ? module_->constant_bank() : 0;
    return MemoryRange{base + variable->address, variable->size, MemoryKind::Variable, declaration->managed};
}

}  // namespace simt::backend
