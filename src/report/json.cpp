#include "report/json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/files.hpp"

namespace simt::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kVersion = 1;

/// Bytes that are not UTF-8 become U+FFFD.
std::string dump(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json describe(Dim3 size) { return {size.x, size.y, size.z}; }

Json describe(const LaunchRecord* launch) {
    return {{"kernel", launch->kernel}, {"grid", describe(launch->grid)}, {"block", describe(launch->block)}};
}

Json describe(const Finding& finding) {
    Json locations = Json::array();
    for (const SourceLocation& location : finding.locations) {
        if (!location.file.empty()) locations.push_back({{"file", location.file}, {"line", location.line}});
    }
    Json result{{"kind", kind_name(finding.kind)},
                {"message", finding.message},
                {"count", finding.count},
                {"locations", locations},
                {"ended_launch", finding.ended_launch}};
    if (!finding.kernel.empty()) result["kernel"] = finding.kernel;
    return result;
}

Json describe(const std::string& failure) { return {{"message", failure}}; }

// An item at a time, since a tree of a million launches would take a gigabyte.
template <class Item>
void append_list(std::string& text, const std::string& name, const std::vector<Item>& items) {
    text += ",\n  \"" + name + "\": [";
    const char* separator = "\n    ";
    for (const Item& item : items) {
        text += separator + dump(describe(item));
        separator = ",\n    ";
    }
    text += items.empty() ? "]" : "\n  ]";
}

}  // namespace

void write_json(const std::string& path, const std::string& device_id, const RunReport& report) {
    std::vector<const LaunchRecord*> launches;
    launches.reserve(report.launches().size());
    for (const LaunchRecord& launch : report.launches()) launches.push_back(&launch);
    std::stable_sort(launches.begin(), launches.end(), [](auto* a, auto* b) { return a->order < b->order; });

    std::string text = "{\n  \"version\": " + dump(kVersion) + ",\n  \"device\": " + dump(device_id);
    append_list(text, "launches", launches);
    append_list(text, "findings", report.findings());
    append_list(text, "failures", report.failures());
    replace_file(path, text + "\n}\n");
}

}  // namespace simt::report
