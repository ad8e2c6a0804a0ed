#include "loader/nvidia_libraries.hpp"

#include <gtest/gtest.h>

namespace simt::loader {
namespace {

std::string title(const NvidiaLibrary* library) { return library == nullptr ? "" : library->title; }

TEST(NvidiaLibraries, AreKnownByTheirSharedAndStaticNames) {
    for (const char* name : {"cublas", "cublasLt", "cublas_static", "cublasLt_static"})
        EXPECT_EQ(title(library_named(name)), "cuBLAS") << name;
    EXPECT_EQ(title(library_named("cufft_static_nocallback")), "cuFFT");
    EXPECT_EQ(title(library_named("cudart_static")), "the CUDA runtime API");
    EXPECT_EQ(title(library_of_file("site-packages/nvidia/cu13/lib/libcudnn.so.9")), "cuDNN");
    EXPECT_EQ(title(library_of_file("/a.b/libnppial_static.a")), "NPP");
}

TEST(NvidiaLibraries, AreDistinguishedFromTheUsersOwn) {
    for (const char* name : {"", "m", "curl", "cuda_helpers", "cudnn_wrapper", "_static"})
        EXPECT_EQ(library_named(name), nullptr) << name;
    for (const char* path : {"", "lib", "cublas.so", "libcublas/other.so"})
        EXPECT_EQ(library_of_file(path), nullptr) << path;
    for (const char* function : {"", "cu", "curve", "cudafy", "nppx"})
        EXPECT_EQ(library_of_function(function), nullptr) << function;
}

TEST(NvidiaLibraries, OwnTheFunctionsWithTheirPrefixes) {
    const std::pair<const char*, const char*> cases[] = {
        {"cuInit", "the CUDA driver API"}, {"cuFileRead", "cuFile"},
        {"cublasLtMatmul", "cuBLAS"},      {"__cudaRegisterVar", "the CUDA runtime API"},
        {"nppiAdd_8u_C1RSfs", "NPP"},      {"__nvJitLinkCreate_13_0", "nvJitLink"}};
    for (const auto& [function, library] : cases) EXPECT_EQ(title(library_of_function(function)), library);
}

}  // namespace
}  // namespace simt::loader
