#include <cassert>
#include <simt/gtest.hpp>
#include <thread>

namespace {

using Ints = std::vector<int>;

template <class Action>
simt::Error error_of(Action action) {
    try {
        action();
    } catch (const simt::Error& error) {
        return error;
    }
    return simt::Error("no error");
}

#define EXPECT_ERROR(text, ...) EXPECT_PRED_FORMAT2(testing::IsSubstring, text, error_of([&] { __VA_ARGS__; }).what())

}  // namespace

__global__ void number(int* values, long first) { values[threadIdx.x] = first + threadIdx.x; }

SIMT_TEST(Launch, PassesCapturesBuffersAndValues) {
    const std::size_t n = 512;
    const float scale = 2;
    const simt::Buffer<float> in(std::vector<float>(n, 3));
    simt::Buffer<float> out(n);
    simt::launch(
        {.grid = n / 256, .block = 256},
        [scale] __device__(simt::Span<const float> from, char offset, simt::Span<float> to) {
            const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
            to[i] = from[i] * scale + offset;
        },
        in, char{1}, out);
    EXPECT_EQ(out.to_vector(), std::vector<float>(n, 7));
}

SIMT_TEST(Launch, TakesShapesOfAnyIntegerType) {
    simt::Buffer<int> threads(1);
    const auto count = [total = threads.span()] __device__() { atomicAdd(total.data(), 1); };
    int two = 2;
    std::size_t three = 3;
    const simt::Report report = simt::launch({.grid = {two, three}, .block = dim3(4, 5, 2)}, count);
    simt::launch({.grid = {1, two, 1u}, .block = three, .shared_bytes = two}, count);
    simt::launch({two, 5}, count);
    simt::launch({}, count);
    EXPECT_EQ(threads.at(0), 240 + 6 + 10 + 1);
    EXPECT_EQ(report.grid.y, 3u);
    EXPECT_EQ(report.block.volume(), 40u);
    EXPECT_TRUE(report.findings.empty());
}

SIMT_TEST(Launch, IsNamed) {
    const auto nothing = [] __device__() {};
    const std::string here = "Launch_IsNamed@cpp_api_test.cu:";
    const simt::LaunchConfig kept{.block = 2};
    const simt::Report in_place = simt::launch({.block = 2}, nothing);
    const simt::Report from_variable = simt::launch(kept, nothing);
    EXPECT_EQ(in_place.kernel, here + std::to_string(__LINE__ - 2));
    EXPECT_EQ(from_variable.kernel, here + std::to_string(__LINE__ - 2));
    EXPECT_EQ(simt::launch({.name = "mine"}, nothing).kernel, "mine");
}

SIMT_TEST(Launch, TakesAGlobalFunction) {
    simt::Buffer<int> values(3);
    EXPECT_EQ(simt::launch({.block = 3}, number, values.data(), 7).kernel, "number");
    EXPECT_EQ(values.to_vector(), (Ints{7, 8, 9}));
}

