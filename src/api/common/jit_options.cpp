#include "api/common/jit_options.hpp"

#include <cuda.h>
#include <fmt/core.h>

#include <chrono>
#include <cstring>

#include "runtime/types.hpp"

namespace simt::api {

using namespace runtime;

JitOptions::JitOptions(unsigned count, const void* options, void** values) {
    require(count == 0 || (options != nullptr && values != nullptr));
    for (unsigned i = 0; i < count; ++i) {
        const CUjit_option option = static_cast<const CUjit_option*>(options)[i];
        const auto number = static_cast<unsigned>(address_of(values[i]));
        Log& log =
            option == CU_JIT_INFO_LOG_BUFFER || option == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES ? info_log_ : error_log_;
        switch (option) {
            case CU_JIT_INFO_LOG_BUFFER:
            case CU_JIT_ERROR_LOG_BUFFER: log.buffer = static_cast<char*>(values[i]); break;
            case CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES:
            case CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES: log = {log.buffer, number, &values[i]}; break;
            case CU_JIT_WALL_TIME: milliseconds_ = &values[i]; break;
            case CU_JIT_GLOBAL_SYMBOL_COUNT:
                if (number != 0)
                    throw Failure(Failure::Kind::Unsupported, "CU_JIT_GLOBAL_SYMBOL_NAMES is not supported");
                break;
            default:  // The others tune the machine code, which the simulator does not run.
                if (option < 0 || option >= CU_JIT_NUM_OPTIONS)
                    throw Misuse(ErrorCode::InvalidValue,
                                 fmt::format("{} is not a JIT option", static_cast<int>(option)));
        }
    }
}

void JitOptions::Log::write(std::string_view text) const {
    if (buffer == nullptr || capacity == 0) return;
    const std::size_t copied = text.copy(buffer, capacity - 1);
    buffer[copied] = '\0';
    *length = pointer_at(copied);
}

void JitOptions::run(const std::function<void()>& work) const {
    const auto start = std::chrono::steady_clock::now();
    info_log_.write("");
    try {
        work();
    } catch (const std::exception& error) {
        error_log_.write(error.what());
        throw;
    }
    error_log_.write("");
    const float elapsed = std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - start).count();
    if (milliseconds_ != nullptr) std::memcpy(milliseconds_, &elapsed, sizeof elapsed);
}

}  // namespace simt::api
