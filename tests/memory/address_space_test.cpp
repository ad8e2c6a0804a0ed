#include "memory/address_space.hpp"

#include <gmock/gmock.h>

#include <cstring>
#include <random>
#include <thread>

#include "memory/describe.hpp"

namespace simt::memory {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr u64 kMebibyte = 1 << 20;

bool holds_only(const Allocation& allocation, u8 value) {
    const std::vector<u8> expected(allocation.size, value);
    return std::memcmp(allocation.host, expected.data(), allocation.size) == 0;
}

/// The model is a list of every allocation ever made, searched from end to end.
TEST(AddressSpace, AgreesWithAListOverRandomOperations) {
    struct Entry {
        Address address;
        u64 size;
        u32 device;
        u64 charged;
        u8 fill;
        bool is_live = true;
    };
    constexpr u64 kCapacity = 6 * kMebibyte;
    constexpr Kind kKinds[] = {Kind::Device, Kind::Managed, Kind::Pinned, Kind::Heap};
    for (u64 seed = 0; seed < 10; ++seed) {
        SCOPED_TRACE(testing::Message() << "seed " << seed);
        std::mt19937_64 random(seed);
        AddressSpace memory(kCapacity);
        std::vector<Entry> model;
        const auto free_bytes = [&](u32 device) {
            u64 bytes = kCapacity;
            for (const Entry& entry : model) bytes -= entry.is_live && entry.device == device ? entry.charged : 0;
            return bytes;
        };
        const auto holder = [&](Address address) {
            return std::ranges::find_if(model, [&](const Entry& entry) {
                return entry.is_live && entry.address <= address && address < entry.address + entry.size;
            });
        };

        for (int operation = 0; operation < 400; ++operation) {
            const auto device = static_cast<u32>(random() % 2);
            const u64 choice = random() % 100;
            if (choice < 45 || model.empty()) {
                const Kind kind = kKinds[random() % std::size(kKinds)];
                const u64 size = 1 + random() % (u64{1} << random() % 23);
                const u64 alignment = kind == Kind::Heap ? 16 : 512;
                const u64 charged = kind == Kind::Pinned ? 0 : (size + alignment - 1) / alignment * alignment;
                const auto made = memory.allocate({.size = size, .kind = kind, .device = device});
                ASSERT_EQ(made != nullptr, charged <= free_bytes(device));
                if (!made) continue;
                ASSERT_EQ(made->address % alignment, 0);
                ASSERT_TRUE(holds_only(*made, 0));
                ASSERT_EQ(std::bit_cast<Address>(made->host) == made->address,
                          kind != Kind::Device && kind != Kind::Heap);
                // It neither overlaps nor touches any other, even a freed one.
                for (const Entry& other : model)
                    ASSERT_TRUE(made->address > other.address + other.size || other.address > made->address + size);
                model.push_back({made->address, size, device, charged, static_cast<u8>(1 + random() % 255)});
                std::memset(made->host, model.back().fill, size);
            } else if (choice < 70) {
                Entry& entry = model[random() % model.size()];
                ASSERT_FALSE(memory.release(entry.address + 1));
                ASSERT_TRUE(!entry.is_live || holds_only(*memory.find(entry.address), entry.fill));
                ASSERT_EQ(memory.release(entry.address), std::exchange(entry.is_live, false));
            } else if (choice < 71) {
                memory.release_all(device);
                for (Entry& entry : model) entry.is_live &= entry.device != device;
            } else {
                const Entry& entry = model[random() % model.size()];
                for (const Address at :
                     {entry.address - 1, entry.address, entry.address + entry.size - 1, entry.address + entry.size}) {
                    const auto found = memory.find(at);
                    ASSERT_EQ(found ? found->address : 0, holder(at) != model.end() ? holder(at)->address : 0);
                }
                const Allocation nearest = memory.nearby(entry.address).nearest.value_or(Allocation{});
                ASSERT_EQ(nearest.address, entry.address);
                ASSERT_EQ(nearest.host != nullptr, entry.is_live);
            }
            ASSERT_EQ(memory.free_bytes(device), free_bytes(device));
            ASSERT_EQ(memory.live_allocations().size(), std::ranges::count(model, true, &Entry::is_live));
        }
    }
}

TEST(AddressSpace, GivesTheSameAddressesInEveryRun) {
    const auto addresses = [] {
        AddressSpace memory(64 * kMebibyte);
        std::vector<Address> all;
        for (const u64 size : {u64{100}, 3 * kMebibyte, u64{5000}})
            all.push_back(memory.allocate({.size = size})->address);
        return all;
    };
    EXPECT_EQ(addresses(), addresses());
}

TEST(AddressSpace, RefusesSizesThatWouldOverflow) {
    AddressSpace memory(kMebibyte);
    for (const Kind kind : {Kind::Device, Kind::Pinned}) EXPECT_FALSE(memory.allocate({.size = ~u64{0}, .kind = kind}));
    EXPECT_EQ(memory.free_bytes(0), kMebibyte);
}

TEST(AddressSpace, KeepsFreedBytesMappedForWhoeverStillHoldsThem) {
    AddressSpace memory(64 * kMebibyte);
    const auto held = memory.allocate({.size = 3 * kMebibyte});
    std::memset(held->host, 7, held->size);
    ASSERT_TRUE(memory.release(held->address));
    EXPECT_TRUE(holds_only(*held, 7));
    EXPECT_TRUE(memory.is_device_address(held->address));
}

TEST(AddressSpace, MapsWhatAGpuWouldAroundAnAllocation) {
    AddressSpace memory(64 * kMebibyte);
    const auto small = memory.allocate({.size = 100});
    EXPECT_EQ(memory.nearby(small->address + 100).host, small->host + 100);
    EXPECT_EQ(memory.nearby(small->address + 2 * kMebibyte).host, nullptr);
    EXPECT_EQ(memory.nearby(0).host, nullptr);

    // An overrun into the gap must not show in the allocation that is placed there later.
    std::memset(small->host, 0xff, 8192);
    EXPECT_TRUE(holds_only(*memory.allocate({.size = 4096}), 0));
}

TEST(AddressSpace, GivesShadowMemoryOnlyToWhatTheHostCannotWrite) {
    AddressSpace memory(64 * kMebibyte);
    EXPECT_FALSE(memory.allocate({.size = 8})->shadow);
    memory.track_writes();
    const auto tracked = memory.allocate({.size = 8});
    ASSERT_TRUE(tracked->shadow);
    EXPECT_THAT(std::vector(tracked->shadow.get(), tracked->shadow.get() + 8), testing::Each(kNeverWritten));
    EXPECT_FALSE(memory.allocate({.size = 8, .kind = Kind::Managed})->shadow);
}

TEST(AddressSpace, RegistersHostMemoryOnlyOnce) {
    AddressSpace memory(kMebibyte);
    std::array<std::byte, 300> bytes{};
    ASSERT_TRUE(memory.register_host(&bytes[100], 100));
    EXPECT_FALSE(memory.register_host(bytes.data(), 101));
    EXPECT_FALSE(memory.register_host(&bytes[199], 10));
    EXPECT_FALSE(memory.register_host(bytes.data(), 300));
    EXPECT_TRUE(memory.register_host(&bytes[200], 100));
    EXPECT_EQ(memory.find(std::bit_cast<Address>(&bytes[150]))->host, &bytes[100]);
    EXPECT_EQ(memory.free_bytes(0), kMebibyte);
}

TEST(AddressSpace, PlacesMemoryAtTheAddressesOfARealGpu) {
    constexpr Address kAddress = 0x7f00'0000'0200;
    AddressSpace memory(64 * kMebibyte);
    const auto first = memory.place({.address = kAddress, .size = 512});
    const auto second = memory.place({.address = kAddress + 512, .size = 512});
    ASSERT_TRUE(first && second);
    EXPECT_EQ(second->host, first->host + 512) << "an overrun must land where it does on the GPU";
    EXPECT_FALSE(memory.place({.address = kAddress + 1000, .size = 512}));
}

TEST(AddressSpace, ServesSeveralThreads) {
    AddressSpace memory(64 * kMebibyte);
    std::atomic<int> failures = 0;
    std::vector<std::thread> threads;
    for (u8 id = 1; id <= 4; ++id) {
        threads.emplace_back([&, id] {
            for (int i = 0; i < 500; ++i) {
                const auto made = memory.allocate({.size = 64});
                std::memset(made->host, id, made->size);
                const bool is_intact = memory.find(made->address + 63) == made && holds_only(*made, id);
                failures += is_intact && memory.release(made->address) ? 0 : 1;
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
    EXPECT_EQ(failures, 0);
    EXPECT_EQ(memory.free_bytes(0), 64 * kMebibyte);
}

TEST(Descriptions, PlaceAnAddressRelativeToTheNearestAllocation) {
    AddressSpace memory(64 * kMebibyte);
    EXPECT_EQ(describe(memory, 8), "in no allocation; nothing is allocated");
    const Address first = memory.allocate({.size = 400})->address;
    const Address second = memory.allocate({.size = 1})->address;
    EXPECT_THAT(describe(memory, first), StartsWith("at the start of allocation 1 (400 bytes at 0x"));
    EXPECT_THAT(describe(memory, first + 399), StartsWith("399 bytes into allocation 1"));
    EXPECT_THAT(describe(memory, first + 400), StartsWith("just past the end of allocation 1"));
    EXPECT_THAT(describe(memory, first + 404), StartsWith("4 bytes past the end of allocation 1"));
    EXPECT_THAT(describe(memory, second - 1), StartsWith("1 byte before the start of allocation 2 (1 byte at"));
    EXPECT_THAT(describe(memory, std::bit_cast<Address>(&memory)), StartsWith("in the host's own memory"));
    memory.release(first);
    EXPECT_THAT(describe(memory, first + 8), StartsWith("8 bytes into freed allocation 1"));
}

TEST(Descriptions, SuspectAPointerVariableThatReceivedSeveralAllocations) {
    AddressSpace memory(64 * kMebibyte);
    const std::array<void*, 2> pointers{};
    for (void* const& pointer : pointers) memory.allocate({.size = 4, .stored_at = &pointer});
    EXPECT_EQ(unset_pointer_hint(memory), "");
    memory.allocate({.size = 4, .stored_at = &pointers[1]});
    EXPECT_THAT(unset_pointer_hint(memory), HasSubstr("stored 2 allocations in the same pointer variable"));
}

}  // namespace
}  // namespace simt::memory
