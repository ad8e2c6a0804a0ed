#include "report/collect/journal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "support/files.hpp"

using nlohmann::json;

// A journal may take an entry for each launch, so a value is an array of its fields, without their names.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SIMT_WRITE_FIELD(field) out.emplace_back(value.field);
#define SIMT_READ_FIELD(field) in.at(index++).get_to(value.field);
#define SIMT_JOURNAL_FIELDS(Type, ...)                                           \
    static void to_json(json& out, const Type& value) {                          \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(SIMT_WRITE_FIELD, __VA_ARGS__)) \
    }                                                                            \
    static void from_json(const json& in, Type& value) {                         \
        std::size_t index = 0;                                                   \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(SIMT_READ_FIELD, __VA_ARGS__))  \
    }
// NOLINTEND(bugprone-macro-parentheses)

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
    static void to_json(json& out, const std::optional<T>& value) {
        if (value) out = *value;
    }
    static void from_json(const json& in, std::optional<T>& value) {
        if (!in.is_null()) value = in.get<T>();
    }
};

template <class T>
struct nlohmann::adl_serializer<std::shared_ptr<const T>> {
    static void to_json(json& out, const std::shared_ptr<const T>& value) {
        if (value) out = *value;
    }
    static void from_json(const json& in, std::shared_ptr<const T>& value) {
        if (!in.is_null()) value = std::make_shared<T>(in.get<T>());
    }
};

