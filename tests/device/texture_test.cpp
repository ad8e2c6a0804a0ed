#include <gtest/gtest.h>

#include <fstream>
#include <random>

#include "device/cubemap.hpp"
#include "device/sampling.hpp"
#include "support/failure.hpp"

namespace simt::device {
namespace {

Texture mipmap(std::array<u32, 3> size, u32 dimensions, u32 levels) {
    return {.size = size,
            .row_pitch = align_up<u64>(u64{size[0]} * 4, 16),
            .dimensions = dimensions,
            .levels = levels,
            .normalises_coordinates = true,
            .filters_linearly = true,
            .level_selection = {.filters_linearly = true, .max = 20}};
}

bool crosses_an_edge(const Coordinates& at, const Coordinates& step) {
    return face_point({at[0], at[1], at[2]}).face !=
           face_point({at[0] + step[0], at[1] + step[1], at[2] + step[2]}).face;
}

TEST(Mipmap, GradientsGiveNearlyTheLevelOfTheH100) {
    std::ifstream table(SIMT_TEST_DATA "/hardware/gradients.tsv");
    std::string shape;
    std::getline(table, shape);
    int rows = 0;
    for (std::array<u32, 3> size{}; table >> shape >> size[0] >> size[1] >> size[2]; ++rows) {
        std::array<Coordinates, 3> vectors{};
        for (Coordinates& vector : vectors) table >> vector[0] >> vector[1] >> vector[2];
        f64 recorded = 0;
        table >> recorded;
        Texture texture = mipmap(size, shape == "1d" ? 1 : shape == "3d" ? 3 : 2, 6);
        texture.is_cubemap = shape == "cube";
        const auto& [at, dx, dy] = vectors;
        const LevelBlend levels = levels_for(texture, level_of_detail(texture, at, dx, dy));
        const bool is_loose = texture.is_cubemap && (crosses_an_edge(at, dx) || crosses_an_edge(at, dy));
        EXPECT_NEAR(levels.first * 256 + levels.next_weight, recorded, is_loose ? 128 : 2) << "row " << rows + 1;
    }
    EXPECT_EQ(rows, 400);
}

TEST(Mipmap, AnisotropicFilteringIsRefusedOnlyWhereItWouldAct) {
    Texture texture = mipmap({8, 8, 1}, 2, 4);
    texture.level_selection.max_anisotropy = 8;
    EXPECT_THROW(level_of_detail(texture, {}, {1}, {}), Failure);
    EXPECT_THROW(levels_for(texture, 1.25F), Failure);
    EXPECT_EQ(levels_for(texture, 2).first, 2);
    texture.level_selection.optimises_trilinear = false;
    EXPECT_EQ(levels_for(texture, 1.25F).next_weight, 64);
}

TEST(Sampling, AnyBitsGiveAWholeWeightInsideTheTexture) {
    std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
    const auto below = [&](u32 end) { return static_cast<u32>(random() % end); };
    const auto number = [&] {
        return below(2) == 0 ? std::bit_cast<f32>(below(~0U)) : static_cast<f32>(below(33)) / 8 - 2;
    };
    for (int round = 0; round < 20000; ++round) {
        const bool is_cubemap = round % 2 == 0;
        const u32 side = 1 + below(9);
        Texture texture =
            is_cubemap ? mipmap({side, side, 12}, 2, 3) : mipmap({side, 1 + below(9), 1 + below(9)}, 2 + below(2), 3);
        texture.is_cubemap = is_cubemap;
        texture.is_seamless = round % 4 == 0;
        texture.address_modes.fill(texture.is_seamless ? Texture::AddressMode::Clamp : Texture::AddressMode(below(4)));
        const Coordinates at{number(), number(), number()};
        const f32 level =
            round % 3 == 0 ? number() : level_of_detail(texture, at, {number(), number(), number()}, {number()});
        const Footprint sample = footprint(texture, below(20), at, level, false);
        u32 total = 0;
        for (const Footprint::Texel& texel : sample.used()) {
            total += texel.weight;
            ASSERT_LE(texel.weight, Footprint::kWholeWeight) << round;
            ASSERT_LT(texel.offset.value_or(0), texture.level(3).address) << round;
        }
        ASSERT_EQ(total, Footprint::kWholeWeight) << round;
    }
}

}  // namespace
}  // namespace simt::device
