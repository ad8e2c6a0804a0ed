// NVIDIA's own libraries and headers, which simt either replaces or cannot run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace simt::toolchain {

/// One of NVIDIA's libraries that only works with a real GPU.
struct GpuOnlyLibrary {
    std::string_view file_prefix;
    std::string_view symbol_prefix;
    const char* title;
};

// The driver comes last, since its prefix `cu` also matches most of the others.
inline constexpr GpuOnlyLibrary kGpuOnlyLibraries[] = {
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

/// A phrase for messages: the library's title, and why simt cannot run it.
std::string cannot_run(const GpuOnlyLibrary& library);

/// Whether `-lNAME` is one of NVIDIA's. None of them is linked, so a call to a GPU-only one is an undefined symbol.
bool is_nvidia_library(std::string_view name);

/// Each NAME of a `-lNAME` that only runs on a real GPU.
std::vector<std::string> gpu_only_library_names();

/// Whether `dir` holds a CUDA toolkit's headers, which do not compile together with simt's.
bool is_toolkit_include_dir(const std::string& dir);

/// Why a built program that needs this shared library cannot run, or empty if the library is no obstacle.
std::string explain_needed_library(std::string_view file_name);

}  // namespace simt::toolchain
