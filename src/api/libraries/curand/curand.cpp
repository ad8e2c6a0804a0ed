// The functions of cuRAND's host API.
#include <curand.h>

#include <bit>

#include "api/libraries/curand/distributions.hpp"
#include "api/libraries/curand/generator.hpp"
#include "api/libraries/stand_in.hpp"

using namespace simt;
using namespace simt::libraries;
using namespace simt::libraries::curand;

namespace {

curandStatus_t status_of(Problem problem) {
    switch (problem) {
        case Problem::BadHandle: return CURAND_STATUS_NOT_INITIALIZED;
        case Problem::InvalidValue: return CURAND_STATUS_OUT_OF_RANGE;
        case Problem::Unsupported: return CURAND_STATUS_TYPE_ERROR;
        case Problem::BadOperand:
        case Problem::BadStream:
        case Problem::NotCapturable: return CURAND_STATUS_LAUNCH_FAILURE;
        case Problem::DeviceError: return CURAND_STATUS_PREEXISTING_FAILURE;
        case Problem::OutOfMemory: return CURAND_STATUS_ALLOCATION_FAILED;
        case Problem::NotInitialized: return CURAND_STATUS_INITIALIZATION_FAILED;
        case Problem::Internal: break;
    }
    return CURAND_STATUS_INTERNAL_ERROR;
}

Handles<Generator>& generators() { return Handles<Generator>::table(); }

template <class Body>
curandStatus_t with_generator(const char* function, curandGenerator_t handle, Body body) {
    return guarded(function, status_of, [&] { body(*generators().find(std::bit_cast<std::uintptr_t>(handle))); });
}

curandStatus_t create(const char* function, curandGenerator_t* handle, curandRngType_t type, bool is_on_host) {
    return guarded(function, status_of, [&] {
        require(handle != nullptr, "generator is null");
        *handle = std::bit_cast<curandGenerator_t>(generators().add(std::make_shared<Generator>(type, is_on_host)));
    });
}

template <class Value, class Distribution>
curandStatus_t generate(const char* function, curandGenerator_t handle, Value* out, std::size_t count,
                        const Distribution& distribution) {
    return with_generator(function, handle, [&](Generator& generator) {
        const auto write = generator.claim(distribution, count);
        if (generator.is_on_host()) {
            require(out != nullptr || count == 0, "outputPtr is null");
            return write(out);
        }
        // A GPU stores a pair of normal values as one vector, unless a call may begin or end inside the pair.
        const u32 alignment = generator.is_philox() ? sizeof(Value) : sizeof(typename Distribution::Draw);
        submit({"cuRAND", function, generator.stream, {{"outputPtr", out, Write, sizeof(Value), {{count}}, alignment}}},
               [write](const Operands& operands) { write(operands.get(0)); });
    });
}

curandStatus_t refuse_quasirandom(const char* function, curandGenerator_t handle) {
    return with_generator(function, handle, [](Generator&) {
        require(false, "it needs a quasirandom generator", CURAND_STATUS_TYPE_ERROR);
    });
}

}  // namespace

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type) {
    return create(__func__, generator, type, /*is_on_host=*/false);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type) {
    return create(__func__, generator, type, /*is_on_host=*/true);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
    return guarded(__func__, status_of, [&] { generators().erase(std::bit_cast<std::uintptr_t>(generator)); });
}

curandStatus_t curandGetVersion(int* version) {
    return guarded(__func__, status_of, [&] {
        require(version != nullptr, "version is null");
        *version = CURAND_VERSION;
    });
}

curandStatus_t curandGetProperty(libraryPropertyType type, int* value) {
    return guarded(__func__, status_of, [&] {
        constexpr std::array kParts{CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH};
        require(value != nullptr, "value is null");
        require(static_cast<std::size_t>(type) < kParts.size(), "there is no such property");
        *value = kParts[type];
    });
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
    return with_generator(__func__, generator, [&](Generator& found) { found.stream = stream; });
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator, unsigned long long seed) {
    return with_generator(__func__, generator, [&](Generator& found) { found.set_seed(seed); });
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
    return with_generator(__func__, generator, [&](Generator& found) { found.set_offset(offset); });
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t order) {
    return with_generator(__func__, generator, [&](Generator& found) { found.set_ordering(order); });
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
    return with_generator(__func__, generator, [](Generator& found) { found.seed_engines(); });
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned int* out, size_t n) {
    return generate(__func__, generator, out, n, Bits{});
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* out, size_t n) {
    return generate(__func__, generator, out, n, Uniform<f32>{});
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double* out, size_t n) {
    return generate(__func__, generator, out, n, Uniform<f64>{});
}

curandStatus_t curandGenerateNormal(curandGenerator_t generator, float* out, size_t n, float mean, float stddev) {
    return generate(__func__, generator, out, n, Normal<f32>{mean, stddev});
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double* out, size_t n, double mean,
                                          double stddev) {
    return generate(__func__, generator, out, n, Normal<f64>{mean, stddev});
}

curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float* out, size_t n, float mean, float stddev) {
    return generate(__func__, generator, out, n, LogNormal<f32>{{mean, stddev}});
}

curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double* out, size_t n, double mean,
                                             double stddev) {
    return generate(__func__, generator, out, n, LogNormal<f64>{{mean, stddev}});
}

curandStatus_t curandGenerateLongLong(curandGenerator_t generator, unsigned long long* /*out*/, size_t /*n*/) {
    return refuse_quasirandom(__func__, generator);
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator, unsigned int /*dimensions*/) {
    return refuse_quasirandom(__func__, generator);
}
