// Library calls as `check`, streams and graphs see them. A finding shows its source line, so tests match the comment on
// that line.
#include "api/library_call/library_call.h"

#include <cufftXt.h>
#include <curand.h>

#include <cstdio>
#include <future>
#include <vector>

#include "runtime/fresh_process.hpp"

namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class LibraryCall : public FreshProcess {
protected:
    LibraryCall() { setenv("SIMT_MODE", "check", 1); }
    ~LibraryCall() override { unsetenv("SIMT_MODE"); }
};

const auto kNoFaults = HasSubstr("check found no faults");

template <class T>
T* device_array(std::size_t count, std::size_t written = 0) {
    void* memory = nullptr;
    cudaMalloc(&memory, count * sizeof(T));
    cudaMemset(memory, 0, written * sizeof(T));
    return static_cast<T*>(memory);
}

curandGenerator_t new_generator(cudaStream_t stream = nullptr) {
    curandGenerator_t generator = nullptr;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandSetStream(generator, stream);
    return generator;
}

void generate(float* out, std::size_t count) {
    std::printf("status %d\n", curandGenerateUniform(new_generator(), out, count));  // the generation
}

void transform(float* samples, cufftComplex* spectrum, int length, int batch) {
    cufftHandle plan = 0;
    cufftPlan1d(&plan, length, CUFFT_R2C, batch);
    std::printf("status %d\n", cufftExecR2C(plan, samples, spectrum));  // the transform
}

TEST_F(LibraryCall, AShortOutputIsAFindingAndTheCallFails) {
    EXPECT_PRINTS(AllOf(HasSubstr("out-of-bounds access in curandGenerateUniform"), HasSubstr("// the generation"),
                        HasSubstr("it writes outputPtr, which spans 404 bytes, but there is room for only 400"),
                        HasSubstr("status 201"), Not(HasSubstr("ran on the CPU"))),
                  generate(device_array<float>(100), 101));
    EXPECT_PRINTS(AllOf(kNoFaults, HasSubstr("status 0")), generate(device_array<float>(100), 100));
    EXPECT_PRINTS(HasSubstr("[out-of-bounds]"), generate(device_array<float>(100) + 1, 100));
    EXPECT_PRINTS(HasSubstr("[out-of-bounds]"), generate(device_array<float>(100), std::size_t{1} << 62));
}

TEST_F(LibraryCall, APlainRunAlsoFindsTheLineAndIsOtherwiseSilent) {
    EXPECT_PRINTS(HasSubstr("// the generation"), setenv("SIMT_MODE", "run", 1), generate(device_array<float>(1), 2));
    EXPECT_PRINTS(testing::Eq("status 0\n"), setenv("SIMT_MODE", "run", 1), generate(device_array<float>(2), 2));
}

TEST_F(LibraryCall, ASpectrumHasOneMoreValueThanHalfTheSamples) {
    EXPECT_PRINTS(AllOf(HasSubstr("it writes odata, which spans 80 bytes"), HasSubstr("// the transform")),
                  transform(device_array<float>(16, 16), device_array<cufftComplex>(8), 8, 2));
    EXPECT_PRINTS(HasSubstr("it reads idata, which spans 64 bytes"),
                  transform(device_array<float>(15, 15), device_array<cufftComplex>(10), 8, 2));
    EXPECT_PRINTS(kNoFaults, transform(device_array<float>(16, 16), device_array<cufftComplex>(10), 8, 2));
}

void transform_in_place(std::size_t floats) {
    auto* const samples = device_array<float>(floats, 8);
    transform(samples, reinterpret_cast<cufftComplex*>(samples), 8, 1);
}

TEST_F(LibraryCall, InPlaceTheSamplesNeedPaddingThatNeedNotBeWritten) {
    EXPECT_PRINTS(HasSubstr("it writes odata, which spans 40 bytes"), transform_in_place(8));
    EXPECT_PRINTS(kNoFaults, transform_in_place(10));
}

