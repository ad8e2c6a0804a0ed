#include "toolchain/flags/flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "support/failure.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/compilers/nvidia_libraries.hpp"
#include "toolchain/flags/flag_values.hpp"
#include "toolchain/workspace.hpp"

namespace simt::toolchain {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
    return std::find(choices.begin(), choices.end(), text) != choices.end();
}

/// What has been parsed so far, and the flag that is being applied.
struct Parse {
    Flags flags;
    Arguments inputs;
    std::optional<Language> language;
    std::string phase_flag;  ///< The last flag that asks for something other than a program.
    bool forwards_unknown = false;
    int options_files = 0;
    // --use_fast_math sets only the defaults of these options, so an explicit flag wins wherever it appears.
    std::optional<bool> flush_to_zero, precise_division, precise_square_root;

    std::string flag;
    std::string value;

    [[noreturn]] void expected(const char* what) const {
        throw Failure(Failure::Kind::Usage, fmt::format("{}: expected {}, not '{}'", flag, what, value));
    }

    bool is(std::initializer_list<std::string_view> choices) const { return is_one_of(value, choices); }

    bool boolean() const {
        if (!is({"true", "false", "1", "0"})) expected("true or false");
        return is({"true", "1"});
    }
};

void define(Parse& parse) {
    for (const std::string& definition : split_definitions(parse.value)) {
        if (!starts_with_macro_name(definition) || definition.find('\n') != std::string::npos) {
            parse.expected("NAME or NAME=VALUE, on one line");
        }
        const std::size_t equals = definition.find('=');
        parse.flags.macros.push_back(
            {definition.substr(0, equals), equals == std::string::npos ? "1" : definition.substr(equals + 1)});
    }
}

void undefine(Parse& parse) {
    for (const std::string_view name : split(parse.value, ',')) {
        if (!starts_with_macro_name(name) || !is_shell_safe(name)) parse.expected("a macro's name");
        parse.flags.macros.push_back({std::string(name), std::nullopt});
    }
}

void set_standard(Parse& parse) {
    if (parse.is({"c89", "c99", "c11", "c17", "gnu89", "gnu99", "gnu11", "gnu17"})) {
        parse.flags.c_standard = parse.value;
    } else if (parse.is({"c++03", "c++11", "c++14", "c++17", "c++20"})) {
        parse.flags.cxx_standard = parse.value;
    } else if (parse.is({"c++98", "c++0x"})) {
        parse.flags.cxx_standard = parse.value == "c++98" ? "c++03" : "c++11";
    } else {
        parse.expected("c++03, c++11, c++14, c++17 or c++20");
    }
}

void set_optimisation(Parse& parse) {
    if (!parse.is({"0", "1", "2", "3", "4", "s", "g", "fast"})) parse.expected("a level from 0 to 3");
    parse.flags.host_options.push_back("-O" + (parse.value == "4" ? "3" : parse.value));
}

void set_language(Parse& parse) {
    if (!parse.is({"cu", "c++", "c"})) parse.expected("cu, c++ or c");
    parse.language = parse.value == "cu" ? Language::Cuda : parse.value == "c++" ? Language::Cxx : Language::C;
}

// Every architecture gets the same PTX, but a misspelt one should not pass.
void check_architecture(Parse& parse) {
    const auto has = [&](const char* part) { return parse.value.find(part) != std::string::npos; };
    if (!has("sm_") && !has("compute_") && !parse.is({"native", "all", "all-major"})) {
        parse.expected("an architecture such as sm_90");
    }
}

void check_machine(Parse& parse) {
    if (parse.value != "64") parse.expected("64");
}

void set_default_stream(Parse& parse) {
    if (!parse.is({"legacy", "null", "per-thread"})) parse.expected("legacy, null or per-thread");
    parse.flags.per_thread_stream = parse.value == "per-thread";
}

void add_host_options(Parse& parse) {
    // In these options a comma is the host compiler's syntax, not nvcc's list separator.
    const bool own_commas = parse.value.starts_with("-Wl,") || parse.value.starts_with("-fsanitize=");
    append(parse.flags.host_options, split_words(parse.value, own_commas ? " \t" : ", \t"));
}

void pass_to_nvcc(Parse& parse) {
    parse.flags.nvcc_only.push_back(parse.flag);
    if (parse.value.empty()) return;
    for (const std::string_view item : split(parse.value, ',')) {
        if (!is_shell_safe(item)) parse.expected("plain words");
    }
    parse.flags.nvcc_only.push_back(parse.value);
}

