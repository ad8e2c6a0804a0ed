// The functions of cuFFT. Each way of stating a plan is a function object that makes it, so that the four things that
// can be done with one (create, make, estimate and size) are each written once.
#include <cufftXt.h>

#include <array>
#include <optional>

#include "api/libraries/cufft/plan.hpp"
#include "api/libraries/cufft/transform.hpp"
#include "api/libraries/stand_in.hpp"

using namespace simt;
using namespace simt::libraries;
using namespace simt::libraries::cufft;

namespace {

cufftResult status_of(Problem problem) {
    switch (problem) {
        case Problem::BadHandle: return CUFFT_INVALID_PLAN;
        case Problem::InvalidValue: return CUFFT_INVALID_VALUE;
        case Problem::Unsupported: return CUFFT_NOT_SUPPORTED;
        case Problem::BadOperand:
        case Problem::BadStream:
        case Problem::NotCapturable:
        case Problem::DeviceError: return CUFFT_EXEC_FAILED;
        case Problem::OutOfMemory: return CUFFT_ALLOC_FAILED;
        case Problem::NotInitialized: return CUFFT_SETUP_FAILED;
        case Problem::Internal: break;
    }
    return CUFFT_INTERNAL_ERROR;
}

struct Handle {
    const Plan& made_plan() const {
        require(plan.has_value(), "no plan has been made for the handle", CUFFT_INVALID_PLAN);
        return *plan;
    }

    std::optional<Plan> plan;
    cudaStream_t stream = nullptr;
};

Handles<Handle>& handles() { return Handles<Handle>::table(); }

template <class Body>
cufftResult with_handle(const char* function, cufftHandle handle, Body body) {
    return guarded(function, status_of, [&] { body(*handles().find(static_cast<std::uintptr_t>(handle))); });
}

using PlanMaker = std::function<Plan()>;

PlanMaker packed(cufftType type, const std::vector<s64>& sizes, int batch = 1) {
    return [=] { return Plan(types_of(type), sizes, batch); };
}

template <class Int>
struct GivenLayout {
    const Int* embed;
    Int stride;
    Int distance;
};

template <class Int, class... Type>
PlanMaker many(int rank, const Int* n, GivenLayout<Int> input, GivenLayout<Int> output, Int batch, Type... types) {
    return [=] {
        require(rank >= 1 && rank <= 3, "rank must be 1, 2 or 3");
        require(n != nullptr, "n is null");
        const auto layout_of = [&](const GivenLayout<Int>& given) {
            if (given.embed == nullptr) return Layout{};
            return Layout{std::vector<s64>(given.embed, given.embed + rank), given.stride, given.distance};
        };
        return Plan(types_of(types...), std::vector<s64>(n, n + rank), batch, layout_of(input), layout_of(output));
    };
}

void give_work_size(size_t* size) {
    require(size != nullptr, "workSize is null");
    *size = 0;
}

cufftResult create(const char* function, cufftHandle* handle, const std::function<std::optional<Plan>()>& make_plan) {
    return guarded(function, status_of, [&] {
        require(handle != nullptr, "plan is null");
        *handle = static_cast<cufftHandle>(handles().add(std::make_shared<Handle>(Handle{make_plan()})));
    });
}

cufftResult make(const char* function, cufftHandle handle, size_t* work_size, const PlanMaker& make_plan) {
    return with_handle(function, handle, [&](Handle& found) {
        require(!found.plan, "the handle has a plan already", CUFFT_INVALID_PLAN);
        give_work_size(work_size);
        found.plan = make_plan();
    });
}

cufftResult estimate(const char* function, size_t* work_size, const PlanMaker& make_plan) {
    return guarded(function, status_of, [&] {
        make_plan();
        give_work_size(work_size);
    });
}

cufftResult get_size(const char* function, cufftHandle handle, size_t* work_size, const PlanMaker& make_plan) {
    return with_handle(function, handle, [&](Handle&) {
        make_plan();
        give_work_size(work_size);
    });
}

/// The plan alone decides the types. A GPU too accepts a function that is named for other types.
cufftResult execute(const char* function, cufftHandle handle, const void* input, void* output, int direction) {
    return with_handle(function, handle, [&](Handle& found) {
        const Plan& plan = found.made_plan();
        const bool is_inverse = direction == CUFFT_INVERSE;
        require(is_inverse || direction == CUFFT_FORWARD, "direction must be CUFFT_FORWARD or CUFFT_INVERSE");
        require(!is_inverse || !plan.types().input_is_real, "a real-to-complex transform goes forward");
        require(is_inverse || !plan.types().output_is_real, "a complex-to-real transform is inverse");
        const bool in_place = input == output;
        const Call call{"cuFFT", function, found.stream, {plan.input(input, in_place), plan.output(output, in_place)}};
        for (const Operand& operand : call.operands) {
            require(reinterpret_cast<std::uintptr_t>(operand.address) % operand.alignment == 0,
                    "idata and odata must be aligned as a complex value is, even if they are real");
        }
        submit(call, [plan, in_place, is_inverse](const Operands& operands) {
            transform(plan, operands.get(0), operands.get(1), in_place, is_inverse);
        });
    });
}

}  // namespace

