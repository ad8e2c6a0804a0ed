// The cooperative groups that need no toolkit.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cstdio>

namespace cg = cooperative_groups;

constexpr int kThreads = 96;
constexpr int kRows = 14;

__managed__ unsigned out[kRows][kThreads];
__managed__ int offset = 7;

__device__ int sum_through_shared(cg::thread_group group, int* cells, int value) {
    const unsigned rank = group.thread_rank();
    cells[rank] = value;
    cg::sync(group);
    int sum = 0;
    for (unsigned i = 0; i < group.size(); ++i) sum += cells[i];
    group.sync();
    return sum;
}

__global__ void run() {
    __shared__ int cells[kThreads];
    const cg::thread_block block = cg::this_thread_block();
    const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    const auto eight = cg::tiled_partition<8>(warp);
    const int t = static_cast<int>(block.thread_rank());
    const int v = t * 37 % 101 + offset;
    out[0][t] =
        warp.meta_group_rank() * 10000 + eight.meta_group_rank() * 100 + eight.thread_rank() + eight.meta_group_size();
    out[1][t] = eight.shfl(v, 3) + 3 * eight.shfl_xor(v, 5) + 7 * warp.shfl_down(v, 9) + 11 * eight.shfl_up(v, 2);
    out[2][t] = eight.ballot(v & 1) << 2 | eight.any(v > 90) << 1 | eight.all(v > 10);
    out[3][t] = cg::reduce(warp, v, cg::plus<int>());
    out[4][t] = static_cast<unsigned>(cg::reduce(eight, v * 0.5, cg::greater<double>()));
    out[5][t] = cg::inclusive_scan(warp, v) * 1000 + cg::exclusive_scan(eight, v);
    out[6][t] = eight.match_any(v % 3);
    const cg::coalesced_group parity = cg::binary_partition(warp, v & 1);
    out[7][t] = parity.size() * 10000 + cg::reduce(parity, v, cg::plus<int>());
    out[8][t] = parity.ballot(v % 3 == 0);
    const cg::coalesced_group same = cg::labeled_partition(warp, v % 5);
    out[9][t] = same.thread_rank() * 10000 + cg::inclusive_scan(same, v);
    out[10][t] = same.shfl(v, 0) + 1000 * same.shfl_up(v, 1);
    out[11][t] = sum_through_shared(block, cells, v);
    out[12][t] = sum_through_shared(cg::tiled_partition(block, 16), cells + t / 16 * 16, v);
    out[13][t] =
        static_cast<unsigned>(cg::this_grid().thread_rank() + 1000 * cg::this_grid().size()) + block.thread_index().y;
}

int main() {
    offset += 2;
    run<<<1, dim3(16, kThreads / 16)>>>();
    std::printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    for (const auto& row : out) {
        unsigned hash = 2166136261;
        for (const unsigned word : row) hash = (hash ^ word) * 16777619;
        std::printf("%u %08x\n", row[41], hash);
    }
}