template <Phase Wanted>
void set_phase(Parse& parse) {
    parse.flags.phase = Wanted;
    parse.phase_flag = parse.flag;
}

template <bool Relocatable>
void compile_device_code(Parse& parse) {
    set_phase<Phase::Compile>(parse);
    parse.flags.relocatable_device_code = Relocatable;
}

template <bool SkipSystemHeaders, bool WithCompile>
void list_dependencies(Parse& parse) {
    if (!WithCompile) set_phase<Phase::Dependencies>(parse);
    parse.flags.dependencies.skip_system_headers = SkipSystemHeaders;
    parse.flags.dependencies.with_compile = WithCompile;
}

void make_shared_library(Parse& parse) {
    parse.flags.shared = true;
    parse.phase_flag = parse.flag;
}

void parse_arguments(Parse& parse, const Arguments& arguments);

void read_options_files(Parse& parse) {
    constexpr int kMaxFiles = 100;
    Arguments paths;
    add_paths(paths, parse.value);
    for (const std::string& path : paths) {
        if (++parse.options_files > kMaxFiles)
            throw Failure(Failure::Kind::Usage, fmt::format("'{}': options files name each other in a circle", path));
        parse_arguments(parse, split_words(read_file(path), " \t\r\n"));
    }
}

void forward_unknown(Parse& parse) { parse.forwards_unknown = true; }

void ignore(Parse& /*parse*/) {}

void refuse(Parse& parse) {
    throw Failure(
        Failure::Kind::Unsupported,
        fmt::format("{} is not supported: simt builds for 64-bit hosts, with device code as PTX", parse.flag));
}

/// A `Value` is written as `-I dir` or `-I=dir`. An `AttachedValue` may also be written as `-Idir`.
enum class Takes { Nothing, Value, AttachedValue };

struct Row {
    std::string_view long_name;
    std::string_view short_name;
    Takes takes;
    void (*apply)(Parse&);
};

using enum Takes;

