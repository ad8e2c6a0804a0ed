// One call of a routine: it checks and collects the arguments, and then queues the computation.
#pragma once

#include "api/libraries/cublas/argument.hpp"
#include "api/libraries/cublas/errors.hpp"
#include "api/libraries/cublas/handle.hpp"

namespace simt::libraries::cublas {

class Routine {
public:
    /// `function` may end in _v2 or _v2_64.
    Routine(const char* function, const void* handle, const char* library = "cuBLAS");
    Routine(const Routine&);
    ~Routine();

    Routine& batched(s64 batches);

    /// `count` values that are on the host or on the device, as the pointer mode says.
    ArgumentId scalar(const char* name, const Array& array, Access access = Read, s64 count = 1);
    /// Contiguous values on the device.
    ArgumentId values(const char* name, const Array& array, s64 count, Use use);
    ArgumentId vector(const char* name, const Array& array, s64 count, Use use);
    /// Checks the leading dimension.
    ArgumentId matrix(const char* name, const Array& array, s64 rows, s64 columns, Use use, Part part = {});
    /// A matrix that has `rows` and `columns` after `operation`.
    ArgumentId matrix(const char* name, const Array& array, cublasOperation_t operation, s64 rows, s64 columns,
                      Use use);

    /// Queues `compute`, which runs once for each member of the batch. If there is nothing to write, it does nothing.
    void submit(std::function<void(const Batch&)> compute);

    Handle settings;
    bool waits = false;  ///< Whether the call returns only after it has run, as it does with a result on the host.

private:
    ArgumentId add(Argument argument);
    std::optional<Operand> operand_of(const Argument& argument) const;

    std::string function_;
    const char* library_;
    s64 batches_ = 1;
    std::vector<Argument> arguments_;
};

bool is_device_memory(const void* address);

/// Call this in a catch block. It tells the user why `function` has failed.
cublasStatus_t report_failure(const char* function) noexcept;

// These refuse a value that is out of range, and name the parameter.
void check_size(const char* name, s64 size);
void check(cublasOperation_t trans, const char* name = "trans");
void check(cublasFillMode_t uplo);
void check(cublasSideMode_t side);
void check(cublasDiagType_t diag);

/// One triangle of an `n` by `n` matrix. A diagonal of ones is not stored.
Part triangle(cublasFillMode_t uplo, s64 n, cublasDiagType_t diag = CUBLAS_DIAG_NON_UNIT);

}  // namespace simt::libraries::cublas
