#include "toolchain/compilers/relocatable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "support/files.hpp"
#include "support/relocatable.hpp"
#include "support/text.hpp"
#include "toolchain/elf_file.hpp"

namespace simt::toolchain {
namespace {

/// Both compilers call a function with this prefix, and expect the device link step to define it.
constexpr std::string_view kRegistration = "__cudaRegisterLinkedBinary_";

// C code that defines that function, and a host symbol for each device symbol. It calls only functions that NVIDIA's
// runtime has too, so that a Makefile may link the object with -lcudart.
constexpr std::string_view kGlue = R"(
struct Wrapper { int magic, version; const void* image; const char* name; };
void** __cudaRegisterFatBinary(void*);
void __cudaRegisterFatBinaryEnd(void**);
void __cudaUnregisterFatBinary(void**);

#pragma GCC visibility push(hidden)
#define DEFINES(symbol) __attribute__((weak)) const char symbol = 0;
#define NEEDS(symbol) extern const char symbol; __attribute__((used)) static const char* const needs##symbol = &symbol;
#include "symbols.h"

#ifdef REGISTRATION
static struct Wrapper marked;
static void** handle;

__attribute__((weak)) void REGISTRATION(void (*register_symbols)(void**), const struct Wrapper* wrapper) {
    marked = (struct Wrapper){wrapper->magic, 1, wrapper->image, MARK};
    handle = __cudaRegisterFatBinary(&marked);
    register_symbols(handle);
    __cudaRegisterFatBinaryEnd(handle);
}

__attribute__((destructor)) static void unregister(void) {
    if (handle) __cudaUnregisterFatBinary(handle);
}
#endif
)";

bool is_name_part(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '$'; }

std::string_view name_at(std::string_view text) { return {text.begin(), std::ranges::find_if_not(text, is_name_part)}; }

/// The name in a declaration's first line: the first word that is not a directive, a number or in parentheses.
std::string_view declared_name(std::string_view line) {
    int depth = 0;
    for (std::size_t i = 1; i < line.size(); ++i) {
        depth += static_cast<int>(line[i] == '(') - static_cast<int>(line[i] == ')');
        const bool starts_word = is_name_part(line[i]) && !is_name_part(line[i - 1]) && line[i - 1] != '.';
        if (depth == 0 && starts_word && (line[i] < '0' || line[i] > '9')) return name_at(line.substr(i));
    }
    return "";
}

/// Whether the device itself provides the function. The simulator either implements it or names it in an error.
bool is_built_in(std::string_view name) {
    const bool device_runtime = name.starts_with("cuda") && name.size() > 4 && name[4] >= 'A' && name[4] <= 'Z';
    return name.starts_with("__") || device_runtime || name == "vprintf" || name == "malloc" || name == "free";
}

/// The text of the glue's symbols.h. It relies on compilers starting each top-level PTX declaration on a new line.
std::string symbol_table(std::string_view ptx, const ElfFile& object) {
    std::set<std::string_view> defined;
    std::set<std::string_view> needed;
    for (const std::string_view line : split(ptx, '\n')) {
        if (line.starts_with(".extern") && line.find(".shared") == std::string_view::npos) {
            needed.insert(declared_name(line));
        } else if (line.starts_with(".visible") || line.starts_with(".weak") || line.starts_with(".common")) {
            defined.insert(declared_name(line));
        }
    }
    std::string text;
    for (const std::string_view name : defined) text += fmt::format("DEFINES({}{})\n", kDeviceSymbolPrefix, name);
    for (const std::string_view name : needed) {
        if (!defined.contains(name) && !is_built_in(name))
            text += fmt::format("NEEDS({}{})\n", kDeviceSymbolPrefix, name);
    }
    for (const std::string& symbol : object.symbol_names()) {
        if (symbol.starts_with(kRegistration)) text += fmt::format("#define REGISTRATION {}\n", symbol);
    }
    return text;
}

}  // namespace

void complete_relocatable_object(const Job& job, const std::string& ptx_path, Recipe& recipe) {
    const std::string glue = job.folder + "/glue.c";
    const std::string compiled = std::exchange(recipe.output, job.folder + "/complete.o");
    recipe.files[glue] = fmt::format("#define MARK \"{}\"{}", kRelocatableMark, kGlue);
    recipe.steps.back().post_process = [=, symbols = job.folder + "/symbols.h"] {
        replace_file(symbols, symbol_table(read_file(ptx_path),
                                           ElfFile(read_file(compiled), "cannot read the compiler's object file")));
    };
    Arguments command = host_driver(job);
    append(command, {"-r", "-nostdlib", "-no-pie", "-Wl,--build-id=none", "-fPIC", "-w", compiled, "-x", "c", glue,
                     "-o", recipe.output});
    recipe.steps.push_back({{command}});
}

}  // namespace simt::toolchain