constexpr Row kRows[] = {
    {"--output-file", "-o", Value, [](Parse& p) { p.flags.output = p.value; }},
    {"--output-directory", "-odir", Value, [](Parse& p) { p.flags.output_dir = p.value; }},
    {"--options-file", "-optf", Value, read_options_files},
    {"--x", "-x", Value, set_language},

    {"--compile", "-c", Nothing, set_phase<Phase::Compile>},
    {"--device-c", "-dc", Nothing, compile_device_code<true>},
    {"--device-w", "-dw", Nothing, compile_device_code<false>},
    {"--device-link", "-dlink", Nothing, set_phase<Phase::DeviceLink>},
    {"--lib", "-lib", Nothing, set_phase<Phase::Archive>},
    {"--shared", "-shared", Nothing, make_shared_library},
    {"--ptx", "-ptx", Nothing, set_phase<Phase::Ptx>},
    {"--preprocess", "-E", Nothing, set_phase<Phase::Preprocess>},
    {"--version", "-V", Nothing, set_phase<Phase::Version>},
    {"--help", "-h", Nothing, set_phase<Phase::Help>},
    {"--run", "-run", Nothing, [](Parse& p) { p.flags.runs = true; }},
    {"--run-args", "-run-args", Value, [](Parse& p) { append(p.flags.run_arguments, split_words(p.value, ", \t")); }},
    {"--verbose", "-v", Nothing, [](Parse& p) { p.flags.verbose = true; }},

    {"--generate-dependencies", "-M", Nothing, list_dependencies<false, false>},
    {"--generate-nonsystem-dependencies", "-MM", Nothing, list_dependencies<true, false>},
    {"--generate-dependencies-with-compile", "-MD", Nothing, list_dependencies<false, true>},
    {"--generate-nonsystem-dependencies-with-compile", "-MMD", Nothing, list_dependencies<true, true>},
    {"--generate-dependency-targets", "-MP", Nothing, [](Parse& p) { p.flags.dependencies.phony_targets = true; }},
    {"--dependency-output", "-MF", Value, [](Parse& p) { p.flags.dependencies.file = p.value; }},
    {"--dependency-target-name", "-MT", Value, [](Parse& p) { p.flags.dependencies.target = p.value; }},

    {"--define-macro", "-D", AttachedValue, define},
    {"--undefine-macro", "-U", AttachedValue, undefine},
    {"--include-path", "-I", AttachedValue, [](Parse& p) { add_paths(p.flags.include_dirs, p.value); }},
    {"--system-include", "-isystem", Value, [](Parse& p) { add_paths(p.flags.system_include_dirs, p.value); }},
    {"--pre-include", "-include", Value, [](Parse& p) { add_paths(p.flags.pre_includes, p.value); }},
    {"--std", "-std", Value, set_standard},
    {"--disable-warnings", "-w", Nothing, [](Parse& p) { p.flags.no_warnings = true; }},

    {"--device-debug", "-G", Nothing, [](Parse& p) { p.flags.device_debug = true; }},
    {"--use_fast_math", "-use_fast_math", Nothing, [](Parse& p) { p.flags.fast_math = true; }},
    {"--fmad", "-fmad", Value, [](Parse& p) { p.flags.fused_multiply_add = p.boolean(); }},
    {"--ftz", "-ftz", Value, [](Parse& p) { p.flush_to_zero = p.boolean(); }},
    {"--prec-div", "-prec-div", Value, [](Parse& p) { p.precise_division = p.boolean(); }},
    {"--prec-sqrt", "-prec-sqrt", Value, [](Parse& p) { p.precise_square_root = p.boolean(); }},
    {"--relocatable-device-code", "-rdc", Value, [](Parse& p) { p.flags.relocatable_device_code = p.boolean(); }},
    {"--default-stream", "-default-stream", Value, set_default_stream},
    {"--gpu-architecture", "-arch", Value, check_architecture},
    {"--gpu-code", "-code", Value, check_architecture},
    {"--generate-code", "-gencode", Value, check_architecture},
    {"--machine", "-m", Value, check_machine},

    {"--optimize", "-O", AttachedValue, set_optimisation},
    {"--profile", "-pg", Nothing, [](Parse& p) { p.flags.host_options.emplace_back("-pg"); }},
    {"--compiler-bindir", "-ccbin", Value, [](Parse& p) { p.flags.host_compiler = p.value; }},
    {"--compiler-options", "-Xcompiler", Value, add_host_options},
    {"--forward-unknown-to-host-compiler", "-forward-unknown-to-host-compiler", Nothing, forward_unknown},
    {"--forward-unknown-to-host-linker", "-forward-unknown-to-host-linker", Nothing, forward_unknown},
    {"--forward-unknown-opts", "-forward-unknown-opts", Nothing, forward_unknown},
    {"--linker-options", "-Xlinker", Value,
     [](Parse& p) { append(p.flags.linker_options, split_words(p.value, ", \t")); }},
    {"--library-path", "-L", AttachedValue, [](Parse& p) { add_paths(p.flags.library_dirs, p.value); }},
    {"--library", "-l", AttachedValue, [](Parse& p) { append(p.flags.libraries, split_words(p.value, ",")); }},

    // Only nvcc gets these. clang allows such code anyway, or has no such warnings.
    {"--expt-relaxed-constexpr", "-expt-relaxed-constexpr", Nothing, pass_to_nvcc},
    {"--allow-unsupported-compiler", "-allow-unsupported-compiler", Nothing, pass_to_nvcc},
    {"--restrict", "-restrict", Nothing, pass_to_nvcc},
    {"--extra-device-vectorization", "-extra-device-vectorization", Nothing, pass_to_nvcc},
    {"--dopt", "-dopt", Value, pass_to_nvcc},
    {"--ftemplate-depth", "-ftemplate-depth", Value, pass_to_nvcc},
    {"--ftemplate-backtrace-limit", "-ftemplate-backtrace-limit", Value, pass_to_nvcc},
    {"--Werror", "-Werror", Value, pass_to_nvcc},
    {"--Wreorder", "-Wreorder", Nothing, pass_to_nvcc},
    {"--Wdefault-stream-launch", "-Wdefault-stream-launch", Nothing, pass_to_nvcc},
    {"--Wext-lambda-captures-this", "-Wext-lambda-captures-this", Nothing, pass_to_nvcc},
    {"--Wno-deprecated-declarations", "-Wno-deprecated-declarations", Nothing, pass_to_nvcc},
    {"--diag-suppress", "-diag-suppress", Value, pass_to_nvcc},
    {"--diag-warn", "-diag-warn", Value, pass_to_nvcc},
    {"--diag-error", "-diag-error", Value, pass_to_nvcc},
    {"--Xcudafe", "-Xcudafe", Value, ignore},

    // simt always behaves as if these were given.
    {"--debug", "-g", Nothing, ignore},
    {"--generate-line-info", "-lineinfo", Nothing, ignore},
    {"--extended-lambda", "-extended-lambda", Nothing, ignore},
    {"--expt-extended-lambda", "-expt-extended-lambda", Nothing, ignore},
    {"--m64", "-m64", Nothing, ignore},
    {"--link", "-link", Nothing, ignore},

    // These affect only SASS, NVIDIA's runtime library or how nvcc itself runs.
    {"--maxrregcount", "-maxrregcount", Value, ignore},
    {"--ptxas-options", "-Xptxas", Value, ignore},
    {"--nvlink-options", "-Xnvlink", Value, ignore},
    {"--Xfatbin", "-Xfatbin", Value, ignore},
    {"--resource-usage", "-res-usage", Nothing, ignore},
    {"--source-in-ptx", "-src-in-ptx", Nothing, ignore},
    {"--no-compress", "-no-compress", Nothing, ignore},
    {"--Wno-deprecated-gpu-targets", "-Wno-deprecated-gpu-targets", Nothing, ignore},
    {"--cudart", "-cudart", Value, ignore},
    {"--cudadevrt", "-cudadevrt", Value, ignore},
    {"--threads", "-t", Value, ignore},
    {"--split-compile", "-split-compile", Value, ignore},
    {"--Xopencc", "-Xopencc", Value, ignore},
    {"--opencc-options", "-opencc-options", Value, ignore},
    {"--compress-mode", "-compress-mode", Value, ignore},
    {"--dlink-time-opt", "-dlto", Nothing, ignore},
    {"--lto", "-lto", Nothing, ignore},
    {"--no-device-link", "-nodlink", Nothing, ignore},
    {"--keep", "-keep", Nothing, ignore},
    {"--save-temps", "-save-temps", Nothing, ignore},
    {"--keep-dir", "-keep-dir", Value, ignore},
    {"--display-error-number", "-err-no", Nothing, ignore},

    {"--cubin", "-cubin", Nothing, refuse},
    {"--fatbin", "-fatbin", Nothing, refuse},
    {"--dryrun", "-dryrun", Nothing, refuse},
    {"--m32", "-m32", Nothing, refuse},
    {"--device-emulation", "-deviceemu", Nothing, refuse},
};

