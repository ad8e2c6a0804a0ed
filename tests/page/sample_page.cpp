// Prints the page of a made-up report, for cases that no small program would produce.
//   sample_page lines FILE TEXT LINE...   those lines ran, and TEXT stands wherever a user's words can
//   sample_page huge FILE                 far more of everything than a page holds; FILE has 3,000 lines
//   sample_page compared FILE TEXT        launches with each verdict; line 2 of FILE wrote what differs
//   sample_page empty
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

#include "report/html/html.hpp"

namespace {

using namespace simt;
using report::RunReport;

/// One warp reads a column of a shared array.
TracedLine conflicted_line(const SourceLocation& at, const std::string& text) {
    TracedLine line{.ptx = {text, text}};
    line.counters.file = at.file;
    line.counters.line = at.line;
    line.counters.warp_instructions = 1;
    line.counters.thread_instructions = 32;
    line.counters.shared.load = {.requests = 1, .wavefronts = 32, .conflicts = 31};
    AccessSample sample{.is_shared = true, .width = 4, .mask = ~0U, .cost = 32, .ideal = 1, .array = text};
    for (u64 lane = 0; lane < kWarpSize; ++lane) sample.offsets[lane] = lane * 128;
    line.accesses = {sample};
    return line;
}

void add_kernel(RunReport& report, const std::string& name, const std::vector<SourceLocation>& lines,
                const std::string& text, std::size_t steps) {
    TraceResult trace{.timeline = WarpTimeline{.lanes = ~0U}};
    for (const SourceLocation& at : lines) {
        trace.lines.push_back(conflicted_line(at, text));
        trace.total += trace.lines.back().counters;
    }
    for (std::size_t i = 0; i < steps; ++i) trace.timeline->steps.push_back({lines[i % lines.size()], text, ~0U});
    report::KernelResults sum{{.name = name, .order = report.kernels().size(), .launches = 1, .block = {32}}};
    sum.results.add(kTraceResultType, std::move(trace));
    report.add(std::move(sum));
}

void add_lines(RunReport& report, const std::vector<std::string>& arguments) {
    const std::string& text = arguments.at(2);
    std::vector<SourceLocation> lines;
    for (std::size_t i = 3; i < arguments.size(); ++i) lines.push_back({arguments[1], std::stoi(arguments[i])});
    add_kernel(report, text, lines, text, lines.size());
    report.add(Finding{.message = text, .locations = lines, .kernel = text, .roles = {"", text}});
    report.add_failure(text);
    report.add(report::LibraryCalls{text, text, 1200});
}

void add_too_much(RunReport& report, const std::string& file) {
    const std::string filler(200, '<');
    for (int i = 0; i < 300; ++i) {
        std::vector<SourceLocation> lines;
        for (int line = 1; line <= (i == 0 ? 1500 : 10); ++line) lines.push_back({file, 2 * line});
        add_kernel(report, "kernel " + std::to_string(i), lines, filler.substr(0, 100), i < 20 ? 11'000 : 10);
        report.add(Finding{.message = filler, .locations = {{file, i + 1}}, .ended_launch = i == 299});
        report.add_failure(filler + std::to_string(i));
    }
}

/// Of a million floats, the GPU has another value in element 750,000.
Difference one_wrong_float(const std::string& file, const std::string& text) {
    Difference difference{.buffer = text, .buffer_bytes = 4'000'000, .type = ElementType::F32, .count = 1};
    difference.worst_absolute = difference.worst_relative = difference.worst_ulps = HUGE_VAL;
    difference.first = {750'000, 0x3f800000, 0x7f800000, "1", "inf", Writer{{7, 2, 0}, {5, 0, 0}, {file, 2}}};
    difference.map_cell_bytes = 16'000;
    difference.map.resize(250);
    difference.map[750'000 * 4 / 16'000] = 1;
    return difference;
}

void add_comparisons(RunReport& report, const std::string& file, const std::string& text) {
    const auto add = [&](const char* kernel, Comparison comparison) {
        comparison.gpu = text;
        report.add(report::LaunchRecord{.order = report.launches().size(),
                                        .kernel = kernel,
                                        .comparison = std::make_shared<Comparison>(comparison)});
    };
    add("same", {.verdict = Verdict::Identical});
    Difference sum{.verdict = Verdict::OrderDependent, .buffer = "total", .buffer_bytes = 4, .count = 1};
    sum.type = ElementType::S32;
    sum.first = {0, 3, 4, "3", "4", Writer{{0, 0, 0}, {1, 0, 0}, {file, 2}}};
    sum.worst_absolute = 1;
    sum.worst_relative = 0.25;
    sum.reason = "an atomic's result";
    sum.reason_location = {file, 1};
    sum.map = {1};
    sum.map_cell_bytes = 4;
    for (int i = 0; i < 5; ++i) add("ticket", {.verdict = Verdict::OrderDependent, .differences = {sum}});
    add("heap", {.verdict = Verdict::NotCompared, .reason = "it uses the device heap"});
    add("wrong", {.verdict = Verdict::Different, .differences = {one_wrong_float(file, text)}});
    add("ended", {.verdict = Verdict::Different, .gpu_error = "illegal-address"});
}

}  // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    RunReport report(options::Mode::Run, {{&kTraceResultType, &report::kTraceFormat, true}});
    if (arguments.at(0) == "lines") add_lines(report, arguments);
    if (arguments.at(0) == "huge") add_too_much(report, arguments.at(1));
    if (arguments.at(0) == "compared") add_comparisons(report, arguments.at(1), arguments.at(2));
    const std::string page = report::to_html(report, "h100");
    return std::fwrite(page.data(), 1, page.size(), stdout) == page.size() ? 0 : 1;
}
