#include "device/description.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <limits>
#include <nlohmann/json.hpp>
#include <system_error>

#include "device/access_cost.hpp"
#include "support/failure.hpp"

namespace simt::device {
namespace {

using Json = nlohmann::json;

struct BuiltIn {
    std::string_view id;
    std::string_view text;
};

/// The first device lists every limit and attribute, and so defines which ones exist.
constexpr std::array kBuiltIns{
#include "built_in_devices.inc"
};

constexpr int kFormatVersion = 1;
constexpr s64 kIntMax = std::numeric_limits<s32>::max();  // The runtime reports most figures as `int`.
constexpr s64 kLongMax = std::numeric_limits<s64>::max();
constexpr std::size_t kMaxFileBytes = 1 << 20;

const BuiltIn* find_built_in(std::string_view id) {
    const auto* found = std::ranges::find(kBuiltIns, id, &BuiltIn::id);
    return found == kBuiltIns.end() ? nullptr : found;
}

std::string list_built_ins() {
    std::string list;
    for (const BuiltIn& device : kBuiltIns) list += fmt::format("{}{}", list.empty() ? "" : ", ", device.id);
    return list;
}

/// A file's values by dotted key (`sm.warps`). Reading a key removes it, so what remains is unknown.
class DeviceFile {
public:
    DeviceFile(std::string label, std::string_view text) : label_(std::move(label)) {
        Json root;
        try {
            root = Json::parse(text);
        } catch (const Json::exception& error) {
            const std::string_view what = error.what();
            fail(fmt::format("not valid JSON: {}", what.substr(what.find("] ") + 2)));
        }
        if (!root.is_object()) fail("a device file holds one JSON object");
        for (auto& [key, value] : root.items()) {
            if (value.is_object() && is_group(key)) {
                for (auto& [inner, figure] : value.items())
                    values_[fmt::format("{}.{}", key, inner)] = std::move(figure);
            } else {
                values_[key] = std::move(value);
            }
        }
    }

    [[noreturn]] void fail(const std::string& problem) const {
        throw Failure(Failure::Kind::Usage, fmt::format("{}: {}", label_, problem));
    }

    void read(const std::string& key, std::string& text) {
        const auto entry = values_.extract(key);
        if (!entry) return;
        if (!entry.mapped().is_string()) fail(fmt::format("\"{}\" must be a string", key));
        text = entry.mapped().get<std::string>();
    }

    /// Returns false if the file lacks the key.
    template <class Number>
    bool read(const std::string& key, Number& number, s64 least, s64 most) {
        const auto entry = values_.extract(key);
        if (!entry) return false;
        const Json& value = entry.mapped();
        const bool whole = value.is_number_integer() && !(value.is_number_unsigned() && value.get<u64>() > kLongMax);
        if (!whole || value.get<s64>() < least || value.get<s64>() > most) {
            fail(fmt::format("\"{}\" must be a whole number from {} to {}, not {}", key, least, most,
                             value.is_structured() ? fmt::format("an {}", value.type_name()) : value.dump()));
        }
        number = value.get<Number>();
        return true;
    }

    void read(const std::string& key, f64& number) {
        const auto entry = values_.extract(key);
        if (!entry) return;
        const f64 most = key.ends_with("_bytes") ? 1e12 : 1e6;
        number = entry.mapped().is_number() ? entry.mapped().get<f64>() : 0;
        if (!(number >= 1e-3 && number <= most))
            fail(fmt::format("\"{}\" must be a number from 0.001 to {:g}", key, most));
    }

    /// Adds the keys that the file has in `group` to `figures`.
    template <class Number>
    void declare(const std::string& group, std::map<std::string, Number>& figures) const {
        for (const auto& [key, value] : values_) {
            if (key.starts_with(group + '.')) figures[key.substr(group.size() + 1)];
        }
    }

    void refuse_unread_keys() const {
        if (values_.empty()) return;
        const std::string& key = values_.begin()->first;
        fail(is_group(key) ? fmt::format("\"{}\" must be an object", key) : fmt::format("unknown key \"{}\"", key));
    }

private:
    static bool is_group(std::string_view key) {
        return key == "sm" || key == "block" || key == "grid" || key == "limits" || key == "attributes" ||
               key == "timing";
    }

