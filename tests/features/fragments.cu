// Which element of a tile each lane's wmma fragment holds. CUDA leaves this open, but programs rely on it.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <cstdio>

namespace wmma = nvcuda::wmma;

constexpr int kSide = 32;

/// Loads a tile of row numbers, then one of column numbers.
template <class Fragment, class Stored, bool kByRows, bool kIsAccumulator>
__global__ void find(int* places) {
    __shared__ alignas(32) Stored tile[kSide * kSide];
    for (int axis = 0; axis < 2; ++axis) {
        for (int i = threadIdx.x; i < kSide * kSide; i += 32)
            tile[i] = Stored(static_cast<float>((axis == 0) == kByRows ? i / kSide : i % kSide));
        __syncwarp();
        Fragment fragment;
        if constexpr (kIsAccumulator) {
            wmma::load_matrix_sync(fragment, tile, kSide, kByRows ? wmma::mem_row_major : wmma::mem_col_major);
        } else {
            wmma::load_matrix_sync(fragment, tile, kSide);
        }
        for (int i = 0; i < Fragment::num_elements; ++i)
            places[(threadIdx.x * 16 + i) * 2 + axis] = static_cast<int>(static_cast<float>(fragment.x[i]));
        __syncwarp();
    }
}

template <class Fragment, class Stored, bool kByRows, bool kIsAccumulator>
void show(const char* name, const char* use) {
    int* places = nullptr;
    cudaMallocManaged(&places, 32 * 16 * 2 * sizeof(int));
    find<Fragment, Stored, kByRows, kIsAccumulator><<<1, 32>>>(places);
    cudaDeviceSynchronize();
    const auto print = [&](int lane, int i) {
        std::printf(" %d,%d", places[(lane * 16 + i) * 2], places[(lane * 16 + i) * 2 + 1]);
    };
    std::printf("%s %s %s: lanes", name, use, kByRows ? "row" : "col");
    for (int lane = 1; lane < 32; lane *= 2) print(lane, 0);
    std::printf("; elements");
    for (int i = 1; i < Fragment::num_elements; i *= 2) print(0, i);
    std::printf("; last");
    print(31, Fragment::num_elements - 1);
    std::printf("\n");
    cudaFree(places);
}

template <int M, int N, int K, class Element, class Stored, class Sum>
void show_all(const char* name) {
    show<wmma::fragment<wmma::matrix_a, M, N, K, Element, wmma::row_major>, Stored, true, false>(name, "a");
    show<wmma::fragment<wmma::matrix_a, M, N, K, Element, wmma::col_major>, Stored, false, false>(name, "a");
    show<wmma::fragment<wmma::matrix_b, M, N, K, Element, wmma::row_major>, Stored, true, false>(name, "b");
    show<wmma::fragment<wmma::matrix_b, M, N, K, Element, wmma::col_major>, Stored, false, false>(name, "b");
    show<wmma::fragment<wmma::accumulator, M, N, K, Sum>, Sum, true, true>(name, "c");
    show<wmma::fragment<wmma::accumulator, M, N, K, Sum>, Sum, false, true>(name, "c");
}

int main() {
    show_all<16, 16, 16, half, half, half>("m16n16k16 f16");
    show_all<32, 8, 16, half, half, half>("m32n8k16 f16");
    show_all<8, 32, 16, half, half, half>("m8n32k16 f16");
    show_all<16, 16, 16, __nv_bfloat16, __nv_bfloat16, float>("m16n16k16 bf16");
    show_all<32, 8, 16, __nv_bfloat16, __nv_bfloat16, float>("m32n8k16 bf16");
    show_all<8, 32, 16, __nv_bfloat16, __nv_bfloat16, float>("m8n32k16 bf16");
    show_all<16, 16, 16, signed char, signed char, int>("m16n16k16 s8");
    show_all<32, 8, 16, signed char, signed char, int>("m32n8k16 s8");
    show_all<8, 32, 16, signed char, signed char, int>("m8n32k16 s8");
    show_all<16, 16, 8, wmma::precision::tf32, float, float>("m16n16k8 tf32");
    show_all<8, 8, 4, double, double, double>("m8n8k4 f64");
}
