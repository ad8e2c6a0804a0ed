#include "ir/lower/special_registers.hpp"

#include <algorithm>

namespace simt::ir {
namespace {

using enum Special;

constexpr std::pair<std::string_view, Special> kSpecials[] = {
    // clang-format off
    {"%tid.x", TidX}, {"%tid.y", TidY}, {"%tid.z", TidZ}, {"%ntid.x", NtidX}, {"%ntid.y", NtidY}, {"%ntid.z", NtidZ},
    {"%ctaid.x", CtaidX}, {"%ctaid.y", CtaidY}, {"%ctaid.z", CtaidZ},
    {"%nctaid.x", NctaidX}, {"%nctaid.y", NctaidY}, {"%nctaid.z", NctaidZ},
    {"%laneid", LaneId}, {"%warpid", WarpId}, {"%nwarpid", NwarpId}, {"%smid", SmId}, {"%nsmid", NsmId},
    {"%gridid", GridId}, {"%lanemask_eq", LanemaskEq}, {"%lanemask_le", LanemaskLe}, {"%lanemask_lt", LanemaskLt},
    {"%lanemask_ge", LanemaskGe}, {"%lanemask_gt", LanemaskGt},
    {"%dynamic_smem_size", DynamicSharedSize}, {"%total_smem_size", TotalSharedSize},
    {"%clock64", Clock}, {"%clock", Clock}, {"%clock_hi", ClockHigh},
    {"%globaltimer", GlobalTimer}, {"%globaltimer_lo", GlobalTimer}, {"%globaltimer_hi", GlobalTimerHigh},
    // Cooperative groups look here for a grid's workspace, which only a cooperative launch has.
    {"%envreg1", WorkspaceHigh}, {"%envreg2", WorkspaceLow},
    {"%clusterid.x", ClusteridX}, {"%clusterid.y", ClusteridY}, {"%clusterid.z", ClusteridZ},
    {"%nclusterid.x", NclusteridX}, {"%nclusterid.y", NclusteridY}, {"%nclusterid.z", NclusteridZ},
    {"%cluster_ctaid.x", ClusterCtaidX}, {"%cluster_ctaid.y", ClusterCtaidY}, {"%cluster_ctaid.z", ClusterCtaidZ},
    {"%cluster_nctaid.x", ClusterNctaidX}, {"%cluster_nctaid.y", ClusterNctaidY}, {"%cluster_nctaid.z", ClusterNctaidZ},
    {"%cluster_ctarank", ClusterCtarank}, {"%cluster_nctarank", ClusterNctarank},
    // clang-format on
};

constexpr std::string_view kMissingPrefixes[] = {
    "%is_explicit_cluster", "%pm", "%envreg", "%reserved_smem", "%aggr_smem_size", "%current_graph_exec",
};

}  // namespace

std::optional<Special> special_register(std::string_view name) {
    for (const auto& [spelling, special] : kSpecials) {
        if (spelling == name) return special;
    }
    return std::nullopt;
}

std::string_view name_of(Special special) {
    return std::find_if(std::begin(kSpecials), std::end(kSpecials),
                        [&](const auto& row) { return row.second == special; })
        ->first;
}

bool is_missing_special_register(std::string_view name) {
    return std::any_of(std::begin(kMissingPrefixes), std::end(kMissingPrefixes),
                       [&](std::string_view prefix) { return name.starts_with(prefix); });
}

}  // namespace simt::ir
