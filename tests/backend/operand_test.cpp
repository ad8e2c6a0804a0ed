// The boxes of memory that library calls use, against sets of bytes that are listed one by one.
#include "backend/operand.hpp"

#include <gmock/gmock.h>

#include <cstring>
#include <numeric>
#include <random>

#include "backend/sim/simulated_memory.hpp"
#include "backend/staged_view.hpp"

namespace simt::backend {
namespace {

constexpr u64 kBytes = 1024;

/// Its dimensions may be empty, repeat one element, overlap, touch or leave gaps. It spans less than half of kBytes.
Operand random_operand(std::mt19937& random, Address base) {
    Operand operand{.address = base + random() % 64, .width = 1 + random() % 4};
    for (u64 rank = random() % 4; rank > 0; --rank)
        operand.dimensions.push_back({random() % 5, random() % 2 == 0 ? u64{1} << (random() % 6) : random() % 32});
    return operand;
}

std::set<Address> bytes_of(const Operand& operand) {
    std::set<Address> bytes;
    for (u64 i = 0; i < operand.width; ++i) bytes.insert(operand.address + i);
    for (const auto& [count, pitch] : operand.dimensions) {
        for (const Address byte : std::exchange(bytes, {})) {
            for (u64 i = 0; i < count; ++i) bytes.insert(byte + i * pitch);
        }
    }
    return bytes;
}

TEST(Operand, ItsPiecesCoverExactlyItsBytes) {
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        const Operand operand = random_operand(random, 4096);
        std::set<Address> covered;
        operand.for_each_piece([&](Pitched place, Extent extent) {
            for (u64 i = 0; i < extent.rows * extent.width; ++i)
                covered.insert(place.address + i / extent.width * place.row_pitch + i % extent.width);
        });
        ASSERT_EQ(covered, bytes_of(operand)) << "round " << round;
        ASSERT_EQ(operand.bytes_spanned(), covered.empty() ? 0 : *covered.rbegin() + 1 - operand.address);
    }
}

TEST(Operand, ASpanThatOverflowsSaturates) {
    EXPECT_EQ((Operand{.width = 4, .dimensions = {{(u64{1} << 62) + 1, 4}}}.bytes_spanned()), UINT64_MAX);
}

/// The GPU backend's view, over a simulated device's memory in place of a GPU's.
class StagedView : public testing::Test {
protected:
    std::unique_ptr<HostView> open() {
        return make_staged_view(memory_, [this](const Copy& copy) {
            for (u64 row = 0; row < copy.extent.rows; ++row) {
                std::memcpy(reach(copy.to.address + row * copy.to.row_pitch),
                            reach(copy.from.address + row * copy.from.row_pitch), copy.extent.width);
            }
        });
    }

    u8* reach(Address address) {
        return address - base_ < kBytes ? &bytes_[address - base_] : static_cast<u8*>(pointer_at(address));
    }

    engine::Device device_{device::load("h100")};
    std::atomic<u64> texture_count_ = 0;
    SimulatedMemory memory_{device_, texture_count_};
    const Address base_ = *memory_.allocate(MemoryKind::Device, kBytes, nullptr, {});
    std::vector<u8> bytes_ = std::vector<u8>(kBytes);
};

TEST_F(StagedView, OperandsOverlapAsOnTheDeviceAndOnlyTheirOwnBytesGoBack) {
    std::mt19937 random(2);
    for (int round = 0; round < 300; ++round) {
        std::iota(bytes_.begin(), bytes_.end(), round);
        std::vector<u8> expected = bytes_;
        const std::unique_ptr<HostView> view = open();
        std::vector<Operand> operands{random_operand(random, base_), random_operand(random, base_)};
        std::erase_if(operands, [](const Operand& each) { return each.empty(); });
        std::set<Address> used;
        for (const Operand& operand : operands) {
            auto* const host = reinterpret_cast<u8*>(view->map(operand));
            for (const Address byte : bytes_of(operand)) {
                ++host[byte - operand.address];
                ++expected[byte - base_];
                used.insert(byte);
            }
        }
        // Another stream writes all the other bytes meanwhile.
        for (u64 i = 0; i < kBytes; ++i) {
            if (!used.contains(base_ + i)) bytes_[i] = expected[i] = 0xee;
        }
        for (const Operand& operand : operands) view->commit(operand);
        ASSERT_EQ(bytes_, expected) << "round " << round;
    }
}

TEST_F(StagedView, RefusesAnOperandThatLeavesItsAllocation) {
    EXPECT_NE(open()->map({.address = base_ + 1, .width = kBytes - 1}), nullptr);
    EXPECT_EQ(open()->map({.address = base_ + 1, .width = kBytes}), nullptr);
}

}  // namespace
}  // namespace simt::backend
