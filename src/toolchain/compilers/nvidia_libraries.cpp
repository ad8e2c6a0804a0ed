#include "toolchain/compilers/nvidia_libraries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace simt::toolchain {
namespace {

constexpr std::string_view kReplacedLibraries[] = {"cudart", "cudadevrt", "culibos", "nvToolsExt", "nvtx3interop"};

}  // namespace

std::string cannot_run(const GpuOnlyLibrary& library) {
    return fmt::format("{}, which only runs on a real GPU; simt provides the runtime API alone", library.title);
}

bool is_toolkit_include_dir(const std::string& dir) {
    std::error_code error;
    return std::filesystem::exists(dir + "/crt/host_config.h", error);
}

bool is_nvidia_library(std::string_view name) {
    const auto is_variant_of = [&](std::string_view base) {
        const std::string_view rest = name.substr(std::min(base.size(), name.size()));
        return name.starts_with(base) && (rest.empty() || rest == "Lt" || rest.starts_with("_static"));
    };
    return std::ranges::any_of(kReplacedLibraries, is_variant_of) ||
           std::ranges::any_of(kGpuOnlyLibraries, is_variant_of, &GpuOnlyLibrary::file_prefix);
}

std::vector<std::string> gpu_only_library_names() {
    std::vector<std::string> names{"cublasLt"};
    for (const GpuOnlyLibrary& library : kGpuOnlyLibraries) names.emplace_back(library.file_prefix);
    return names;
}

std::string explain_needed_library(std::string_view file_name) {
    for (const GpuOnlyLibrary& library : kGpuOnlyLibraries) {
        if (file_name.starts_with(fmt::format("lib{}.so", library.file_prefix)))
            return "it uses " + cannot_run(library);
    }
    return "";
}

}  // namespace simt::toolchain
