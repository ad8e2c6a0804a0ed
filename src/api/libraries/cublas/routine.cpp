#include "api/libraries/cublas/routine.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <climits>

#include "api/libraries/cublas/openblas.hpp"

namespace simt::libraries::cublas {
namespace {

/// The name that programs use.
std::string without_version(std::string function) {
    constexpr std::string_view kVersion = "_v2";
    if (const auto at = function.find(kVersion); at != std::string::npos) function.erase(at, kVersion.size());
    return function;
}

void require_address(const Argument& argument) {
    if (argument.array.address == nullptr) refuse(fmt::format("{} is null", argument.name));
}

HostMatrix read_on_host(const Argument& argument) {
    require_address(argument);
    if (is_device_memory(argument.array.address)) {
        refuse(fmt::format("{} is in device memory, but the pointer mode says that it is on the host", argument.name));
    }
    const HostMatrix view = argument.view(static_cast<std::byte*>(const_cast<void*>(argument.array.address)));
    if (argument.is_written()) return view;
    // The program may change or free an input as soon as the call returns.
    HostMatrix copy = view.converted(argument.array.type);
    copy.is_written = false;
    return copy;
}

void check_enumerator(const char* name, unsigned value, unsigned last) {
    if (value > last) refuse(fmt::format("{} is {}, which is out of range", name, static_cast<int>(value)));
}

}  // namespace

Routine::Routine(const char* function, const void* handle, const char* library)
    : settings(*find_handle(handle)), function_(without_version(function)), library_(library) {}

Routine::Routine(const Routine&) = default;
Routine::~Routine() = default;

Routine& Routine::batched(s64 batches) {
    check_size("the batch count", batches);
    batches_ = batches;
    return *this;
}

ArgumentId Routine::add(Argument argument) {
    arguments_.push_back(std::move(argument));
    return ArgumentId{arguments_.size() - 1};
}

ArgumentId Routine::scalar(const char* name, const Array& array, Access access, s64 count) {
    return add(
        {name, array, Shape::Contiguous, count, 1, access, {}, settings.pointer_mode == CUBLAS_POINTER_MODE_HOST});
}

ArgumentId Routine::values(const char* name, const Array& array, s64 count, Use use) {
    return add({name, array, Shape::Contiguous, count, 1, use});
}

ArgumentId Routine::vector(const char* name, const Array& array, s64 count, Use use) {
    return add({name, array, Shape::Vector, std::max<s64>(count, 0), 1, use});
}

ArgumentId Routine::matrix(const char* name, const Array& array, s64 rows, s64 columns, Use use, Part part) {
    Argument argument{name, array, Shape::Matrix, rows, columns, use, std::move(part)};
    const s64 least = std::max<s64>(argument.runs().length, 1);
    if (array.ld < least) {
        refuse(fmt::format("the leading dimension of {} is {}, but a {} by {} matrix needs at least {}", name, array.ld,
                           rows, columns, least));
    }
    return add(std::move(argument));
}

ArgumentId Routine::matrix(const char* name, const Array& array, cublasOperation_t operation, s64 rows, s64 columns,
                           Use use) {
    return operation == CUBLAS_OP_N ? matrix(name, array, rows, columns, use) : matrix(name, array, columns, rows, use);
}

// This is all that the argument may touch. What it must read is only known, and checked, when the call runs.
std::optional<Operand> Routine::operand_of(const Argument& argument) const {
    if (std::max({argument.rows, argument.columns, argument.array.ld}) > INT_MAX) {
        unsupported(fmt::format("sizes above {}, as {} has", INT_MAX, argument.name));
    }
    Access access = argument.use.access;
    if (argument.use.factor) {
        const std::optional<HostMatrix>& factor = arguments_[static_cast<std::size_t>(*argument.use.factor)].on_host;
        // A factor on the device may turn out to be zero, and so excuse a null input.
        if (factor ? factor->get() == 0.0 : argument.array.address == nullptr) access = without_reads(access);
    }
    if (access == 0 || argument.is_empty()) return std::nullopt;
    require_address(argument);
    if (argument.array.is_pointer_array) return argument.pointer_array(batches_, ReadSome);
    return argument.operand(argument.array.address, batches_,
                            access == Write && !argument.part ? Write : partial(access));
}

void Routine::submit(std::function<void(const Batch&)> compute) {
    const auto is_output = [](const Argument& argument) { return argument.is_written() && !argument.is_empty(); };
    if (batches_ == 0 || std::ranges::none_of(arguments_, is_output)) return;
    Call call{library_, function_.c_str(), settings.stream, {}, waits};
    for (Argument& argument : arguments_) {
        if (argument.is_on_host) {
            argument.on_host = read_on_host(argument);
            call.waits |= argument.is_written();
        } else if (std::optional<Operand> operand = operand_of(argument)) {
            call.operands.push_back(std::move(*operand));
        }
    }
    load_openblas();
    libraries::submit(call, [arguments = std::move(arguments_), batches = batches_,
                             each = std::move(compute)](const Operands& operands) {
        for (Batch batch(operands, arguments, batches); batch.index < batches; ++batch.index) each(batch);
    });
}

bool is_device_memory(const void* address) {
    cudaPointerAttributes attributes{};
    return cudaPointerGetAttributes(&attributes, address) == cudaSuccess && attributes.type == cudaMemoryTypeDevice;
}

cublasStatus_t report_failure(const char* function) noexcept {
    return run(without_version(function).c_str(), [] { throw; });
}

void check_size(const char* name, s64 size) {
    if (size < 0) refuse(fmt::format("{} is negative", name));
}

void check(cublasOperation_t trans, const char* name) { check_enumerator(name, trans, CUBLAS_OP_C); }
void check(cublasFillMode_t uplo) { check_enumerator("uplo", uplo, CUBLAS_FILL_MODE_UPPER); }
void check(cublasSideMode_t side) { check_enumerator("side", side, CUBLAS_SIDE_RIGHT); }
void check(cublasDiagType_t diag) { check_enumerator("diag", diag, CUBLAS_DIAG_UNIT); }

Part triangle(cublasFillMode_t uplo, s64 n, cublasDiagType_t diag) {
    const s64 unstored = diag == CUBLAS_DIAG_UNIT ? 1 : 0;
    return [=](s64 column) {
        return uplo == CUBLAS_FILL_MODE_LOWER ? Rows{column + unstored, n} : Rows{0, column + 1 - unstored};
    };
}

}  // namespace simt::libraries::cublas
