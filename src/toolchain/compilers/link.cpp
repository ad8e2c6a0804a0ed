// The recipes that link a program or make a static library.
#include <fmt/core.h>

#include <filesystem>

#include "support/failure.hpp"
#include "support/text.hpp"
#include "toolchain/compilers/nvidia_libraries.hpp"
#include "toolchain/compilers/recipe.hpp"

namespace simt::toolchain {
namespace {

/// The objects and archives in the linker's --trace output, except the C++ compiler's own. Shared libraries are left
/// out because they are loaded at every start, so a changed one needs no new link.
Arguments static_inputs(const std::string& trace) {
    Arguments inputs;
    for (std::string_view line : split(trace, '\n')) {
        // Some linkers name the member: `libx.a(y.o)`.
        if (const std::size_t member = line.rfind(".a("); line.ends_with(')') && member != std::string_view::npos) {
            line = line.substr(0, member + 2);
        }
        const bool is_static = line.ends_with(".a") || line.ends_with(".o") || line.ends_with(".obj");
        if (is_static && line.find("/lib/gcc/") == std::string_view::npos) inputs.emplace_back(line);
    }
    return inputs;
}

Arguments input_files(const Job& job, const std::vector<std::string>& objects, Recipe& recipe) {
    Arguments paths;
    for (const std::string& object : objects) {
        paths.push_back(fmt::format("{}/{}.o", job.folder, recipe.files.size()));
        recipe.files[paths.back()] = object;
    }
    for (const std::string& input : job.flags.link_inputs) paths.push_back(absolute_path(input));
    return paths;
}

}  // namespace

Arguments host_driver(const Job& job) {
    if (job.compiler.kind == Compiler::Kind::Nvcc) return {nvcc_host_compiler(job.flags)};
    return {job.compiler.path, "--driver-mode=g++", "-Qunused-arguments", "-w"};
}

Recipe small_object_recipe(const Job& job, const std::string& code) {
    const std::string source = job.folder + "/small.c";
    Recipe recipe{.files = {{source, code}}, .output = job.folder + "/small.o"};
    Arguments command = host_driver(job);
    append(command, {"-c", "-x", "c", source, "-o", recipe.output});
    recipe.steps = {{{command}}};
    return recipe;
}

Recipe archive_recipe(const Job& job, const std::vector<std::string>& objects) {
    Recipe recipe{.output = job.folder + "/library.a"};
    Arguments command{find_on_path("ar"), "qcs", recipe.output};
    if (command.front().empty()) throw Failure(Failure::Kind::Usage, "-lib needs `ar`, which is not on PATH");
    append(command, input_files(job, objects, recipe));
    recipe.steps = {{{command}}};
    recipe.list_inputs = [inputs = job.flags.link_inputs](const std::string& /*out*/) { return inputs; };
    return recipe;
}

Recipe link_recipe(const Job& job, const std::vector<std::string>& objects) {
    const Flags& flags = job.flags;
    Recipe recipe;
    recipe.output = job.folder + "/program";
    recipe.search_dirs = flags.library_dirs;
    recipe.list_inputs = static_inputs;

    Arguments command = host_driver(job);
    if (flags.shared) command.emplace_back("-shared");
    append(command, {"-o", recipe.output, "-Wl,--trace"});
    append(command, input_files(job, objects, recipe));
    append(command, flags.host_options);
    for (const std::string& option : flags.linker_options) append(command, {"-Xlinker", option});

    Arguments library_dirs{job.installation.library_dir};
    append(library_dirs, flags.library_dirs);
    for (const std::string& dir : library_dirs) {
        append(command, {"-L", absolute_path(dir), "-Xlinker", "-rpath", "-Xlinker", absolute_path(dir)});
    }
    for (const std::string& library : flags.libraries) {
        if (!is_nvidia_library(library)) command.push_back("-l" + library);
    }
    // Even a program that makes no CUDA call loads the library, and so writes the report that it was asked for.
    append(command, {"-Wl,--no-as-needed", "-lsimt", "-Wl,--as-needed", "-pthread", "-lstdc++", "-lm", "-ldl", "-lrt"});
    // The linker's messages are searched for missing symbols, so they must not be translated.
    recipe.steps = {{{command, {{"LC_ALL", "C"}}}}};
    return recipe;
}

}  // namespace simt::toolchain
