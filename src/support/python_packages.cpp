#include "support/python_packages.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "support/text.hpp"

namespace simt {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

std::vector<std::string_view> folders_in(const char* variable) {
    const char* const value = std::getenv(variable);
    return split(value == nullptr ? "" : value, ':');
}

/// Each of simt's programs and libraries is directly in the bin/ or lib/ of its prefix.
fs::path own_prefix() {
    Dl_info info;
    void* object = nullptr;
    dladdr1(reinterpret_cast<void*>(&own_prefix), &info, &object, RTLD_DL_LINKMAP);
    const char* const name = static_cast<const link_map*>(object)->l_name;
    std::error_code error;
    return fs::canonical(*name == '\0' ? "/proc/self/exe" : name, error).parent_path().parent_path();
}

/// A virtual environment's Python is a link to another, so the path is taken as it is.
void add_prefixes_of(const fs::path& python, Paths& prefixes) {
    std::error_code error;
    const fs::path prefix = fs::absolute(python, error).lexically_normal().parent_path().parent_path();
    const char* const home = std::getenv("HOME");
    if (home != nullptr && !fs::exists(prefix / "pyvenv.cfg", error)) prefixes.push_back(fs::path(home) / ".local");
    if (prefix == "/usr") prefixes.push_back(prefix / "local");
    prefixes.push_back(prefix);
}

Paths environment_prefixes() {
    Paths prefixes;
    const fs::path program = program_invocation_name;
    if (program.has_parent_path() && program.filename().native().starts_with("python"))
        add_prefixes_of(program, prefixes);
    prefixes.push_back(own_prefix());
    for (const fs::path folder : folders_in("PATH")) {
        if (std::error_code error; fs::exists(folder / "python3", error)) {
            add_prefixes_of(folder / "python3", prefixes);
            break;
        }
    }
    return prefixes;
}

Paths package_folders() {
    Paths folders;
    for (const fs::path& prefix : environment_prefixes()) {
        for (const char* lib : {"lib", "lib64"}) {
            std::error_code error;
            for (fs::directory_iterator entry(prefix / lib, error), end; !error && entry != end;
                 entry.increment(error)) {
                if (!entry->path().filename().native().starts_with("python3")) continue;
                folders.push_back(entry->path() / "site-packages");
                folders.push_back(entry->path() / "dist-packages");
            }
        }
    }
    for (const std::string_view folder : folders_in("PYTHONPATH")) folders.emplace_back(folder);
    return folders;
}

}  // namespace

std::vector<std::string> find_in_python_packages(const std::string& file) {
    std::vector<std::string> found;
    for (const fs::path& folder : package_folders()) {
        std::error_code error;
        const std::string path = fs::canonical(folder / file, error);
        if (!error && std::ranges::find(found, path) == found.end()) found.push_back(path);
    }
    return found;
}

}  // namespace simt
