#include "runtime/allocation.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <limits>

#include "memory/mapping.hpp"
#include "runtime/graph_memory.hpp"
#include "runtime/process.hpp"
#include "support/text.hpp"

namespace simt::runtime {
namespace {

using backend::Access;

constexpr u64 kPitchAlignment = 512;

// These are MADV_POPULATE_READ and MADV_POPULATE_WRITE of Linux 5.14, which older C libraries do not define.
constexpr int kPopulateRead = 22;
constexpr int kPopulateWrite = 23;

/// The program sees only the error code, and cudaMemGetInfo tells it that the device has room.
void note_if_host_ran_out(Context& context, MemoryKind kind, u64 bytes) {
    Process& process = Process::get();
    if (process.policy().settings().uses_gpu() || kind == MemoryKind::Pinned || bytes > context.memory().free_bytes())
        return;
    process.recorder().note(fmt::format(
        "An allocation failed because this machine has too little memory, although the simulated GPU has room. simt "
        "keeps device memory in the host's memory and swap, which are {} MiB in all.",
        memory::host_memory_bytes() >> 20));
}

}  // namespace

MemoryType memory_type(const std::optional<MemoryRange>& range) {
    if (!range) return MemoryType::Pageable;
    if (range->kind == MemoryKind::Pinned || range->kind == MemoryKind::Registered) return MemoryType::Pinned;
    return range->host_visible ? MemoryType::Managed : MemoryType::Device;
}

std::string_view free_function_for(MemoryKind kind) {
    switch (kind) {
        case MemoryKind::Device:
        case MemoryKind::Managed: return "cudaFree";
        case MemoryKind::Pinned: return "cudaFreeHost";
        case MemoryKind::Registered: return "cudaHostUnregister";
        case MemoryKind::Variable: break;
    }
    return "";
}

std::string bad_pointer_reason(Context& context, Address address, std::string_view complaint) {
    const backend::DeviceMemory& memory = context.memory();
    std::string reason = fmt::format("{} {}\nIt is {}.", hex(address), complaint, memory.describe(address));
    if (!memory.find(address) && !memory.is_device_address(address)) {
        if (const std::string hint = memory.unset_pointer_hint(); !hint.empty()) reason += '\n' + hint;
    }
    return reason;
}

bool host_can_access(Address address, u64 bytes, Access access) {
    static const auto page_bytes = static_cast<u64>(sysconf(_SC_PAGESIZE));
    static const bool can_populate =
        madvise(pointer_at(address_of(&page_bytes) / page_bytes * page_bytes), page_bytes, kPopulateRead) == 0;
    if (bytes > std::numeric_limits<s64>::max() || address + bytes < address) return false;
    void* first_page = pointer_at(address / page_bytes * page_bytes);
    const u64 length = bytes + address % page_bytes;
    // msync only tells whether the pages are mapped. madvise also checks their protection, by faulting them in.
    if (msync(first_page, length, MS_ASYNC) != 0) return false;
    return !can_populate || madvise(first_page, length, access == Access::Write ? kPopulateWrite : kPopulateRead) == 0;
}

void allocate(Context& context, MemoryKind kind, void** pointer, u64 bytes) {
    if (bytes > 0) require_capture_mode_allows(context);
    allocate_despite_capture(context, kind, pointer, bytes);
    if (bytes > 0) adopt(context, address_of(*pointer));
}

void allocate_despite_capture(Context& context, MemoryKind kind, void** pointer, u64 bytes,
                              const backend::PoolPeers& pool_peers) {
    require(pointer != nullptr);
    *pointer = nullptr;
    if (bytes == 0) return;
    const HostLine line = HostLine::capture();
    const auto attempt = [&] {
        return pool_peers ? context.memory().allocate_from_pool(bytes, pointer, line, pool_peers)
                          : context.memory().allocate(kind, bytes, pointer, line);
    };
    std::optional<Address> address = attempt();
    if (!address && wait_for_pending_frees(context)) address = attempt();
    if (!address) note_if_host_ran_out(context, kind, bytes);
    require(address.has_value(), ErrorCode::OutOfMemory);
    if (Process::get().checks()) context.objects().allocation_log.add(*address, bytes, kind, line);
    *pointer = pointer_at(*address);
}

u64 allocate_pitched(Context& context, void** pointer, Extent extent) {
    const u64 pitch = extent.empty() ? 0 : align_up(extent.width, kPitchAlignment);
    u64 bytes = 0;
    require(extent.width <= UINT64_MAX - kPitchAlignment && !__builtin_mul_overflow(pitch, extent.rows, &bytes) &&
            !__builtin_mul_overflow(bytes, extent.slices, &bytes));
    allocate(context, MemoryKind::Device, pointer, bytes);
    return pitch;
}

void allocate_pinned(Context& context, void** pointer, u64 bytes, unsigned flags) {
    allocate(context, MemoryKind::Pinned, pointer, bytes);
    context.objects().host_flags.set(address_of(*pointer), flags);
}

void register_host(Context& context, void* pointer, u64 bytes, bool may_be_read_only, unsigned flags) {
    require_capture_mode_allows(context);
    const Address address = address_of(pointer);
    const auto range = context.memory().find(address);
    require(bytes > 0 && (!range || range->kind == MemoryKind::Registered));
    // A kernel may write to any registered memory, and that must not crash the process.
    if (!host_can_access(address, bytes, Access::Write)) {
        require(may_be_read_only && host_can_access(address, bytes, Access::Read));
        throw Failure(Failure::Kind::Unsupported, "cudaHostRegister of read-only pages is not supported");
    }
    require(context.memory().register_host(pointer, bytes), ErrorCode::HostMemoryAlreadyRegistered);
    context.objects().host_flags.set(address, flags);
    adopt(context, address);
}

unsigned pinned_flags(Context& context, Address address) {
    const auto range = context.memory().find(address);
    require(memory_type(range) == MemoryType::Pinned);
    return context.objects().host_flags.find(range->address).value_or(0);
}

MemoryRange range_to_free(Context& context, Address address, MemoryKind expected) {
    const auto refuse = [&](const std::string& complaint) {
        throw MemoryMisuse(bad_pointer_reason(context, address, complaint));
    };
    const auto range = context.memory().find(address);
    if (!range) refuse("is not allocated");
    if (range->kind == MemoryKind::Variable) refuse("is a variable");
    if (context.objects().virtual_memory.mapping_at(address)) refuse("needs cuMemUnmap");
    const std::string_view right_function = free_function_for(range->kind);
    if (right_function != free_function_for(expected)) refuse("needs " + std::string(right_function));
    if (range->address != address) refuse("is not the start of its allocation");
    return *range;
}

void free_memory(Context& context, Address address, MemoryKind expected) {
    require_capture_mode_allows(context);
    if (address == 0) return;
    const MemoryRange range = range_to_free(context, address, expected);
    // Work that is queued on any device may still use the memory.
    for (Context& each : Process::get().contexts()) each.backend().wait(backend::WholeDevice{});
    context.synchronize(backend::WholeDevice{});
    if (const auto of_graph = find_graph_allocation(context, address)) return of_graph->free();
    require(release(context, range, HostLine::capture()));
}

bool release(Context& context, const MemoryRange& range, HostLine freed_at) {
    Objects& objects = context.objects();
    disown(context, range.address);
    objects.host_flags.erase(range.address);
    objects.allocation_log.remove(range.address);
    const auto lies_in_range = [&](const auto& array) { return array.texels.address - range.address < range.size; };
    objects.arrays.erase_if(lies_in_range);
    objects.mipmapped_arrays.erase_if(lies_in_range);
    return_to_pool(context, range.address);
    return context.memory().release(range.address, std::move(freed_at));
}

MemoryRange managed_range(Context& context, Address address, u64 bytes) {
    const auto range = context.memory().find(address);
    require(memory_type(range) == MemoryType::Managed && bytes <= range->bytes_from(address));
    return *range;
}

}  // namespace simt::runtime
