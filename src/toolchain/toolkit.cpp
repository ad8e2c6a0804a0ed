#include "toolchain/toolkit.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <optional>

#include "support/failure.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/compilers/missing_functions.hpp"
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

/// What a linker is to read in place of libNAME.so, as a linker script's quoted paths. Nothing means that the toolkit
/// should not have the library.
std::optional<std::string> linker_inputs(const loader::NvidiaLibrary& library, std::string_view name,
                                         const fs::path& folder, const Builder& builder) {
    const Installation& installation = builder.installation();
    const std::string real = find_nvidia_library(name, toolkit_library_dirs(builder.compiler().path));
    if (library.treatment == loader::Treatment::Wrapped) {
        if (real.empty()) return std::nullopt;
        // A program's run path is this folder, and the library's own helpers lie beside it.
        for (const fs::directory_entry& file : fs::directory_iterator(fs::path(real).parent_path())) {
            const std::string file_name = file.path().filename();
            if (file_name.starts_with(fmt::format("lib{}", name)) && file_name.find(".so.") != std::string::npos)
                update_link(folder / file_name, file.path());
        }
        update(folder / "loader.so", builder.loader_library());
        return fmt::format("{} AS_NEEDED({})", double_quoted(real), double_quoted(folder / "loader.so"));
    }
    std::string inputs;
    if (library.lacks_functions() && !real.empty()) {
        const fs::path stubs = folder / fmt::format("{}.o", name);
        update(stubs, builder.small_object(stubs_for_library(real, installation)));
        inputs += double_quoted(stubs) + ' ';
    }
    if (const std::string path = replacement_path(library, installation); !path.empty())
        inputs += double_quoted(path) + ' ';
    return inputs + double_quoted(installation.library());
}

/// These libraries are text files, which a linker reads as linker scripts.
void write_libraries(const fs::path& folder, const Builder& builder) {
    fs::create_directories(folder);
    for (const loader::NvidiaLibrary& library : loader::nvidia_libraries()) {
        for (const std::string_view name : split(library.names, ' ')) {
            const std::optional<std::string> inputs = linker_inputs(library, name, folder, builder);
            if (!inputs) continue;
            for (const char* ending : {".so", ".a", "_static.a"})
                update(folder / fmt::format("lib{}{}", name, ending), fmt::format("INPUT({})\n", *inputs));
        }
    }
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

    write_libraries(top / "lib64", builder);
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
