#include "analysis/check/finding_log.hpp"

#include <fmt/core.h>

#include "analysis/wording.hpp"
#include "memory/describe.hpp"
#include "support/text.hpp"

namespace simt::analysis {

std::string FindingLog::thread(const engine::WarpEvent& event, unsigned lane) const {
    return thread_name(launch, event.warp.block, event.thread(lane));
}

u64 FindingLog::size_of(const ir::Array& array) const {
    return array.size == 0 && array.space == ir::Space::Shared ? launch.dynamic_shared_bytes : array.size;
}

std::string FindingLog::name_of(const ir::Array& array) const {
    const std::string size = counted(size_of(array), "byte");
    if (array.space == ir::Space::Local) return fmt::format("a local array ({})", size);
    return fmt::format("{} variable {} ({}{}", array.space == ir::Space::Shared ? "shared" : "constant",
                       unqualified_name(array.name), size, array.size == 0 ? ", given at launch)" : ")");
}

const ir::Array* FindingLog::shared_array_at(Address address) const {
    for (const ir::Array& array : facts.arrays.arrays()) {
        if (array.space == ir::Space::Shared && address - array.address < size_of(array)) return &array;
    }
    return nullptr;
}

std::string FindingLog::place(ir::Space space, Address address) const {
    if (space != ir::Space::Shared) return memory::describe(memory, address);
    address %= isa::kClusterStride;
    const ir::Array* const array = shared_array_at(address);
    if (array == nullptr) return "between two shared variables";
    return fmt::format("{} {}", memory::position(address, array->address, size_of(*array)), name_of(*array));
}

Finding* FindingLog::count(FindingKind kind, std::pair<u32, u32> key, u64 cases, int rank) {
    const auto [known, is_first] = entries_.try_emplace({kind, key.first, key.second}, Entry{findings_.size(), rank});
    if (is_first) findings_.push_back({.kind = kind, .count = 0, .kernel = kernel_name});
    Finding& finding = findings_[known->second.index];
    finding.count += cases;
    if (!is_first && rank <= known->second.rank) return nullptr;
    known->second.rank = rank;
    finding.locations.clear();
    finding.roles.clear();
    return &finding;
}

}  // namespace simt::analysis
