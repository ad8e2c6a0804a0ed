#include "backend/sim/simulator.hpp"

#include <cstring>
#include <utility>

#include "backend/sim/simulated_launch.hpp"
#include "backend/sim/simulated_module.hpp"
#include "backend/sim/transfers.hpp"
#include "backend/sim/work_queue.hpp"
#include "engine/schedule/scheduler.hpp"
#include "memory/describe.hpp"
#include "support/failure.hpp"
#include "support/thread.hpp"

namespace simt::backend {
namespace {

using namespace std::chrono_literals;

/// What the devices share.
struct Machine {
    Machine(u32 count, u64 bytes_each, bool models_time)
        : device_count(count), memory(bytes_each), queue(models_time) {}

    const u32 device_count;
    memory::AddressSpace memory;
    WorkQueue queue;
    analysis::TypeCache analysis_state;
    std::atomic<u64> modules_loaded = 0;
    std::atomic<u64> textures_made = 0;
};

/// The launches of one task that have yet to start, the next one last. A kernel's children join them.
using Family = std::vector<Launch>;

class Simulator final : public Backend {
public:
    Simulator(device::Description description, const SimulatorOptions& options, u32 ordinal,
              std::shared_ptr<Machine> machine)
        : unit_(isa::choose_vector_unit(options.vector_unit)),
          machine_(std::move(machine)),
          device_{
              std::move(description), options.seed, ordinal, machine_->device_count > 1, {machine_, &machine_->memory}},
          scheduler_(device_, options.jobs != 0 ? options.jobs : usable_cores(),
                     [this](auto stuck_for) { return is_deadlocked(stuck_for); }) {
        if (options.tracks_writes) device_.memory.track_writes();
    }

    ~Simulator() override { abandon_work(); }

    const device::Description& description() const override { return device_.description; }

    u32 ordinal() const override { return device_.ordinal; }

    bool set_peer_access(u32 peer, bool is_allowed) override {
        const u32 bit = u32{1} << peer;
        return (((is_allowed ? device_.peers.fetch_or(bit) : device_.peers.fetch_and(~bit)) & bit) != 0) != is_allowed;
    }

    std::shared_ptr<Module> load_module(std::string_view ptx, const ManagedHomes& homes) override {
        return std::make_shared<SimulatedModule>(ptx, device_, unit_, machine_->modules_loaded++, homes);
    }

    u64 create_texture(const device::Texture& texture) override {
        const u64 number = ++machine_->textures_made;
        device_.textures.set(number, texture);
        return number;
    }

    void destroy_texture(u64 texture) override {
        queue_.wait_for_all(ordinal());
        device_.textures.erase(texture);
    }

    bool set_limit(std::string_view name, u64 value) override {
        if (name != "MallocHeapSize") return true;
        synchronize();
        if (!device_.has_used_heap) device_.heap_bytes = value;
        return !device_.has_used_heap;
    }

    std::optional<Address> allocate(MemoryKind kind, u64 size, const void* stored_at, HostLine made_at) override {
        const memory::Kind own = kind == MemoryKind::Managed  ? memory::Kind::Managed
                                 : kind == MemoryKind::Pinned ? memory::Kind::Pinned
                                                              : memory::Kind::Device;
        const auto allocation = device_.memory.allocate(
            {.size = size, .kind = own, .stored_at = stored_at, .made_at = std::move(made_at), .device = ordinal()});
        return allocation ? std::optional(allocation->address) : std::nullopt;
    }

    bool register_host(void* memory, u64 size) override { return device_.memory.adopt(memory, size); }
    bool release(Address address, HostLine freed_at) override {
        return device_.memory.release(address, std::move(freed_at));
    }

    std::optional<MemoryRange> find(Address address) const override {
        const auto allocation = device_.memory.find(address);
        // The host can neither copy nor free what a kernel has allocated.
        return allocation && allocation->kind != memory::Kind::Heap ? std::optional(range_of(*allocation))
                                                                    : std::nullopt;
    }