namespace simt {

using CounterArray = std::array<u64, sizeof(Counters) / sizeof(u64)>;

static void to_json(json& out, const Counters& value) { out = std::bit_cast<CounterArray>(value); }

static void from_json(const json& in, Counters& value) { value = std::bit_cast<Counters>(in.get<CounterArray>()); }

static void to_json(json& out, const LineCounters& value) {
    out = json::array({static_cast<const Counters&>(value), value.file, value.line});
}

static void from_json(const json& in, LineCounters& value) {
    value = {in.at(0).get<Counters>(), in.at(1).get<std::string>(), in.at(2).get<int>()};
}

SIMT_JOURNAL_FIELDS(Dim3, x, y, z)
SIMT_JOURNAL_FIELDS(SourceLocation, file, line)
SIMT_JOURNAL_FIELDS(Finding, kind, message, count, locations, kernel, ended_launch, roles)
SIMT_JOURNAL_FIELDS(WarpId, block, warp)
SIMT_JOURNAL_FIELDS(AccessSample, is_shared, kind, width, mask, offsets, cost, ideal, lanes_per_group, repeats_queue,
                    warp, array)
SIMT_JOURNAL_FIELDS(BranchSample, mask, taken, warp)
SIMT_JOURNAL_FIELDS(TracedLine, counters, accesses, divergence, ptx)
SIMT_JOURNAL_FIELDS(WarpStep, location, ptx, mask, event, other)
SIMT_JOURNAL_FIELDS(WarpTimeline, warp, lanes, steps, steps_left_out)
SIMT_JOURNAL_FIELDS(Occupancy, blocks_per_sm, limited_by, warps_per_sm, most_warps_per_sm, registers,
                    registers_estimated, shared_bytes)
SIMT_JOURNAL_FIELDS(LineCycles, location, cycles)
SIMT_JOURNAL_FIELDS(BlockSpan, block, sm, slot, begin, end)
SIMT_JOURNAL_FIELDS(WarpSpan, warp, state, begin, end)
SIMT_JOURNAL_FIELDS(Traffic, l1_sectors, l1_hits, l2_sectors, l2_hits, dram_read_bytes, dram_write_bytes)
SIMT_JOURNAL_FIELDS(LaunchProfile, occupancy, cycles, start_up_cycles, nanoseconds, timed_share, sm_count, waves,
                    achieved_occupancy, sm_activity, utilisation, traffic, flops, peak_flops_per_second,
                    peak_bytes_per_second, states, lines, blocks, warps)
SIMT_JOURNAL_FIELDS(Writer, block, thread, location)
SIMT_JOURNAL_FIELDS(DifferingElement, index, simulator_bits, gpu_bits, simulator, gpu, writer)
SIMT_JOURNAL_FIELDS(Difference, verdict, buffer, address, buffer_bytes, type, count, worst_absolute, worst_relative,
                    worst_ulps, first, reason, reason_location, map, map_cell_bytes)
SIMT_JOURNAL_FIELDS(Comparison, verdict, gpu, reason, simulator_error, gpu_error, bytes_compared, differences,
                    differences_left_out)

namespace report {

SIMT_JOURNAL_FIELDS(LaunchCounters, total, lines, profile)
SIMT_JOURNAL_FIELDS(LaunchRecord, order, kernel, grid, block, counters, comparison)
SIMT_JOURNAL_FIELDS(KernelTrace, name, order, launches, grid, block, grids_vary, blocks_vary, total, lines, optimised,
                    timeline, nanoseconds, profile)

namespace {

constexpr const char* kLaunches = ".launches";
constexpr const char* kSums = ".sums";
constexpr u64 kLeastBytesToCompact = 1 << 20;

// Entries are MessagePack, which keeps paths that are not UTF-8 as they are.
std::string entry(const char* type, json value) {
    json object;
    object[type] = std::move(value);
    std::string bytes;
    json::to_msgpack(object, bytes);
    return bytes;
}

std::string selection_entry(std::string_view kernel, bool is_selected) {
    return entry(is_selected ? "selected" : "left out", kernel);
}

void read_journal(const std::filesystem::path& path, RunReport& report) {
    std::ifstream file(path, std::ios::binary);
    std::vector<Finding> pending;
    while (true) {
        const json object = json::from_msgpack(file, /*strict=*/false, /*allow_exceptions=*/false);
        if (!object.is_object()) break;
        if (object.contains("launch")) report.add(object["launch"].get<LaunchRecord>());
        if (object.contains("kernel")) report.add(object["kernel"].get<KernelTrace>());
        if (object.contains("finding")) report.add(object["finding"].get<Finding>());
        if (object.contains("suppressed")) report.add_suppressed(object["suppressed"].get<Finding>());
        if (object.contains("failure")) report.add_failure(object["failure"].get<std::string>());
        if (object.contains("selected")) report.add_selection(object["selected"].get<std::string>(), true);
        if (object.contains("left out")) report.add_selection(object["left out"].get<std::string>(), false);
        if (object.contains("pending")) object["pending"].get_to(pending);
    }
    for (const Finding& finding : pending) report.add(finding);
}

}  // namespace

// The time keeps apart two programs that have one process id, as after exec.
Journal::Journal(const std::string& folder)
    : prefix_(fmt::format("{}/{}-", folder, std::chrono::system_clock::now().time_since_epoch().count())) {}

// A file is opened anew each time because the program may fork, or close descriptors that it does not know of.
std::string Journal::path(const char* extension) const { return prefix_ + std::to_string(getpid()) + extension; }

void Journal::append(const std::string& entry) {
    append_to_file(path(kSums), entry);
    bytes_ += entry.size();
}

void Journal::add(const LaunchRecord& launch) { append_to_file(path(kLaunches), entry("launch", launch)); }

void Journal::add(const KernelTrace& kernel) { append(entry("kernel", kernel)); }

void Journal::add(const Finding& finding) { append(entry("finding", finding)); }

void Journal::add_suppressed(const Finding& finding) { append(entry("suppressed", finding)); }

void Journal::add_failure(std::string_view message) { append(entry("failure", message)); }

void Journal::add_selection(std::string_view kernel, bool is_selected) { append(selection_entry(kernel, is_selected)); }

void Journal::set_pending(const std::vector<Finding>& findings) {
    pending_ = entry("pending", findings);
    append(pending_);
}

void Journal::compact(const RunReport& sum) {
    if (bytes_ < kLeastBytesToCompact + 2 * compacted_bytes_) return;
    std::string entries = pending_;
    for (const KernelTrace* kernel : sum.kernels()) entries += entry("kernel", *kernel);
    for (const Finding& finding : sum.findings()) entries += entry("finding", finding);
    for (const auto& [identity, finding] : sum.suppressed_findings()) entries += entry("suppressed", finding);
    for (const std::string& failure : sum.failures()) entries += entry("failure", failure);
    for (const auto& [kernel, is_selected] : sum.selection()) entries += selection_entry(kernel, is_selected);
    bytes_ = compacted_bytes_ = entries.size();
    replace_file(path(kSums), entries);
}

RunReport read_journals(const std::string& folder, options::Mode mode) {
    std::vector<std::filesystem::path> paths{std::filesystem::directory_iterator(folder), {}};
    std::sort(paths.begin(), paths.end());
    RunReport report(mode);
    for (const std::filesystem::path& path : paths) {
        // Any other file is a compaction that the program did not live to finish.
        if (path.extension() == kLaunches || path.extension() == kSums) read_journal(path, report);
    }
    return report;
}

}  // namespace report
}  // namespace simt