/// Applies the flag at `arguments[at]`, and returns how many arguments it took.
std::size_t parse_flag(Parse& parse, const Arguments& arguments, std::size_t at) {
    const std::string& argument = arguments[at];
    const std::string name = argument.substr(0, argument.find('='));
    const auto use = [&](const Row& row, std::string_view flag, const std::string& value) {
        parse.flag = flag;
        parse.value = value;
        if (value.empty() && row.takes != Nothing)
            throw Failure(Failure::Kind::Usage, fmt::format("{} needs a value", flag));
        row.apply(parse);
    };
    for (const Row& row : kRows) {
        if (name != row.long_name && name != row.short_name) continue;
        if (row.takes == Nothing && name != argument) throw Failure(Failure::Kind::Usage, name + " takes no value");
        if (row.takes == Nothing || name != argument) {
            use(row, name, argument.substr(std::min(name.size() + 1, argument.size())));
            return 1;
        }
        use(row, name, at + 1 < arguments.size() ? arguments[at + 1] : "");
        return 2;
    }
    for (const Row& row : kRows) {
        if (row.takes != AttachedValue || !argument.starts_with(row.short_name)) continue;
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
    const std::string name = std::filesystem::path(path).filename();
    std::optional<Language> language = parse.language;
    if (is_one_of(extension, {".o", ".obj", ".a", ".so"}) || name.find(".so.") != std::string::npos) {
        if (name.starts_with("lib") && is_nvidia_library(name.substr(3, name.find('.') - 3))) return;
        return parse.flags.link_inputs.push_back(path);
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

void parse_arguments(Parse& parse, const Arguments& arguments) {
    for (std::size_t at = 0; at < arguments.size();) {
        if (arguments[at].starts_with('-')) {
            at += parse_flag(parse, arguments, at);
        } else {
            parse.inputs.push_back(arguments[at++]);
        }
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

Flags parse_nvcc_command(const Arguments& arguments) { return parse_all(arguments).flags; }

Flags parse_flags(const Arguments& arguments) {
    const Parse parse = parse_all(arguments);
    if (!parse.phase_flag.empty()) {
        throw Failure(Failure::Kind::Usage, parse.phase_flag + " makes no program to run: it is a flag for `simt cc`");
    }
    return parse.flags;
}

}  // namespace simt::toolchain
