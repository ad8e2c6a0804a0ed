#include "toolchain/compilers/nvidia_libraries.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "toolchain/compilers/recipe.hpp"

namespace simt::toolchain {

namespace fs = std::filesystem;
using loader::Treatment;

bool is_toolkit_include_dir(const std::string& dir) {
    std::error_code error;
    return fs::exists(dir + "/crt/host_config.h", error);
}

bool add_nvidia_library_file(Flags& flags, const std::string& path) {
    const loader::NvidiaLibrary* const library = loader::library_of_file(path);
    if (library == nullptr) return false;
    flags.libraries.emplace_back(loader::name_in_path(path));
    if (library->treatment == Treatment::Wrapped) flags.library_dirs.push_back(fs::absolute(path).parent_path());
    return true;
}

Arguments toolkit_library_dirs(const std::string& compiler) {
    Arguments candidates = find_all_on_path("nvcc");
    if (loader::file_name(compiler) == "nvcc") candidates.insert(candidates.begin(), compiler);
    for (const std::string& nvcc : candidates) {
        std::error_code error;
        const fs::path top = fs::canonical(nvcc, error).parent_path().parent_path();
        Arguments dirs{top / "lib64", top / "lib"};
        if (!find_nvidia_library("cudart", dirs).empty()) return dirs;
    }
    return {};
}

std::string find_nvidia_library(std::string_view name, const Arguments& dirs) {
    // Only a file with a version is the real thing: a toolkit's stubs have none, and pip's toolkit has no other.
    const std::string stem = fmt::format("lib{}.so.", name);
    for (const std::string& dir : dirs) {
        std::string found;
        std::error_code error;
        for (const fs::directory_entry& entry : fs::directory_iterator(dir, error)) {
            const std::string path = absolute_path(entry.path());
            if (loader::file_name(path).starts_with(stem)) found = std::max(found, path);
        }
        if (!found.empty()) return found;
    }
    return "";
}

std::string replacement_path(const loader::NvidiaLibrary& library, const Installation& installation) {
    if (library.treatment != Treatment::Replaced) return "";
    const std::string path = installation.library_dir + '/' + library.replacement;
    std::error_code error;
    return fs::exists(path, error) ? path : "";
}

Arguments loader_options(const Installation& installation) { return {"-Xlinker", "--audit=" + installation.loader()}; }

Arguments nvidia_link_options(const Flags& flags, const Installation& installation, const std::string& compiler) {
    Arguments dirs = flags.library_dirs;
    append(dirs, toolkit_library_dirs(compiler));
    Arguments options;
    bool needs_loader = false;
    for (const std::string& name : flags.libraries) {
        const loader::NvidiaLibrary* const library = loader::library_named(name);
        if (library == nullptr) continue;
        if (const std::string path = replacement_path(*library, installation); !path.empty()) options.push_back(path);
        if (library->treatment != Treatment::Wrapped) continue;
        // The loader can wrap only the shared form of the library.
        needs_loader = true;
        const std::string path = find_nvidia_library(library->names, dirs);
        append(options, path.empty() ? Arguments{fmt::format("-l{}", library->names)}
                                     : Arguments{path, "-Xlinker", "-rpath", "-Xlinker", fs::path(path).parent_path()});
    }
    if (needs_loader) append(options, loader_options(installation));
    return options;
}

}  // namespace simt::toolchain