    bool is_device_address(Address address) const override { return device_.memory.is_device_address(address); }
    std::string describe(Address address) const override { return memory::describe(device_.memory, address); }
    std::string unset_pointer_hint() const override { return memory::unset_pointer_hint(device_.memory); }
    u64 free_memory_bytes() const override { return device_.memory.free_bytes(ordinal()); }

    std::shared_ptr<Stream> create_stream(StreamKind kind) override {
        return WorkQueue::create_stream(kind, ordinal());
    }

    void launch(Stream& stream, Launch launch) override {
        if (launch.compare) {
            throw Failure(
                Failure::Kind::Usage,
                "comparing needs a GPU: call simt::use_backend(simt::Backend::Cuda) first, or set SIMT_BACKEND=cuda");
        }
        const auto family = std::make_shared<Family>();
        family->push_back(std::move(launch));
        queue_.add(stream, [this, family](const WorkQueue::TaskPointer& task, u64 number) {
            return start_next(family, task, number);
        });
    }

    void copy(Stream& stream, Pitched to, Pitched from, Extent extent, std::shared_ptr<void> keep_alive) override {
        const HostView source(device_.memory, from);
        write_rows(stream, to, &source, extent, [source, extent, keep_alive](std::byte* target, u64 row, u64 slice) {
            std::memmove(target, source.row(row, slice), extent.width);
            return source.marks(row, slice);
        });
    }

    void fill(Stream& stream, Pitched to, u8 value, Extent extent) override {
        write_rows(stream, to, nullptr, extent, [=](std::byte* target, u64 /*row*/, u64 /*slice*/) -> const u8* {
            std::memset(target, value, extent.width);
            return nullptr;
        });
    }

    void call_host(Stream& stream, std::function<void()> function) override {
        queue_.add_host_call(stream, std::move(function));
    }
    void wait_for(Stream& stream, std::shared_ptr<Marker> marker) override { queue_.add(stream, nullptr, marker); }
    std::shared_ptr<Marker> mark(Stream& stream) override { return queue_.add(stream, nullptr); }

    std::optional<TimePoint> reached(const Marker& marker) override { return queue_.reached(marker); }
    bool idle(Stream& stream) override { return queue_.is_idle(stream); }
    void synchronize(const Marker& marker) override { queue_.wait(marker); }
    void synchronize(Stream& stream) override { queue_.wait(*mark(stream)); }
    void synchronize() override { queue_.wait_for_all(ordinal()); }

    DeviceError sticky_error() const override { return sticky_error_; }
    void clear_error() override { sticky_error_ = DeviceError::None; }

    DeviceOutput take_output() override {
        const std::scoped_lock lock(output_mutex_);
        device_.unread_output_bytes = 0;
        return std::exchange(output_, {});
    }

    void reset() override {
        abandon_work();
        device_.memory.release_all(ordinal());
        device_.textures.clear();
        device_.prepared_launches.clear();
        device_.error_strings.clear();
        device_.peers = 0;
        device_.heap_bytes = device_.description.limits.at("MallocHeapSize");
        device_.heap_bytes_used = 0;
        device_.has_used_heap = false;
        clear_error();
    }

    void drain() override {
        // Blocks that give way again and again while none finishes are waiting for a host that has left.
        constexpr u64 kManyTimes = 100;
        engine::Scheduler::Statistics before = scheduler_.statistics();
        while (!queue_.wait_for_all(ordinal(), 500ms)) {
            const engine::Scheduler::Statistics now = scheduler_.statistics();
            if (now.batches_finished != before.batches_finished) before = now;
            if (now.yields > before.yields + kManyTimes) return abandon_work();
        }
    }

private:
    bool skips_work() const { return sticky_error_ != DeviceError::None || abandoning_; }

    void abandon_work() {
        abandoning_ = true;
        do {
            scheduler_.stop_all();
        } while (!queue_.wait_for_all(ordinal(), 10ms));
        abandoning_ = false;
    }