TEST_F(LibraryCall, EachKindOfBadPointerHasItsFinding) {
    EXPECT_PRINTS(AllOf(HasSubstr("[use-after-free]"), HasSubstr("it writes outputPtr")),
                  auto* freed = device_array<float>(4);
                  cudaFree(freed); generate(freed, 4));
    EXPECT_PRINTS(AllOf(HasSubstr("[invalid-pointer]"), HasSubstr("outputPtr must be in device, managed or pinned")),
                  float host[4];
                  generate(host, 4));
    EXPECT_PRINTS(HasSubstr("outputPtr, which is null"), generate(nullptr, 4));
    EXPECT_PRINTS(kNoFaults, generate(nullptr, 0));
    EXPECT_PRINTS(kNoFaults, void* pinned = nullptr; cudaMallocHost(&pinned, 16);
                  generate(static_cast<float*>(pinned), 4));
    EXPECT_PRINTS(HasSubstr("[misaligned]"),
                  curandGenerateNormal(new_generator(), device_array<float>(6) + 1, 4, 0, 1));
    EXPECT_PRINTS(kNoFaults, curandGenerateNormal(new_generator(), device_array<float>(6) + 2, 4, 0, 1));
}

void transform_generated(std::size_t count) {
    auto* const samples = device_array<float>(8);
    generate(samples, count);
    transform(samples, device_array<cufftComplex>(5), 8, 1);
}

TEST_F(LibraryCall, ExactlyTheBytesThatACallWritesCountAsWritten) {
    EXPECT_PRINTS(AllOf(HasSubstr("use of unwritten global memory in cufftExecR2C"), HasSubstr("// the transform"),
                        HasSubstr("it reads idata"), HasSubstr("28 bytes")),
                  transform_generated(7));
    EXPECT_PRINTS(AllOf(kNoFaults, HasSubstr("2 library calls ran on the CPU\n"
                                             "  cuFFT: cufftExecR2C (1)\n"
                                             "  cuRAND: curandGenerateUniform (1)\n")),
                  transform_generated(8));
}

/// Holds up a stream for as long as it lives.
class Gate {
public:
    explicit Gate(cudaStream_t stream) : stream_(stream) {
        cudaLaunchHostFunc(
            stream, [](void* opened) { static_cast<std::future<void>*>(opened)->wait(); }, &opened_);
    }
    ~Gate() {
        opener_.set_value();
        cudaStreamSynchronize(stream_);
    }

private:
    cudaStream_t stream_;
    std::promise<void> opener_;
    std::future<void> opened_ = opener_.get_future();
};

void generate_behind_a_gate() {
    cudaStream_t stream = nullptr;
    void* memory = nullptr;
    cudaStreamCreate(&stream);
    cudaMallocHost(&memory, sizeof(float));
    auto* const value = static_cast<float*>(memory);
    *value = -1;
    {
        const Gate gate(stream);
        curandGenerator_t generator = new_generator(stream);
        curandGenerateUniform(generator, value, 1);
        curandDestroyGenerator(generator);
        std::printf("%.4f, ", *value);
    }
    std::printf("%.4f\n", *value);
}

TEST_F(LibraryCall, WaitsForItsStreamAndOutlivesItsHandle) {
    EXPECT_PRINTS(HasSubstr("-1.0000, 0.7402\n"), generate_behind_a_gate());
}

void launch_a_captured_call(bool frees_first) {
    cudaStream_t stream = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    auto* const values = device_array<float>(4);
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    curandGenerateUniform(new_generator(stream), values, 4);  // the captured call
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    if (frees_first) cudaFree(values);
    for (int i = 0; i < 3; ++i) cudaGraphLaunch(executable, stream);
    std::puts(cudaGetErrorName(cudaStreamSynchronize(stream)));
}

TEST_F(LibraryCall, RunsAndIsCheckedAtEachLaunchOfAGraph) {
    EXPECT_PRINTS(AllOf(kNoFaults, HasSubstr("curandGenerateUniform (3)")), launch_a_captured_call(false));
    EXPECT_PRINTS(
        AllOf(HasSubstr("[use-after-free]"), HasSubstr("// the captured call"), HasSubstr("cudaErrorIllegalAddress")),
        launch_a_captured_call(true));
}

/// Adds 1 to every other int on the calling thread, as an operator of PyTorch would.
SimtLibraryStatus increment_alternate(int* values, std::uint64_t count, std::uint32_t access,
                                      cudaStream_t stream = nullptr) {
    const SimtDimension dimension{count, 2 * sizeof(int)};
    const SimtOperand operand{"self", values, sizeof(int), &dimension, 1, access, sizeof(int)};
    const SimtLibraryCall call{"Frame", "increment", stream, &operand, 1, 12, "/gone/train.py"};
    SimtOperands* operands = nullptr;
    if (const SimtLibraryStatus status = simt_library_begin(&call, &operands)) return status;
    for (std::uint64_t i = 0; i < count; ++i) ++static_cast<int*>(simt_library_operand(operands, 0))[2 * i];
    return simt_library_end(operands);
}

