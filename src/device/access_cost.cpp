#include "device/access_cost.hpp"

#include <algorithm>
#include <bit>

namespace simt::device {
namespace {

/// The addresses of some lanes.
class Gathered {
public:
    Gathered(const WarpAccess& access, u32 lanes) {
        for (; lanes != 0; lanes &= lanes - 1) addresses_[count_++] = access.addresses[std::countr_zero(lanes)];
    }

    const Address* begin() const { return addresses_.data(); }
    const Address* end() const { return begin() + count_; }

    void sort() {
        if (!std::is_sorted(begin(), end())) std::sort(addresses_.data(), addresses_.data() + count_);
    }

private:
    std::array<Address, kWarpSize> addresses_;
    std::size_t count_ = 0;
};

/// Whether every active lane finds the lane at `distance` idle or at its own address.
bool pairs_agree(const WarpAccess& access, unsigned distance) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const unsigned other = lane ^ distance;
        const bool both = (access.mask >> lane & access.mask >> other & 1) != 0;
        if (both && access.addresses[lane] != access.addresses[other]) return false;
    }
    return true;
}

/// The most words that the lanes ask of one bank. A lane's first word stands for its others, which follow it.
u32 degree(const WarpAccess& access, u32 lanes, bool words_are_shared) {
    std::array<u8, kBanks> counts{};
    std::array<std::array<u32, kWarpSize>, kBanks> words;
    u8 most = 0;
    for (; lanes != 0; lanes &= lanes - 1) {
        const auto word = static_cast<u32>(access.addresses[std::countr_zero(lanes)] / kBankBytes);
        u8& count = counts[word % kBanks];
        u32* const asked = words[word % kBanks].data();
        if (words_are_shared && count > 0 && std::find(asked, asked + count, word) != asked + count) continue;
        asked[count++] = word;
        most = std::max(most, count);
    }
    return most;
}

}  // namespace

u32 lanes_within(const WarpAccess& access, Address begin, u64 size) {
    if (size < access.width) return 0;
    const u64 last = size - access.width;
    // Mostly all are, and then the sign of one sum says so.
    u64 signs = 0;
    for (const Address address : access.addresses) signs |= (address - begin) | (last - (address - begin));
    if (signs >> 63 == 0) return access.mask;
    u32 lanes = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) lanes |= u32{access.addresses[lane] - begin <= last} << lane;
    return lanes & access.mask;
}

unsigned lanes_per_group(const WarpAccess& access) {
    if (access.width <= kBankBytes) return kWarpSize;
    const bool paired = access.style == AccessStyle::Load && (pairs_agree(access, 1) || pairs_agree(access, 2));
    return kBanks * kBankBytes / access.width * (paired ? 2 : 1);
}

bool repeats_queue(AccessStyle style, bool in_shared) {
    return style == AccessStyle::Atomic || style == AccessStyle::Swap || (style == AccessStyle::Count && !in_shared);
}

BankCost bank_cost(const WarpAccess& access) {
    const bool words_are_shared = !repeats_queue(access.style, true);
    const u32 passes = access.style == AccessStyle::Swap ? 2 : 1;
    const unsigned size = lanes_per_group(access);
    BankCost cost;
    for (unsigned first = 0; first < kWarpSize; first += size) {
        const u32 lanes = access.mask & (~u32{0} >> (kWarpSize - size)) << first;
        if (lanes == 0) continue;
        const u32 group_degree = degree(access, lanes, words_are_shared);
        cost.wavefronts += passes * group_degree;
        cost.conflicts += group_degree - 1;
        cost.ideal_wavefronts += passes;
    }
    return cost;
}

SectorCost sector_cost(const WarpAccess& access) {
    // Atomics on one address go one after another, and each time the sector counts again.
    const bool repeats_count = repeats_queue(access.style, false);
    Gathered addresses(access, access.mask);
    addresses.sort();

    u32 sectors = 0;
    u32 bytes = 0;
    u32 visits = 0;   // Of the current sector.
    u32 repeats = 0;  // Of the current address.
    Address previous = addresses.begin() == addresses.end() ? 0 : ~*addresses.begin();
    for (const Address address : addresses) {
        if (address / kSectorBytes != previous / kSectorBytes) visits = 0;
        repeats = address == previous && repeats_count ? repeats + 1 : 1;
        if (address != previous || repeats_count) bytes += access.width;
        if (repeats > visits) {
            ++visits;
            ++sectors;
        }
        previous = address;
    }
    return {sectors, (bytes + kSectorBytes - 1) / kSectorBytes};
}

}  // namespace simt::device
