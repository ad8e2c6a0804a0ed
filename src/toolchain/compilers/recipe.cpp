#include "toolchain/compilers/recipe.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "toolchain/compilers/nvidia_libraries.hpp"

namespace simt::toolchain {

std::string absolute_path(const std::string& path) { return std::filesystem::absolute(path); }

Arguments preprocessor_options(const Job& job, const Source& source) {
    Arguments options;
    const auto add_dirs = [&](const char* option, const Arguments& dirs) {
        for (const std::string& dir : dirs) {
            std::error_code error;
            const bool is_ours = std::filesystem::equivalent(dir, job.installation.include_dir + "/cuda_compat", error);
            if (!is_ours && !is_toolkit_include_dir(dir)) append(options, {option, absolute_path(dir)});
        }
    };
    add_dirs("-I", job.flags.include_dirs);
    add_dirs("-isystem", job.flags.system_include_dirs);
    // `-isystem /usr/include` would move that folder ahead of the C++ library's, which breaks their #include_next.
    if (std::error_code error; !std::filesystem::equivalent(job.installation.include_dir, "/usr/include", error))
        append(options, {"-isystem", job.installation.include_dir});
    // Keep __FILE__ relative if the user's path was. The option cannot express a folder with `=` in its name.
    const std::string here = std::filesystem::current_path() / "";
    if (!source.path.starts_with('/') && here.find('=') == std::string::npos) {
        options.push_back(fmt::format("-fmacro-prefix-map={}=", here));
    }
    return options;
}

Arguments host_code_options(const Flags& flags) {
    // The first two options let the runtime find the user's line in a call stack.
    Arguments options{"-g", "-fno-optimize-sibling-calls", "-fPIE"};
    append(options, flags.host_options);
    return options;
}

Arguments header_search_dirs(const Flags& flags) {
    Arguments dirs = flags.include_dirs;
    append(dirs, flags.system_include_dirs);
    return dirs;
}

}  // namespace simt::toolchain
