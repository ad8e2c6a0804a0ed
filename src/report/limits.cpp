#include "report/limits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/wording.hpp"

namespace simt::report {
namespace {

struct Share {
    u64 part = 0;
    u64 whole = 0;
};

struct Measure {
    std::optional<options::Limit> options::Settings::*limit;
    const char* option;
    const char* part;
    const char* whole;
    Share (*of)(const Counters& counters);
};

constexpr Measure kMeasures[] = {
    {&options::Settings::max_conflicts, "--max-conflicts", "bank conflicts", "wavefronts",
     [](const Counters& counters) {
         const SharedCounters shared = all_shared(counters);
         return Share{shared.conflicts, shared.wavefronts};
     }},
    {&options::Settings::max_excess_sectors, "--max-excess-sectors", "sectors beyond the ideal", "sectors",
     [](const Counters& counters) {
         const GlobalCounters global = all_global(counters);
         return Share{global.sectors - global.ideal_sectors, global.sectors};
     }},
    {&options::Settings::max_divergent, "--max-divergent", "divergent branches", "branches",
     [](const Counters& counters) {
         return Share{counters.branches.divergent, counters.branches.executed};
     }},
};

bool exceeds(Share share, options::Limit limit) {
    const auto part = static_cast<double>(share.part);
    return limit.is_percentage ? 100 * part > limit.most * static_cast<double>(share.whole) : part > limit.most;
}

Breach breach(const KernelTrace& kernel, const Measure& measure, options::Limit limit) {
    const Share share = measure.of(kernel.total);
    const LineCounters& worst = std::ranges::max_element(kernel.lines, {}, [&](const TracedLine& line) {
                                    return measure.of(line.counters).part;
                                })->counters;
    return {{worst.file, worst.line},
            fmt::format("kernel {} is over {} {}: {} {}, {} of its {}", kernel.name, measure.option,
                        limit.is_percentage ? fmt::format("{:g}%", limit.most)
                                            : fmt::format("{}", static_cast<u64>(limit.most)),
                        share.part, measure.part, percent(share.part, share.whole), measure.whole)};
}

}  // namespace

std::vector<Breach> breaches(const RunReport& report, const options::Settings& settings) {
    const std::vector<const KernelTrace*> kernels = report.kernels();
    std::vector<Breach> found;
    for (const Measure& measure : kMeasures) {
        const std::optional<options::Limit>& limit = settings.*measure.limit;
        if (!limit) continue;
        if (kernels.empty())
            found.push_back({{}, fmt::format("{} checked nothing, since no kernel was traced", measure.option)});
        for (const KernelTrace* kernel : kernels) {
            if (exceeds(measure.of(kernel->total), *limit)) found.push_back(breach(*kernel, measure, *limit));
        }
    }
    return found;
}

}  // namespace simt::report
