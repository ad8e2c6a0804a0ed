// How one file is built, as data: the same value is the cache's key and the builder's orders.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "toolchain/compilers/compilers.hpp"
#include "toolchain/flags/flags.hpp"
#include "toolchain/installation.hpp"

namespace simt::toolchain {

struct Step {
    Command command;
    std::function<void()> finish;  ///< If set, amends what the command wrote.
};

struct Recipe {
    std::map<std::string, std::string> files;  ///< To write first, by path.
    std::vector<Step> steps;
    std::string output;
    Arguments programs;     ///< What the steps' own programs will start.
    Arguments search_dirs;  ///< The user's folders for headers or libraries.
    /// What the steps read, given their stdout.
    std::function<Arguments(const std::string& out)> list_inputs = [](const std::string&) { return Arguments(); };
};

struct Job {
    const Compiler& compiler;
    const Flags& flags;
    const Installation& installation;
    std::string folder;  ///< Plainly named and the job's own.
};

enum class Goal { Object, Ptx, PreprocessedText };

Recipe nvcc_recipe(const Job& job, const Source& source, Goal goal);
Recipe clang_recipe(const Job& job, const Source& source, Goal goal);
/// Links `objects`, given by content, with libsimt.so.
Recipe link_recipe(const Job& job, const std::vector<std::string>& objects);

/// A static library of `objects`, given by content, and of the object files among the inputs.
Recipe archive_recipe(const Job& job, const std::vector<std::string>& objects);
/// An object file from one line of C or none, which no option of the user's affects.
Recipe small_object_recipe(const Job& job, const std::string& code);

// What the recipes share.

/// The start of a command that links as the C++ compiler does.
Arguments host_driver(const Job& job);

/// The C++ compiler that nvcc is to use. Throws a Failure if there is none.
std::string nvcc_host_compiler(const Flags& flags);

/// Sources are compiled by absolute path, so that a report can show their text from any folder.
std::string absolute_path(const std::string& path);

/// What a gcc-like compiler needs in every pass over `source`. The folders of toolkits are left out: each compiler
/// has its own headers, and another release's do not compile beside them.
Arguments preprocessor_options(const Job& job, const Source& source);

/// What it needs for host code.
Arguments host_code_options(const Flags& flags);

Arguments header_search_dirs(const Flags& flags);

}  // namespace simt::toolchain
