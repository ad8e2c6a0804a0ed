#include "runtime/memory_usage.hpp"

#include <algorithm>

#include "runtime/error.hpp"

namespace simt::runtime {

void MemoryUsage::take(u64 bytes) {
    const std::lock_guard lock(mutex_);
    taken_ += bytes;
    recount(reserved_);
}

void MemoryUsage::give_back(u64 bytes) {
    const std::lock_guard lock(mutex_);
    taken_ -= bytes;
    recount(reserved_);
}

void MemoryUsage::trim(u64 bytes_to_keep) {
    const std::lock_guard lock(mutex_);
    recount(std::min(reserved_, bytes_to_keep));
}

u64 MemoryUsage::get(Figure figure) const {
    const std::lock_guard lock(mutex_);
    switch (figure) {
        case Figure::Used: return used();
        case Figure::PeakUsed: return peak_used_;
        case Figure::Reserved: return reserved_;
        case Figure::PeakReserved: break;
    }
    return peak_reserved_;
}

void MemoryUsage::set(Figure figure, u64 value) {
    if (value != 0 || (figure != Figure::PeakUsed && figure != Figure::PeakReserved))
        throw Misuse(ErrorCode::InvalidValue, "only a high-water mark can be set, and only to 0");
    const std::lock_guard lock(mutex_);
    (figure == Figure::PeakUsed ? peak_used_ : peak_reserved_) = 0;
    recount(reserved_);
}

void MemoryUsage::recount(u64 reserved) {
    reserved_ = align_up(std::max(reserved, taken_), kPieceBytes);
    peak_used_ = std::max(peak_used_, used());
    peak_reserved_ = std::max(peak_reserved_, reserved_);
}

}  // namespace simt::runtime
