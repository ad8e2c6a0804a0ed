// Divergence: a warp's 32 lanes share one program counter, so when they disagree at a branch it runs both sides in
// turn, each with some lanes idle. When whole warps disagree, nobody idles.
#include <simt/simt.hpp>

#include "example.hpp"

int main() {
    // Threads take the two sides in alternate runs of `run`. Each notes which lanes of its warp came along.
    const auto branch = [] __device__(unsigned run, int steps, simt::Span<unsigned> values,
                                      simt::Span<unsigned> masks) {
        const unsigned i = threadIdx.x;
        if (i / run % 2 == 0) {
            masks[i] = __activemask();
            for (int step = 0; step < steps; ++step) values[i] = values[i] * 3 + 1;
        } else {
            for (int step = 0; step < steps; ++step) values[i] = values[i] * values[i] + 2;
            masks[i] = __activemask();
        }
    };

    simt::Buffer<unsigned> values(64), masks(64);

    simt::launch({.block = 64, .name = "by_lane"}, branch, 1u, 10, values, masks);
    std::printf("thread 0 ran with lanes %08x, thread 1 with %08x\n", masks.at(0), masks.at(1));
    check("by lane, half of each warp idles", masks.at(0) == 0x55555555 && masks.at(1) == 0xaaaaaaaa);

    simt::launch({.block = 64, .name = "by_warp"}, branch, 32u, 10, values, masks);
    std::printf("thread 0 ran with lanes %08x, thread 32 with %08x\n", masks.at(0), masks.at(32));
    check("by warp, every lane works", masks.to_vector() == std::vector<unsigned>(64, 0xffffffff));
}
