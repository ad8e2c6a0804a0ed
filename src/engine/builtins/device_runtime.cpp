// The functions that device code calls: `malloc`, `free`, and the device runtime for launching other kernels.
#include <cstring>

#include "engine/builtins/builtins.hpp"
#include "engine/exec/block.hpp"

namespace simt::engine {
namespace {

enum Error : u32 {
#define SIMT_CUDA_ERROR(name, code, string) name = (code),
#include "cuda_compat/simt_compat/errors.def"
#undef SIMT_CUDA_ERROR
};

const char* error_text(u32 error, bool wants_name) {
    switch (error) {
#define SIMT_CUDA_ERROR(name, code, string) \
    case code:                              \
        return wants_name ? #name : (string);
#include "cuda_compat/simt_compat/errors.def"
#undef SIMT_CUDA_ERROR
        default: return "unrecognized error code";
    }
}

constexpr u64 kHeapUnit = 16;
constexpr u64 kParameterBufferBytes = 4096;
constexpr u64 kTailLaunchStream = 3;
constexpr u64 kAnyHandle = 0x100;

/// One lane's call of a heap or device runtime function.
class Call {
public:
    Call(const BytecodeOp& op, Warp& warp, isa::Registers registers, unsigned lane)
        : op_(op), warp_(warp), device_(warp.block().device()), operands_(op, registers, lane), lane_(lane) {}

    void make() {
        using enum isa::Builtin;
        const auto first = [&] { return operands_.source<u64>(0); };
        switch (const isa::Builtin builtin = op_.instruction->builtin()) {
            case Allocate: return operands_.set<u64>(0, allocate(first()));
            case AllocateInto: {
                const Address memory = allocate(operands_.source<u64>(1));
                store(first(), memory);
                return finish(memory != 0 ? cudaSuccess : cudaErrorMemoryAllocation);
            }
            case Free: free(first()); break;
            case PrepareLaunch: return operands_.set<u64>(0, prepare_launch());
            case isa::Builtin::Launch: return finish(launch(first(), operands_.source<u64>(1)));
            case TakeError: return operands_.set<u32>(0, std::exchange(warp_.last_error(lane_), 0));
            case PeekAtError: return operands_.set<u32>(0, warp_.last_error(lane_));
            case ErrorString:
            case ErrorName:
                return operands_.set<u64>(0, address_of(error_text(operands_.source<u32>(0), builtin == ErrorName)));
            case StoreDevice: store(first(), device_.ordinal); break;
            case CreateStream: store(first(), kAnyHandle); break;
            default: break;
        }
        finish(cudaSuccess);
    }

private:
    void finish(Error error) {
        if (error != cudaSuccess) warp_.last_error(lane_) = error;
        operands_.set<u32>(0, error);
    }

    template <class T>
    void store(Address address, T value) {
        TlbEntry entry;
        std::memcpy(warp_.block().memory().locate(
                        op_, warp_, lane_, {ir::Space::Generic, address, sizeof value, AccessType::Write}, entry),
                    &value, sizeof value);
    }

    std::shared_ptr<const memory::Allocation> place(memory::Kind kind, u64 size, std::string name = {}) {
        return device_.memory.allocate(
            {.size = size, .kind = kind, .name = std::move(name), .device = device_.ordinal});
    }

    void release(Address address) {
        device_.memory.release(address);
        warp_.block().memory().forget(address);
    }

    Address allocate(u64 size) {
        device_.has_used_heap = true;
        if (size == 0 || size > device_.heap_bytes) return 0;
        const u64 taken = align_up(size, kHeapUnit);
        const auto allocation =
            (device_.heap_bytes_used += taken) <= device_.heap_bytes ? place(memory::Kind::Heap, size) : nullptr;
        if (!allocation) device_.heap_bytes_used -= taken;
        return allocation ? allocation->address : 0;
    }

    void free(Address address) {
        if (address == 0) return;
        const auto allocation = device_.memory.find(address);
        if (!allocation || allocation->kind != memory::Kind::Heap || allocation->address != address) {
            Fault fault = warp_.fault(Fault::Kind::BadFree, op_, lane_);
            fault.address = address;
            throw fault;
        }
        device_.heap_bytes_used -= align_up(allocation->size, kHeapUnit);
        release(address);
    }

    Address address_of(const std::string& text) {
        if (const std::optional<Address> known = device_.error_strings.find(text)) return *known;
        const auto allocation = place(memory::Kind::Variable, text.size() + 1, "an error's text");
        if (!allocation) return 0;
        std::memcpy(allocation->host, text.data(), text.size());
        device_.error_strings.set(text, allocation->address);
        return allocation->address;
    }

    Address prepare_launch() {
        const auto size = [&](std::size_t first) {
            return Dim3{operands_.source<u32>(first), operands_.source<u32>(first + 1),
                        operands_.source<u32>(first + 2)};
        };
        const auto buffer = place(memory::Kind::Variable, kParameterBufferBytes, "a launch's arguments");
        if (!buffer) {
            warp_.last_error(lane_) = cudaErrorMemoryAllocation;
            return 0;
        }
        device_.prepared_launches.set(buffer->address,
                                      {operands_.source<u64>(0), {size(1), size(4), operands_.source<u32>(7)}});
        return buffer->address;
    }

    Error launch(Address buffer, u64 stream) {
        std::optional<ChildLaunch> child = device_.prepared_launches.find(buffer);
        if (!child || !device_.prepared_launches.erase(buffer)) return cudaErrorInvalidValue;
        const std::byte* const bytes = device_.memory.find(buffer)->host;
        std::size_t used = kParameterBufferBytes;
        while (used > 0 && bytes[used - 1] == std::byte{0}) --used;
        child->parameters.assign(bytes, bytes + used);
        child->is_tail = stream == kTailLaunchStream;
        release(buffer);
        if (device::launch_refusal(device_.description, {}, child->shape)) return cudaErrorInvalidConfiguration;
        warp_.block().output().children.push_back(*std::move(child));
        return cudaSuccess;
    }

    const BytecodeOp& op_;
    Warp& warp_;
    Device& device_;
    const LaneOperands operands_;
    const unsigned lane_;
};

}  // namespace

void call_device_runtime(const BytecodeOp& op, Warp& warp, isa::Registers registers, Mask active) {
    for (const unsigned lane : isa::Lanes(active)) Call(op, warp, registers, lane).make();
    warp.block().memory().activity.changed_memory = true;
}

}  // namespace simt::engine
