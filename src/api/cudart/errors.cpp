// The last error, and the errors' names.
#include <utility>

#include "runtime/entry.hpp"
#include "runtime/thread_state.hpp"

using namespace simt::runtime;

namespace {

UnreadErrors* unread_errors(cudaError_t code) {
    Process* process = Process::if_started();
    return code == cudaSuccess || process == nullptr ? nullptr : &process->unread_errors();
}

cudaError_t last_error(bool clear) noexcept try {
    cudaError_t& last = this_thread().last_error;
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

cudaError_t cudaGetLastError() { return last_error(/*clear=*/true); }

cudaError_t cudaPeekAtLastError() { return last_error(/*clear=*/false); }

const char* cudaGetErrorName(cudaError_t error) { return error_text(error, error_name); }

const char* cudaGetErrorString(cudaError_t error) { return error_text(error, error_string); }
