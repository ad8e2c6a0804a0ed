#include "toolchain/launch/executable.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "support/failure.hpp"
#include "support/files.hpp"
#include "toolchain/compilers/nvidia_libraries.hpp"
#include "toolchain/elf.hpp"

namespace simt::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCudaRuntimes[] = {"libcudart.so.12", "libcudart.so.13"};

struct Linkage {
    Arguments needed_libraries;
    bool has_device_code = false;
};

Linkage read_linkage(std::string_view file) {
    const auto header = read_at<Elf64_Ehdr>(file, 0);
    Linkage linkage;
    for (u64 i = 0; i < header.e_shnum; ++i) {
        const Elf64_Shdr current = section_of(file, i);
        const std::string_view name = name_in(file, header.e_shstrndx, current.sh_name);
        linkage.has_device_code |= name == ".nv_fatbin" || name == ".nvFatBinSegment";
        if (current.sh_type != SHT_DYNAMIC) continue;
        for (u64 offset = current.sh_offset;; offset += sizeof(Elf64_Dyn)) {
            const auto entry = read_at<Elf64_Dyn>(file, offset);
            if (entry.d_tag == DT_NULL) break;
            if (entry.d_tag != DT_NEEDED) continue;
            linkage.needed_libraries.emplace_back(name_in(file, current.sh_link, entry.d_un.d_val));
        }
    }
    return linkage;
}

/// Whether the program names libsimt.so itself.
bool check_linkage(const std::string& path, const Linkage& linkage) {
    const auto refuse = [&](const std::string& cause) {
        return Failure(Failure::Kind::Unsupported, fmt::format("cannot run '{}': {}", path, cause));
    };
    bool ours = false;
    bool shared_runtime = false;
    for (const std::string& library : linkage.needed_libraries) {
        if (const std::string cause = explain_needed_library(library); !cause.empty()) throw refuse(cause);
        const bool is_replaced = std::ranges::count(kCudaRuntimes, library) > 0;
        if (library.starts_with("libcudart.so") && !is_replaced) {
            throw refuse(
                fmt::format("it needs {}, and simt stands in for the runtimes of CUDA 12 and 13 alone\n  give simt its "
                            "sources instead",
                            library));
        }
        ours |= library.starts_with("libsimt.so");
        shared_runtime |= is_replaced;
    }
    if (linkage.has_device_code && !ours && !shared_runtime) {
        throw refuse(
            "it holds NVIDIA's static runtime, which only talks to a real driver\n"
            "  rebuild it with `nvcc -cudart shared`, or give simt its sources");
    }
    return ours;
}

std::string before_existing(const std::string& entry, const char* variable) {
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
    const std::string file = read_file(path);
    if (!file.starts_with(ELFMAG) && !file.starts_with("#!")) {
        throw Failure(
            Failure::Kind::Usage,
            fmt::format(
                "'{}' is neither a source file (.cu, .cpp, .c) nor a program\n  to compile it as CUDA, add -x cu",
                path));
    }
    const bool ours = file.starts_with(ELFMAG) && check_linkage(path, read_linkage(file));

    // The loader's variables cannot spell a path with a space or a colon, and the runtime's name must resolve too.
    fs::create_directory(folder);
    fs::create_symlink(installation.library(), folder + "/libsimt.so");
    for (const std::string_view name : kCudaRuntimes)
        fs::create_symlink(installation.library(), fs::path(folder) / name);
    // The static runtime may also be in a library, or in a program that this one starts.
    if (!needs_driver) fs::create_symlink(installation.library_dir + "/libsimt_no_driver.so", folder + "/libcuda.so.1");
    Command command{{path.find('/') == std::string::npos ? "./" + path : path}};
    command.environment["LD_LIBRARY_PATH"] = before_existing(folder, "LD_LIBRARY_PATH");
    // A path built into the program outranks that variable, but not this one.
    if (!ours) command.environment["LD_PRELOAD"] = before_existing(folder + "/libsimt.so", "LD_PRELOAD");
    return command;
}

}  // namespace simt::toolchain