void increment_and_print() {
    int* const values = device_array<int>(4, 4);
    int copy[4] = {};
    increment_alternate(values, 2, SimtAccessRead | SimtAccessWrite);
    cudaMemcpy(copy, values, sizeof copy, cudaMemcpyDeviceToHost);
    std::printf("%d %d %d %d\n", copy[0], copy[1], copy[2], copy[3]);
}

TEST_F(LibraryCall, TheBlockingFormComputesOnTheCallersThread) {
    EXPECT_PRINTS(AllOf(kNoFaults, HasSubstr("1 0 1 0\n"), HasSubstr("Frame: increment (1)")), increment_and_print());
    EXPECT_PRINTS(HasSubstr("/gone/train.py:12: error: out-of-bounds access in increment"),
                  increment_alternate(device_array<int>(4), 3, SimtAccessWrite));
}

void write_then_read(int first_read, std::uint32_t access) {
    int* const values = device_array<int>(8);
    increment_alternate(values, 4, SimtAccessWrite);
    increment_alternate(values + first_read, 4, access);
}

TEST_F(LibraryCall, TheGapsOfAStridedOperandAreNeitherReadNorWritten) {
    EXPECT_PRINTS(kNoFaults, write_then_read(0, SimtAccessRead));
    EXPECT_PRINTS(HasSubstr("[uninitialized]"), write_then_read(1, SimtAccessRead));
    EXPECT_PRINTS(kNoFaults, write_then_read(1, SimtAccessRead | SimtAccessMayBeUnwritten));
}

void block_during_a_capture() {
    cudaStream_t stream = nullptr;
    int* const values = device_array<int>(2);
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    std::puts(increment_alternate(values, 1, SimtAccessWrite, stream) == SimtLibraryNotCapturable ? "refused" : "ran");
}

TEST_F(LibraryCall, TheBlockingFormCannotBeCaptured) { EXPECT_PRINTS(HasSubstr("refused"), block_during_a_capture()); }

TEST_F(LibraryCall, WhatIsMissingOrRefusedIsNamed) {
    EXPECT_PRINTS(HasSubstr("curandCreateGenerator is not supported: simt does not have the MT19937 generator"),
                  curandGenerator_t generator = nullptr;
                  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_MT19937));
    EXPECT_PRINTS(HasSubstr("simt does not have CURAND_ORDERING_PSEUDO_DYNAMIC"),
                  curandSetGeneratorOrdering(new_generator(), CURAND_ORDERING_PSEUDO_DYNAMIC));
    EXPECT_PRINTS(AllOf(HasSubstr("cufftExecR2C did nothing: idata and odata must be aligned"), HasSubstr("status 4")),
                  transform(device_array<float>(9, 9) + 1, device_array<cufftComplex>(5), 8, 1));
    EXPECT_PRINTS(HasSubstr("did nothing: its stream was never created"), cudaStream_t stream = nullptr;
                  cudaStreamCreate(&stream); cudaStreamDestroy(stream);
                  curandGenerateUniform(new_generator(stream), device_array<float>(1), 1));
}

void transform_bfloat16() {
    // 1, 2, 3 and 4 give 10, -2 + 2i and -2.
    std::vector<std::uint16_t> bits{0x3f80, 0x4000, 0x4040, 0x4080, 0, 0};
    auto* const values = device_array<std::uint16_t>(bits.size());
    cufftHandle plan = 0;
    long long length = 4;
    std::size_t work_size = 0;
    cufftCreate(&plan);
    cufftXtMakePlanMany(plan, 1, &length, nullptr, 1, 1, CUDA_R_16BF, nullptr, 1, 1, CUDA_C_16BF, 1, &work_size,
                        CUDA_C_16BF);
    cudaMemcpy(values, bits.data(), 2 * bits.size(), cudaMemcpyHostToDevice);
    cufftXtExec(plan, values, values, CUFFT_FORWARD);
    cudaMemcpy(bits.data(), values, 2 * bits.size(), cudaMemcpyDeviceToHost);
    std::printf("%x %x %x %x\n", bits[0], bits[2], bits[3], bits[4]);
}

TEST_F(LibraryCall, TransformsBFloat16) { EXPECT_PRINTS(HasSubstr("4120 c000 4000 c000\n"), transform_bfloat16()); }

}  // namespace