cufftResult cufftGetVersion(int* version) {
    if (version != nullptr) *version = CUFFT_VERSION;
    return CUFFT_SUCCESS;
}

cufftResult cufftGetProperty(libraryPropertyType type, int* value) {
    return guarded(__func__, status_of, [&] {
        constexpr std::array kParts{CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH};
        require(value != nullptr, "value is null");
        require(static_cast<std::size_t>(type) < kParts.size(), "there is no such property", CUFFT_INVALID_TYPE);
        *value = kParts[type];
    });
}

cufftResult cufftCreate(cufftHandle* plan) {
    return create(__func__, plan, [] { return std::nullopt; });
}

cufftResult cufftDestroy(cufftHandle plan) {
    return guarded(__func__, status_of, [&] { handles().erase(static_cast<std::uintptr_t>(plan)); });
}

cufftResult cufftPlan1d(cufftHandle* plan, int nx, cufftType type, int batch) {
    return create(__func__, plan, packed(type, {nx}, batch));
}

cufftResult cufftMakePlan1d(cufftHandle plan, int nx, cufftType type, int batch, size_t* work_size) {
    return make(__func__, plan, work_size, packed(type, {nx}, batch));
}

cufftResult cufftEstimate1d(int nx, cufftType type, int batch, size_t* work_size) {
    return estimate(__func__, work_size, packed(type, {nx}, batch));
}

cufftResult cufftGetSize1d(cufftHandle plan, int nx, cufftType type, int batch, size_t* work_size) {
    return get_size(__func__, plan, work_size, packed(type, {nx}, batch));
}

cufftResult cufftPlan2d(cufftHandle* plan, int nx, int ny, cufftType type) {
    return create(__func__, plan, packed(type, {nx, ny}));
}

cufftResult cufftMakePlan2d(cufftHandle plan, int nx, int ny, cufftType type, size_t* work_size) {
    return make(__func__, plan, work_size, packed(type, {nx, ny}));
}

cufftResult cufftEstimate2d(int nx, int ny, cufftType type, size_t* work_size) {
    return estimate(__func__, work_size, packed(type, {nx, ny}));
}

cufftResult cufftGetSize2d(cufftHandle plan, int nx, int ny, cufftType type, size_t* work_size) {
    return get_size(__func__, plan, work_size, packed(type, {nx, ny}));
}

cufftResult cufftPlan3d(cufftHandle* plan, int nx, int ny, int nz, cufftType type) {
    return create(__func__, plan, packed(type, {nx, ny, nz}));
}

cufftResult cufftMakePlan3d(cufftHandle plan, int nx, int ny, int nz, cufftType type, size_t* work_size) {
    return make(__func__, plan, work_size, packed(type, {nx, ny, nz}));
}

cufftResult cufftEstimate3d(int nx, int ny, int nz, cufftType type, size_t* work_size) {
    return estimate(__func__, work_size, packed(type, {nx, ny, nz}));
}

cufftResult cufftGetSize3d(cufftHandle plan, int nx, int ny, int nz, cufftType type, size_t* work_size) {
    return get_size(__func__, plan, work_size, packed(type, {nx, ny, nz}));
}

cufftResult cufftPlanMany(cufftHandle* plan, int rank, int* n, int* inembed, int istride, int idist, int* onembed,
                          int ostride, int odist, cufftType type, int batch) {
    return create(__func__, plan, many(rank, n, {inembed, istride, idist}, {onembed, ostride, odist}, batch, type));
}

