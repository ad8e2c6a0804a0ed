// What the runtime needs of a device, simulated or real. Every member may be called from any host thread.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/request.hpp"
#include "device/description.hpp"
#include "device/launch_limits.hpp"
#include "device/texture.hpp"
#include "results/compare_request.hpp"
#include "results/results.hpp"
#include "simt/values.hpp"
#include "support/host_line.hpp"
#include "support/types.hpp"

namespace simt::backend {

/// Why a launch ended early. Each is a sticky error: later work is skipped until reset().
enum class DeviceError {
    None,
    IllegalAddress,
    MisalignedAddress,
    InvalidAddressSpace,
    IllegalInstruction,
    Assert,
    Trap,
    Deadlock,
    SimulatorFailure,  ///< LaunchOutcome::failure says what.
};

enum class MemoryKind { Device, Managed, Pinned, Registered, Variable };

struct MemoryRange {
    Address address = 0;
    u64 size = 0;
    MemoryKind kind = MemoryKind::Device;
    bool host_visible = false;  ///< The host may use the same address.
    u32 device = 0;
};

struct Parameter {
    u32 offset = 0;
    u32 size = 0;
};

/// A kernel that is ready to launch.
class Kernel {
public:
    struct Attributes {
        std::vector<Parameter> parameters;
        u32 parameter_bytes = 0;
        u32 static_shared_bytes = 0;
        u32 local_bytes = 0;
        u32 constant_bytes = 0;
        u32 registers_per_thread = 0;        ///< An estimate, under the simulator.
        std::optional<u32> max_threads;      ///< From `__launch_bounds__`.
        std::optional<Dim3> required_block;  ///< From `.reqntid`.
        std::optional<Dim3> required_cluster;
        u32 target = 0;  ///< 90 for sm_90.

        /// Before a program sets any attribute.
        device::KernelLimits limits() const {
            return {static_shared_bytes, std::nullopt, max_threads, required_block, required_cluster};
        }
    };

    virtual ~Kernel() = default;
    virtual const Attributes& attributes() const = 0;
    /// What the toolkit's assembler gives a thread, if it can be asked. That may take seconds.
    virtual std::optional<u32> assembled_registers() const { return attributes().registers_per_thread; }
    u32 registers() const { return assembled_registers().value_or(attributes().registers_per_thread); }
};

/// One translation unit's device code and variables. Usable until the backend is reset.
class Module {
public:
    virtual ~Module() = default;

    /// Null if there is none of that (mangled) name. Throws a Failure for invalid or unsupported PTX.
    virtual std::shared_ptr<const Kernel> kernel(const std::string& name) = 0;

    /// A `__device__`, `__constant__` or `__managed__` variable.
    virtual std::optional<MemoryRange> variable(const std::string& name) = 0;
};

/// Where a module's managed variables are, if they are somewhere already.
struct ManagedHomes {
    Module* twin = nullptr;  ///< The same module on another device.
    std::map<std::string, void*> on_host;
};

struct LaunchOutcome {
    DeviceError error = DeviceError::None;
    bool skipped = false;  ///< It never ran, because `error` had ended an earlier launch.
    std::vector<Finding> findings;
    std::string failure;
    Results results;  ///< From the analyses. If the launch ended early, they cover the part that ran.
    std::optional<f64> modelled_nanoseconds;       ///< Set if an analysis models time.
    std::shared_ptr<const Comparison> comparison;  ///< If asked for.
};

/// The caller has checked the configuration against the device's limits.
struct Launch {
    std::shared_ptr<const Kernel> kernel;
    std::string name;  ///< For messages.
    Dim3 grid;
    Dim3 block;
    u32 dynamic_shared_bytes = 0;
    std::vector<std::byte> parameters;
    /// Leading parameters that the user did not write (a lambda's closure), so that messages count arguments rightly.
    u32 hidden_parameters = 0;
    analysis::Request analyses;  ///< For the simulator only.
    // For a GPU only:
    std::optional<CompareRequest> compare;
    bool record = false;
    /// Called on one of the backend's threads before the stream moves on. It must not wait for the device.
    std::function<void(LaunchOutcome)> on_finish;
    Dim3 cluster{1, 1, 1};
    bool is_cooperative = false;
    std::optional<std::chrono::duration<f64>> time_limit;  ///< For the simulator only.
    /// Completes a launch that the kernel has made, of which the name and shape are set. Called as `on_finish` is.
    std::function<void(Launch& child)> adopt;
};

/// `slices` of `rows` of `width` bytes. A plain copy has one of each.
struct Extent {
    u64 width = 0;
    u64 rows = 1;
    u64 slices = 1;
};

/// Device memory, or else host memory. The caller has checked that a range lies wholly in one or the other.
struct Pitched {
    Address address = 0;
    u64 row_pitch = 0;
    u64 slice_pitch = 0;
};

/// What kernels have written with printf and assert.
struct DeviceOutput {
    std::string out;
    std::string err;
};

/// A point in a stream, reached when all the work before it is done.
class Marker {
public:
    virtual ~Marker() = default;
};

class Stream {
public:
    virtual ~Stream() = default;  ///< Work already queued still runs.
};

enum class StreamKind {
    Legacy,  ///< Waits for all Blocking streams, and they for it. Each device has one.
    Blocking,
    NonBlocking,
};

class Backend {
public:
    using TimePoint = std::chrono::steady_clock::time_point;

