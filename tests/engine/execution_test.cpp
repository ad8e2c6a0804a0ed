#include <gmock/gmock.h>

#include "support/engine_fixture.hpp"

namespace simt::test {
namespace {

TEST(Threads, EachStoresItsOwnIndex) {
    for (const Mode& mode : all_modes()) {
        Gpu gpu;
        const Address out = gpu.allocate(3 * sizeof(u32));
        const auto result = gpu.run("mad.wide.u32 %d0, %t, 4, %a;\nst.global.u32 [%d0], %t;", {1}, {3}, {out}, mode);
        EXPECT_FALSE(result.fault) << mode.name();
        EXPECT_THAT(gpu.read(out), testing::ElementsAre(0, 1, 2)) << mode.name();
    }
}

}  // namespace
}  // namespace simt::test
