#include "api/libraries/stand_in.hpp"

#include <limits>
#include <new>
#include <utility>

namespace simt::libraries {
namespace {

/// The result points into `operand` and `dimensions`.
SimtOperand in_bytes(const Operand& operand, std::vector<SimtDimension>& dimensions) {
    for (const auto& [count, stride] : operand.dimensions) {
        std::uint64_t pitch = 0;
        if (__builtin_mul_overflow(stride, operand.element_bytes, &pitch))
            pitch = std::numeric_limits<std::uint64_t>::max();
        dimensions.push_back({count, pitch});
    }
    return {operand.name.c_str(),
            operand.address,
            operand.element_bytes,
            dimensions.data(),
            static_cast<std::uint32_t>(dimensions.size()),
            operand.access,
            operand.alignment != 0 ? operand.alignment : operand.element_bytes};
}

void check(SimtLibraryStatus status) {
    switch (status) {
        case SimtLibrarySuccess: return;
        case SimtLibraryBadOperand: throw Error{Problem::BadOperand};
        case SimtLibraryBadStream:
            throw Error{Problem::BadStream, "its stream was never created, or has been destroyed"};
        case SimtLibraryNotCapturable: throw Error{Problem::NotCapturable, "a stream capture does not allow it"};
        case SimtLibraryDeviceError: throw Error{Problem::DeviceError};
        case SimtLibraryOutOfMemory: throw std::bad_alloc();
        case SimtLibraryNotInitialized: throw Error{Problem::NotInitialized};
        case SimtLibraryFailure: throw Error{Problem::Internal};
    }
}

struct Work {
    std::string function;
    std::function<void(const Operands&)> compute;
};

void run_work(SimtOperands* operands, void* state) {
    const Work& work = *static_cast<const Work*>(state);
    try {
        work.compute(Operands(operands));
    } catch (...) {
        // The function has returned already, so no status can tell the program that its results are missing.
        const Error error = report_current_exception(work.function.c_str());
        if (error.problem == Problem::OutOfMemory)
            simt_library_report_failure((work.function + " failed: the host has too little memory").c_str());
    }
}

}  // namespace

void unsupported(std::string what) { throw Error{Problem::Unsupported, std::move(what)}; }

Error report_current_exception(const char* function) noexcept try {
    const std::string name = function;
    try {
        throw;
    } catch (const Error& error) {
        if (error.problem == Problem::Unsupported) {
            simt_library_report_failure((name + " is not supported: simt does not have " + error.reason).c_str());
        } else if (!error.reason.empty()) {
            simt_library_report_refusal(function, error.reason.c_str());
        }
        return error;
    } catch (const std::bad_alloc&) {
        return {Problem::OutOfMemory};
    } catch (const std::exception& error) {
        simt_library_report_failure(("internal error in " + name + ": " + error.what()).c_str());
        return {Problem::Internal};
    }
} catch (...) {
    return {Problem::OutOfMemory};
}

void* Operands::map_bytes(const Operand& operand) const {
    std::vector<SimtDimension> dimensions;
    const SimtOperand given = in_bytes(operand, dimensions);
    void* host = nullptr;
    check(simt_library_map(operands_, &given, &host));
    return host;
}

void submit(const Call& call, std::function<void(const Operands&)> compute) {
    std::vector<std::vector<SimtDimension>> dimensions(call.operands.size());
    std::vector<SimtOperand> operands;
    operands.reserve(call.operands.size());
    for (const Operand& operand : call.operands) operands.push_back(in_bytes(operand, dimensions[operands.size()]));
    const SimtLibraryCall given{call.library, call.function, call.stream, operands.data(),
                                static_cast<std::uint32_t>(operands.size())};
    check(simt_library_submit(
        &given, run_work, [](void* work) { delete static_cast<Work*>(work); },
        new Work{call.function, std::move(compute)}, call.waits ? 1 : 0));
}

}  // namespace simt::libraries
