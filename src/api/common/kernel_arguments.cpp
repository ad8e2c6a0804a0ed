#include "api/common/kernel_arguments.hpp"

#include <cuda.h>
#include <fmt/core.h>

#include "runtime/process.hpp"
#include "runtime/program.hpp"

namespace simt::api {

using namespace runtime;

namespace {

/// A GPU makes such a launch, and the missing arguments hold whatever was there before.
void report_short_buffer(const std::string& kernel, const std::string& mismatch) {
    Process::get().recorder().finding({
        .message =
            fmt::format("kernel {} was given too few arguments: {}\nThe launch was made, as on a GPU, with zeros "
                        "for the rest.",
                        kernel, mismatch),
        .locations = HostLine::capture().locations(),
    });
}

}  // namespace

KernelArguments::KernelArguments(Context& context, const void* kernel, void** addresses, void** extra)
    : given_(addresses) {
    if (extra == nullptr) return;
    const LoadedKernel loaded = program().kernel(context.backend(), kernel);
    const auto refuse = [&](const std::string& reason) { throw Misuse(ErrorCode::InvalidValue, reason, loaded.name); };
    std::byte* buffer = nullptr;
    const std::size_t* size = nullptr;
    for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) {
            buffer = static_cast<std::byte*>(extra[1]);
        } else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) {
            size = static_cast<const std::size_t*>(extra[1]);
        } else {
            refuse("`extra` has a key that is not a CU_LAUNCH_PARAM");
        }
    }
    if (addresses != nullptr) {
        if (buffer != nullptr) refuse("its arguments are given both in `kernelParams` and in `extra`");
        return;
    }
    const backend::Kernel::Attributes& attributes = loaded.code->attributes();
    const u64 bytes = buffer != nullptr && size != nullptr ? *size : 0;
    if (bytes != attributes.parameter_bytes) {
        const std::string mismatch = fmt::format("its parameters take {} bytes, and the buffer in `extra` has {}",
                                                 attributes.parameter_bytes, bytes);
        if (bytes == 0) refuse(mismatch);
        if (bytes > attributes.parameter_bytes) throw Misuse(ErrorCode::LaunchOutOfResources, mismatch, loaded.name);
        report_short_buffer(loaded.name, mismatch);
    }
    values_.assign(buffer, buffer + bytes);
    values_.resize(attributes.parameter_bytes);
    for (const backend::Parameter& parameter : attributes.parameters)
        in_values_.push_back(values_.data() + parameter.offset);
}

}  // namespace simt::api
