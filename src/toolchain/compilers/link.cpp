// The recipes that link a program or make a static library.
#include <fmt/core.h>

#include <filesystem>

#include "support/failure.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/compilers/missing_functions.hpp"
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

/// Adds the step that compiles the stubs which `inputs` need, and returns the path of their object file.
std::string add_stubs(const Job& job, const Arguments& inputs, Recipe& recipe) {
    const std::string source = job.folder + "/stubs.c";
    std::string object = job.folder + "/stubs.o";
    recipe.prepare = [=] { replace_file(source, stubs_for_program(inputs, job.flags, job.installation)); };
    recipe.steps.push_back({{compile_c_command(host_driver(job), source, object)}});
    // The stubs depend on which functions simt's libraries define.
    for (const loader::NvidiaLibrary& library : loader::nvidia_libraries()) {
        if (const std::string path = replacement_path(library, job.installation); !path.empty())
            recipe.programs.push_back(path);
    }
    return object;
}

}  // namespace

Arguments host_driver(const Job& job) {
    if (job.compiler.kind == Compiler::Kind::Nvcc) return {nvcc_host_compiler(job.flags)};
    return {job.compiler.path, "--driver-mode=g++", "-Qunused-arguments", "-w"};
}

Arguments compile_c_command(Arguments driver, const std::string& source, const std::string& object) {
    append(driver, {"-c", "-fPIC", "-x", "c", source, "-o", object});
    return driver;
}

Recipe small_object_recipe(const Job& job, const std::string& code) {
    const std::string source = job.folder + "/small.c";
    Recipe recipe{.files = {{source, code}}, .output = job.folder + "/small.o"};
    recipe.steps = {{{compile_c_command(host_driver(job), source, recipe.output)}}};
    return recipe;
}

Recipe loader_library_recipe(const Job& job) {
    Recipe recipe{.output = job.folder + "/library.so"};
    Arguments command = host_driver(job);
    append(command, {"-shared", "-nostdlib", "-x", "c", "/dev/null", "-o", recipe.output});
    append(command, loader_options(job.installation));
    recipe.steps = {{{command}}};
    return recipe;
}

Recipe archive_recipe(const Job& job, const std::vector<std::string>& objects) {
    Recipe recipe{.output = job.folder + "/library.a"};
    const std::string& archiver = job.flags.archiver;
    Arguments command{archiver.find('/') == std::string::npos ? find_on_path(archiver) : absolute_path(archiver)};
    if (command.front().empty())
        throw Failure(Failure::Kind::Usage, fmt::format("-lib needs `{}`, which is not on PATH", archiver));
    append(command, job.flags.archiver_options);
    append(command, {"-qcs", recipe.output});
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
    const Arguments inputs = input_files(job, objects, recipe);
    append(command, inputs);
    // The stubs' folder serves a -lcudart that reaches the linker through -Xlinker or -Xcompiler.
    append(command, {"-L", job.installation.forwarder_dir() + "/stubs"});
    append(command, flags.host_options);
    for (const std::string& option : flags.linker_options) append(command, {"-Xlinker", option});

    Arguments library_dirs{job.installation.library_dir};
    append(library_dirs, flags.library_dirs);
    for (const std::string& dir : library_dirs) {
        append(command, {"-L", absolute_path(dir), "-Xlinker", "-rpath", "-Xlinker", absolute_path(dir)});
    }
    for (const std::string& dir : toolkit_library_dirs(job.compiler.path)) append(command, {"-L", dir});
    for (const std::string& library : flags.libraries) {
        if (loader::library_named(library) == nullptr) command.push_back("-l" + library);
    }
    if (may_need_stubs(flags)) command.push_back(add_stubs(job, inputs, recipe));
    append(command, nvidia_link_options(flags, job.installation, job.compiler.path));
    // Even a program that makes no CUDA call loads the library, and so writes the report that it was asked for.
    append(command, {"-Wl,--no-as-needed", "-lsimt", "-Wl,--as-needed", "-pthread", "-lstdc++", "-lm", "-ldl", "-lrt"});
    // The linker's messages are searched for missing symbols, so they must not be translated.
    recipe.steps.push_back({{command, {{"LC_ALL", "C"}}}});
    return recipe;
}

}  // namespace simt::toolchain
