#include "backend/staged_view.hpp"

#include <algorithm>
#include <map>
#include <new>
#include <set>
#include <utility>

#include "memory/mapping.hpp"

namespace simt::backend {
namespace {

class StagedView final : public HostView {
public:
    StagedView(const DeviceMemory& memory, std::function<void(const Copy&)> run)
        : memory_(memory), run_(std::move(run)) {}

    std::byte* map(const Operand& operand) override {
        const std::optional<MemoryRange> range = memory_.find(operand.address);
        if (!range || operand.bytes_spanned() > range->bytes_from(operand.address)) return nullptr;
        if (range->host_visible) return static_cast<std::byte*>(pointer_at(operand.address));
        if (!mirrors_.contains(range->address)) {
            std::optional<memory::Mapping> mirror =
                memory::Mapping::allocate(align_up(range->size, memory::kPageBytes), /*huge_pages=*/false);
            if (!mirror) throw std::bad_alloc();
            mirrors_.emplace(range->address, std::move(*mirror));
        }
        // Even an operand that is only written is fetched, since the call may leave some of its bytes as they are.
        fetch(operand.address, operand.address + operand.bytes_spanned());
        staged_.insert(operand.address);
        return host(operand.address);
    }

    void commit(const Operand& operand) override {
        if (!staged_.contains(operand.address)) return;
        // The gaps are left out, because work in other streams may be writing them.
        operand.for_each_piece([&](Pitched place, Extent extent) {
            run_({place, {address_of(host(place.address)), place.row_pitch}, extent});
        });
    }

private:
    std::byte* host(Address address) const {
        const auto& [start, mirror] = *std::prev(mirrors_.upper_bound(address));
        return mirror.data() + (address - start);
    }

    /// Skips the bytes that the host has already, since it may have changed them.
    void fetch(Address begin, Address end) {
        while (begin < end) {
            const auto next = fetched_.upper_bound(begin);
            if (next != fetched_.begin() && std::prev(next)->second > begin) {
                begin = std::prev(next)->second;
                continue;
            }
            const Address stop = next == fetched_.end() ? end : std::min(end, next->first);
            run_({{address_of(host(begin))}, {begin}, {stop - begin}});
            fetched_[begin] = stop;
        }
    }

    const DeviceMemory& memory_;
    const std::function<void(const Copy&)> run_;
    /// Each covers a whole allocation, so that operands overlap as they do on the device. Only touched pages cost
    /// memory.
    std::map<Address, memory::Mapping> mirrors_;
    std::map<Address, Address> fetched_;  ///< The end of each range that has been fetched, by its start.
    std::set<Address> staged_;            ///< The operands that are not in host-visible memory.
};

}  // namespace

std::unique_ptr<HostView> make_staged_view(const DeviceMemory& memory, std::function<void(const Copy&)> run) {
    return std::make_unique<StagedView>(memory, std::move(run));
}

}  // namespace simt::backend
