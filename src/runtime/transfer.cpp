#include "runtime/transfer.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <limits>
#include <utility>

#include "runtime/addresses.hpp"
#include "runtime/capture.hpp"
#include "runtime/process.hpp"
#include "support/text.hpp"

namespace simt::runtime {
namespace {

using backend::Extent;
using backend::Pitched;

/// An async copy from pageable memory returns at once up to this size, and waits beyond it, as CUDA allows.
constexpr u64 kMaxStagedBytes = 1 << 20;

// MADV_POPULATE_READ and _WRITE, of Linux 5.14, which older C libraries do not name.
constexpr int kPopulateRead = 22;
constexpr int kPopulateWrite = 23;

/// From the first byte to the last, gaps included. Saturates.
u64 bytes_spanned(const Pitched& place, const Extent& extent) {
    u64 rows = 0;
    u64 slices = 0;
    u64 total = 0;
    const bool overflow = __builtin_mul_overflow(extent.rows - 1, place.row_pitch, &rows) ||
                          __builtin_mul_overflow(extent.slices - 1, place.slice_pitch, &slices) ||
                          __builtin_add_overflow(rows, slices, &total) ||
                          __builtin_add_overflow(total, extent.width, &total);
    return overflow ? std::numeric_limits<u64>::max() : total;
}

[[noreturn]] void refuse(const std::string& reason) { throw MemoryMisuse(reason); }

/// Checks one side of a transfer, and says what kind of memory it is. As on a GPU, any memory that kernels can use
/// passes for device memory, and device memory passes for host memory.
cudaMemoryType check_side(Context& context, const Pitched& place, const Extent& extent, Access access,
                          bool must_be_device) {
    const std::string_view side = access == Access::Write ? "destination" : "source";
    const u64 bytes = bytes_spanned(place, extent);
    const auto range = context.backend().find(place.address);
    const auto refuse_pointer = [&](std::string_view complaint) {
        refuse(fmt::format("the {} {}", side, bad_pointer_reason(context, place.address, complaint)));
    };
    if (range) {
        const u64 left = bytes_left(*range, place.address);
        if (bytes > left) {
            refuse(fmt::format("{} were asked for, but the {} has only {}\nThe {} is {}.", counted(bytes, "byte"), side,
                               left, side, context.backend().describe(place.address)));
        }
    } else if (context.backend().is_device_address(place.address)) {
        refuse_pointer("is in no live allocation");
    } else if (must_be_device) {
        refuse_pointer("is not device memory");
    } else if (!host_can_access(place.address, bytes, access)) {
        refuse(fmt::format("the {} {} is not {} of {} host memory", side, hex(place.address), counted(bytes, "byte"),
                           access == Access::Write ? "writable" : "readable"));
    }
    return memory_type(range);
}

bool is_host(cudaMemoryType type) { return type == cudaMemoryTypeUnregistered || type == cudaMemoryTypeHost; }

/// For a direction with a side on the host.
const char* direction_name(cudaMemcpyKind kind) {
    return kind == cudaMemcpyHostToHost     ? "HostToHost"
           : kind == cudaMemcpyHostToDevice ? "HostToDevice"
                                            : "DeviceToHost";
}

/// Tells a swapped pair of arguments from a pointer that is merely bad.
void check_direction(Context& context, const Copy& request) {
    const cudaMemcpyKind kind = request.kind;
    if (kind < cudaMemcpyHostToHost || kind > cudaMemcpyDefault) {
        throw MemoryMisuse(fmt::format("{} is not a cudaMemcpyKind", kind), cudaErrorInvalidMemcpyDirection);
    }
    if (kind != cudaMemcpyHostToDevice && kind != cudaMemcpyDeviceToHost) return;
    const bool to_device = kind == cudaMemcpyHostToDevice;
    const auto type_of = [&](const Pitched& side) { return memory_type(context.backend().find(side.address)); };
    if (type_of(to_device ? request.to : request.from) == cudaMemoryTypeUnregistered &&
        type_of(to_device ? request.from : request.to) == cudaMemoryTypeDevice) {
        refuse(fmt::format(
            "the direction is {}, but the {} is device memory and the {} is not\nThe destination comes first, then the "
            "source.",
            direction_name(kind), to_device ? "source" : "destination", to_device ? "destination" : "source"));
    }
}

/// The kinds of memory that the copy goes to and from.
std::pair<cudaMemoryType, cudaMemoryType> check_copy(Context& context, const Copy& request, Form form) try {
    check_direction(context, request);
    const cudaMemcpyKind kind = request.kind;
    const bool within_device = kind == cudaMemcpyDeviceToDevice;
    return {
        check_side(context, request.to, request.extent, Access::Write, within_device || kind == cudaMemcpyHostToDevice),
        check_side(context, request.from, request.extent, Access::Read,
                   within_device || kind == cudaMemcpyDeviceToHost)};
} catch (const Misuse&) {
    // The program meant to wait for its results here. The kernel before has often had the same bad pointer, and its
    // fault must be on record before the program gives up.
    if (form == Form::Plain && request.kind == cudaMemcpyDeviceToHost) {
        context.backend().synchronize(*context.stream(nullptr).queue);
    }
    throw;
}

/// A GPU goes by the pointers and lets such a copy pass, though CUDA leaves its outcome undefined.
void report_device_memory_called_host(Context& context, const Copy& request, cudaMemoryType to, cudaMemoryType from) {
    const cudaMemcpyKind kind = request.kind;
    const bool on_host = kind == cudaMemcpyHostToHost;
    const bool wrong_source = from == cudaMemoryTypeDevice && (on_host || kind == cudaMemcpyHostToDevice);
    if (!wrong_source && !(to == cudaMemoryTypeDevice && (on_host || kind == cudaMemcpyDeviceToHost))) return;
    context.recorder().finding({
        .message = fmt::format("the direction of a copy is {}, but its {} is device memory\nIt is {}.\nThe copy was "
                               "made, as on a GPU, but CUDA does not promise that.",
                               direction_name(kind), wrong_source ? "source" : "destination",
                               context.backend().describe((wrong_source ? request.from : request.to).address)),
        .locations = CallSite::capture().locations(),
    });
}

/// A plain copy also comes after the work of the other devices whose memory it uses.
void wait_for_owners(Context& context, const Copy& request, backend::Stream& queue) {
    for (const Pitched& side : {request.to, request.from}) {
        const auto range = context.backend().find(side.address);
        if (!range || range->host_visible || range->device == context.ordinal()) continue;
        Context& owner = Process::get().context(static_cast<int>(range->device));
        context.backend().wait_for(queue, owner.backend().mark(*owner.stream(cudaStreamLegacy).queue));
    }
}

}  // namespace

Work copy_work(Context& context, const Copy& request) {
    if (is_empty(request.extent)) return {cudaGraphNodeTypeMemcpy};
    check_copy(context, request, Form::Async);
    return {cudaGraphNodeTypeMemcpy, [request](Context& runner, backend::Stream& stream) {
                check_copy(runner, request, Form::Async);  // The memory may have gone since.
                runner.backend().copy(stream, request.to, request.from, request.extent, nullptr);
            }};
}

Work fill_work(Context& context, Pitched to, u32 value, u32 value_bytes, Extent extent) {
    if (is_empty(extent)) return {cudaGraphNodeTypeMemset};
    check_side(context, to, extent, Access::Write, /*must_be_device=*/true);
    return {cudaGraphNodeTypeMemset, [=](Context& runner, backend::Stream& stream) {
                check_side(runner, to, extent, Access::Write, /*must_be_device=*/true);
                if (value_bytes == 1 || value == 0)
                    return runner.backend().fill(stream, to, static_cast<u8>(value), extent);
                const auto row = std::make_shared<std::vector<u8>>(extent.width);
                for (u64 i = 0; i < extent.width; ++i) (*row)[i] = static_cast<u8>(value >> i % value_bytes * 8);
                for (u64 i = 0; i < extent.rows; ++i)
                    runner.backend().copy(stream, {to.address + i * to.row_pitch}, {address_of(row->data())},
                                          {extent.width}, row);
            }};
}

void copy(Context& context, const Copy& request, Form form, cudaStream_t stream) {
    if (is_empty(request.extent)) return;
    context.check();
    const auto [to, from] = check_copy(context, request, form);
    if (Process::get().checks()) report_device_memory_called_host(context, request, to, from);
    if (form == Form::Async && capture_of(context, context.stream(stream)))
        return submit(context, stream, copy_work(context, request));
    const auto queue = uncaptured(context, stream);
    const bool may_cross = Process::get().contexts().size() > 1;
    if (may_cross && form == Form::Plain) wait_for_owners(context, request, *queue);

    bool waits = form == Form::Plain ? to != cudaMemoryTypeDevice || from != cudaMemoryTypeDevice || may_cross
                                     : to == cudaMemoryTypeUnregistered || (is_host(to) && is_host(from));
    Pitched source = request.from;
    std::shared_ptr<std::vector<std::byte>> staging;
    // The program may change or free pageable memory as soon as the call returns.
    if (!waits && from == cudaMemoryTypeUnregistered) {
        const u64 bytes = bytes_spanned(source, request.extent);
        waits = bytes > kMaxStagedBytes;
        if (!waits) {
            const auto* first = static_cast<const std::byte*>(pointer_at(source.address));
            staging = std::make_shared<std::vector<std::byte>>(first, first + bytes);
            source.address = address_of(staging->data());
        }
    }
    context.backend().copy(*queue, request.to, source, request.extent, staging);
    if (!waits) return;
    context.backend().synchronize(*queue);
    if (form == Form::Plain) context.flush_output();
    context.check();
}

void fill(Context& context, Pitched to, int value, Extent extent, Form form, cudaStream_t stream) {
    if (is_empty(extent)) return;
    context.check();
    const cudaMemoryType type = check_side(context, to, extent, Access::Write, /*must_be_device=*/true);
    if (form == Form::Async && capture_of(context, context.stream(stream)))
        return submit(context, stream, fill_work(context, to, static_cast<u32>(value), 1, extent));
    const auto queue = uncaptured(context, stream);
    context.backend().fill(*queue, to, static_cast<u8>(value), extent);
    if (form == Form::Plain && type != cudaMemoryTypeDevice) context.synchronize(*queue);
}

bool host_can_access(Address address, u64 bytes, Access access) {
    static const auto page_bytes = static_cast<u64>(sysconf(_SC_PAGESIZE));
    static const bool can_populate =
        madvise(pointer_at(address_of(&page_bytes) / page_bytes * page_bytes), page_bytes, kPopulateRead) == 0;
    if (bytes > std::numeric_limits<s64>::max() || address + bytes < address) return false;
    void* first_page = pointer_at(address / page_bytes * page_bytes);
    const u64 length = bytes + address % page_bytes;
    // The first only asks whether the pages are mapped. The second checks their protection, by faulting them in.
    if (msync(first_page, length, MS_ASYNC) != 0) return false;
    return !can_populate || madvise(first_page, length, access == Access::Write ? kPopulateWrite : kPopulateRead) == 0;
}

std::string bad_pointer_reason(Context& context, Address address, std::string_view complaint) {
    const backend::Backend& backend = context.backend();
    std::string reason = fmt::format("{} {}\nIt is {}.", hex(address), complaint, backend.describe(address));
    if (!backend.find(address) && !backend.is_device_address(address)) {
        if (const std::string hint = backend.unset_pointer_hint(); !hint.empty()) reason += '\n' + hint;
    }
    return reason;
}

}  // namespace simt::runtime
