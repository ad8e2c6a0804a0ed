#include "support/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <cstdlib>

namespace simt::log {
namespace {

// The logger stays out of spdlog's registry, which the host program may also use. It is never destroyed, so that static
// destructors can log.
spdlog::logger& logger() {
    static spdlog::logger* const instance = [] {
        auto* made = new spdlog::logger("simt", std::make_shared<spdlog::sinks::stderr_sink_mt>());
        made->set_level(spdlog::level::debug);
        made->set_pattern("simt %H:%M:%S.%f: %v");
        return made;
    }();
    return *instance;
}

}  // namespace

bool enabled() {
    static const bool on = [] {
        const char* level = std::getenv("SIMT_LOG");
        return level != nullptr && std::string_view(level) == "debug";
    }();
    return on;
}

void debug(std::string_view message) {
    if (enabled()) logger().log(spdlog::level::debug, spdlog::string_view_t(message.data(), message.size()));
}

}  // namespace simt::log
