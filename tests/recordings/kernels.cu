// The programs behind the recordings in this folder: `kernels NAME` runs one.
#include <cstdio>
#include <map>
#include <numeric>
#include <simt/simt.hpp>

struct Node {
    Node* next;
    int value;
};

struct Particle {
    float position;
    int id;
};

__constant__ float weights[3];
__device__ int calls = 5;
__device__ int* where_to_count = &calls;

__global__ void running_sums(Node* const* heads) {
    int sum = 0;
    for (Node* node = heads[threadIdx.x]; node != nullptr; node = node->next) node->value = sum += node->value;
}

__global__ void blur(const float* in, float* out) {
    const float* const taps = weights;
    out[threadIdx.x] = taps[0] * in[threadIdx.x] + taps[threadIdx.x % 2 + 1] * in[threadIdx.x + 1];
    atomicAdd(where_to_count, 1);
}

__global__ void add_up(const float* values, float* total) {
    atomicAdd(total, values[blockIdx.x * blockDim.x + threadIdx.x]);
}

__global__ void keep_odd(int* count, int* kept) {
    const int value = (blockIdx.x * blockDim.x + threadIdx.x) * 7;
    if (value % 2 == 1) kept[atomicAdd(count, 1)] = value;
}

__global__ void advance(Particle* particles) {
    Particle particle = particles[threadIdx.x];
    particle.position = __shfl_xor_sync(~0U, __sinf(particle.position) + 2, 1);
    particles[threadIdx.x] = {particle.position, particle.id + 1};
}

__global__ void sum_in_block(const double* values, double* sums) {
    extern __shared__ double parts[];
    parts[threadIdx.x] = sqrt(values[blockIdx.x * blockDim.x + threadIdx.x]);
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) parts[threadIdx.x] += parts[threadIdx.x + half];
    }
    if (threadIdx.x == 0) sums[blockIdx.x] = parts[0];
}

__global__ void step(unsigned* cells) { cells[threadIdx.x] = cells[threadIdx.x] * 1664525 + 1013904223; }

__global__ void greet(long long* time) {
    printf("hello from the device\n");
    *time = clock64();
}

__device__ int twice(int x) { return 2 * x; }
__device__ int squared(int x) { return x * x; }
__device__ int (*functions[2])(int) = {twice, squared};

__global__ void call_through_pointers(int* out) { out[threadIdx.x] = functions[threadIdx.x % 2](threadIdx.x); }

template <class T>
simt::Buffer<T> ramp(int size, T scale) {
    std::vector<T> values;
    for (int i = 0; i < size; ++i) values.push_back(static_cast<T>(i * 37 % 101) * scale);
    return simt::Buffer<T>(values);
}

void lambda() {
    simt::Buffer<int> in = ramp(256, 3), out(256);
    const int* const captured = in.data();
    simt::launch(
        {.grid = 2, .block = {16, 8}, .name = "lambda"},
        [captured] __device__(simt::Span<int> result) {
            const unsigned i = blockIdx.x * 128 + threadIdx.y * 16 + threadIdx.x;
            result[i] = captured[255 - i] - 100;
        },
        out);
}

void linked_list() {
    simt::Buffer<Node> nodes(96);
    std::vector<Node> host;
    std::vector<Node*> heads;
    for (int i = 0; i < 96; ++i) host.push_back({i + 8 < 96 ? nodes.data() + i + 8 : nullptr, i});
    for (int i = 0; i < 8; ++i) heads.push_back(nodes.data() + i);
    nodes.assign(host);
    running_sums<<<1, 8>>>(simt::Buffer<Node*>(heads).data());
}

void variables() {
    const float taps[3] = {0.25F, 0.5F, 2};
    cudaMemcpyToSymbol(weights, taps, sizeof taps);
    blur<<<1, 64>>>(ramp(65, 1.0F).data(), simt::Buffer<float>(64).data());
}

void managed() {
    unsigned* cells = nullptr;
    cudaMallocManaged(&cells, 64 * sizeof *cells);
    std::iota(cells, cells + 64, 0);
    for (int round = 0; round < 3; ++round) {
        step<<<1, 64>>>(cells);
        cudaDeviceSynchronize();
        cells[round] = 0;
    }
    cudaFree(cells);
}

void structs() {
    std::vector<Particle> particles;
    for (int i = 0; i < 64; ++i) particles.push_back({0.1F * static_cast<float>(i), i});
    advance<<<1, 64>>>(simt::Buffer<Particle>(particles).data());
}

int main(int argc, char** argv) {
    const std::map<std::string, void (*)()> programs{
        {"lambda", lambda},
        {"linked_list", linked_list},
        {"variables", variables},
        {"managed", managed},
        {"structs", structs},
        {"float_atomics", [] { add_up<<<16, 256>>>(ramp(4096, 0.37F).data(), simt::Buffer<float>(1).data()); }},
        {"compaction", [] { keep_odd<<<8, 128>>>(simt::Buffer<int>(1).data(), simt::Buffer<int>(512).data()); }},
        {"reduction", [] { sum_in_block<<<4, 128, 1024>>>(ramp(512, 0.1).data(), simt::Buffer<double>(4).data()); }},
        {"clock", [] { greet<<<1, 1>>>(simt::Buffer<long long>(1).data()); }},
        {"function_pointers", [] { call_through_pointers<<<1, 32>>>(simt::Buffer<int>(32).data()); }},
    };
    programs.at(argc > 1 ? argv[1] : "")();
    simt::synchronize();
}
