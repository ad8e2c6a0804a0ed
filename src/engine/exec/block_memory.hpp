#pragma once

#include <map>

#include "engine/launch.hpp"

namespace simt::engine {

/// The range that one access step last touched. While its lanes stay inside, it needs no look-up.
struct Window {
    Address begin = 0;
    u64 size = 0;
    std::byte* host = nullptr;
    bool is_local = false;  ///< Then `host` and `size` are those of the lane and its frame.
};

enum class Intent { Read, Write, Update };

/// One lane's access.
struct Request {
    ir::Space space;
    Address address;
    u32 bytes;
    Intent intent;
};

/// Where a state space other than Global and Constant appears among generic addresses.
Address window_of(ir::Space space);
/// The space of a generic address. Constant memory counts as Global.
ir::Space space_of(Address generic);

/// A block's view of all the state spaces, with its shared memory.
class BlockMemory {
public:
    BlockMemory(const Launch& launch, const Device& device, LaunchResult& result);

    void restart();

    Window* windows() { return windows_.data(); }
    Window& window(const Step& step) { return windows_[step.window]; }

    /// The host bytes for an access that missed `window`, which it sets for next time. Throws a Fault. For a stray
    /// access that a GPU would let pass, it notes one and gives bytes that do no harm.
    std::byte* locate(const Step& step, Warp& warp, unsigned lane, Request request, Window& window);

    /// For memory that a kernel has freed.
    void forget(Address allocation);

    /// While watched, every access comes to `locate`, and those that could end a wait are noted.
    void watch(bool watched);
    bool is_watched() const { return watched_; }

    struct Activity {
        bool changed_memory = false;
        bool saw_outside = false;  ///< It read a clock, or memory that the host or another device can write.
    };
    Activity activity;

    bool is_shared(const std::byte* host) const {
        return reinterpret_cast<Address>(host) - reinterpret_cast<Address>(shared_.data()) <
               shared_.size() * sizeof(Chunk);
    }
    /// By its address in the shared space.
    const std::byte* shared_at(Address address) const {
        return reinterpret_cast<const std::byte*>(shared_.data()) + address;
    }
    u32 shared_bytes() const {
        return static_cast<u32>(shared_.size() * sizeof(Chunk)) - device_.description.reserved_shared_bytes_per_block;
    }

private:
    struct alignas(64) Chunk {
        std::byte bytes[128];  ///< A GPU allots shared memory in these, and checks no finer.
    };

    std::shared_ptr<const memory::Allocation> find_allocation(Address address);
    Window valid_range(ir::Space space, Address address, Warp& warp, unsigned lane, bool& writable);
    std::byte* locate_in_cluster(const Step& step, Warp& warp, unsigned lane, const Request& request);
    std::byte* out_of_bounds_bytes(const Request& request, const Window& valid);

    const Launch& launch_;
    const Device& device_;
    LaunchResult& result_;
    std::vector<Window> windows_;
    std::vector<Chunk> shared_;
    const u32 first_shared_address_;
    const u32 shared_end_;
    bool watched_ = false;
    /// What windows point into stays mapped, even if the host frees it.
    std::map<Address, std::shared_ptr<const memory::Allocation>> allocations_;
    std::vector<std::shared_ptr<memory::Region>> out_of_bounds_regions_;
    Chunk nowhere_{};
};

}  // namespace simt::engine
