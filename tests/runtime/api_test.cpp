// What api_probe.cu cannot show: whole tables, concurrency, and the cases that crash a real runtime.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <random>
#include <thread>
#include <utility>

#include "ptx_program.hpp"

namespace {

class Api : public testing::Test {
protected:
    void TearDown() override {
        cudaDeviceReset();
        cudaGetLastError();
    }

    /// Makes `stream` wait until open_gate().
    void close_gate(cudaStream_t stream) {
        cudaLaunchHostFunc(
            stream, [](void* open) { static_cast<std::atomic<bool>*>(open)->wait(false); }, &open_);
    }

    void open_gate() {
        open_ = true;
        open_.notify_all();
    }

private:
    std::atomic<bool> open_ = false;
};

/// The rows of a recorded table, after its header.
std::vector<std::string> recorded(const std::string& table) {
    std::ifstream file(SIMT_TEST_DATA "/hardware/" + table);
    std::vector<std::string> rows;
    file.ignore(1000, '\n');
    for (std::string row; std::getline(file, row);) rows.push_back(row);
    return rows;
}

TEST_F(Api, AttributesAndLimitsAreThoseOfAnH100) {
    cudaDeviceProp device;
    ASSERT_EQ(cudaGetDeviceProperties(&device, 0), cudaSuccess);
    std::vector rows{std::string("name\t") + device.name, "totalGlobalMem\t" + std::to_string(device.totalGlobalMem)};
    for (int i = 0; i < 200; ++i) {
        std::size_t value = 0;
        if (cudaDeviceGetLimit(&value, cudaLimit{i}) != cudaSuccess) continue;
        rows.push_back("cudaLimit(" + std::to_string(i) + ")\t" + std::to_string(value));
    }
    for (int i = 0; i < 200; ++i) {
        int value = 0;
        if (cudaDeviceGetAttribute(&value, cudaDeviceAttr{i}, 0) != cudaSuccess) continue;
        rows.push_back("cudaDeviceAttr(" + std::to_string(i) + ")\t" + std::to_string(value));
    }
    EXPECT_EQ(rows, recorded("attributes.tsv"));
}

TEST_F(Api, ErrorsHaveTheNamesAndStringsOfCuda) {
    std::vector<std::string> rows;
    for (int i = 0; i < 1000; ++i) {
        const std::string name = cudaGetErrorName(cudaError_t{i});
        if (name == "unrecognized error code") continue;
        rows.push_back(std::to_string(i) + '\t' + name + '\t' + cudaGetErrorString(cudaError_t{i}));
    }
    EXPECT_EQ(rows, recorded("errors.tsv"));
}

TEST_F(Api, AKernelSeesAFlagThatTheHostSetsInMappedMemory) {
    int* flag = nullptr;
    ASSERT_EQ(cudaHostAlloc(&flag, sizeof(int), cudaHostAllocMapped), cudaSuccess);
    int* result = device_ints(1);
    LAUNCH(wait_for_flag(), 64, nullptr, flag, result);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));  // Long enough to be mistaken for a deadlock.
    EXPECT_EQ(cudaStreamQuery(nullptr), cudaErrorNotReady);
    std::atomic_ref<int>(*flag).store(7);
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    EXPECT_EQ(first_of(result), 7);
}

TEST_F(Api, AnAsyncCopyTakesPageableMemoryAsItWasAtTheCall) {
    int* device = device_ints(1);
    close_gate(nullptr);
    int value = 5;
    EXPECT_EQ(cudaMemcpyAsync(device, &value, sizeof value, cudaMemcpyHostToDevice), cudaSuccess);
    value = 6;
    open_gate();
    EXPECT_EQ(first_of(device), value - 1);
}

TEST_F(Api, AnAsyncCopyTakesPinnedMemoryAsItIsWhenItsTurnComes) {
    int* device = device_ints(1);
    int* pinned = nullptr;
    cudaMallocHost(&pinned, sizeof(int));
    close_gate(nullptr);
    EXPECT_EQ(cudaMemcpyAsync(device, pinned, sizeof(int), cudaMemcpyHostToDevice), cudaSuccess);
    *pinned = 6;
    open_gate();
    EXPECT_EQ(first_of(device), 6);
}

TEST_F(Api, ANonBlockingStreamOvertakesTheLegacyStream) {
    int* values = device_ints(1);
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    close_gate(nullptr);
    LAUNCH(increment(), 1, nullptr, values);
    LAUNCH(increment(), 1, stream, values);
    int seen = 0;
    cudaMemcpyAsync(&seen, values, sizeof seen, cudaMemcpyDeviceToHost, stream);
    open_gate();
    EXPECT_EQ(seen, 1);
    EXPECT_EQ(first_of(values), 2);
}

