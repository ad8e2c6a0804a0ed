#include "device/access_cost.hpp"

#include <algorithm>
#include <bit>
#include <optional>

namespace simt::device {
namespace {

constexpr unsigned kHalf = kWarpSize / 2;

/// The addresses of the chosen lanes, packed together.
class PackedAddresses {
public:
    PackedAddresses(const WarpAccess& access, u32 lanes) {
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

/// Whether, for every active lane i, lane i ^ distance is inactive or has the same address.
bool pairs_agree(const WarpAccess& access, unsigned distance) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const unsigned other = lane ^ distance;
        const bool both = (access.mask >> lane & access.mask >> other & 1) != 0;
        if (both && access.addresses[lane] != access.addresses[other]) return false;
    }
    return true;
}

/// The stride between neighbouring lanes, if it is constant within each half-warp. Inactive lanes are included.
std::optional<u64> stride_in_halves(const WarpAccess& access) {
    const auto& at = access.addresses;
    const u64 stride = at[1] - at[0];
    u64 differences = 0;
    for (unsigned lane = 0; lane + 2 < kHalf; ++lane)
        differences |= ((at[lane + 2] - at[lane + 1]) ^ stride) | ((at[kHalf + lane + 1] - at[kHalf + lane]) ^ stride);
    differences |= (at[kWarpSize - 1] - at[kWarpSize - 2]) ^ stride;
    return differences == 0 ? std::optional(stride) : std::nullopt;
}

/// A fast test for the commonest patterns that have no bank conflict, whichever lanes are active.
bool is_known_conflict_free(const WarpAccess& access, bool broadcasts) {
    const std::optional<u64> stride = stride_in_halves(access);
    if (!stride) return false;
    const u64 gap = access.addresses[kHalf] - access.addresses[0];
    constexpr u64 kRow = u64{kBanks} * kBankBytes;
    if (gap == 0 && *stride == 0) return broadcasts;
    if (access.width > kBankBytes) return false;
    if (*stride == 0) return broadcasts && (gap + kBankBytes - 1) % kRow >= 2 * kBankBytes - 1;
    const bool visits_every_bank = *stride % (2 * kBankBytes) == kBankBytes;
    return visits_every_bank && (gap % kRow == kHalf * *stride % kRow || (gap == 0 && broadcasts));
}

/// The conflict degree: the most words that the lanes request from any one bank. Only a lane's first word is counted,
/// since its other words fall in the following banks.
u32 degree(const WarpAccess& access, u32 lanes, bool broadcasts) {
    std::array<u8, kBanks> counts{};
    std::array<std::array<u32, kWarpSize>, kBanks> words;
    u8 most = 0;
    for (; lanes != 0; lanes &= lanes - 1) {
        const auto word = static_cast<u32>(access.addresses[std::countr_zero(lanes)] / kBankBytes);
        u8& count = counts[word % kBanks];
        u32* const asked = words[word % kBanks].data();
        if (broadcasts && count > 0 && std::find(asked, asked + count, word) != asked + count) continue;
        asked[count++] = word;
        most = std::max(most, count);
    }
    return most;
}

}  // namespace

u32 lanes_within(const WarpAccess& access, Address begin, u64 size) {
    if (size < access.width) return 0;
    const u64 last = size - access.width;
    // Usually every lane is inside, which one test of the sign bits shows.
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

bool serialises_same_address(AccessStyle style, bool in_shared) {
    return style == AccessStyle::Atomic || style == AccessStyle::CompareAndSwap ||
           (style == AccessStyle::Increment && !in_shared);
}

BankCost bank_cost(const WarpAccess& access) {
    const bool broadcasts = !serialises_same_address(access.style, true);
    const u32 passes = access.style == AccessStyle::CompareAndSwap ? 2 : 1;
    const unsigned size = lanes_per_group(access);
    const bool is_conflict_free = is_known_conflict_free(access, broadcasts);
    BankCost cost;
    for (unsigned first = 0; first < kWarpSize; first += size) {
        const u32 lanes = access.mask & (~u32{0} >> (kWarpSize - size)) << first;
        if (lanes == 0) continue;
        const u32 group_degree = is_conflict_free ? 1 : degree(access, lanes, broadcasts);
        cost.wavefronts += passes * group_degree;
        cost.conflicts += group_degree - 1;
        cost.ideal_wavefronts += passes;
    }
    return cost;
}

SectorCost sector_cost(const WarpAccess& access) {
    // Atomics on the same address are serialised, and each of them counts the sector again.
    const bool repeats_count = serialises_same_address(access.style, false);
    const auto& at = access.addresses;
    if (access.mask == ~u32{0} && at[kHalf] == at[0] + kHalf * u64{access.width} &&
        stride_in_halves(access) == access.width)
        return {static_cast<u32>(at.back() / kSectorBytes - at[0] / kSectorBytes + 1),
                kWarpSize * access.width / kSectorBytes};
    PackedAddresses addresses(access, access.mask);
    addresses.sort();

    u32 sectors = 0;
    u32 bytes = 0;
    u32 visits = 0;   // How often the current sector has been counted.
    u32 repeats = 0;  // How many lanes so far have the current address.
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
