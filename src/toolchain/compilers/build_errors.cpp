#include "toolchain/compilers/build_errors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "support/text.hpp"
#include "toolchain/compilers/nvidia_libraries.hpp"
#include "toolchain/compilers/relocatable.hpp"

namespace simt::toolchain {
namespace {

constexpr std::string_view kToolkitHeaderPrefixes[] = {"cuda",       "cub/",        "thrust/",  "cooperative_groups",
                                                       "mma.h",      "cuComplex.h", "cublas",   "cufft",
                                                       "curand",     "cusparse",    "cusolver", "cudnn",
                                                       "cupti",      "nccl",        "npp",      "nvtx",
                                                       "nvToolsExt", "nvrtc",       "nvml",     "nv/",
                                                       "crt/",       "sm_",         "texture_", "surface_"};

/// Each name that follows one of `markers`, up to one of the characters `ends`.
std::set<std::string_view> names_after(std::string_view text, std::initializer_list<std::string_view> markers,
                                       std::string_view ends) {
    std::set<std::string_view> names;
    for (const std::string_view marker : markers) {
        for (std::size_t at = text.find(marker); at != std::string_view::npos; at = text.find(marker, at + 1)) {
            const std::size_t start = at + marker.size();
            names.insert(text.substr(start, text.find_first_of(ends, start) - start));
        }
    }
    return names;
}

/// Whether `symbol` belongs to the API with this prefix. `cudaMalloc` belongs to `cuda`; `cudafy` and `curve` do not
/// belong to `cuda` or `cu`.
bool is_in_api(std::string_view symbol, std::string_view prefix) {
    if (symbol.starts_with("__")) symbol.remove_prefix(2);
    return symbol.size() > prefix.size() && symbol.starts_with(prefix) &&
           std::isupper(static_cast<unsigned char>(symbol[prefix.size()])) != 0;
}

std::string explain_undefined_function(const loader::NvidiaLibrary& library) {
    if (library.treatment == loader::Treatment::Replaced && !library.lacks_functions())
        return fmt::format("part of {} that simt does not support yet", library.title);
    return fmt::format("part of {}, so link with -l{}", library.title, split(library.names, ' ').front());
}

std::string explain_symbols(std::string_view messages) {
    std::map<std::string, std::string> symbols_by_cause;
    const auto add = [&](std::string_view symbol, const std::string& cause) {
        std::string& symbols = symbols_by_cause[cause];
        symbols += fmt::format("{}{}", symbols.empty() ? "" : ", ", symbol);
    };
    for (const std::string_view symbol : names_after(messages,
                                                     {"undefined reference to `", "undefined reference to '",
                                                      "undefined symbol: ", "undefined hidden symbol: "},
                                                     "'\n")) {
        if (symbol.starts_with(kDeviceSymbolPrefix)) {
            add(demangle(std::string(symbol.substr(kDeviceSymbolPrefix.size()))),
                "used in device code, but defined in no file that was compiled with -dc or -rdc=true");
        }
        // A symbol with parameters is the user's own C++ function, whatever its name: NVIDIA's have C linkage.
        if (symbol.find('(') != std::string_view::npos) continue;
        const loader::NvidiaLibrary* const library = loader::library_of_function(symbol);
        std::string cause = library == nullptr ? "" : explain_undefined_function(*library);
        if (symbol.starts_with("__cudaRegisterLinkedBinary")) {
            cause = "from an object file of nvcc's own -dc; compile that with `simt cc`, or add its -dlink object";
        }
        if (!cause.empty()) add(symbol, cause);
    }
    std::string text;
    for (const auto& [cause, symbols] : symbols_by_cause) text += fmt::format("\n  {}: {}", symbols, cause);
    return text;
}

std::string explain_header(std::string_view header) {
    if (header == "omp.h")
        return "\n  clang needs its own OpenMP library (on Debian or Ubuntu: libomp-NN-dev for clang NN)";
    if (header.starts_with("helper_")) {
        return fmt::format("\n  <{}> comes with NVIDIA's samples, not with a compiler: name its folder with -I",
                           header);
    }
    if (std::ranges::none_of(kToolkitHeaderPrefixes,
                             [&](std::string_view prefix) { return header.starts_with(prefix); })) {
        return "";
    }
    return fmt::format(
        "\n  <{}> is a header that only the CUDA toolkit has, and this build uses clang without it: install the "
        "toolkit and put its nvcc on PATH; if the header is your own, name its folder with -I",
        header);
}

/// A toolkit in a folder that every compiler searches, such as /usr/include, cannot be hidden from clang.
std::string explain_toolkit_in_system_folder(std::string_view messages) {
    // Only clang prints this phrase.
    if (messages.find("generated when compiling for") == std::string_view::npos) return "";
    for (const std::string_view line : split(messages, '\n')) {
        if (!line.starts_with('/') && !line.starts_with("In file included from /")) continue;
        const std::string_view path = line.substr(0, line.find(':')).substr(line.find('/'));
        for (std::size_t slash = 0; slash != std::string_view::npos; slash = path.find('/', slash + 1)) {
            if (!is_toolkit_include_dir(std::string(path.substr(0, slash)))) continue;
            if (std::string text = explain_header(path.substr(slash + 1)); !text.empty()) return text;
        }
    }
    return "";
}

}  // namespace

std::string explain_build_errors(std::string_view messages) {
    std::string text = explain_symbols(messages) + explain_toolkit_in_system_folder(messages);
    const auto says = [&](std::string_view sign) { return messages.find(sign) != std::string_view::npos; };
    for (const std::string_view name : names_after(messages, {"cannot find -l"}, ":\n")) {
        if (const loader::NvidiaLibrary* library = loader::library_named(name))
            text += fmt::format("\n  {} comes with the CUDA toolkit: put its nvcc on PATH, or name its folder with -L",
                                library->title);
    }
    if (says("error: reference to __global__ function") || says("requires separate compilation mode"))
        text += "\n  a kernel that launches another needs nvcc, and -rdc=true";
    if (says("calling a constexpr __host__ function(\"operator()\") from a __global__ function(\"run_lambda\")"))
        text += "\n  a kernel's lambda needs __device__ after its []";
    for (const char* sign : {"unknown type name '__global__'", "__global__' does not name a type",
                             "__global__\u2019 does not name a type"}) {
        if (says(sign)) return text + "\n  a file with kernels must be named .cu, or come after -x cu";
    }
    // clang quotes the name of a missing header, and gcc does not.
    for (const std::string_view header : names_after(messages, {"fatal error: '"}, "'")) text += explain_header(header);
    for (const std::string_view header : names_after(messages, {"fatal error: "}, ":")) {
        if (header.starts_with("helper_")) text += explain_header(header);
    }
    for (const std::string_view name : names_after(messages, {"undeclared identifier '", "unknown type name '"}, "'")) {
        if (is_in_api(name, "cuda")) {
            text += fmt::format("\n  {}: if this is part of the CUDA runtime, simt does not support it yet", name);
        }
    }
    if (says("in namespace 'cooperative_groups'") && says("generated when compiling for"))
        text += "\n  without the CUDA toolkit, simt has only part of cooperative groups; the rest needs nvcc";
    if (says("texture is not a template") || says("no template named 'texture'"))
        text += "\n  texture references were removed in CUDA 12; use a texture object";
    return text;
}

}  // namespace simt::toolchain
