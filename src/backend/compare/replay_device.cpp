#include "backend/compare/replay_device.hpp"

#include <cstring>
#include <future>

#include "ir/lower/declarations.hpp"
#include "support/failure.hpp"
#include "support/thread.hpp"

namespace simt::backend {

ReplayDevice::ReplayDevice(const GpuInfo& gpu, const SimulatorOptions& options)
    : unit_(isa::choose_vector_unit(options.vector_unit)),
      device_{.description = describe_gpu(gpu), .seed = options.seed},
      // The GPU finished this launch without help from the host, so blocks that are stuck here are deadlocked.
      scheduler_(device_, options.jobs != 0 ? options.jobs : usable_cores(), [](auto /*stuck_for*/) { return true; }) {}

ir::Module::Placement::Bytes ReplayDevice::LoadedModule::own(memory::Kind kind, const std::string& name, u64 size,
                                                             std::optional<Address> address) {
    UncapturedData& added = data.emplace_back(UncapturedData{
        {.address = address.value_or(next), .size = std::max<u64>(size, 1), .kind = kind, .name = name}});
    added.initial.resize(added.place.size);
    next += align_up<u64>(added.place.size, 512) + 512;
    return {added.place.address, added.initial.data()};
}

ReplayDevice::LoadedModule& ReplayDevice::module_of(const CapturedLaunch& captured) {
    LoadedModule& module = modules_[captured.module];
    if (module.code) return module;
    const auto code = std::make_shared<const ptx::Index>(captured.module->ptx);
    const std::map<std::string, Address>& addresses = captured.module->variables;

    Address bank = ~Address{0};
    Address bank_end = 0;
    for (const ptx::Item& item : code->items()) {
        if (item.kind != ptx::Item::Kind::Variable || !item.has_constants) continue;
        for (const ptx::Variable& variable : code->parse(item).variables) {
            const auto found = addresses.find(variable.name);
            if (found == addresses.end()) continue;
            bank = std::min(bank, found->second);
            bank_end = std::max(bank_end, found->second + ir::size_of(variable));
        }
    }

    ir::Module::Placement placement{
        .allocate_variable =
            [&module, &addresses](const std::string& name, u64 size, bool /*managed*/) {
                const auto found = addresses.find(name);
                if (found == addresses.end()) return module.own(memory::Kind::Variable, name, size, {});
                return ir::Module::Placement::Bytes{found->second, nullptr};  // The captured memory has its value.
            },
        .allocate_constant_bank =
            [&module, address = bank_end > 0 ? std::optional(bank) : std::nullopt](u64 size) {
                return module.own(memory::Kind::Constant, "constant memory", size, address);
            },
        .first_function = memory::kFirstFunction,
        .first_shared_address = device_.description.reserved_shared_bytes_per_block,
        .constant_offset =
            [&addresses, bank](const std::string& name) {
                const auto found = addresses.find(name);
                return found == addresses.end() ? std::nullopt : std::optional(found->second - bank);
            },
        .fixed_constant_bytes = static_cast<u32>(bank_end > 0 ? bank_end - bank : 0),
    };
    module.code = std::make_unique<SimulatedModule>(code, std::move(placement), unit_);
    return module;
}

std::shared_ptr<const SimulatedKernel> ReplayDevice::kernel(const CapturedLaunch& captured) {
    auto kernel = std::static_pointer_cast<const SimulatedKernel>(module_of(captured).code->kernel(captured.symbol));
    if (!kernel) throw Failure(Failure::Kind::InvalidPtx, "the PTX has no kernel " + captured.symbol);
    return kernel;
}

void ReplayDevice::restore(const CapturedLaunch& captured) {
    device_.memory.release_all();
    const auto fill = [&](const memory::Allocation& place, const Bytes& bytes) {
        auto allocation = device_.memory.find(place.address);
        // A `__constant__` variable lies inside the constant bank, which has been placed already.
        if (!allocation) allocation = device_.memory.place(place);
        if (!allocation || !allocation->contains(place.address, bytes.size()))
            throw Failure(Failure::Kind::Unsupported, "the simulator has no room for the GPU's memory");
        std::memcpy(allocation->host + (place.address - allocation->address), bytes.data(), bytes.size());
    };
    for (const UncapturedData& data : module_of(captured).data) fill(data.place, data.initial);
    for (const CapturedBuffer& buffer : captured.memory) {
        const memory::Kind kind = buffer.name.empty() ? memory::Kind::Device : memory::Kind::Variable;
        fill({buffer.address, buffer.before.size(), kind, buffer.name, buffer.number}, buffer.before);
    }
}

engine::LaunchResult ReplayDevice::run(const CapturedLaunch& captured, const engine::Launch& launch) {
    restore(captured);
    const auto done = std::make_shared<std::promise<engine::LaunchResult>>();
    scheduler_.submit(std::make_shared<engine::Launch>(launch),
                      [done](const engine::LaunchResult& result) { done->set_value(result); });
    engine::LaunchResult result = done->get_future().get();
    if (!result.failure.empty()) throw Failure(Failure::Kind::System, result.failure);
    return result;
}

const std::byte* ReplayDevice::bytes_of(const CapturedBuffer& buffer) const {
    const auto allocation = device_.memory.find(buffer.address);
    return allocation->host + (buffer.address - allocation->address);
}

}  // namespace simt::backend
