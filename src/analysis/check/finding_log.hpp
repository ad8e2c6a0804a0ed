#pragma once

#include <map>
#include <tuple>
#include <unordered_set>

#include "analysis/check/kernel_facts.hpp"

namespace simt::analysis {

/// What all the checks of one launch share: the launch, and the findings so far.
class FindingLog {
public:
    FindingLog(const engine::Launch& launch_checked, std::string name, const KernelFacts& kernel_facts,
               const memory::AddressSpace& global_memory)
        : launch(launch_checked), kernel_name(std::move(name)), facts(kernel_facts), memory(global_memory) {}

    const engine::Launch& launch;
    const std::string kernel_name;
    const KernelFacts& facts;
    const memory::AddressSpace& memory;
    std::unordered_set<Address>* racing_words = nullptr;  ///< If set, gets their generic addresses.

    u32 line(const engine::WarpEvent& event) const { return facts.lines.line(event); }
    const SourceLocation& location(u32 line) const { return facts.lines.lines()[line]; }
    std::string thread(const engine::WarpEvent& event, unsigned lane) const;
    /// "8 bytes into shared variable tile (256 bytes)"
    std::string place(ir::Space space, Address address) const;
    std::string name_of(const ir::Array& array) const;
    u64 size_of(const ir::Array& array) const;
    /// The shared variable that holds the address, or null.
    const ir::Array* shared_array_at(Address address) const;

    /// Counts cases of one kind and pair of numbers, which are mostly lines. Returns a finding to be given its message
    /// and locations if this is the first case, or one that ranks higher as an example; else null.
    Finding* count(FindingKind kind, std::pair<u32, u32> key, u64 cases, int rank = 0);

    /// In the order in which they first happened.
    std::vector<Finding> take_findings() { return std::move(findings_); }

private:
    struct Entry {
        std::size_t index = 0;
        int rank = 0;
    };

    std::map<std::tuple<FindingKind, u32, u32>, Entry> entries_;
    std::vector<Finding> findings_;
};

}  // namespace simt::analysis
