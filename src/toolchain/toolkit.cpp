#include "toolchain/toolkit.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "support/failure.hpp"
#include "support/files.hpp"
#include "toolchain/compilers/nvidia_libraries.hpp"
#include "toolchain/launch/executable.hpp"

namespace simt::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMarkerFile = "SIMT-TOOLKIT";

std::string shell_quoted(std::string_view text) {
    std::string result = "'";
    for (const char c : text) result += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
    return result + '\'';
}

/// Quotes a path for a linker script or for CMake. They share no escape syntax, so a path that needs one is refused.
std::string double_quoted(const std::string& text) {
    if (text.find_first_of("\"\\\n") != std::string::npos) {
        throw Failure(Failure::Kind::Unsupported,
                      fmt::format("a toolkit cannot name '{}': it has \", \\ or a line break", text));
    }
    return '"' + text + '"';
}

/// The headers that host files must see to agree with what the device compiler builds.
fs::path headers_of(const Builder& builder) {
    if (builder.compiler().kind == Compiler::Kind::Clang) return builder.installation().include_dir + "/cuda_compat";
    const std::string marker = "/crt/host_defines.h";
    for (const std::string& file : builder.runtime_headers()) {
        if (file.ends_with(marker)) return fs::weakly_canonical(file.substr(0, file.size() - marker.size()));
    }
    throw Failure(Failure::Kind::Usage, fmt::format("the headers of {} were not found", builder.compiler().path));
}

/// Writes the file only if its content differs, so that its timestamp triggers no rebuild.
void update(const fs::path& path, const std::string& content,
            void (*write)(const std::string&, std::string_view) = replace_file) {
    fs::create_directories(path.parent_path());
    if (!fs::exists(path) || read_file(path) != content) write(path, content);
}

void update_link(const fs::path& link, const fs::path& target) {
    if (fs::is_symlink(link) && fs::read_symlink(link) == target) return;
    fs::remove(link);
    fs::create_symlink(target, link);
}

}  // namespace

void make_toolkit(const std::string& folder, const Builder& builder) {
    const fs::path top = fs::weakly_canonical(fs::absolute(folder));
    if (fs::exists(top) && !fs::is_empty(top) && !fs::exists(top / kMarkerFile)) {
        throw Failure(Failure::Kind::Usage, fmt::format("'{}' exists, and is not a toolkit that simt made", folder));
    }
    const fs::path headers = headers_of(builder);
    update(top / kMarkerFile, "Made by `simt cc --make-toolkit`. What is built with it runs on the simulator.\n");
    update(top / "bin/nvcc",
           fmt::format("#!/bin/sh\nexec {} cc --compiler {} --toolkit {} \"$@\"\n",
                       shell_quoted(fs::read_symlink("/proc/self/exe").native()), shell_quoted(builder.compiler().path),
                       shell_quoted(top.native())),
           write_executable);
    update_link(top / "include", headers);
    fs::create_directories(top / "nvvm/libdevice");  // CMake recognises a toolkit by this folder.

    // These libraries are text files, which a linker reads as linker scripts.
    const fs::path libraries = top / "lib64";
    const auto input = [](const std::string& path) { return fmt::format("INPUT({})\n", double_quoted(path)); };
    for (const char* name : {"libcudart.so", "libcudart_static.a"})
        update(libraries / name, input(builder.installation().library()));
    for (const char* name : {"libcudadevrt.a", "libculibos.a", "libnvToolsExt.so"})
        update(libraries / name, "/* Not needed. */\n");
    update(libraries / "closed.o", builder.object_with_linker_warning(
                                       "simt provides CUDA's runtime API alone. Calls to the driver API and to closed "
                                       "libraries (cuBLAS, cuFFT, cuDNN) only run on a real GPU, and stay undefined."));
    for (const std::string& name : gpu_only_library_names())
        update(libraries / fmt::format("lib{}.so", name), input(libraries / "closed.o"));
    update_link(top / "lib", "lib64");
}

std::string nvcc_banner(const Compiler& compiler) {
    // Under clang, the version is the CUDA release that simt's headers follow.
    const std::string version = compiler.kind == Compiler::Kind::Nvcc ? compiler.version : "13.0.0";
    return fmt::format("{} nvcc: NVIDIA (R) Cuda compiler driver\nCuda compilation tools, release {}, V{}\n",
                       kSimtCcBanner, version.substr(0, version.rfind('.')), version);
}

std::string describe_toolkit(const std::string& folder, const Builder& builder) {
    const std::string libraries = double_quoted("-L" + folder + "/lib64");
    const std::string linker = builder.compiler().kind == Compiler::Kind::Nvcc || !find_on_path("g++").empty()
                                   ? nvcc_host_compiler(builder.flags())
                                   : builder.compiler().path;
    return fmt::format(
        "#$ TOP={}\n#$ PATH={}\n#$ INCLUDES={}\n#$ LIBRARIES={}\n#$ simt cc -arch compute_90\n#$ {} {} -lcudart\n",
        folder, environment_value("PATH"), double_quoted("-I" + fs::weakly_canonical(folder + "/include").native()),
        libraries, double_quoted(linker), libraries);
}

}  // namespace simt::toolchain
