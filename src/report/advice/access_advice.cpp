#include "report/advice/access_advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "device/access_cost.hpp"
#include "support/text.hpp"

namespace simt::report {
namespace {

using device::kBankBytes;
using device::kBanks;
using device::kSectorBytes;

/// A stride of at least this number of elements is more likely the length of an array's row than the size of a struct.
constexpr s64 kShortestRow = 16;
constexpr s64 kMaxPaddingElements = 16;

constexpr const char* kCombineFirst = "combine the warp's values with shuffles first, and let one lane do the atomic";

struct Lane {
    unsigned number = 0;
    s64 offset = 0;
    s64 row = 0;  ///< The lane's row in the Pattern.
    s64 column = 0;
};

/// A regular 2-D layout of the active lanes: offset = start + row × pitch + column × stride.
struct Pattern {
    std::vector<Lane> lanes;
    s64 stride = 0;
    s64 pitch = 0;
    s64 row_lanes = 0;

    s64 rows() const { return lanes.back().row + 1; }
};

std::vector<Lane> active_lanes(const AccessSample& sample) {
    std::vector<Lane> lanes;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        if ((sample.mask >> lane & 1) != 0) lanes.push_back({lane, static_cast<s64>(sample.offsets[lane])});
    }
    return lanes;
}

/// Tries to arrange the lanes in rows of `row_lanes`. The warp may start in the middle of a row, after `skipped`
/// columns that belong to the previous warp.
std::optional<Pattern> fit(std::vector<Lane> lanes, s64 row_lanes, s64 skipped) {
    Pattern pattern{.row_lanes = row_lanes};
    for (std::size_t i = 0; i < lanes.size(); ++i) {
        lanes[i].row = (static_cast<s64>(i) + skipped) / row_lanes;
        lanes[i].column = (static_cast<s64>(i) + skipped) % row_lanes;
    }
    std::set<s64> within;
    std::set<s64> between;
    for (std::size_t i = 1; i < lanes.size(); ++i) {
        (lanes[i].column == 0 ? between : within).insert(lanes[i].offset - lanes[i - 1].offset);
    }
    if (within.size() != 1 || between.size() > 1) return std::nullopt;
    pattern.stride = *within.begin();
    if (!between.empty()) pattern.pitch = *between.begin() + (row_lanes - 1) * pattern.stride;
    pattern.lanes = std::move(lanes);
    return pattern;
}

/// Finds a regular layout: a single row if that fits, or else the shortest rows that fit.
std::optional<Pattern> find_pattern(const AccessSample& sample) {
    const std::vector<Lane> lanes = active_lanes(sample);
    const s64 count = std::ssize(lanes);
    if (auto pattern = fit(lanes, count, 0)) return pattern;
    if (count < 4) return std::nullopt;  // Any three addresses would fit.
    for (s64 row_lanes = 2; row_lanes < count; ++row_lanes) {
        for (s64 skipped = 0; skipped < row_lanes; ++skipped) {
            if (auto pattern = fit(lanes, row_lanes, skipped)) return pattern;
        }
    }
    return std::nullopt;
}

/// The largest number of lanes that use the same address.
u32 max_repeats(const AccessSample& sample) {
    std::map<s64, u32> uses;
    u32 most = 0;
    for (const Lane& lane : active_lanes(sample)) most = std::max(most, ++uses[lane.offset]);
    return most;
}

std::string lanes_of(u32 count, const AccessSample& sample) {
    return fmt::format("{}{} lanes", count > 2 && static_cast<int>(count) == std::popcount(sample.mask) ? "all " : "",
                       count);
}

Advice contention(const AccessSample& sample) {
    const u32 repeats = max_repeats(sample);
    return {"contended atomics", fmt::format("{} update one address, and must take turns", lanes_of(repeats, sample)),
            static_cast<int>(repeats) == std::popcount(sample.mask)
                ? kCombineFirst
                : "keep several copies of the busiest counters, and add them up at the end"};
}

std::string bytes(s64 count) { return counted(std::abs(count), "byte"); }

std::string rows_of(const Pattern& pattern) {
    return fmt::format("the warp spans {} rows, {} apart", pattern.rows(), bytes(pattern.pitch));
}

/// The bank cost if lanes on the same word share one access, as they do except in some atomics.
device::BankCost cost_of(const AccessSample& sample, const std::vector<Lane>& lanes) {
    const auto style = sample.kind == AccessKind::Load ? device::AccessStyle::Load : device::AccessStyle::Store;
    device::WarpAccess access{style, sample.width, sample.mask, {}};
    for (const Lane& lane : lanes) access.addresses[lane.number] = static_cast<Address>(lane.offset);
    return device::bank_cost(access);
}

/// The fewest elements of padding that remove every conflict, when added to the larger of the stride and the pitch.
std::optional<s64> padding(const AccessSample& sample, const Pattern& pattern) {
    const bool pads_stride = std::abs(pattern.stride) >= std::abs(pattern.pitch);
    const s64 step = pads_stride ? pattern.stride : pattern.pitch;
    for (s64 elements = 1; elements <= kMaxPaddingElements; ++elements) {
        const s64 added = elements * sample.width * (step < 0 ? -1 : 1);
        std::vector<Lane> lanes = pattern.lanes;
        for (Lane& lane : lanes) lane.offset += added * (pads_stride ? lane.column : lane.row);
        if (cost_of(sample, lanes).conflicts == 0) return elements;
    }
    return std::nullopt;
}

/// Names the bank with the most distinct words, as in "all 32 fall in bank 0".
std::string crowded_bank(const AccessSample& sample) {
    std::array<std::set<s64>, kBanks> words;
    for (const Lane& lane : active_lanes(sample))
        words[lane.offset / kBankBytes % kBanks].insert(lane.offset / kBankBytes);
    const auto* fullest = std::ranges::max_element(words, {}, &std::set<s64>::size);
    const auto count = std::ssize(*fullest);
    const std::string who = count != std::popcount(sample.mask) ? fmt::format("{} of their words", count)
                            : count == 2                        ? "both"
                                                                : fmt::format("all {}", count);
    return fmt::format("{} fall in bank {}", who, fullest - words.begin());
}

std::string conflict_remedy(const AccessSample& sample, const Pattern& pattern, bool has_rows) {
    const bool crosses_rows = std::abs(pattern.pitch) > std::abs(pattern.stride);
    const std::optional<s64> elements = padding(sample, pattern);
    const std::string neighbours = "give neighbouring lanes neighbouring elements";
    if (!elements) return crosses_rows ? "make rows of threads 32 wide, so that a warp stays in one" : neighbours;
    const std::string array = sample.array.empty() ? "the array" : fmt::format("`{}`", sample.array);
    // A wide access may hold several of the array's elements.
    const std::string amount = sample.width > kBankBytes ? bytes(*elements * sample.width)
                               : *elements == 1          ? "one element"
                                                         : counted(*elements, "element");
    if (pattern.rows() > 1 || (has_rows && std::abs(pattern.stride) >= kShortestRow * sample.width)) {
        return fmt::format("pad each row of {} by {}", array, amount);
    }
    return fmt::format("{}; or, if {} holds rows or structs of {}, pad each by {}", neighbours, array,
                       bytes(pattern.stride), amount);
}

/// Whether the request would be perfectly coalesced if its inactive lanes took part.
bool only_lacks_lanes(const AccessSample& sample) {
    const std::vector<Lane> lanes = active_lanes(sample);
    const auto start = [&](const Lane& lane) { return lane.offset - s64{lane.number} * sample.width; };
    return start(lanes[0]) % kSectorBytes == 0 &&
           std::ranges::all_of(lanes, [&](const Lane& lane) { return start(lane) == start(lanes[0]); });
}

Advice explain_stride(const AccessSample& sample, s64 stride) {
    const std::string cause = fmt::format("lanes are {} apart, so ", bytes(stride));
    if (stride >= kShortestRow * sample.width) {
        return {"uncoalesced",
                stride < kSectorBytes ? cause + "most of each sector goes unused"
                                      : fmt::format("{}each uses {} of a 32-byte sector", cause, bytes(sample.width)),
                "let threadIdx.x pick neighbouring elements; if it cannot, go through a tile in shared memory"};
    }
    return {"uncoalesced", fmt::format("{}a request uses {} of every {}", cause, sample.width, bytes(stride)),
            "if these are fields of a struct, give each field its own array; else give neighbouring lanes neighbouring "
            "elements"};
}

Advice explain_misalignment(const AccessSample& sample) {
    const s64 lowest = std::ranges::min(active_lanes(sample), {}, &Lane::offset).offset;
    return {"misaligned",
            fmt::format("lanes are side by side, but start {} into a 32-byte sector", bytes(lowest % kSectorBytes)),
            fmt::format("start each warp at a multiple of {} elements: shift the index, or pad the rows",
                        kSectorBytes / sample.width)};
}

Advice explain_rows(const AccessSample& sample, const Pattern& pattern) {
    const s64 row_bytes = pattern.stride == 0 ? sample.width : pattern.row_lanes * sample.width;
    if (row_bytes < kSectorBytes) {
        return {"uncoalesced", fmt::format("{}, and uses only {} of each", rows_of(pattern), bytes(row_bytes)),
                fmt::format("let at least {} neighbouring lanes walk along a row", kSectorBytes / sample.width)};
    }
    return {"misaligned", rows_of(pattern) + ", which start or end inside 32-byte sectors",
            pattern.pitch % kSectorBytes != 0 ? "pad each row to a multiple of 32 bytes, as cudaMallocPitch does"
                                              : "give each row of threads whole sectors, or make it 32 threads wide"};
}

}  // namespace

