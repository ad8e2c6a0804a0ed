"""Programs that name NVIDIA's libraries, linked in each of the ways that simt offers."""

import os
import shutil
from pathlib import Path

from harness import COMPILER, ROOT, SIMT, CommandTest, main_with_compiler

CMAKE = os.environ["CMAKE"]
PREFIX = Path(SIMT).parents[1]
NVCC = shutil.which("nvcc")
TOOLKIT = Path(NVCC).resolve().parents[1] if NVCC else None

# It calls the libraries that simt replaces. With an argument, it also calls some functions that simt lacks.
PROGRAM = r"""int printf(const char*, ...);
int cuInit(unsigned), cublasCreate_v2(void**), cublasLtCreate(void**), curandGetVersion(int*), cufftGetVersion(int*);
int cublasXtCreate(void**), cusparseCreate(void**), curandGeneratePoisson(void), cufftXtSetCallback(void);
const char* cusparseGetErrorString(int);
int main(int count, char** words) {
    void* handle;
    int version;
    printf("%d\n", cuInit(0) | cublasCreate_v2(&handle) | cublasLtCreate(&handle) | curandGetVersion(&version) |
                       cufftGetVersion(&version));
    if (count > 1) printf("%d %s\n", cublasXtCreate(&handle), cusparseGetErrorString(cusparseCreate(&handle)));
    if (count > 1) printf("%d %d\n", curandGeneratePoisson(), cufftXtSetCallback());
    return 0;
}
"""
LIBRARIES = ["cuda", "cublas", "cublasLt", "curand", "cufft", "cusparse"]

# A cubin has the PTX's text only if NVRTC was wrapped.
NVRTC_PROGRAM = r"""#define _GNU_SOURCE
#include <string.h>
int nvrtcCreateProgram(void**, const char*, const char*, int, void*, void*);
int nvrtcCompileProgram(void*, int, const char**), nvrtcGetCUBIN(void*, char*);
int main(void) {
    static char cubin[1 << 20];
    void* program;
    const char* option = "-arch=sm_90";
    if (nvrtcCreateProgram(&program, "__global__ void k() {}", "k.cu", 0, 0, 0) ||
        nvrtcCompileProgram(program, 1, &option) || nvrtcGetCUBIN(program, cubin))
        return 1;
    return memmem(cubin, sizeof cubin, ".entry", 6) ? 0 : 2;
}
"""

PROJECT = f"""
cmake_minimum_required(VERSION 3.22)
project(user C CXX)
include("{ROOT}/cmake/SimtAddExecutable.cmake")
add_executable(simt::command IMPORTED)
set_target_properties(simt::command PROPERTIES IMPORTED_LOCATION "{SIMT}")
add_library(simt::simt SHARED IMPORTED)
set_target_properties(simt::simt PROPERTIES IMPORTED_LOCATION "{PREFIX}/lib/libsimt.so"
                      INTERFACE_INCLUDE_DIRECTORIES "{ROOT}/include")
add_library(CUDA::cublas_static STATIC IMPORTED)
set_target_properties(CUDA::cublas_static PROPERTIES IMPORTED_LOCATION "${{CMAKE_SOURCE_DIR}}/libcublas_static.a")

add_library(calls STATIC main.c)
target_link_libraries(calls PRIVATE CUDA::cublas_static cuda curand cufft cusparse)
simt_add_executable(program empty.cu)
target_link_libraries(program PRIVATE calls)
"""


class Linking(CommandTest):
    shares_cache = True

    def setUp(self) -> None:
        super().setUp()
        self.write("main.c", PROGRAM)

    def assert_fails_only_if_reached(self, program: str) -> None:
        result = self.start(program)
        self.assertEqual((result.stdout, result.stderr), ("0\n", ""))
        result = self.start(SIMT, "run", program, "--", "all", status=2)
        self.assertEqual(result.stdout, "0\n15 not supported by simt\n204 16\n")
        self.assertIn("cublasXtCreate is not supported: simt has only part of cuBLAS", result.stderr)
        self.assertIn("curandGeneratePoisson is not supported: simt has only part of cuRAND", result.stderr)
        self.assertIn("cufftXtSetCallback is not supported: simt has only part of cuFFT", result.stderr)
        self.assertIn("cusparseCreate is not supported: cuSPARSE only runs on a real GPU", result.stderr)

    def needs_toolkit(self, library: str) -> None:
        if not TOOLKIT or not any(TOOLKIT.glob(f"lib*/lib{library}.so.*")):
            self.skipTest(f"no CUDA toolkit with lib{library} is installed")

    def test_shared_and_static_names(self) -> None:
        self.start(SIMT, "cc", "main.c", *(f"-l{name}" for name in LIBRARIES))
        self.assert_fails_only_if_reached("./a.out")
        self.start(SIMT, "cc", "-lib", "-Xarchive", "-D", "main.c", "-o", "libmain.a")
        self.write("empty.c", "")
        names = ",".join(f"{name}_static" for name in LIBRARIES[1:])
        self.start(SIMT, "cc", "empty.c", "-L.", "-lmain", f"-l{names},culibos", "-Xlinker", "-lcuda")
        self.assert_fails_only_if_reached("./a.out")

    def test_a_function_of_the_users_own_gets_no_stub(self) -> None:
        self.write("own.c", "int cudnnHelper(void) { return 3; }")
        self.write("main.c", "int cudnnHelper(void);\nint main(void) { return cudnnHelper(); }")
        self.start("cc", "-shared", "-fPIC", "own.c", "-o", "libown.so")
        self.start(SIMT, "run", "main.c", "-L.", "-lown", "-lcudnn", status=3)

    def test_a_library_that_was_not_named_is_suggested(self) -> None:
        self.assertRegex(self.start(SIMT, "run", "main.c", status=2).stderr, "cusparseCreate.*: .*link with -lcusparse")

    def test_simt_add_executable(self) -> None:
        self.write("CMakeLists.txt", PROJECT)
        self.write("empty.cu", "")
        self.write("libcublas_static.a", "It is never read.")
        self.start(CMAKE, "-B", "my build", *(["-G", "Ninja"] if COMPILER == "nvcc" and shutil.which("ninja") else []))
        self.start(CMAKE, "--build", "my build")
        self.assert_fails_only_if_reached("my build/program")

    def test_the_host_compiler_with_a_toolkits_folder(self) -> None:
        self.needs_toolkit("cusparse")
        self.start(SIMT, "cc", "--make-toolkit", "cuda")
        options = ("-Lcuda/lib64", f"-Wl,-rpath,{PREFIX}/lib:{self.folder}/cuda/lib64")
        self.start("cc", "main.c", *options, *(f"-l{name}" for name in LIBRARIES))
        self.assert_fails_only_if_reached("./a.out")
        self.needs_toolkit("nvrtc")
        self.write("main.c", NVRTC_PROGRAM)
        self.start("cc", "main.c", *options, "-lnvrtc")
        self.start("./a.out")

    def test_nvrtc_is_wrapped_in_a_program_that_is_started_directly(self) -> None:
        self.needs_toolkit("nvrtc")
        self.write("main.c", NVRTC_PROGRAM)
        self.start(SIMT, "cc", "main.c", "-lnvrtc_static", "-lnvrtc-builtins_static")
        self.start("./a.out")
        self.start(SIMT, "run", "a.out")


if __name__ == "__main__":
    main_with_compiler()
