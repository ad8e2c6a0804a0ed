#include "report/settings.hpp"

#include <array>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <limits>

#include "report/kernel_filter.hpp"
#include "support/failure.hpp"
#include "support/text.hpp"

namespace simt::report {
namespace {

constexpr u64 kMaxJobs = 4096;

[[noreturn]] void expected(const std::string& what, const std::string& value) {
    throw Failure(Failure::Kind::Usage, concat("expected ", what, ", not '", value, "'"));
}

[[noreturn]] void not_available(const char* what) {
    throw Failure(Failure::Kind::Unsupported, concat(what, " is not available in this version"));
}

u64 number(const std::string& text, u64 most) {
    u64 value = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc{} || stop != end || value > most) expected(concat("a whole number from 0 to ", most), text);
    return value;
}

// The program may change its directory before the path is used.
std::string absolute(const std::string& path) {
    std::error_code error;
    const std::filesystem::path result = std::filesystem::absolute(path, error);
    if (error) expected("a file name", path);
    return result;
}

void store_device(Settings& settings, const std::string& value) {
    settings.device = value.ends_with(".json") || value.find('/') != std::string::npos ? absolute(value) : value;
}

void store_backend(Settings& /*settings*/, const std::string& value) {
    if (value == "cuda") not_available("the CUDA backend");
    if (value != "sim") expected("sim or cuda", value);
}

void store_jobs(Settings& settings, const std::string& value) {
    settings.jobs = static_cast<unsigned>(number(value, kMaxJobs));
}

void store_seed(Settings& settings, const std::string& value) {
    settings.seed = number(value, std::numeric_limits<u64>::max());
}

void store_vector_unit(Settings& settings, const std::string& value) {
    if (value != "baseline" && value != "avx2" && value != "avx512") expected("baseline, avx2 or avx512", value);
    settings.vector_unit = value;
}

void store_kernel(Settings& settings, const std::string& value) {
    const KernelFilter checked(value);
    settings.kernel = value;
}

void store_json(Settings& settings, const std::string& value) { settings.json = absolute(value); }

void store_html(Settings& /*settings*/, const std::string& /*value*/) { not_available("the HTML report"); }

constexpr std::array kSettings{
    Setting{"--device", "SIMT_DEVICE", "NAME|FILE.json", "The GPU to simulate (default: h100)", store_device},
    Setting{"--backend", "SIMT_BACKEND", "sim|cuda", "What runs the kernels (only sim in this version)", store_backend},
    Setting{"--jobs", "SIMT_JOBS", "N", "Host threads (default: one per core); 1 is fully repeatable", store_jobs},
    Setting{"--seed", "SIMT_SEED", "N", "Run blocks and warps in another legal order", store_seed},
    Setting{"--vector-unit", "SIMT_VECTOR_UNIT", "baseline|avx2|avx512",
            "The host's vector instructions to use (default: the widest)", store_vector_unit},
    Setting{"--kernel", "SIMT_KERNEL", "REGEX", "Report only on kernels whose name matches; all still run",
            store_kernel},
    Setting{"--json", "SIMT_JSON", "FILE", "Write the report as JSON; %p is the program's process id", store_json},
    Setting{"--html", "SIMT_HTML", "FILE", "Write the report as a page (not in this version)", store_html},
};

Mode parse_mode(const std::string& name) {
    for (const Mode mode : {Mode::Run, Mode::Trace, Mode::Check}) {
        if (name == mode_name(mode)) return mode;
    }
    expected("run, trace or check", name);
}

constexpr Setting kMode{nullptr, kModeVariable, nullptr, nullptr,
                        [](Settings& settings, const std::string& value) { settings.mode = parse_mode(value); }};

void apply_variable(Settings& settings, const Setting& setting) {
    const char* value = std::getenv(setting.variable);
    if (value != nullptr && *value != '\0') apply(settings, setting, value, setting.variable);
}

}  // namespace

const char* mode_name(Mode mode) {
    switch (mode) {
        case Mode::Run: return "run";
        case Mode::Trace: return "trace";
        case Mode::Check: return "check";
    }
    return "unknown";
}

std::span<const Setting> setting_table() { return kSettings; }

void apply(Settings& settings, const Setting& setting, const std::string& value, const std::string& source) {
    try {
        setting.store(settings, value);
    } catch (const Failure& failure) {
        throw Failure(failure.kind(), concat(source, ": ", failure.what()));
    }
}

Settings settings_from_environment() {
    Settings settings;
    apply_variable(settings, kMode);
    for (const Setting& setting : kSettings) {
        if (setting.applies_to(settings.mode)) apply_variable(settings, setting);
    }
    if (const char* folder = std::getenv(kJournalVariable)) settings.journal = folder;
    return settings;
}

std::string with_process_id(std::string path, long process_id) {
    const std::string id = std::to_string(process_id);
    for (std::size_t at = path.find("%p"); at != std::string::npos; at = path.find("%p", at + id.size())) {
        path.replace(at, 2, id);
    }
    return path;
}

}  // namespace simt::report
