#include "memory/describe.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "support/text.hpp"

namespace simt::memory {
namespace {

/// nvcc and clang give string literals these names.
bool is_string_literal(const Allocation& allocation) {
    return allocation.name.starts_with("$str") || allocation.name.starts_with("_$_str");
}

std::string name_of(const Allocation& allocation) {
    switch (allocation.kind) {
        case Kind::Device: return fmt::format("allocation {}", allocation.number);
        case Kind::Managed: return fmt::format("managed allocation {}", allocation.number);
        case Kind::Pinned: return fmt::format("pinned allocation {}", allocation.number);
        case Kind::Registered: return "registered host memory";
        case Kind::Heap: return "memory from a kernel's malloc or new";
        case Kind::Constant: return "constant memory";
        default:
            return is_string_literal(allocation) ? "a string literal"
                                                 : fmt::format("variable {}", demangle(allocation.name));
    }
}

std::string on_line(std::string_view label, const HostLine& host_line) {
    const std::optional<SourceLocation> line = host_line.resolve();
    return line ? fmt::format("{}{}:{}", label, line->file.substr(line->file.rfind('/') + 1), line->line) : "";
}

bool host_has_mapped(Address address) {
    const auto page = static_cast<u64>(sysconf(_SC_PAGESIZE));
    unsigned char resident = 0;
    return mincore(std::bit_cast<void*>(address / page * page), 1, &resident) == 0;
}

}  // namespace

std::string describe(const Allocation& allocation) {
    return fmt::format("{}{} ({} at {}{}{})", allocation.host == nullptr ? "freed " : "", name_of(allocation),
                       counted(allocation.size, "byte"), hex(allocation.address),
                       on_line(", made at ", allocation.made_at), on_line(", freed at ", allocation.freed_at));
}

std::string position(Address address, Address begin, u64 size) {
    if (static_cast<s64>(address - begin) < 0) return counted(begin - address, "byte") + " before the start of";
    const u64 offset = address - begin;
    if (offset < size) return offset == 0 ? "at the start of" : counted(offset, "byte") + " into";
    return offset == size ? "just past the end of" : counted(offset - size, "byte") + " past the end of";
}

bool is_near(const Allocation& allocation, Address address) {
    constexpr u64 kReach = u64{1} << 36;  // The reach of a 32-bit index into elements of up to 16 bytes.
    const bool among_host_memory = is_host_visible(allocation.kind) && !allocation.contains(address) &&
                                   address - allocation.address + (4 << 20) > allocation.size + (8 << 20);
    return address - allocation.address + kReach < allocation.size + 2 * kReach &&
           !(among_host_memory && host_has_mapped(address));
}

std::string describe(const AddressSpace& memory, Address address) {
    const std::optional<Allocation> nearest = memory.nearby(address).nearest;
    if (nearest && is_near(*nearest, address)) {
        return fmt::format("{} {}", position(address, nearest->address, nearest->size), describe(*nearest));
    }
    const std::string place = host_has_mapped(address) ? "in the host's own memory" : "in no allocation";
    if (!nearest) return place + "; nothing is allocated";
    return is_string_literal(*nearest) ? place
                                       : fmt::format("{}; the nearest device memory is {}", place, describe(*nearest));
}

std::string unset_pointer_hint(const AddressSpace& memory) {
    std::map<const void*, std::vector<u64>> by_variable;
    for (const auto& allocation : memory.live_allocations()) {
        if (allocation->stored_at != nullptr) by_variable[allocation->stored_at].push_back(allocation->number);
    }
    const auto most = std::max_element(by_variable.begin(), by_variable.end(),
                                       [](const auto& a, const auto& b) { return a.second.size() < b.second.size(); });
    if (most == by_variable.end() || most->second.size() < 2) return {};
    return fmt::format(
        "cudaMalloc stored {} allocations in the same pointer variable, each over the one before. Was one of them "
        "meant for this pointer?",
        most->second.size());
}

}  // namespace simt::memory
