#include "toolchain/launch/executable.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "loader/static_runtime.hpp"
#include "support/failure.hpp"
#include "support/files.hpp"
#include "toolchain/elf_file.hpp"

namespace simt::toolchain {
namespace {

namespace fs = std::filesystem;

/// Throws a Failure if the program has a CUDA runtime that simt cannot replace.
void check_runtime(const std::string& path, const ElfFile& program, const Installation& installation) {
    const auto refuse = [&](const std::string& cause) {
        return Failure(Failure::Kind::Unsupported, fmt::format("cannot run '{}': {}", path, cause));
    };
    for (const std::string& library : program.needed_libraries()) {
        if (library.starts_with("libcudart.so") && !fs::exists(installation.forwarder_dir() + '/' + library)) {
            throw refuse(
                fmt::format("it needs {}, and simt stands in for the runtimes of CUDA 12 and 13 alone\n  give simt its "
                            "sources instead",
                            library));
        }
    }
    if (!program.section(".nv_fatbin") && !program.section(".nvFatBinSegment")) return;
    if (const char* cause = loader::explain_static_runtime(loader::MappedElf(path.c_str()))) throw refuse(cause);
}

/// With an audit library, glibc fixes the size of static thread-local storage before it has seen the program's
/// libraries, so those that need it must fit in a reserve. Every thread pays for that reserve from its stack.
std::size_t thread_local_reserve(const Arguments& needed_libraries) {
    constexpr std::size_t kForAllocators = 4 << 10;
    constexpr std::size_t kForSanitizers = 1 << 20;
    const bool has_sanitizer = std::ranges::any_of(needed_libraries, [](const std::string& library) {
        return library.starts_with("libtsan") || library.starts_with("liblsan");
    });
    return has_sanitizer ? kForSanitizers : kForAllocators;
}

}  // namespace

void write_executable(const std::string& path, std::string_view content) {
    replace_file(path, content);
    if (!fs::is_regular_file(path)) return;
    fs::permissions(path, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                    fs::perm_options::add);
}

Command command_for_program(const std::string& path, const Installation& installation, const std::string& folder) {
    std::string file = read_file(path);
    const bool is_elf = ElfFile::has_magic_number(file);
    if (!is_elf && !file.starts_with("#!")) {
        throw Failure(
            Failure::Kind::Usage,
            fmt::format(
                "'{}' is neither a source file (.cu, .cpp, .c) nor a program\n  to compile it as CUDA, add -x cu",
                path));
    }
    Arguments needed_libraries;
    if (is_elf) {
        const ElfFile program(std::move(file), fmt::format("cannot start '{}'", path));
        check_runtime(path, program, installation);
        needed_libraries = program.needed_libraries();
    }

    // The link gives the loader a short path with no colon, which LD_AUDIT could not express.
    const std::string loader = folder + "/libsimt_loader.so";
    fs::create_directory(folder);
    fs::create_symlink(installation.loader(), loader);
    Command command{{path.find('/') == std::string::npos ? "./" + path : path}};
    command.environment["LD_AUDIT"] = prepend_to_variable(loader, "LD_AUDIT");
    command.environment["GLIBC_TUNABLES"] = prepend_to_variable(
        fmt::format("glibc.rtld.optional_static_tls={}", thread_local_reserve(needed_libraries)), "GLIBC_TUNABLES");
    return command;
}

}  // namespace simt::toolchain
