#include "toolchain/compilers/toolkit_programs.hpp"

#include <filesystem>

#include "support/python_packages.hpp"

namespace simt::toolchain {

namespace fs = std::filesystem;

Arguments find_packaged_programs(const std::string& name) { return find_in_python_packages("nvidia/cu13/bin/" + name); }

Arguments find_toolkit_programs(const std::string& name) {
    Arguments found = find_all_on_path(name);
    for (const std::string& compiler : {environment_value(kCompilerVariable), find_on_path("nvcc")}) {
        if (compiler.find('/') == std::string::npos) continue;
        std::error_code error;
        const fs::path path = fs::canonical(compiler, error).replace_filename(name);
        if (!error && fs::is_regular_file(path, error)) found.push_back(path);
    }
    append(found, find_packaged_programs(name));
    return found;
}

}  // namespace simt::toolchain