    virtual ~Backend() = default;

    virtual const device::Description& description() const = 0;

    /// Which of the machine's devices it is. They share one table of memory, and may use each other's streams and
    /// markers.
    virtual u32 ordinal() const { return 0; }
    /// Whether kernels may use that device's memory. False if that changes nothing.
    virtual bool set_peer_access(u32 /*peer*/, bool /*is_allowed*/) { return false; }

    /// Throws a Failure for invalid or unsupported PTX.
    virtual std::shared_ptr<Module> load_module(std::string_view ptx, const ManagedHomes& homes) = 0;

    /// The number by which kernels know it. The caller has checked that its texels are allocated.
    virtual u64 create_texture(const device::Texture& texture) = 0;
    /// Waits for the work that may use it.
    virtual void destroy_texture(u64 /*texture*/) {}

    /// `StackSize`, for cudaLimitStackSize. The simulator heeds only `MallocHeapSize`. False if it is too late.
    virtual bool set_limit(std::string_view name, u64 value) = 0;

    /// Zeroed memory, or nothing if the device or the host is out of it. `size` is not 0. `stored_at` is the program's
    /// pointer variable, if known: it is never read, and serves to explain a pointer that was left unset.
    virtual std::optional<Address> allocate(MemoryKind kind, u64 size, const void* stored_at, HostLine made_at) = 0;
    /// Lets kernels use the program's own memory. False if it overlaps memory that they can use already.
    virtual bool register_host(void* memory, u64 size) = 0;
    /// Says what an allocation holds, for comparisons.
    virtual void declare_elements(Address /*address*/, ElementType /*type*/) {}
    /// Frees or unregisters the range that starts at `address`, at once. False if there is none.
    virtual bool release(Address address, HostLine freed_at) = 0;
    /// The live range that holds `address`.
    virtual std::optional<MemoryRange> find(Address address) const = 0;
    /// Whether `address` belongs to the device, allocated or not, so that the host must not touch it.
    virtual bool is_device_address(Address address) const = 0;
    /// Where `address` lies, for a message: "8 bytes past the end of allocation 2 (400 bytes at 0x...)".
    virtual std::string describe(Address address) const = 0;
    /// For a message about a pointer that was never set: names allocations stored in one variable. May be empty.
    virtual std::string unset_pointer_hint() const = 0;
    virtual u64 free_memory_bytes() const = 0;

    virtual std::shared_ptr<Stream> create_stream(StreamKind kind) = 0;

    // These queue work and return at once.
    virtual void launch(Stream& stream, Launch launch) = 0;
    /// `keep_alive` is held until the copy is done: a staging buffer, say.
    virtual void copy(Stream& stream, Pitched to, Pitched from, Extent extent, std::shared_ptr<void> keep_alive) = 0;
    virtual void fill(Stream& stream, Pitched to, u8 value, Extent extent) = 0;
    /// Runs on a thread of its own, even after a sticky error.
    virtual void call_host(Stream& stream, std::function<void()> function) = 0;
    virtual void wait_for(Stream& stream, std::shared_ptr<Marker> marker) = 0;
    virtual std::shared_ptr<Marker> mark(Stream& stream) = 0;

    /// When the marker was reached, or nothing if it has not been yet.
    virtual std::optional<TimePoint> reached(const Marker& marker) = 0;
    /// Whether all the stream's work is done.
    virtual bool idle(Stream& stream) = 0;
    virtual void synchronize(const Marker& marker) = 0;
    virtual void synchronize(Stream& stream) = 0;
    /// Waits for all work queued so far.
    virtual void synchronize() = 0;

    virtual DeviceError sticky_error() const = 0;
    /// Forgets the sticky error, and keeps memory and modules. For a device with no work queued.
    virtual void clear_error() = 0;
    /// The output of the launches that have finished since the last call.
    virtual DeviceOutput take_output() = 0;

    /// Ends running launches and skips queued work, then frees all memory and clears the sticky error.
    /// Modules and kernels must be loaded again; streams stay usable.
    virtual void reset() = 0;
    /// For a process that exits: lets queued work finish, but ends launches that only wait for the host.
    virtual void drain() = 0;
};

}  // namespace simt::backend
