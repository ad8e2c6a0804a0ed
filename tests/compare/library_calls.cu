// Library calls between kernels, in a stream and in a graph. It prints the same on a GPU as on the simulator.
// flags: -lcufft -lcurand
#include <cufft.h>
#include <curand.h>

#include <cstdio>

constexpr int kLength = 8;

__global__ void to_digits(float* samples) { samples[threadIdx.x] = floorf(samples[threadIdx.x] * 9.5f); }
__global__ void power(const cufftComplex* spectrum, float* out) {
    const cufftComplex value = spectrum[2 * threadIdx.x];
    out[threadIdx.x] = value.x * value.x + value.y * value.y;
}

int main() {
    float *samples, *powers;
    cufftComplex* spectrum;
    cudaStream_t stream;
    cudaMalloc(&samples, kLength * sizeof(float));
    cudaMalloc(&spectrum, (kLength + 1) * sizeof(cufftComplex));
    cudaMallocHost(&powers, (kLength / 2 + 1) * sizeof(float));
    cudaStreamCreate(&stream);

    curandGenerator_t generator;
    cufftHandle plan;
    int length = kLength;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandSetStream(generator, stream);
    cufftPlanMany(&plan, 1, &length, &length, 1, length, &length, 2, 2 * length, CUFFT_R2C, 1);
    cufftSetStream(plan, stream);

    const auto queue_work = [&] {
        curandGenerateUniform(generator, samples, kLength);
        to_digits<<<1, kLength, 0, stream>>>(samples);
        cufftExecR2C(plan, samples, spectrum);
        power<<<1, kLength / 2 + 1, 0, stream>>>(spectrum, powers);
    };
    const auto print_powers = [&] {
        std::printf("status %d:", cudaStreamSynchronize(stream));
        for (int i = 0; i <= kLength / 2; ++i) std::printf(" %.1f", powers[i]);
        std::printf("\n");
    };
    queue_work();
    print_powers();

    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    queue_work();
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph, 0);
    for (int i = 0; i < 2; ++i) {
        cudaGraphLaunch(executable, stream);
        print_powers();
    }
    cudaFree(samples);
    cudaFree(spectrum);
    cudaFreeHost(powers);
}
