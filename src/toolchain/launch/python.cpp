#include "toolchain/launch/python.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "loader/hooks.hpp"
#include "support/failure.hpp"
#include "toolchain/cache/cache.hpp"

namespace simt::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLibraryVariable = "SIMT_LIBRARY";

}  // namespace

bool is_python_script(const std::string& path) { return path.ends_with(".py"); }

std::string find_python(const std::string& script) {
    std::string python = find_on_path("python3");
    if (python.empty())
        throw Failure(Failure::Kind::System, fmt::format("cannot run '{}': there is no python3 on PATH", script));
    return python;
}

void set_up_python(Command& command, const Installation& installation, const std::string& folder) {
    // The link's path has no colon, which PYTHONPATH could not express.
    const std::string startup = folder + "/startup";
    fs::create_directory_symlink(installation.python_package() + "/startup", startup);
    command.environment[loader::kPythonStartupVariable] = startup;
    command.environment[kLibraryVariable] = installation.library();
    command.environment["PYTHONPATH"] = prepend_to_variable(startup, "PYTHONPATH");
}

std::string python_cache_folder() {
    const std::string folder = Cache::default_folder();
    std::error_code error;
    fs::create_directories(folder, error);
    if (access(folder.c_str(), W_OK) == 0) return fs::absolute(folder, error);
    return fs::path(environment_value(loader::kPythonStartupVariable)).parent_path();
}

}  // namespace simt::toolchain
