// How a failed call is reported, and the functions by which the program reads errors.
#include "api/cudart/entry.hpp"

#include <utility>

#include "api/common/failed_call.hpp"
#include "runtime/process.hpp"
#include "runtime/thread_state.hpp"

namespace simt::cudart {
namespace {

constexpr api::ErrorCodes kErrorCodes{
    .number_of = [](ErrorCode code) -> int { return to_cuda(code); },
    .name_of = [](int number) { return error_name(static_cast<cudaError_t>(number)); },
    .never_read = "no cudaGetLastError() followed",
};

cudaError_t last_error(bool clear) noexcept try {
    cudaError_t& last = api_thread().last_error;
    Process* process = Process::if_started();
    if (last != cudaSuccess && process != nullptr) process->unread_errors().read(last);
    return clear ? std::exchange(last, cudaSuccess) : last;
} catch (const std::bad_alloc&) {
    return cudaErrorMemoryAllocation;
}

}  // namespace

ApiThreadState& api_thread() { return per_thread<ApiThreadState>(); }

Context& thread_device() { return context_of(this_thread().device); }

Context& calling_context() { return api_thread().forwarded_failure != nullptr ? thread_device() : current_context(); }

cudaError_t fail_call(const char* function, const void* launch_return_address) noexcept {
    try {
        ApiThreadState& thread = api_thread();
        if (thread.forwarded_failure != nullptr) {
            *thread.forwarded_failure = std::current_exception();
            return cudaErrorUnknown;
        }
        return thread.last_error =
                   static_cast<cudaError_t>(api::report_failed_call(kErrorCodes, function, launch_return_address));
    } catch (...) {
        return cudaErrorMemoryAllocation;  // There was too little memory even to report the error.
    }
}

}  // namespace simt::cudart

using namespace simt::cudart;

cudaError_t cudaGetLastError() { return last_error(/*clear=*/true); }

cudaError_t cudaPeekAtLastError() { return last_error(/*clear=*/false); }

const char* cudaGetErrorName(cudaError_t error) {
    simt::api::note_error_named(error);
    return error_name(error);
}

const char* cudaGetErrorString(cudaError_t error) {
    simt::api::note_error_named(error);
    return error_string(error);
}
