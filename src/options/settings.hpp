// The options of a run. Each is a flag of the `simt` command and a variable that the library reads.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "options/mode.hpp"
#include "results/compare_request.hpp"
#include "results/trace.hpp"
#include "support/types.hpp"

namespace simt::options {

/// The most that a kernel may have of something.
struct Limit {
    double most = 0;
    bool is_percentage = false;
};

struct Settings {
    std::string device = "h100";  ///< A built-in device's id, or the absolute path of a device file.
    unsigned jobs = 0;            ///< Host threads; 0 is one per core.
    std::optional<u64> seed;
    std::string vector_unit;  ///< `baseline`, `avx2` or `avx512`; empty is the widest that this CPU has.
    std::string kernel;       ///< The pattern of a KernelFilter.
    std::string json;         ///< An absolute path, or empty for no JSON. See with_process_id().
    std::string journal;      ///< The folder that a parent `simt` reads, or empty for a program started directly.
    Mode mode = Mode::Run;
    std::string html;      ///< As `json`.
    std::string suppress;  ///< The rules of a Suppressions.
    std::optional<WarpId> warp;
    u64 warp_steps = TraceRequest().most_steps;
    std::optional<Limit> max_conflicts;
    std::optional<Limit> max_excess_sectors;
    std::optional<Limit> max_divergent;
    std::string perfetto;            ///< As `json`.
    std::optional<Backend> backend;  ///< If the user chose one.
    CompareRequest compare;
    std::string recording_parts;  ///< The folder in which `simt record` collects them.
    u32 gpus = 1;
    std::optional<double> time_limit;  ///< Seconds for each launch.

    /// Throws a Failure if the mode cannot work on the backend that was chosen.
    bool uses_gpu() const;
};

struct Setting {
    const char* option;    ///< `--jobs`
    const char* variable;  ///< `SIMT_JOBS`
    const char* value_name;
    const char* help;
    void (*store)(Settings& settings, const std::string& value);
    std::optional<Mode> only_for;  ///< Other modes refuse the option, and ignore the variable.
    char joined_by = '\0';         ///< If it may be given many times: what stands between its values.

    bool applies_to(Mode mode) const { return only_for.value_or(mode) == mode; }
};

/// Every setting that users may give.
std::span<const Setting> setting_table();

/// Names Settings::mode. `simt` sets it from its verb.
inline constexpr const char* kModeVariable = "SIMT_MODE";

/// Names Settings::journal. Only `simt` sets it.
inline constexpr const char* kJournalVariable = "SIMT_JOURNAL";

/// Names Settings::recording_parts. Only `simt` sets it.
inline constexpr const char* kRecordingVariable = "SIMT_RECORDING_PARTS";

/// Throws a Failure that starts with `source` (the option or the variable) if the value is bad or not available.
void apply(Settings& settings, const Setting& setting, const std::string& value, const std::string& source);

/// The SIMT_* variables; an empty one counts as unset. Throws a Failure that names a bad one.
Settings settings_from_environment();

/// `path` with each `%p` replaced.
std::string with_process_id(std::string path, long process_id);

}  // namespace simt::options
