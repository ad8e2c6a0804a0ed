#include "report/result_format.hpp"

#include "report/json/json.hpp"
#include "report/terminal/profile.hpp"
#include "report/terminal/remarks.hpp"
#include "report/terminal/trace.hpp"

namespace simt::report {

constinit const ResultFormat kPlainFormat{
    [](auto& object, auto& type, auto& result) { add_plain_result(object, type, result); },
    [](auto& object, auto& type, auto& result, auto&) { add_plain_result(object, type, result); },
    [](auto& report, auto& type, auto&, Style style) { return render_remarks(report, type, style); },
};

constinit const ResultFormat kTraceFormat{
    [](auto& launch, auto&, auto& result) { add_launch_trace(launch, std::any_cast<const TraceResult&>(result)); },
    [](auto& object, auto&, auto& result, auto& kernel) {
        add_kernel_trace(object, {kernel, std::any_cast<const TraceResult&>(result)});
    },
    [](auto& report, auto&, auto& settings, Style style) { return render_traces(report, settings.warp, style); },
};

constinit const ResultFormat kProfileFormat{
    [](auto& launch, auto&, auto& result) { add_launch_profile(launch, std::any_cast<const ProfileResult&>(result)); },
    [](auto& object, auto&, auto& result, auto&) {
        add_kernel_profile(object, std::any_cast<const ProfileResult&>(result));
    },
    [](auto& report, auto&, auto&, Style style) { return render_profiles(report, style); },
};

}  // namespace simt::report
