// The options of a run. Each is a flag of the `simt` command and a variable that the library reads.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "support/types.hpp"

namespace simt::report {

struct Settings {
    std::string device = "h100";  ///< A built-in device's id, or the absolute path of a device file.
    unsigned jobs = 0;            ///< Host threads; 0 is one per core.
    std::optional<u64> seed;
    std::string vector_unit;  ///< `baseline`, `avx2` or `avx512`; empty is the widest that this CPU has.
    std::string kernel;       ///< The pattern of a KernelFilter.
    std::string json;         ///< An absolute path, or empty for no JSON. See with_process_id().
    std::string journal;      ///< The folder that a parent `simt` reads, or empty for a program started directly.
};

struct Setting {
    const char* option;    ///< `--jobs`
    const char* variable;  ///< `SIMT_JOBS`
    const char* value_name;
    const char* help;
    void (*store)(Settings& settings, const std::string& value);
};

/// Every setting that users may give.
std::span<const Setting> setting_table();

/// Names Settings::journal. Only `simt` sets it.
inline constexpr const char* kJournalVariable = "SIMT_JOURNAL";

/// Throws a Failure that starts with `source` (the option or the variable) if the value is bad or not available.
void apply(Settings& settings, const Setting& setting, const std::string& value, const std::string& source);

/// The SIMT_* variables; an empty one counts as unset. Throws a Failure that names a bad one.
Settings settings_from_environment();

/// `path` with each `%p` replaced.
std::string with_process_id(std::string path, long process_id);

}  // namespace simt::report
