// How a failed call is reported, and the functions by which the program reads errors.
#include "api/cudart/entry.hpp"

#include <fmt/core.h>

#include <utility>

#include "runtime/process.hpp"
#include "runtime/thread_state.hpp"

namespace simt::cudart {
namespace {

std::string unread_error_message(std::string_view function, const Misuse& misuse, bool returned) {
    const char* code = error_name(to_cuda(misuse.code()));
    return fmt::format(
        "{}{}\n{}", misuse.is_launch() ? "" : fmt::format("{} did nothing: ", function), misuse.what(),
        returned
            ? fmt::format("The call returned {}, and no cudaGetLastError() followed.", code)
            : fmt::format("The program never read the error, {}. Check cudaGetLastError() after each launch.", code));
}

void report_misuse(const Misuse& misuse, const char* function, const void* launch_return_address) {
    const cudaError_t code = to_cuda(misuse.code());
    const bool returned = launch_return_address == nullptr;
    HostLine line(launch_return_address);
    if (!line.resolve()) line = HostLine::capture();
    Finding finding{.locations = line.locations()};
    Process& process = Process::get();
    if (process.checks() && dynamic_cast<const MemoryMisuse*>(&misuse) != nullptr) {
        finding.message =
            fmt::format("{} did nothing: {}\nThe call returned {}.", function, misuse.what(), error_name(code));
        process.recorder().finding(finding);
    } else {
        finding.message = unread_error_message(returned ? function : "the launch", misuse, returned);
        process.unread_errors().add(code, returned, std::move(finding));
    }
}

ErrorCode report_current_exception(const char* function, const void* launch_return_address) {
    try {
        throw;
    } catch (const Misuse& misuse) {
        report_misuse(misuse, function, launch_return_address);
        return misuse.code();
    } catch (const CallError& error) {
        return error.code();
    } catch (const Failure& failure) {
        Process::get().recorder().failure(failure.what());
        return code_of(failure.kind());
    } catch (const std::bad_alloc&) {
        return ErrorCode::OutOfMemory;
    } catch (const std::exception& error) {
        Process::get().recorder().failure(fmt::format("internal error in {}: {}", function, error.what()));
        return ErrorCode::Unknown;
    }
}

UnreadErrors* unread_errors(cudaError_t code) {
    Process* process = Process::if_started();
    return code == cudaSuccess || process == nullptr ? nullptr : &process->unread_errors();
}

cudaError_t last_error(bool clear) noexcept try {
    cudaError_t& last = api_thread().last_error;
    if (UnreadErrors* errors = unread_errors(last)) errors->read(last);
    return clear ? std::exchange(last, cudaSuccess) : last;
} catch (const std::bad_alloc&) {
    return cudaErrorMemoryAllocation;
}

const char* error_text(cudaError_t code, const char* (*text_of)(cudaError_t)) noexcept try {
    if (UnreadErrors* errors = unread_errors(code)) errors->named(code);
    return text_of(code);
} catch (const std::bad_alloc&) {
    return text_of(code);
}

}  // namespace

ApiThreadState& api_thread() { return per_thread<ApiThreadState>(); }

cudaError_t fail_call(const char* function, const void* launch_return_address) noexcept {
    try {
        return api_thread().last_error = to_cuda(report_current_exception(function, launch_return_address));
    } catch (...) {
        return cudaErrorMemoryAllocation;  // There was too little memory even to report the error.
    }
}

}  // namespace simt::cudart

using namespace simt::cudart;

cudaError_t cudaGetLastError() { return last_error(/*clear=*/true); }

cudaError_t cudaPeekAtLastError() { return last_error(/*clear=*/false); }

const char* cudaGetErrorName(cudaError_t error) { return error_text(error, error_name); }

const char* cudaGetErrorString(cudaError_t error) { return error_text(error, error_string); }
