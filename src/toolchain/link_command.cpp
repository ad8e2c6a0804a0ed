#include "toolchain/link_command.hpp"

#include <span>

#include "support/files.hpp"
#include "toolchain/compilers/missing_functions.hpp"
#include "toolchain/compilers/nvidia_libraries.hpp"
#include "toolchain/compilers/recipe.hpp"
#include "toolchain/workspace.hpp"

namespace simt::toolchain {

ExitStatus run_link_command(const Arguments& command, const Installation& installation) {
    const std::string& name = command.front();
    const std::string driver = name.find('/') == std::string::npos ? find_on_path(name) : name;
    Flags flags;
    Arguments link{driver};
    for (const std::string& argument : std::span(command).subspan(1)) {
        if (argument.starts_with("-l")) {
            flags.libraries.push_back(argument.substr(2));
            if (loader::library_named(flags.libraries.back()) != nullptr) continue;
        } else if (argument.starts_with("-L")) {
            flags.library_dirs.push_back(argument.substr(2));
        } else if (!argument.starts_with('-') && is_object_or_library(argument)) {
            if (add_nvidia_library_file(flags, argument)) continue;
            flags.link_inputs.push_back(argument);
        }
        link.push_back(argument);
    }

    const Workspace workspace;
    if (may_need_stubs(flags)) {
        const std::string source = workspace.path() + "/stubs.c";
        link.push_back(workspace.path() + "/stubs.o");
        replace_file(source, stubs_for_program(flags.link_inputs, flags, installation));
        const ExitStatus status = run_attached({compile_c_command({driver}, source, link.back())});
        if (status.code != 0 || status.signal != 0) return status;
    }
    append(link, nvidia_link_options(flags, installation, driver));
    // A linker that omits unused libraries may have passed this one before it saw the stubs.
    link.push_back(installation.library());
    return run_attached({link});
}

}  // namespace simt::toolchain
