// NVIDIA's own libraries and headers, which simt either replaces or cannot run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace simt::toolchain {

struct ClosedLibrary {
    std::string_view file_prefix;
    std::string_view symbol_prefix;
    const char* title;
};

// The driver comes last, since its prefixes also fit the others.
inline constexpr ClosedLibrary kClosedLibraries[] = {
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

/// The library's title, and why it is out of reach.
std::string cannot_run(const ClosedLibrary& library);

/// Whether `-lNAME` is one of NVIDIA's. None is linked: a program that does call a closed one hears so from the linker.
bool is_nvidia_library(std::string_view name);

/// Each NAME of a `-lNAME` that only runs on a real GPU.
std::vector<std::string> closed_library_names();

/// Its headers do not compile beside ours.
bool is_toolkit_include_dir(const std::string& dir);

/// Why a built program that needs this shared library cannot run, or empty if the library is no obstacle.
std::string explain_needed_library(std::string_view file_name);

}  // namespace simt::toolchain