    std::string label_;
    std::map<std::string, Json> values_;
};

void read_timing(DeviceFile& file, Timing& timing) {
#define SIMT_TIMING_PARAMETER(name) file.read("timing." #name, timing.name);
#include "device/timing.def"
#undef SIMT_TIMING_PARAMETER
}

/// Returns the first key that the file lacks, if any.
std::string read_parameters(DeviceFile& file, Description& device) {
    std::string missing;
    const auto figure = [&](const std::string& key, auto& number, s64 least = 1, s64 most = kIntMax) {
        if (!file.read(key, number, least, most) && missing.empty()) missing = key;
    };
    figure("compute_major", device.compute_major, 1, 99);
    figure("compute_minor", device.compute_minor, 0, 9);
    figure("sm_count", device.sm_count, 1, 4096);
    figure("clock_khz", device.clock_khz);
    figure("global_memory_bytes", device.global_memory_bytes, 1, s64{1} << 40);
    figure("constant_memory_bytes", device.constant_memory_bytes);
    figure("sm.blocks", device.sm.blocks, 1, 1024);
    figure("sm.warps", device.sm.warps, 1, 1024);
    figure("sm.registers", device.sm.registers, 1, 1 << 24);
    figure("sm.shared_bytes", device.sm.shared_bytes, 1, 1 << 24);
    figure("sm.partitions", device.sm_partitions, 1, 32);
    figure("sm.register_allocation_unit", device.register_allocation_unit, 1, 1 << 16);
    figure("sm.shared_allocation_unit", device.shared_allocation_unit, 1, 1 << 16);
    figure("block.max_threads", device.max_threads_per_block, kWarpSize, 1024);
    figure("block.max_x", device.max_block.x);
    figure("block.max_y", device.max_block.y);
    figure("block.max_z", device.max_block.z);
    figure("block.max_registers", device.max_registers_per_block);
    figure("block.shared_bytes", device.shared_bytes_per_block, 0);
    figure("block.shared_bytes_opt_in", device.shared_bytes_per_block_opt_in, 0);
    figure("block.reserved_shared_bytes", device.reserved_shared_bytes_per_block, 0);
    figure("grid.max_x", device.max_grid.x);
    figure("grid.max_y", device.max_grid.y, 1, 65535);
    figure("grid.max_z", device.max_grid.z, 1, 65535);
    for (auto& [name, value] : device.limits) file.read("limits." + name, value, 0, kLongMax);
    for (auto& [name, value] : device.attributes) file.read("attributes." + name, value, -kIntMax - 1, kIntMax);
    read_timing(file, device.timing);
    return missing;
}

/// The largest block that the device accepts must fit an SM, or it would never be placed.
void check_consistency(const DeviceFile& file, const Description& device) {
    const auto at_most = [&](std::string_view part, u64 amount, std::string_view whole, u64 capacity) {
        if (amount > capacity) file.fail(fmt::format("{} ({}) exceeds {} ({})", part, amount, whole, capacity));
    };
    at_most("\"block.max_threads\"", device.max_threads_per_block, "the threads of \"sm.warps\"",
            u64{device.sm.warps} * kWarpSize);
    at_most("\"block.max_registers\"", device.max_registers_per_block, "\"sm.registers\"", device.sm.registers);
    at_most("\"block.shared_bytes\"", device.shared_bytes_per_block, "\"block.shared_bytes_opt_in\"",
            device.shared_bytes_per_block_opt_in);
    at_most(R"("block.shared_bytes_opt_in" with "block.reserved_shared_bytes")",
            align_up<u64>(u64{device.shared_bytes_per_block_opt_in} + device.reserved_shared_bytes_per_block,
                          device.shared_allocation_unit),
            "\"sm.shared_bytes\"", device.sm.shared_bytes);
}

/// The starting point for a file with no "base": every limit and attribute is 0, and the timing is the first device's.
Description blank() {
    DeviceFile reference("", kBuiltIns.front().text);
    Description device;
    read_timing(reference, device.timing);
    reference.declare("limits", device.limits);
    reference.declare("attributes", device.attributes);
    return device;
}

Description parse(const std::string& id, const std::string& label, std::string_view text) {
    DeviceFile file(label, text);
    int version = 0;
    if (!file.read("version", version, 1, kIntMax)) file.fail(fmt::format("add \"version\": {}", kFormatVersion));
    if (version != kFormatVersion) {
        file.fail(fmt::format("\"version\" is {}, but this simt reads version {}", version, kFormatVersion));
    }

    std::string base;
    file.read("base", base);
    if (!base.empty() && !find_built_in(base)) {
        file.fail(fmt::format("\"base\" is \"{}\", but must be one of {}", base, list_built_ins()));
    }
    Description device = base.empty() ? blank() : load(base);
    device.id = id;
    if (base.empty()) device.name = id;
    device.source = label;
    file.read("name", device.name);
    file.read("source", device.source);

    const std::string missing = read_parameters(file, device);
    file.refuse_unread_keys();
    if (base.empty() && !missing.empty()) {
        file.fail(fmt::format("\"{}\" is missing; give it, or name a built-in device as \"base\"", missing));
    }
    check_consistency(file, device);
    return device;
}

std::string read_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    std::string text(kMaxFileBytes + 1, '\0');
    file.read(text.data(), static_cast<std::streamsize>(text.size()));
    if (!file.eof()) {
        const std::string reason = file ? "it is over 1 MiB" : std::generic_category().message(errno);
        throw Failure(Failure::Kind::Usage, fmt::format("{}: cannot read the device file: {}", path, reason));
    }
    text.resize(static_cast<std::size_t>(file.gcount()));
    return text;
}

}  // namespace

f64 Description::peak_bytes_per_second() const {
    const f64 theoretical = 2e3 * attributes.at("MemoryClockRate") * attributes.at("GlobalMemoryBusWidth") / 8;
    return theoretical > 0 ? theoretical : timing.dram_sectors_per_cycle * kSectorBytes * 1e3 * clock_khz;
}

Description load(const std::string& id_or_path) {
    if (const BuiltIn* device = find_built_in(id_or_path)) return parse(id_or_path, id_or_path, device->text);
    if (id_or_path.find_first_of("./") == std::string::npos) {
        throw Failure(Failure::Kind::Usage,
                      fmt::format("unknown device \"{}\": choose {} or a FILE.json", id_or_path, list_built_ins()));
    }
    return parse(std::filesystem::path(id_or_path).stem().string(), id_or_path, read_file(id_or_path));
}

std::vector<std::string> built_in_ids() {
    std::vector<std::string> ids(kBuiltIns.size());
    std::ranges::transform(kBuiltIns, ids.begin(), &BuiltIn::id);
    return ids;
}

}  // namespace simt::device
