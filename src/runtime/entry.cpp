#include "runtime/entry.hpp"

#include <fmt/core.h>

#include "runtime/thread_state.hpp"

namespace simt::runtime {
namespace {

cudaError_t report_current_exception(const char* function, const void* launch_return_address) {
    try {
        throw;
    } catch (const Misuse& misuse) {
        const bool returned = launch_return_address == nullptr;
        CallSite site(launch_return_address);
        if (!site.user_line()) site = CallSite::capture();
        Process& process = Process::get();
        if (process.checks() && dynamic_cast<const MemoryMisuse*>(&misuse) != nullptr) {
            process.recorder().finding({.message = fmt::format("{} did nothing: {}\nThe call returned {}.", function,
                                                               misuse.what(), error_name(misuse.code())),
                                        .locations = site.locations()});
        } else {
            process.unread_errors().add(returned ? function : "the launch", misuse, site, returned);
        }
        return misuse.code();
    } catch (const CudaError& error) {
        return error.code();
    } catch (const Failure& failure) {
        Process::get().recorder().failure(failure.what());
        return code_of(failure.kind());
    } catch (const std::bad_alloc&) {
        return cudaErrorMemoryAllocation;
    } catch (const std::exception& error) {
        Process::get().recorder().failure(fmt::format("internal error in {}: {}", function, error.what()));
        return cudaErrorUnknown;
    }
}

}  // namespace

cudaError_t fail_call(const char* function, const void* launch_return_address) noexcept {
    try {
        return this_thread().last_error = report_current_exception(function, launch_return_address);
    } catch (...) {
        return cudaErrorMemoryAllocation;  // There was not even enough to report with.
    }
}

}  // namespace simt::runtime