cufftResult cufftMakePlanMany(cufftHandle plan, int rank, int* n, int* inembed, int istride, int idist, int* onembed,
                              int ostride, int odist, cufftType type, int batch, size_t* work_size) {
    return make(__func__, plan, work_size,
                many(rank, n, {inembed, istride, idist}, {onembed, ostride, odist}, batch, type));
}

cufftResult cufftEstimateMany(int rank, int* n, int* inembed, int istride, int idist, int* onembed, int ostride,
                              int odist, cufftType type, int batch, size_t* work_size) {
    return estimate(__func__, work_size,
                    many(rank, n, {inembed, istride, idist}, {onembed, ostride, odist}, batch, type));
}

cufftResult cufftGetSizeMany(cufftHandle plan, int rank, int* n, int* inembed, int istride, int idist, int* onembed,
                             int ostride, int odist, cufftType type, int batch, size_t* work_size) {
    return get_size(__func__, plan, work_size,
                    many(rank, n, {inembed, istride, idist}, {onembed, ostride, odist}, batch, type));
}

cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* n, long long* inembed, long long istride,
                                long long idist, long long* onembed, long long ostride, long long odist, cufftType type,
                                long long batch, size_t* work_size) {
    return make(__func__, plan, work_size,
                many(rank, n, {inembed, istride, idist}, {onembed, ostride, odist}, batch, type));
}

cufftResult cufftGetSizeMany64(cufftHandle plan, int rank, long long* n, long long* inembed, long long istride,
                               long long idist, long long* onembed, long long ostride, long long odist, cufftType type,
                               long long batch, size_t* work_size) {
    return get_size(__func__, plan, work_size,
                    many(rank, n, {inembed, istride, idist}, {onembed, ostride, odist}, batch, type));
}

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long* n, long long* inembed, long long istride,
                                long long idist, cudaDataType input, long long* onembed, long long ostride,
                                long long odist, cudaDataType output, long long batch, size_t* work_size,
                                cudaDataType execution) {
    return make(__func__, plan, work_size,
                many(rank, n, {inembed, istride, idist}, {onembed, ostride, odist}, batch, input, output, execution));
}

cufftResult cufftXtGetSizeMany(cufftHandle plan, int rank, long long* n, long long* inembed, long long istride,
                               long long idist, cudaDataType input, long long* onembed, long long ostride,
                               long long odist, cudaDataType output, long long batch, size_t* work_size,
                               cudaDataType execution) {
    return get_size(
        __func__, plan, work_size,
        many(rank, n, {inembed, istride, idist}, {onembed, ostride, odist}, batch, input, output, execution));
}

cufftResult cufftGetSize(cufftHandle plan, size_t* work_size) {
    return with_handle(__func__, plan, [&](Handle& found) {
        found.made_plan();
        give_work_size(work_size);
    });
}

cufftResult cufftSetAutoAllocation(cufftHandle plan, int /*allocates*/) {
    return with_handle(__func__, plan, [](Handle&) {});
}

cufftResult cufftSetWorkArea(cufftHandle plan, void* /*work_area*/) {
    return with_handle(__func__, plan, [](Handle&) {});
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
    return with_handle(__func__, plan, [&](Handle& found) { found.stream = stream; });
}

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* input, cufftComplex* output, int direction) {
    return execute(__func__, plan, input, output, direction);
}

cufftResult cufftExecR2C(cufftHandle plan, cufftReal* input, cufftComplex* output) {
    return execute(__func__, plan, input, output, CUFFT_FORWARD);
}

cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* input, cufftReal* output) {
    return execute(__func__, plan, input, output, CUFFT_INVERSE);
}

cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleComplex* output, int direction) {
    return execute(__func__, plan, input, output, direction);
}

cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal* input, cufftDoubleComplex* output) {
    return execute(__func__, plan, input, output, CUFFT_FORWARD);
}

cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleReal* output) {
    return execute(__func__, plan, input, output, CUFFT_INVERSE);
}

cufftResult cufftXtExec(cufftHandle plan, void* input, void* output, int direction) {
    return execute(__func__, plan, input, output, direction);
}
