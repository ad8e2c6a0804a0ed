#include "toolchain/flags/flags.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "support/failure.hpp"
#include "toolchain/compilers/nvidia_libraries.hpp"
#include "toolchain/flags/flag_table.hpp"

namespace simt::toolchain {
namespace {

using namespace flag_table;

/// Applies the flag at `arguments[at]`, and returns how many arguments it took.
std::size_t parse_flag(Parse& parse, const Arguments& arguments, std::size_t at) {
    const std::string& argument = arguments[at];
    const std::string name = argument.substr(0, argument.find('='));
    const auto use = [&](const Row& row, std::string_view flag, const std::string& value) {
        parse.flag = flag;
        parse.value = value;
        if (value.empty() && row.takes != Takes::Nothing)
            throw Failure(Failure::Kind::Usage, fmt::format("{} needs a value", flag));
        row.apply(parse);
    };
    for (const Row& row : rows()) {
        if (name != row.long_name && name != row.short_name) continue;
        if (row.takes == Takes::Nothing && name != argument)
            throw Failure(Failure::Kind::Usage, name + " takes no value");
        if (row.takes == Takes::Nothing || name != argument) {
            use(row, name, argument.substr(std::min(name.size() + 1, argument.size())));
            return 1;
        }
        use(row, name, at + 1 < arguments.size() ? arguments[at + 1] : "");
        return 2;
    }
    for (const Row& row : rows()) {
        if (row.takes != Takes::AttachedValue || !argument.starts_with(row.short_name)) continue;
        use(row, row.short_name, argument.substr(row.short_name.size()));
        return 1;
    }
    if (parse.forwards_unknown) {
        parse.flags.host_options.push_back(argument);
        return 1;
    }
    const bool for_host =
        name == "-pthread" || name.starts_with("-W") || name.starts_with("-f") || name.starts_with("-m");
    throw Failure(Failure::Kind::Usage,
                  fmt::format("unknown option '{}'{}", argument,
                              for_host ? "; if it is the host compiler's, put -Xcompiler before it"
                                       : "; --help lists the options"));
}

void classify_input(Parse& parse, const std::string& path) {
    const std::string extension = std::filesystem::path(path).extension();
    std::optional<Language> language = parse.language;
    if (is_object_or_library(path)) {
        if (!add_nvidia_library_file(parse.flags, path)) parse.flags.link_inputs.push_back(path);
        return;
    }
    if (!language && extension == ".cu") language = Language::Cuda;
    if (!language && is_one_of(extension, {".cpp", ".cc", ".cxx", ".C"})) language = Language::Cxx;
    if (!language && extension == ".c") language = Language::C;
    if (language) {
        parse.flags.sources.push_back({path, *language});
    } else {
        parse.flags.other_inputs.push_back(path);
    }
}

Parse parse_all(const Arguments& arguments) {
    Parse parse;
    parse_arguments(parse, arguments);
    for (const std::string& input : parse.inputs) classify_input(parse, input);
    Flags& flags = parse.flags;
    flags.flush_to_zero = parse.flush_to_zero.value_or(flags.fast_math);
    flags.precise_division = parse.precise_division.value_or(!flags.fast_math);
    flags.precise_square_root = parse.precise_square_root.value_or(!flags.fast_math);
    return parse;
}

}  // namespace

void flag_table::parse_arguments(Parse& parse, const Arguments& arguments) {
    for (std::size_t at = 0; at < arguments.size();) {
        if (arguments[at].starts_with('-')) {
            at += parse_flag(parse, arguments, at);
        } else {
            parse.inputs.push_back(arguments[at++]);
        }
    }
}

bool is_object_or_library(const std::string& path) {
    const std::filesystem::path file = std::filesystem::path(path).filename();
    return is_one_of(file.extension().native(), {".o", ".obj", ".a", ".so"}) ||
           file.native().find(".so.") != std::string::npos;
}

Flags parse_nvcc_command(const Arguments& arguments) { return parse_all(arguments).flags; }

Flags parse_flags(const Arguments& arguments) {
    const Parse parse = parse_all(arguments);
    if (!parse.flags.phase_flag.empty()) {
        throw Failure(Failure::Kind::Usage,
                      parse.flags.phase_flag + " makes no program to run: it is a flag for `simt cc`");
    }
    return parse.flags;
}

}  // namespace simt::toolchain