TEST_F(Api, FreeingAndDestroyingLetQueuedWorkFinish) {
    int* values = device_ints(1);
    int* copy = device_ints(1);
    cudaStream_t stream = nullptr;
    cudaStreamCreate(&stream);
    for (int i = 0; i < 100; ++i) LAUNCH(increment(), 1, stream, values);
    cudaMemcpyAsync(copy, values, sizeof(int), cudaMemcpyDeviceToDevice, stream);
    EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
    EXPECT_EQ(cudaFree(values), cudaSuccess);
    EXPECT_EQ(first_of(copy), 100);
}

TEST_F(Api, StaleHandlesAreRefused) {
    cudaStream_t stream = nullptr;
    cudaEvent_t event = nullptr;
    cudaStreamCreate(&stream);
    cudaEventCreate(&event);
    cudaStreamDestroy(stream);
    cudaDeviceReset();
    EXPECT_EQ(cudaStreamSynchronize(stream), cudaErrorInvalidResourceHandle);
    EXPECT_EQ(cudaStreamDestroy(stream), cudaErrorInvalidResourceHandle);
    EXPECT_EQ(cudaEventRecord(event), cudaErrorInvalidResourceHandle);
    EXPECT_EQ(cudaEventDestroy(event), cudaErrorInvalidResourceHandle);
}