Advice explain_conflicts(const AccessSample& sample, bool has_rows) {
    const device::BankCost shared_words = cost_of(sample, active_lanes(sample));
    const bool repeats_cost = sample.cost * shared_words.ideal_wavefronts > shared_words.wavefronts * sample.ideal;
    if (repeats_cost && 2 * max_repeats(sample) * sample.ideal > sample.cost) return contention(sample);

    const std::string title = "bank conflicts";
    const std::optional<Pattern> pattern = find_pattern(sample);
    if (!pattern) return {title, "the lanes' addresses follow no pattern, and at worst " + crowded_bank(sample), ""};
    const std::string layout = std::abs(pattern->pitch) > std::abs(pattern->stride)
                                   ? rows_of(*pattern)
                                   : fmt::format("lanes are {} apart", bytes(pattern->stride));
    return {title, fmt::format("{}, so {}", layout, crowded_bank(sample)), conflict_remedy(sample, *pattern, has_rows)};
}

std::optional<Advice> explain_sectors(const AccessSample& sample) {
    const u32 repeats = max_repeats(sample);
    if (sample.kind == AccessKind::Atomic && repeats > 1 && 4 * repeats > sample.cost) return contention(sample);
    // A broadcast lowers the ideal sector count. It is not worth reporting unless it costs more than a coalesced
    // request.
    const bool is_cheap_broadcast = repeats > 1 && sample.cost * kSectorBytes <= kWarpSize * sample.width;
    if (is_cheap_broadcast || only_lacks_lanes(sample)) return std::nullopt;

    const std::optional<Pattern> pattern = find_pattern(sample);
    if (!pattern) {
        return Advice{"uncoalesced",
                      fmt::format("the lanes' addresses are scattered, at worst over {} sectors", sample.cost),
                      "if they come from an index, order it so that neighbouring lanes get nearby elements"};
    }
    const s64 stride = std::abs(pattern->stride);
    if (stride > sample.width) return explain_stride(sample, stride);
    return pattern->rows() == 1 ? explain_misalignment(sample) : explain_rows(sample, *pattern);
}

}  // namespace simt::report