    /// Stuck blocks are not deadlocked while the host could still launch or copy what they wait for.
    bool is_deadlocked(std::chrono::steady_clock::duration stuck_for) const {
        constexpr auto kPatience = 5s;
        if (queue_.host_is_working()) return false;
        if (queue_.host_is_blocked()) return stuck_for > kPatience || !program_has_several_threads();
        return stuck_for > kPatience && std::chrono::steady_clock::now() - queue_.last_poll() < kPatience;
    }

    /// `write_row` returns the marks of what it wrote, if that has any.
    template <class WriteRow>
    void write_rows(Stream& stream, Pitched to, const HostView* source, Extent extent, WriteRow write_row) {
        const HostView target(device_.memory, to);
        const DeviceTime::Cost cost = transfer_cost(device_.description, target, source, extent);
        queue_.add(stream, [this, target, extent, write_row, cost](const WorkQueue::TaskPointer& task, u64) {
            WorkQueue::charge(*task, cost);
            if (skips_work() || extent.width == 0) return true;
            for (u64 slice = 0; slice < extent.slices; ++slice) {
                for (u64 row = 0; row < extent.rows; ++row) {
                    const u8* const copied = write_row(target.row(row, slice), row, slice);
                    if (u8* const marks = target.marks(row, slice)) {
                        copied != nullptr ? std::memmove(marks, copied, extent.width)
                                          : std::memset(marks, memory::kWritten, extent.width);
                    }
                }
            }
            scheduler_.memory_changed();
            return true;
        });
    }

    /// True if the family is over already.
    bool start_next(const std::shared_ptr<Family>& family, const WorkQueue::TaskPointer& task, u64 number) {
        while (!family->empty()) {
            const auto running = std::make_shared<SimulatedLaunch>(std::move(family->back()), device_);
            family->pop_back();
            if (skips_work()) {
                if (running->request.on_finish) running->request.on_finish({.error = sticky_error_, .skipped = true});
                continue;
            }
            try {
                scheduler_.submit({running, &running->prepare(number, machine_->analysis_state)},
                                  [this, running, family, task, number](const engine::LaunchResult& result) {
                                      conclude(*running, *family, *task, result);
                                      if (start_next(family, task, number)) queue_.finish(task);
                                  });
                return false;
            } catch (const std::exception& failure) {
                conclude(*running, *family, *task, {.failure = failure.what()});
            }
        }
        return true;
    }

    void conclude(SimulatedLaunch& running, Family& family, WorkQueue::Task& task, const engine::LaunchResult& result) {
        auto [outcome, output, children] = running.conclude(result);
        family.insert(family.end(), std::make_move_iterator(children.rbegin()),
                      std::make_move_iterator(children.rend()));
        if (outcome.modelled_nanoseconds)
            WorkQueue::charge(task, {DeviceTime::Engine::Kernels,
                                     device_.description.timing.launch_gap_ns + *outcome.modelled_nanoseconds});
        {
            const std::scoped_lock lock(output_mutex_);
            output_.out += output.out;
            output_.err += output.err;
        }
        // As on a GPU, a fault takes every running kernel with it.
        DeviceError none = DeviceError::None;
        if (outcome.error != DeviceError::None && sticky_error_.compare_exchange_strong(none, outcome.error))
            scheduler_.stop_all();
        if (running.request.on_finish) running.request.on_finish(std::move(outcome));
    }

    const isa::VectorUnit unit_;
    const std::shared_ptr<Machine> machine_;
    engine::Device device_;
    std::atomic<DeviceError> sticky_error_ = DeviceError::None;
    std::atomic<bool> abandoning_ = false;
    std::mutex output_mutex_;
    DeviceOutput output_;
    WorkQueue& queue_ = machine_->queue;
    engine::Scheduler scheduler_;
};

}  // namespace

std::vector<std::unique_ptr<Backend>> make_simulators(const device::Description& device, u32 count,
                                                      const SimulatorOptions& options) {
    const auto machine = std::make_shared<Machine>(count, device.global_memory_bytes, options.models_time);
    std::vector<std::unique_ptr<Backend>> made;
    for (u32 ordinal = 0; ordinal < count; ++ordinal)
        made.push_back(std::make_unique<Simulator>(device, options, ordinal, machine));
    return made;
}

}  // namespace simt::backend