TEST_F(Api, BadHostPointersAreRefusedAndDoNotCrash) {
    constexpr std::size_t kPage = 1 << 16;
    int* device = device_ints(kPage);
    int* freed = device_ints(1);
    cudaFree(freed);
    // New mappings fill a gap from its top, so a wide one keeps the bytes just after `pages` unmapped.
    constexpr std::size_t kGap = 1 << 28;
    auto* pages =
        static_cast<char*>(mmap(nullptr, kPage + kGap, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    munmap(pages + kPage, kGap);
    EXPECT_EQ(cudaMemcpy(device, pages, kPage, cudaMemcpyHostToDevice), cudaSuccess);
    EXPECT_EQ(cudaMemcpy(device, pages, kPage + 1, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
    EXPECT_EQ(cudaMemcpy(pages + kPage, device, 1, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
    EXPECT_EQ(cudaMemcpy(pages, freed, 4, cudaMemcpyDefault), cudaErrorInvalidValue);
    EXPECT_EQ(cudaMemcpy2D(device, std::size_t{1} << 63, pages, 16, 10, 3, cudaMemcpyDefault), cudaErrorInvalidValue);
    EXPECT_EQ(cudaLaunchKernel(increment(), 1, 1, nullptr, 0, nullptr), cudaErrorInvalidValue);
    EXPECT_EQ(cudaLaunchKernelExC(nullptr, increment(), nullptr), cudaErrorInvalidValue);
    munmap(pages, kPage);
}

TEST_F(Api, RandomPitchedCopiesAndFillsMatchAModel) {
    constexpr std::size_t kBytes = 2000;
    std::mt19937 random(2);
    const auto below = [&](std::size_t limit) { return random() % limit; };
    auto* device = reinterpret_cast<char*>(device_ints(kBytes / sizeof(int)));
    std::vector<char> model(kBytes);
    std::vector<char> source(4 * kBytes);
    std::ranges::generate(source, [&] { return static_cast<char>(random()); });
    for (int round = 0; round < 300; ++round) {
        const std::size_t width = 1 + below(60);
        const std::size_t rows = 1 + below(20);
        const std::size_t pitch = width + below(60);
        const std::size_t source_pitch = width + below(60);
        const std::size_t offset = below(kBytes);
        const bool fills = below(2) == 0;
        const cudaError_t error = fills ? cudaMemset2DAsync(device + offset, pitch, round, width, rows)
                                        : cudaMemcpy2DAsync(device + offset, pitch, source.data(), source_pitch, width,
                                                            rows, cudaMemcpyDefault);
        const bool fits = offset + (rows - 1) * pitch + width <= kBytes;
        ASSERT_EQ(error, fits ? cudaSuccess : cudaErrorInvalidValue) << "round " << round;
        for (std::size_t i = 0; fits && i < width * rows; ++i) {
            model[offset + i / width * pitch + i % width] =
                fills ? static_cast<char>(round) : source[i / width * source_pitch + i % width];
        }
    }
    std::vector<char> result(kBytes);
    cudaMemcpy(result.data(), device, kBytes, cudaMemcpyDeviceToHost);
    EXPECT_EQ(result, model);
}

TEST_F(Api, AGraphRunsItsNodesAsTheyWereWhenItWasInstantiated) {
    int* values = device_ints(2);
    int* second = values + 1;
    void* arguments[] = {&values};
    cudaKernelNodeParams launch{const_cast<void*>(increment()), 1, 1, 0, arguments};
    const cudaMemsetParams fill{values, 0, 0x0102, 2, 4, 1};
    cudaGraph_t inner = nullptr;
    cudaGraph_t outer = nullptr;
    cudaGraphNode_t kernel = nullptr;
    cudaGraphNode_t child = nullptr;
    cudaGraphNode_t first = nullptr;
    cudaGraphCreate(&inner, 0);
    cudaGraphCreate(&outer, 0);
    cudaGraphAddKernelNode(&kernel, inner, nullptr, 0, &launch);
    cudaGraphAddChildGraphNode(&child, outer, nullptr, 0, inner);
    cudaGraphAddKernelNode(&kernel, outer, &child, 1, &launch);
    cudaGraphAddMemsetNode(&first, outer, nullptr, 0, &fill);
    cudaGraphAddDependencies(outer, &first, &child, nullptr, 1);
    cudaGraphDestroy(inner);
    cudaGraphExec_t executable = nullptr;
    ASSERT_EQ(cudaGraphInstantiate(&executable, outer, 0), cudaSuccess);

    // The node's own copy of the argument may be changed and handed back.
    cudaGraphKernelNodeGetParams(kernel, &launch);
    EXPECT_EQ(std::exchange(*static_cast<int**>(launch.kernelParams[0]), second), values);
    cudaGraphKernelNodeSetParams(kernel, &launch);
    cudaGraphLaunch(executable, nullptr);
    EXPECT_EQ(std::pair(first_of(values), first_of(second)), std::pair(0x01020104, 0x01020102));

    cudaGraphExecUpdateResultInfo outcome{};
    EXPECT_EQ(cudaGraphExecUpdate(executable, outer, &outcome), cudaSuccess);
    cudaGraphLaunch(executable, nullptr);
    EXPECT_EQ(std::pair(first_of(values), first_of(second)), std::pair(0x01020103, 0x01020103));

    cudaFree(values);
    EXPECT_EQ(cudaGraphLaunch(executable, nullptr), cudaErrorInvalidValue);
}

TEST_F(Api, LaunchesOfOneGraphNeverOverlap) {
    int* value = device_ints(1);
    cudaStream_t held = nullptr;
    cudaStream_t other = nullptr;
    cudaStreamCreateWithFlags(&held, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    cudaStreamBeginCapture(held, cudaStreamCaptureModeGlobal);
    cudaMemsetAsync(value, 1, sizeof *value, held);
    cudaStreamEndCapture(held, &graph);
    ASSERT_EQ(cudaGraphInstantiate(&executable, graph, 0), cudaSuccess);

    close_gate(held);
    cudaGraphLaunch(executable, held);
    cudaGraphLaunch(executable, other);
    EXPECT_EQ(cudaStreamQuery(other), cudaErrorNotReady);
    open_gate();
    cudaStreamSynchronize(other);
    EXPECT_EQ(first_of(value), 0x01010101);
}

TEST_F(Api, AnAsyncFreeReleasesItsMemoryWhenItsOwnStreamReachesIt) {
    const auto is_allocated = [](const void* pointer) {
        cudaPointerAttributes attributes{};
        cudaPointerGetAttributes(&attributes, pointer);
        return attributes.type == cudaMemoryTypeDevice;
    };
    cudaStream_t held = nullptr;
    cudaStream_t other = nullptr;
    cudaStreamCreate(&held);
    cudaStreamCreate(&other);
    void* late = nullptr;
    void* early = nullptr;
    cudaMallocAsync(&late, 100, held);
    cudaMallocAsync(&early, 20, other);
    close_gate(held);
    cudaFreeAsync(late, held);
    cudaFreeAsync(early, other);
    EXPECT_EQ(cudaFreeAsync(late, other), cudaErrorInvalidValue);
    cudaStreamSynchronize(other);
    EXPECT_TRUE(is_allocated(late));
    EXPECT_FALSE(is_allocated(early));
    open_gate();
    cudaStreamSynchronize(held);
    EXPECT_FALSE(is_allocated(late));
}

TEST_F(Api, ResetRecoversFromAFault) {
    LAUNCH(increment(), 1, nullptr, nullptr);
    EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
    EXPECT_EQ(cudaDeviceReset(), cudaSuccess);
    int* values = device_ints(1);
    LAUNCH(increment(), 1, nullptr, values);
    EXPECT_EQ(first_of(values), 1);
}

TEST_F(Api, HostThreadsShareTheDeviceButNotTheirLastError) {
    const void* kernel = increment();
    int* total = device_ints(1);
    std::vector<std::thread> threads;
    for (int id = 0; id < 8; ++id) {
        threads.emplace_back([=] {
            if (id % 2 == 1) cudaSetDevice(9);
            for (int round = 0; round < 50; ++round) {
                int* own = device_ints(1);
                LAUNCH(kernel, 1, cudaStreamPerThread, own);
                LAUNCH(kernel, 1, cudaStreamPerThread, total);
                EXPECT_EQ(first_of(own), 1);
                cudaFree(own);
            }
            EXPECT_EQ(cudaGetLastError(), id % 2 == 1 ? cudaErrorInvalidDevice : cudaSuccess);
        });
    }
    for (std::thread& thread : threads) thread.join();
    EXPECT_EQ(first_of(total), 400);
}

}  // namespace
