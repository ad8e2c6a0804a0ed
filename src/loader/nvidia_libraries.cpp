#include "loader/nvidia_libraries.hpp"

#include <algorithm>

namespace simt::loader {
namespace {

using enum Treatment;

constexpr NvidiaLibrary kLibraries[] = {
    {"the CUDA runtime API", "cudart", "cuda __cuda", Replaced, kRuntimeLibrary, 801},
    {"cuBLAS", "cublas cublasLt", "cublas", Replaced, "libsimt_cublas.so", 15},
    {"cuFFT", "cufft", "cufft", Replaced, "libsimt_cufft.so", 16},
    {"cuRAND", "curand", "curand", Replaced, "libsimt_curand.so", 204},
    {"NVRTC", "nvrtc", "nvrtc", Wrapped, kRuntimeLibrary},
    {"nvJitLink", "nvJitLink", "nvJitLink __nvJitLink", Wrapped, kRuntimeLibrary},
    {"cuDNN", "cudnn", "cudnn", Refused, nullptr, 3000},
    {"cuSOLVER", "cusolver cusolverMg", "cusolver", Refused, nullptr, 9},
    {"cuSPARSE", "cusparse cusparseLt", "cusparse", Refused, nullptr, 10},
    {"cuTENSOR", "cutensor cutensorMg", "cutensor", Refused, nullptr, 15},
    {"cuDSS", "cudss", "cudss", Refused, nullptr, 4},
    {"NCCL", "nccl", "nccl", Refused, nullptr, 5},
    {"NPP", "nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps", "npp nppi npps", Refused, nullptr,
     -9999},
    {"nvJPEG", "nvjpeg", "nvjpeg", Refused, nullptr, 9},
    // Frameworks probe these as they start, and cope with their errors.
    {"NVML", "nvidia-ml", "nvml", Unlinked, nullptr, 3},
    {"CUPTI", "cupti", "cupti", Unlinked, nullptr, 27},
    {"cuFile", "cufile", "cuFile", Unlinked, nullptr, 5001},
    {"a support library", "cudadevrt culibos nvToolsExt nvtx3interop nvrtc-builtins", "", NotNeeded},
    // The driver comes last, since cuFile's functions have its prefix too.
    {"the CUDA driver API", "cuda", "cu", Replaced, kRuntimeLibrary, 801},
};
static_assert(std::size(kLibraries) <= kMostLibraries);

// std::string_view::substr() can throw, which would make every started program load the C++ library.
std::string_view first(std::string_view text, std::size_t count) { return {text.data(), std::min(count, text.size())}; }

template <class Test>
const NvidiaLibrary* find_library(std::string_view NvidiaLibrary::*list, Test is_match) {
    for (const NvidiaLibrary& library : kLibraries) {
        for (std::string_view words = library.*list; !words.empty();) {
            const std::string_view word = first(words, words.find(' '));
            if (is_match(word)) return &library;
            words.remove_prefix(std::min(word.size() + 1, words.size()));
        }
    }
    return nullptr;
}

bool ends_with_any(std::string_view text, std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return text.ends_with(ending); });
}

}  // namespace

std::span<const NvidiaLibrary> nvidia_libraries() { return kLibraries; }

const NvidiaLibrary* library_named(std::string_view name) {
    const std::string_view shared = first(name, name.find("_static"));
    return find_library(&NvidiaLibrary::names, [&](std::string_view each) { return each == shared; });
}

const NvidiaLibrary* library_of_file(std::string_view path) { return library_named(name_in_path(path)); }

const NvidiaLibrary* library_of_function(std::string_view function) {
    return find_library(&NvidiaLibrary::prefixes, [&](std::string_view prefix) {
        return function.size() > prefix.size() && first(function, prefix.size()) == prefix &&
               function[prefix.size()] >= 'A' && function[prefix.size()] <= 'Z';
    });
}

bool returns_text(std::string_view function) {
    return ends_with_any(function, {"ErrorString", "ErrorName", "StatusString", "StatusName", "GetLastError"});
}

bool needs_no_gpu(std::string_view function) {
    return returns_text(function) || ends_with_any(function, {"Version", "GetProperty"});
}

std::string_view file_name(std::string_view path) {
    path.remove_prefix(path.rfind('/') + 1);
    return path;
}

std::string_view name_in_path(std::string_view path) {
    std::string_view name = file_name(path);
    if (!name.starts_with("lib")) return {};
    name.remove_prefix(3);
    return first(name, name.find('.'));
}

}  // namespace simt::loader
