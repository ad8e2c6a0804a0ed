// What the `simt` command does. Each verb returns an exit status, or throws a Failure.
#pragma once

#include <map>
#include <string>

#include "options/settings.hpp"
#include "toolchain/builder.hpp"

namespace simt::command {

/// The statuses that are simt's own, not the program's.
constexpr int kFaultStatus = 1;
constexpr int kFailureStatus = 2;

struct RunRequest {
    std::string compiler;
    toolchain::Arguments inputs_and_flags;
    toolchain::Arguments program_arguments;
    options::Settings settings;
    std::string recording;                           ///< To write.
    std::map<std::string, std::string> environment;  ///< The settings' variables, for the library.
};

int run(const RunRequest& request);

bool is_recording(const std::string& path);
/// Compares a recording's launches into the journal of `settings`. Returns the id of its device.
std::string replay(const std::string& path, const options::Settings& settings);
/// Joins the parts in a folder, and says so. False if there was nothing to save.
bool save_recording(const std::string& parts, const std::string& path);

/// `simt cc`, with all that follows the verb.
int cc(const toolchain::Arguments& arguments);

int list_devices(const std::string& compiler);

/// For simt_add_executable(): one source to the object file that `-o` names, and a Make rule of what it read.
int compile_object(const std::string& compiler, const toolchain::Arguments& source_and_flags,
                   const std::string& rule_path, const std::string& cache_dir);

/// Chooses the compiler, and tells the user of any that it passes over.
toolchain::Builder make_builder(const std::string& compiler, const toolchain::Flags& flags,
                                const std::string& cache_dir);

}  // namespace simt::command
