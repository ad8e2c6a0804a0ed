#include "report/limits.hpp"

#include <algorithm>

#include "report/wording.hpp"
#include "support/text.hpp"

namespace simt::report {
namespace {

struct Share {
    u64 part = 0;
    u64 whole = 0;
};

struct Measure {
    std::optional<Limit> Settings::*limit;
    const char* option;
    const char* part;
    const char* whole;
    Share (*of)(const Counters& counters);
};

constexpr Measure kMeasures[] = {
    {&Settings::max_conflicts, "--max-conflicts", "bank conflicts", "wavefronts",
     [](const Counters& counters) {
         const SharedCounters shared = all_shared(counters);
         return Share{shared.conflicts, shared.wavefronts};
     }},
    {&Settings::max_excess_sectors, "--max-excess-sectors", "sectors beyond the ideal", "sectors",
     [](const Counters& counters) {
         const GlobalCounters global = all_global(counters);
         return Share{global.sectors - global.ideal_sectors, global.sectors};
     }},
    {&Settings::max_divergent, "--max-divergent", "divergent branches", "branches",
     [](const Counters& counters) {
         return Share{counters.branches.divergent, counters.branches.executed};
     }},
};

bool exceeds(Share share, Limit limit) {
    const auto part = static_cast<double>(share.part);
    return limit.is_percentage ? 100 * part > limit.most * static_cast<double>(share.whole) : part > limit.most;
}

Breach breach(const KernelTrace& kernel, const Measure& measure, Limit limit) {
    const Share share = measure.of(kernel.total);
    const LineCounters& worst = std::ranges::max_element(kernel.lines, {}, [&](const TracedLine& line) {
                                    return measure.of(line.counters).part;
                                })->counters;
    return {{worst.file, worst.line},
            concat("kernel ", kernel.name, " is over ", measure.option, ' ',
                   limit.is_percentage ? concat(limit.most, '%') : concat(static_cast<u64>(limit.most)), ": ",
                   share.part, ' ', measure.part, ", ", percent(share.part, share.whole), " of its ", measure.whole)};
}

}  // namespace

std::vector<Breach> breaches(const RunReport& report, const Settings& settings) {
    const std::vector<const KernelTrace*> kernels = report.kernels();
    std::vector<Breach> found;
    for (const Measure& measure : kMeasures) {
        const std::optional<Limit>& limit = settings.*measure.limit;
        if (!limit) continue;
        if (kernels.empty())
            found.push_back({{}, concat(measure.option, " checked nothing, since no kernel was traced")});
        for (const KernelTrace* kernel : kernels) {
            if (exceeds(measure.of(kernel->total), *limit)) found.push_back(breach(*kernel, measure, *limit));
        }
    }
    return found;
}

}  // namespace simt::report
