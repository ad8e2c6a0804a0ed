#include "backend/sim/device_time.hpp"

#include <utility>

namespace simt::backend {

std::shared_ptr<DeviceTime::Booking> DeviceTime::book(std::vector<std::shared_ptr<Booking>> after) {
    return unplaced_.emplace_back(std::make_shared<Booking>(Booking{std::move(after), host_}));
}

void DeviceTime::place(Booking& booking) {
    if (booking.end) return;
    f64 start = booking.not_before;
    for (const auto& earlier : std::exchange(booking.after, {})) start = std::max(start, earlier->end.value_or(0));
    f64& free = engine_free_[{booking.cost->device, booking.cost->engine}];
    booking.end =
        booking.cost->engine == Engine::None ? start : free = std::max(start, free) + booking.cost->nanoseconds;
    latest_ = std::max(latest_, *booking.end);
}

/// In the order of queueing and not of finishing, so that times do not depend on the host's threads.
void DeviceTime::finish(Booking& booking, Cost cost) {
    booking.cost = cost;
    for (; !unplaced_.empty() && unplaced_.front()->cost; unplaced_.pop_front()) place(*unplaced_.front());
}

f64 DeviceTime::end_of(const Booking& booking) {
    for (auto next = unplaced_.begin(); !booking.end; ++next) {
        if ((*next)->cost) place(**next);
    }
    return *booking.end;
}

}  // namespace simt::backend
