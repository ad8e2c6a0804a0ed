#include "analysis/check/case_file.hpp"

#include "analysis/wording.hpp"
#include "memory/describe.hpp"
#include "support/text.hpp"

namespace simt::analysis {

std::string CaseFile::thread(const engine::Moment& moment, unsigned lane) const {
    return thread_name(launch, moment.warp.block, moment.thread(lane));
}

u64 CaseFile::size_of(const ir::Array& array) const {
    return array.size == 0 && array.space == ir::Space::Shared ? launch.dynamic_shared_bytes : array.size;
}

std::string CaseFile::name_of(const ir::Array& array) const {
    const std::string size = counted(size_of(array), "byte");
    if (array.space == ir::Space::Local) return concat("a local array (", size, ")");
    return concat(array.space == ir::Space::Shared ? "shared" : "constant", " variable ", unqualified_name(array.name),
                  " (", size, array.size == 0 ? ", given at launch)" : ")");
}

const ir::Array* CaseFile::shared_array_at(Address address) const {
    for (const ir::Array& array : facts.arrays.arrays()) {
        if (array.space == ir::Space::Shared && address - array.address < size_of(array)) return &array;
    }
    return nullptr;
}

std::string CaseFile::place(ir::Space space, Address address) const {
    if (space != ir::Space::Shared) return memory::describe(memory, address);
    address %= isa::kClusterStride;
    const ir::Array* const array = shared_array_at(address);
    if (array == nullptr) return "between two shared variables";
    return concat(memory::position(address, array->address, size_of(*array)), " ", name_of(*array));
}

Finding* CaseFile::count(FindingKind kind, std::pair<u32, u32> key, u64 cases, int rank) {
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
