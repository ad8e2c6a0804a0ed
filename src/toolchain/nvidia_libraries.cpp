#include "toolchain/nvidia_libraries.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "support/text.hpp"
#include "toolchain/relocatable.hpp"

namespace simt::toolchain {
namespace {

struct ClosedLibrary {
    std::string_view file_prefix;
    std::string_view symbol_prefix;
    const char* title;
};

// The driver comes last, since its prefixes also fit the others.
constexpr ClosedLibrary kClosedLibraries[] = {
    {"cublas", "cublas", "cuBLAS"},
    {"cufft", "cufft", "cuFFT"},
    {"curand", "curand", "cuRAND's host API"},
    {"cusparse", "cusparse", "cuSPARSE"},
    {"cusolver", "cusolver", "cuSOLVER"},
    {"cudnn", "cudnn", "cuDNN"},
    {"nccl", "nccl", "NCCL"},
    {"nvrtc", "nvrtc", "NVRTC"},
    {"nvjpeg", "nvjpeg", "nvJPEG"},
    {"cutensor", "cutensor", "cuTENSOR"},
    {"nvidia-ml", "nvml", "NVML"},
    {"cuda", "cu", "the CUDA driver API"},
};

constexpr std::string_view kReplacedLibraries[] = {"cudart", "cudadevrt", "culibos", "nvToolsExt", "nvtx3interop"};

constexpr std::string_view kToolkitHeaderPrefixes[] = {"cuda",       "cub/",        "thrust/",  "cooperative_groups",
                                                       "mma.h",      "cuComplex.h", "cublas",   "cufft",
                                                       "curand",     "cusparse",    "cusolver", "cudnn",
                                                       "cupti",      "nccl",        "npp",      "nvtx",
                                                       "nvToolsExt", "nvrtc",       "nvml",     "nv/",
                                                       "crt/",       "sm_",         "texture_", "surface_"};

std::string cannot_run(const ClosedLibrary& library) {
    return concat(library.title, ", which only runs on a real GPU; simt provides the runtime API alone");
}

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

/// `cudaMalloc` is in the API `cuda`; `cudafy` and `curve` are in none.
bool is_in_api(std::string_view symbol, std::string_view prefix) {
    if (symbol.starts_with("__")) symbol.remove_prefix(2);
    return symbol.size() > prefix.size() && symbol.starts_with(prefix) &&
           std::isupper(static_cast<unsigned char>(symbol[prefix.size()])) != 0;
}

std::string explain_symbols(std::string_view messages) {
    std::map<std::string, std::string> symbols_by_cause;
    const auto note = [&](std::string_view symbol, const std::string& cause) {
        std::string& symbols = symbols_by_cause[cause];
        symbols += concat(symbols.empty() ? "" : ", ", symbol);
    };
    for (const std::string_view symbol : names_after(messages,
                                                     {"undefined reference to `", "undefined reference to '",
                                                      "undefined symbol: ", "undefined hidden symbol: "},
                                                     "'\n")) {
        if (symbol.starts_with(kDeviceSymbolPrefix)) {
            note(demangle(std::string(symbol.substr(kDeviceSymbolPrefix.size()))),
                 "used in device code, but defined in no file that was compiled with -dc or -rdc=true");
        }
        // A C++ function of the user's own, whatever its name.
        if (symbol.find('(') != std::string_view::npos) continue;
        const auto* library = std::ranges::find_if(
            kClosedLibraries, [&](const ClosedLibrary& closed) { return is_in_api(symbol, closed.symbol_prefix); });
        std::string cause;
        if (is_in_api(symbol, "cuda")) cause = "part of the CUDA runtime API that simt does not support yet";
        if (library != std::end(kClosedLibraries)) cause = "part of " + cannot_run(*library);
        if (symbol.starts_with("__cudaRegisterLinkedBinary")) {
            cause = "from an object file of nvcc's own -dc; compile that with `simt cc`, or add its -dlink object";
        }
        if (!cause.empty()) note(symbol, cause);
    }
    std::string text;
    for (const auto& [cause, symbols] : symbols_by_cause) text += concat("\n  ", symbols, ": ", cause);
    return text;
}

std::string explain_header(std::string_view header) {
    if (header == "omp.h")
        return "\n  clang needs its own OpenMP library (on Debian or Ubuntu: libomp-NN-dev for clang NN)";
    for (const ClosedLibrary& library : kClosedLibraries) {
        const bool is_for_device = header.starts_with("cuda") || header.starts_with("curand_");
        if (!is_for_device && header.starts_with(library.symbol_prefix) && library.file_prefix != "cuda") {
            return concat("\n  <", header, "> belongs to ", cannot_run(library));
        }
    }
    if (header.starts_with("helper_")) {
        return concat("\n  <", header, "> comes with NVIDIA's samples, not with a compiler: name its folder with -I");
    }
    if (std::ranges::none_of(kToolkitHeaderPrefixes,
                             [&](std::string_view prefix) { return header.starts_with(prefix); })) {
        return "";
    }
    return concat("\n  <", header,
                  "> is a header that only the CUDA toolkit has, and this build uses clang without it: ",
                  "install the toolkit and put its nvcc on PATH");
}

/// A toolkit in a folder that every compiler searches, such as /usr/include, cannot be hidden from clang.
std::string explain_toolkit_in_system_folder(std::string_view messages) {
    if (messages.find("generated when compiling for") == std::string_view::npos) return "";  // Not clang's.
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

bool is_toolkit_include_dir(const std::string& dir) {
    std::error_code error;
    return std::filesystem::exists(dir + "/crt/host_config.h", error);
}

bool is_nvidia_library(std::string_view name) {
    const auto is_variant_of = [&](std::string_view base) {
        const std::string_view rest = name.substr(std::min(base.size(), name.size()));
        return name.starts_with(base) && (rest.empty() || rest == "Lt" || rest.starts_with("_static"));
    };
    return std::ranges::any_of(kReplacedLibraries, is_variant_of) ||
           std::ranges::any_of(kClosedLibraries, is_variant_of, &ClosedLibrary::file_prefix);
}

std::vector<std::string> closed_library_names() {
    std::vector<std::string> names{"cublasLt"};
    for (const ClosedLibrary& library : kClosedLibraries) names.emplace_back(library.file_prefix);
    return names;
}

std::string explain_build_errors(std::string_view messages) {
    std::string text = explain_symbols(messages) + explain_toolkit_in_system_folder(messages);
    if (messages.find("error: reference to __global__ function") != std::string_view::npos)
        text += "\n  a kernel that launches another needs nvcc, and -rdc=true";
    // The first is clang's wording.
    for (const std::string_view header : names_after(messages, {"fatal error: '"}, "'")) text += explain_header(header);
    for (const std::string_view header : names_after(messages, {"fatal error: "}, ":")) {
        if (header.starts_with("helper_")) text += explain_header(header);
    }
    for (const std::string_view name : names_after(messages, {"undeclared identifier '", "unknown type name '"}, "'")) {
        if (is_in_api(name, "cuda")) {
            text += concat("\n  ", name, ": if this is part of the CUDA runtime, simt does not support it yet");
        }
    }
    for (const char* sign : {"texture is not a template", "no template named 'texture'"}) {
        if (messages.find(sign) == std::string_view::npos) continue;
        text += "\n  texture references were removed in CUDA 12, and simt does not support textures";
    }
    if (messages.find("requires separate compilation mode") != std::string_view::npos ||
        messages.find("reference to __global__ function") != std::string_view::npos) {
        text += "\n  simt does not support launching a kernel from device code (dynamic parallelism) yet";
    }
    return text;
}

std::string explain_needed_library(std::string_view file_name) {
    for (const ClosedLibrary& library : kClosedLibraries) {
        if (file_name.starts_with(concat("lib", library.file_prefix, ".so"))) return "it uses " + cannot_run(library);
    }
    return "";
}

}  // namespace simt::toolchain
