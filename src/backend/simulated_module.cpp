#include "backend/simulated_module.hpp"

#include <algorithm>

#include "ir/lower.hpp"
#include "ptx/parser.hpp"
#include "support/failure.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace simt::backend {
namespace {

constexpr u64 kFunctionsPerModule = u64{1} << 16;

/// The most values that are live at once, plus a few for the machine's own use. It stops at the count that lets any
/// block launch, so that a poor estimate never refuses one.
u32 estimate_registers(const engine::Program& program) {
    constexpr u32 kOverhead = 8;
    constexpr u32 kMost = 64;
    u32 words = 0;
    for (const engine::Routine& routine : program.routines) words = std::max(words, routine.words_per_thread);
    u32 estimate = std::min(words + kOverhead, kMost);

    // The assembler keeps to what `__launch_bounds__` asks for.
    const auto& directives = program.kernel.entry().text->directives;
    const auto value_of = [&](const std::string& name) {
        const auto found = directives.find(name);
        return found == directives.end() || found->second.empty() ? 0 : found->second[0];
    };
    if (const u32 limit = value_of("maxnreg")) estimate = std::min(estimate, limit);
    if (const u64 threads = u64{value_of("minnctapersm")} * program.kernel.max_threads.value_or(0)) {
        constexpr u64 kRegistersPerSm = 65536;
        estimate =
            static_cast<u32>(std::clamp<u64>(kRegistersPerSm / threads / 8 * 8, std::min(estimate, 16U), estimate));
    }
    return estimate;
}

ir::Module::Placement placement_on(engine::Device& device, u64 number) {
    const auto allocate = [&device](memory::Kind kind, const std::string& name, u64 size) {
        const auto allocation = device.memory.allocate(kind, std::max<u64>(size, 1), name);
        if (!allocation)
            throw Failure(Failure::Kind::System,
                          concat("out of memory for the ", size, " bytes of '", demangle(name), "'"));
        return ir::Module::Placement::Bytes{allocation->address, allocation->host};
    };
    return {
        .allocate_variable =
            [=](const std::string& name, u64 size, bool managed) {
                return allocate(managed ? memory::Kind::ManagedVariable : memory::Kind::Variable, name, size);
            },
        .allocate_constant_bank = [=](u64 size) { return allocate(memory::Kind::Constant, "constant memory", size); },
        .first_function = memory::kFirstFunction + number * kFunctionsPerModule * ir::Module::kFunctionSpacing,
        .first_shared_address = device.description.reserved_shared_bytes_per_block,
    };
}

}  // namespace

MemoryRange range_of(const memory::Allocation& allocation) {
    MemoryKind kind = MemoryKind::Variable;
    if (allocation.kind == memory::Kind::Device) kind = MemoryKind::Device;
    if (allocation.kind == memory::Kind::Managed) kind = MemoryKind::Managed;
    if (allocation.kind == memory::Kind::Pinned) kind = MemoryKind::Pinned;
    if (allocation.kind == memory::Kind::Registered) kind = MemoryKind::Registered;
    return {allocation.address, allocation.size, kind, memory::is_host_visible(allocation.kind)};
}

SimulatedKernel::SimulatedKernel(std::shared_ptr<const engine::Program> program) : program_(std::move(program)) {
    const ir::Kernel& kernel = program_->kernel;
    attributes_ = {.parameter_bytes = kernel.parameter_bytes,
                   .static_shared_bytes = kernel.static_shared_bytes,
                   .local_bytes = kernel.entry().frame_bytes,
                   .constant_bytes = kernel.constant_bytes,
                   .registers_per_thread = estimate_registers(*program_),
                   .max_threads = kernel.max_threads,
                   .required_block = kernel.required_block,
                   .target = kernel.text->target};
    for (u32 i = 0; i < kernel.parameter_count; ++i) {
        attributes_.parameters.push_back(
            {static_cast<u32>(kernel.variables[i].address), static_cast<u32>(kernel.variables[i].size)});
    }
}

SimulatedModule::SimulatedModule(std::string_view ptx, engine::Device& device, isa::VectorUnit unit, u64 number)
    : module_(std::make_shared<ir::Module>(ptx::parse(ptx), placement_on(device, number))), unit_(unit) {}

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
    return kernel = std::make_shared<SimulatedKernel>(program);
}

std::optional<MemoryRange> SimulatedModule::variable(const std::string& name) {
    const ptx::Variable* const declaration = module_->declaration(name);
    const ir::Variable* const variable = declaration != nullptr ? module_->placed(*declaration) : nullptr;
    if (variable == nullptr) return std::nullopt;
    const Address base = variable->space == ir::Space::Constant ? module_->constant_bank() : 0;
    return MemoryRange{base + variable->address, variable->size, MemoryKind::Variable, declaration->managed};
}

}  // namespace simt::backend
