#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "support/types.hpp"

namespace simt::backend {

/// When queued work would start and end on the modelled GPU, in nanoseconds. Host code takes no time. Not thread-safe.
class DeviceTime {
public:
    /// Each does one thing at a time, in the order in which it was queued.
    enum class Engine { None, Kernels, ToDevice, ToHost };

    struct Cost {
        Engine engine = Engine::None;
        f64 nanoseconds = 0;
        u32 device = 0;
    };

    struct Booking {
        std::vector<std::shared_ptr<Booking>> after;
        f64 not_before = 0;
        std::optional<Cost> cost;  ///< Known once the work is done.
        std::optional<f64> end;
    };

    std::shared_ptr<Booking> book(std::vector<std::shared_ptr<Booking>> after);
    void finish(Booking& booking, Cost cost);
    /// For work that is finished.
    f64 end_of(const Booking& booking);
    /// What the host queues from now on comes after it.
    void host_waited_for(const Booking& booking) { host_ = std::max(host_, end_of(booking)); }
    void host_waited_for_all() { host_ = std::max(host_, latest_); }

private:
    void place(Booking& booking);

    std::deque<std::shared_ptr<Booking>> unplaced_;
    std::map<std::pair<u32, Engine>, f64> engine_free_;
    f64 host_ = 0;
    f64 latest_ = 0;
};

}  // namespace simt::backend