SIMT_TEST(Launch, HasAsMuchDynamicSharedMemoryAsAskedFor) {
    simt::Buffer<int> out(2);
    simt::launch(
        {.block = 2, .shared_bytes = 100'000},
        [] __device__(simt::Span<int> result) {
            const simt::Span<int> cells = simt::dynamic_shared<int>();
            cells[cells.size() - 1 - threadIdx.x] = cells.size() + threadIdx.x;
            __syncthreads();
            result[threadIdx.x] = cells.subspan(cells.size() - 2)[threadIdx.x];
        },
        out);
    EXPECT_EQ(out.to_vector(), (Ints{25001, 25000}));
}

SIMT_TEST(Launch, SaysWhyItIsRefused) {
    const auto nothing = [] __device__() {};
    EXPECT_ERROR("1025 threads per block; the limit is 1024", simt::launch({.block = 1025}, nothing));
    EXPECT_ERROR("grid.y is -1", simt::launch({.grid = {1, -1}}, nothing));
    EXPECT_ERROR("grid.x is 4294967297", simt::launch({.grid = (1ULL << 32) + 1}, nothing));
    EXPECT_ERROR("the limit is 232448", simt::launch({.shared_bytes = 1 << 20}, nothing));
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

SIMT_TEST(Trace, CountsConflictsOnTheirLine) {
    simt::Buffer<int> out(32);
    const auto column = [] __device__(simt::Span<int> to, unsigned pitch) {
        __shared__ int tile[32 * 33];
        tile[threadIdx.x * pitch] = 1;
        __syncthreads();
        to[threadIdx.x] = tile[(31 - threadIdx.x) * pitch];
    };
    const int line = __LINE__ - 2;
    const simt::Report plain = simt::launch({.block = 32, .trace = true}, column, out, 32u);
    EXPECT_EQ(plain.shared.load.wavefronts, 32u);
    EXPECT_EQ(plain.global.store.sectors, 4u);
    ASSERT_FALSE(plain.lines.empty());
    for (const simt::LineCounters& counters : plain.lines) {
        EXPECT_EQ(counters.shared.load.conflicts, counters.line == line ? 31u : 0u) << counters.line;
    }
    EXPECT_EQ(simt::launch({.block = 32, .trace = true}, column, out, 33u).shared.load.conflicts, 0u);
    EXPECT_EQ(simt::launch({.block = 32}, column, out, 33u).shared.load.conflicts, simt::kNotCounted);
}

SIMT_TEST(Fault, IsThrownWithItsLineAndLosesNothing) {
    simt::Buffer<int> values{1, 2, 3};
    const auto store = [] __device__(int* at) { *at = 9; };
    const int line = __LINE__ - 1;
    const simt::Error error = error_of([&] { simt::launch({}, store, simt::Buffer<int>().data()); });
    ASSERT_EQ(error.findings().size(), 1u);
    EXPECT_TRUE(error.findings()[0].ended_launch);
    EXPECT_EQ(error.findings()[0].locations.front().line, line);
    EXPECT_EQ(error.findings()[0].locations.back().line, line + 2);
    simt::launch({}, store, values.data());
    EXPECT_EQ(values.to_vector(), (Ints{9, 2, 3}));
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}

SIMT_TEST(Fault, ThatAGpuWouldHideIsThrownUnlessAllowed) {
    simt::Buffer<int> values(31);
    const auto store = [] __device__(simt::Span<int> to) { to[threadIdx.x] = 1; };
    const int line = __LINE__ - 1;
    EXPECT_THROW(simt::launch({.block = 32}, store, values), simt::Error);
    const simt::Report report = simt::launch({.block = 32, .allow_findings = true}, store, values);
    ASSERT_EQ(report.findings.size(), 1u);
    EXPECT_EQ(report.findings[0].kind, simt::FindingKind::OutOfBounds);
    EXPECT_EQ(report.findings[0].locations.front().line, line);
}

SIMT_TEST(Fault, OfAnAssertIsThrown) {
    const auto check = [] __device__(int value) { assert(value > 0); };
    EXPECT_ERROR("assert", simt::launch({}, check, 0));
    simt::launch({}, check, 1);
}

SIMT_TEST(Fault, OfAPlainLaunchIsThrownOnce) {
    simt::Buffer<int> values(2);
    number<<<1, 1>>>(nullptr, 0);
    EXPECT_ERROR("in an earlier launch", values.to_vector());
    number<<<1, 1>>>(nullptr, 0);
    EXPECT_ERROR("in an earlier launch", simt::launch({}, number, values.data(), 0));
    number<<<1, 3>>>(values.data(), 4);
    EXPECT_THROW(simt::synchronize(), simt::Error);
    EXPECT_EQ(values.to_vector(), (Ints{4, 5}));
}

SIMT_TEST(Fault, InOneThreadLeavesAnotherAlone) {
    std::thread faulty([] {
        for (int i = 0; i < 50; ++i) EXPECT_THROW(simt::launch({}, number, nullptr, 0), simt::Error);
    });
    for (int i = 0; i < 50; ++i) EXPECT_EQ(simt::Buffer<int>{i}.at(0), i);
    faulty.join();
}

TEST(Isolation, APlainTestLeavesAFaultBehind) {
    number<<<1, 1>>>(nullptr, 0);
    EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}

SIMT_TEST(Isolation, TheNextTestStartsClean) {
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

SIMT_TEST(Buffer, IsMadeInManyWays) {
    const int array[] = {4, 5};
    EXPECT_EQ(simt::Buffer<int>(2).to_vector(), (Ints{0, 0}));
    EXPECT_EQ(simt::Buffer<int>(2, 7).to_vector(), (Ints{7, 7}));
    EXPECT_EQ(simt::Buffer<int>(array, 2).to_vector(), (Ints{4, 5}));
    EXPECT_EQ(simt::Buffer<int>(0).to_vector(), Ints{});
    EXPECT_EQ(simt::Buffer<bool>(3, true).to_vector(), std::vector<bool>(3, true));
}

SIMT_TEST(Buffer, MovesAndFrees) {
    simt::Buffer<int> first{1, 2};
    simt::Buffer<int> second{3};
    const int* replaced = second.data();
    second = std::move(first);
    EXPECT_EQ(second.to_vector(), (Ints{1, 2}));
    EXPECT_TRUE(first.empty());
    cudaPointerAttributes attributes;
    cudaPointerGetAttributes(&attributes, replaced);
    EXPECT_EQ(attributes.type, cudaMemoryTypeUnregistered);
}

SIMT_TEST(Buffer, RefusesWhatCannotBe) {
    simt::Buffer<int> values{1, 2};
    EXPECT_ERROR("index 2 is outside", values.at(2));
    EXPECT_ERROR("cannot assign 3 values", values.assign({1, 2, 3}));
    EXPECT_ERROR("no memory", simt::Buffer<int>(std::size_t{1} << 50, 0));
    EXPECT_ERROR("no memory", simt::Buffer<int>((std::size_t{1} << 62) + 1));
    cudaDeviceReset();
    EXPECT_ERROR("cudaDeviceReset", values.to_vector());
}

#ifdef __NVCC__
__managed__ int managed = 5;

SIMT_TEST(Reset, StartsManagedVariablesAfresh) {
    const auto increment = [] __device__() { ++managed; };
    managed = 10;
    cudaDeviceReset();
    EXPECT_EQ(managed, 5);
    simt::launch({}, increment);
    int copy = 0;
    EXPECT_EQ(cudaMemcpyFromSymbol(&copy, managed, sizeof copy), cudaSuccess);
    EXPECT_EQ(copy, 6);
    EXPECT_EQ(cudaFree(&managed), cudaErrorInvalidValue);
    cudaGetLastError();
}
#endif
