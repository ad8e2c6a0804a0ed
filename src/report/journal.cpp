#include "report/journal.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "support/files.hpp"

namespace simt {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dim3, x, y, z)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLocation, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, kind, message, count, locations, kernel, ended_launch)

namespace report {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchRecord, order, kernel, grid, block)

namespace {

using nlohmann::json;

// Entries are MessagePack, which keeps paths that are not UTF-8 as they are. The file is opened anew each time because
// the program may fork, or close descriptors that it does not know of.
void append(const std::string& folder, const char* type, json value) {
    json entry;
    entry[type] = std::move(value);
    std::string bytes;
    json::to_msgpack(entry, bytes);
    append_to_file(folder + '/' + std::to_string(getpid()), bytes);
}

void read_journal(const std::filesystem::path& path, RunReport& report) {
    std::ifstream file(path, std::ios::binary);
    std::vector<Finding> pending;
    while (true) {
        const json entry = json::from_msgpack(file, /*strict=*/false, /*allow_exceptions=*/false);
        if (!entry.is_object()) break;
        if (entry.contains("launch")) report.add(entry["launch"].get<LaunchRecord>());
        if (entry.contains("finding")) report.add(entry["finding"].get<Finding>());
        if (entry.contains("failure")) report.add_failure(entry["failure"].get<std::string>());
        if (entry.contains("pending")) entry["pending"].get_to(pending);
    }
    for (const Finding& finding : pending) report.add(finding);
}

}  // namespace

void append_to_journal(const std::string& folder, const LaunchRecord& launch) { append(folder, "launch", launch); }

void append_to_journal(const std::string& folder, const Finding& finding) { append(folder, "finding", finding); }

void append_to_journal(const std::string& folder, std::string_view failure) { append(folder, "failure", failure); }

void append_to_journal(const std::string& folder, const std::vector<Finding>& pending) {
    append(folder, "pending", pending);
}

RunReport read_journals(const std::string& folder) {
    std::vector<std::filesystem::path> paths{std::filesystem::directory_iterator(folder), {}};
    std::sort(paths.begin(), paths.end());
    RunReport report;
    for (const std::filesystem::path& path : paths) read_journal(path, report);
    return report;
}

}  // namespace report
}  // namespace simt
