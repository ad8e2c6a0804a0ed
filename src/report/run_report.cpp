#include "report/run_report.hpp"

#include <algorithm>

namespace simt::report {
namespace {

std::string identity(const Finding& finding) {
    std::string key = std::string(kind_name(finding.kind)) + '\0' + finding.kernel;
    for (const SourceLocation& location : finding.locations) {
        key += '\0' + location.file + ':' + std::to_string(location.line);
    }
    // Without a line to tell them apart, two different mistakes must not hide each other.
    const bool located = std::any_of(finding.locations.begin(), finding.locations.end(),
                                     [](const SourceLocation& location) { return !location.file.empty(); });
    if (!located && finding.kernel.empty()) key += '\0' + finding.message.substr(0, finding.message.find('\n'));
    return key;
}

}  // namespace

void RunReport::add(LaunchRecord launch) {
    const bool traced = launch.counters != nullptr;
    const auto later = std::ranges::upper_bound(launches_, launch.order, {}, &LaunchRecord::order);
    launches_.insert(later, std::move(launch));
    if (traced && launches_.size() > kMostTracedLaunches) launches_.pop_back();
}

void RunReport::add(const KernelTrace& kernel) {
    const auto [entry, first] = kernels_.try_emplace(kernel.name, kernel);
    if (!first) merge(entry->second, kernel);
}

std::vector<const KernelTrace*> RunReport::kernels() const {
    std::vector<const KernelTrace*> sorted;
    for (const auto& [name, kernel] : kernels_) sorted.push_back(&kernel);
    std::ranges::stable_sort(sorted, {}, &KernelTrace::order);
    return sorted;
}

u64 RunReport::launches_left_out() const {
    u64 traced = 0;
    for (const auto& [name, kernel] : kernels_) traced += kernel.launches;
    return launches_.empty() || traced < launches_.size() ? 0 : traced - launches_.size();
}

bool RunReport::add(const Finding& finding) {
    const auto [entry, first] = finding_index_.try_emplace(identity(finding), findings_.size());
    if (first) {
        findings_.push_back(finding);
        return true;
    }
    Finding& merged = findings_[entry->second];
    merged.count += finding.count;
    // The case that ended a launch is the one that the user must see.
    if (finding.ended_launch && !merged.ended_launch) {
        merged.message = finding.message;
        merged.ended_launch = true;
        return true;
    }
    return false;
}

bool RunReport::add_failure(std::string_view message) {
    if (std::find(failures_.begin(), failures_.end(), message) != failures_.end()) return false;
    failures_.emplace_back(message);
    return true;
}

std::string_view kind_name(FindingKind kind) {
    switch (kind) {
        case FindingKind::OutOfBounds: return "out-of-bounds";
        case FindingKind::Misaligned: return "misaligned";
        case FindingKind::UseAfterFree: return "use-after-free";
        case FindingKind::InvalidPointer: return "invalid-pointer";
        case FindingKind::Uninitialized: return "uninitialized";
        case FindingKind::Race: return "race";
        case FindingKind::BarrierDivergence: return "barrier-divergence";
        case FindingKind::WarpSync: return "warp-sync";
        case FindingKind::Deadlock: return "deadlock";
        case FindingKind::ApiMisuse: return "api-misuse";
        case FindingKind::HostAccess: return "host-access";
        case FindingKind::Leak: return "leak";
    }
    return "unknown";
}

}  // namespace simt::report
