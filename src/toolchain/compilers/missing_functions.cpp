#include "toolchain/compilers/missing_functions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "loader/mapped_elf.hpp"
#include "support/failure.hpp"
#include "support/text.hpp"
#include "toolchain/compilers/nvidia_libraries.hpp"

namespace simt::toolchain {
namespace {

using Names = std::set<std::string, std::less<>>;

Names exported_functions(const std::string& path) {
    const loader::MappedElf file(path.c_str());
    const loader::SymbolTable table = file.symbols(SHT_DYNSYM);
    Names names;
    for (const Elf64_Sym& symbol : table.symbols) {
        if (loader::defines_function(symbol)) names.emplace(table.name(symbol));
    }
    return names;
}

/// The symbols that the objects and libraries use and do not define.
Names undefined_symbols(const Arguments& files) {
    Arguments command{find_on_path("nm"), "--extern-only", "--portability", "--"};
    if (command.front().empty()) throw Failure(Failure::Kind::Usage, "linking needs `nm`, which is not on PATH");
    append(command, files);
    // nm skips a file that it cannot read, which the linker then reports.
    const std::string listing = run_tool({command}).out;
    Names used;
    Names defined;
    for (const std::string_view line : split(listing, '\n')) {
        const std::vector<std::string_view> words = split(line, ' ');
        if (words.size() >= 2 && words[1] != "w") (words[1] == "U" ? used : defined).emplace(words[0]);
    }
    for (const std::string& file : files) defined.merge(exported_functions(file));
    std::erase_if(used, [&](const std::string& name) { return defined.contains(name); });
    return used;
}

/// The files of the user's own `-l` libraries.
Arguments own_libraries(const Flags& flags) {
    Arguments files;
    for (const std::string& name : flags.libraries) {
        if (loader::library_named(name) != nullptr) continue;
        for (const std::string& dir : flags.library_dirs) {
            for (const char* extension : {"so", "a"}) {
                const std::string path = fmt::format("{}/lib{}.{}", dir, name, extension);
                if (std::error_code error; std::filesystem::exists(path, error)) files.push_back(path);
            }
        }
    }
    return files;
}

/// The stubs for those of `names` that belong to `library`, and that simt does not define.
std::string stubs(const Names& names, const loader::NvidiaLibrary& library, const Installation& installation) {
    const Names implemented = exported_functions(replacement_path(library, installation));
    std::string code = "long simt_missing_function(const char* name);\n";
    for (const std::string& name : names) {
        const bool is_identifier =
            std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) || c == '_'; });
        if (!is_identifier || loader::library_of_function(name) != &library || implemented.contains(name)) continue;
        code +=
            fmt::format("__attribute__((weak)) long {0}(void) {{ return simt_missing_function(\"{0}\"); }}\n", name);
    }
    return code;
}

std::set<const loader::NvidiaLibrary*> incomplete_libraries(const Flags& flags) {
    std::set<const loader::NvidiaLibrary*> libraries;
    for (const std::string& name : flags.libraries) {
        const loader::NvidiaLibrary* const library = loader::library_named(name);
        if (library != nullptr && library->lacks_functions()) libraries.insert(library);
    }
    return libraries;
}

}  // namespace

bool may_need_stubs(const Flags& flags) { return !incomplete_libraries(flags).empty(); }

std::string stubs_for_program(const Arguments& objects, const Flags& flags, const Installation& installation) {
    Arguments files = objects;
    append(files, own_libraries(flags));
    const Names undefined = undefined_symbols(files);
    std::string code;
    for (const loader::NvidiaLibrary* library : incomplete_libraries(flags))
        code += stubs(undefined, *library, installation);
    return code;
}

std::string stubs_for_library(const std::string& path, const Installation& installation) {
    return stubs(exported_functions(path), *loader::library_of_file(path), installation);
}

}  // namespace simt::toolchain
