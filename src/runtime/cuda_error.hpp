// How the runtime's parts refuse a call. The entry points turn these into CUDA's codes or the C++ API's exceptions.
#pragma once

#include <driver_types.h>

#include <stdexcept>
#include <string>

#include "backend/backend.hpp"
#include "support/failure.hpp"

namespace simt::runtime {

class CudaError : public std::runtime_error {
public:
    explicit CudaError(cudaError_t code);

    cudaError_t code() const { return code_; }

protected:
    CudaError(cudaError_t code, const std::string& message) : std::runtime_error(message), code_(code) {}

private:
    cudaError_t code_;
};

/// A refusal that leaves work undone, and so deserves a warning if the program takes no notice of it.
class Misuse : public CudaError {
public:
    /// `kernel` is empty unless a launch was refused.
    Misuse(cudaError_t code, const std::string& reason, const std::string& kernel = "");

    bool is_launch() const { return is_launch_; }

private:
    bool is_launch_;
};

/// A copy, fill or free with a bad pointer, size or direction. No correct program makes one, so `check` reports it even
/// if the program reads the error.
class MemoryMisuse : public Misuse {
public:
    explicit MemoryMisuse(const std::string& reason, cudaError_t code = cudaErrorInvalidValue) : Misuse(code, reason) {}
};

inline void require(bool condition, cudaError_t otherwise = cudaErrorInvalidValue) {
    if (!condition) throw CudaError(otherwise);
}

/// Where a call is to put its result.
template <class T>
T& result(T* pointer) {
    require(pointer != nullptr);
    return *pointer;
}

template <class T>
void require_between(T value, T least, T most) {
    require(least <= value && value <= most);
}

inline void require_flags(unsigned flags, unsigned allowed) { require((flags & ~allowed) == 0); }

const char* error_name(cudaError_t code);
const char* error_string(cudaError_t code);

cudaError_t code_of(backend::DeviceError error);
cudaError_t code_of(Failure::Kind kind);

}  // namespace simt::runtime
