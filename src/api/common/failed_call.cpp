#include "api/common/failed_call.hpp"

#include <fmt/core.h>

#include "runtime/process.hpp"

namespace simt::api {
namespace {

using namespace runtime;

std::string unread_error_message(const ErrorCodes& api, std::string_view function, const Misuse& misuse,
                                 bool returned) {
    const char* code = api.name_of(api.number_of(misuse.code()));
    return fmt::format(
        "{}{}\n{}", misuse.is_launch() ? "" : fmt::format("{} did nothing: ", function), misuse.what(),
        returned
            ? fmt::format("The call returned {}, and {}.", code, api.never_read)
            : fmt::format("The program never read the error, {}. Check cudaGetLastError() after each launch.", code));
}

void report_misuse(const ErrorCodes& api, const Misuse& misuse, const char* function,
                   const void* launch_return_address) {
    const int number = api.number_of(misuse.code());
    const bool returned = launch_return_address == nullptr;
    HostLine line(launch_return_address);
    if (!line.resolve()) line = HostLine::capture();
    Finding finding{.locations = line.locations()};
    Process& process = Process::get();
    if (process.checks() && dynamic_cast<const MemoryMisuse*>(&misuse) != nullptr) {
        finding.message =
            fmt::format("{} did nothing: {}\nThe call returned {}.", function, misuse.what(), api.name_of(number));
        process.recorder().finding(finding);
    } else {
        finding.message = unread_error_message(api, returned ? function : "the launch", misuse, returned);
        process.unread_errors().add(number, returned, std::move(finding));
    }
}

}  // namespace

int report_failed_call(const ErrorCodes& api, const char* function, const void* launch_return_address) {
    try {
        throw;
    } catch (const Misuse& misuse) {
        report_misuse(api, misuse, function, launch_return_address);
        return api.number_of(misuse.code());
    } catch (const CallError& error) {
        return api.number_of(error.code());
    } catch (const Failure& failure) {
        Process::get().recorder().failure(failure.what());
        return api.number_of(code_of(failure.kind()));
    } catch (const std::bad_alloc&) {
        return api.number_of(ErrorCode::OutOfMemory);
    } catch (const std::exception& error) {
        Process::get().recorder().failure(fmt::format("internal error in {}: {}", function, error.what()));
        return api.number_of(ErrorCode::Unknown);
    }
}

void note_error_named(int number) noexcept try {
    Process* process = Process::if_started();
    if (number != 0 && process != nullptr) process->unread_errors().named(number);
} catch (const std::bad_alloc&) {
    return;  // The error stays unread, which at worst adds a warning.
}

}  // namespace simt::api
