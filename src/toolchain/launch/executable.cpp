#include "toolchain/launch/executable.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "support/failure.hpp"
#include "support/files.hpp"
#include "toolchain/compilers/nvidia_libraries.hpp"
#include "toolchain/elf_file.hpp"

namespace simt::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCudaRuntimes[] = {"libcudart.so.12", "libcudart.so.13"};

/// Throws a Failure if the program needs something that simt cannot replace. Returns whether it links libsimt.so.
bool check_linkage(const std::string& path, const ElfFile& program) {
    const auto refuse = [&](const std::string& cause) {
        return Failure(Failure::Kind::Unsupported, fmt::format("cannot run '{}': {}", path, cause));
    };
    bool links_libsimt = false;
    bool shared_runtime = false;
    for (const std::string& library : program.needed_libraries()) {
        if (const std::string cause = explain_needed_library(library); !cause.empty()) throw refuse(cause);
        const bool is_replaced = std::ranges::count(kCudaRuntimes, library) > 0;
        if (library.starts_with("libcudart.so") && !is_replaced) {
            throw refuse(
                fmt::format("it needs {}, and simt stands in for the runtimes of CUDA 12 and 13 alone\n  give simt its "
                            "sources instead",
                            library));
        }
        links_libsimt |= library.starts_with("libsimt.so");
        shared_runtime |= is_replaced;
    }
    const bool has_device_code = program.section(".nv_fatbin") || program.section(".nvFatBinSegment");
    if (has_device_code && !links_libsimt && !shared_runtime) {
        throw refuse(
            "it holds NVIDIA's static runtime, which only talks to a real driver\n"
            "  rebuild it with `nvcc -cudart shared`, or give simt its sources");
    }
    return links_libsimt;
}

std::string prepend_to_variable(const std::string& entry, const char* variable) {
    const std::string existing = environment_value(variable);
    return existing.empty() ? entry : entry + ':' + existing;
}

}  // namespace

void write_executable(const std::string& path, std::string_view content) {
    replace_file(path, content);
    if (!fs::is_regular_file(path)) return;
    fs::permissions(path, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                    fs::perm_options::add);
}

Command command_for_built_program(const std::string& path, const Installation& installation, const std::string& folder,
                                  bool needs_driver) {
    std::string file = read_file(path);
    const bool is_elf = ElfFile::has_magic_number(file);
    if (!is_elf && !file.starts_with("#!")) {
        throw Failure(
            Failure::Kind::Usage,
            fmt::format(
                "'{}' is neither a source file (.cu, .cpp, .c) nor a program\n  to compile it as CUDA, add -x cu",
                path));
    }
    const bool links_libsimt =
        is_elf && check_linkage(path, ElfFile(std::move(file), fmt::format("cannot start '{}'", path)));

    // The links give libsimt.so the names of NVIDIA's runtime, and a path with no space or colon, which LD_PRELOAD
    // and LD_LIBRARY_PATH could not express.
    fs::create_directory(folder);
    fs::create_symlink(installation.library(), folder + "/libsimt.so");
    for (const std::string_view name : kCudaRuntimes)
        fs::create_symlink(installation.library(), fs::path(folder) / name);
    // NVIDIA's static runtime may also be in a library or in a child program. A stub driver catches its calls there.
    if (!needs_driver) fs::create_symlink(installation.library_dir + "/libsimt_no_driver.so", folder + "/libcuda.so.1");
    Command command{{path.find('/') == std::string::npos ? "./" + path : path}};
    command.environment["LD_LIBRARY_PATH"] = prepend_to_variable(folder, "LD_LIBRARY_PATH");
    // The program's RPATH takes precedence over LD_LIBRARY_PATH, but not over LD_PRELOAD.
    if (!links_libsimt) command.environment["LD_PRELOAD"] = prepend_to_variable(folder + "/libsimt.so", "LD_PRELOAD");
    return command;
}

}  // namespace simt::toolchain
