"""What a program loads under a verb. Small C libraries play NVIDIA's, and each of their functions returns 77."""

import platform
import re
import unittest

from harness import SIMT, CommandTest

OPEN = r"""#include <dlfcn.h>
#include <stdio.h>
int main(int count, char** words) {
    int answer = 0;
    int (*function)(int*) = dlsym(dlopen(words[1], RTLD_NOW), words[2]);
    int status = function(&answer);
    printf("%d %d\n", status, answer != 0);
}
"""

# As in NVIDIA's runtime, the functions are aligned and one of them calls dlvsym().
STATIC_RUNTIME = """#define _GNU_SOURCE
#include <dlfcn.h>
#pragma GCC visibility push(hidden)
void* __cudaRegisterFatBinary() { return dlvsym(0, "", ""); }
int cudaGetDeviceCount() { return 77; }
int cudaOwnHelper() { return 5; }
#pragma GCC visibility pop
int count_devices(int* count) { return cudaGetDeviceCount(count) + cudaOwnHelper(); }
"""

needs_thunks = unittest.skipUnless(platform.machine() == "x86_64", "only x86-64 hosts have thunks")


class Loading(CommandTest):
    def library(self, soname: str, *functions: str) -> str:
        self.write("library.c", "".join(f"int {name}() {{ return 77; }}\n" for name in functions))
        self.write("library.map", f"{soname} {{ global: *; }};")
        (self.folder / "wheel").mkdir(exist_ok=True)
        path = f"{self.folder}/wheel/{soname}"
        self.start(
            "cc", "-shared", "-fPIC", "library.c", f"-Wl,-soname,{soname},--version-script=library.map", "-o", path
        )
        return path

    def program(self, text: str, *options: str) -> str:
        self.write("main.c", text)
        self.start("cc", "-w", "main.c", *options, "-ldl", f"-Wl,--disable-new-dtags,-rpath,{self.folder}/wheel")
        return "./a.out"

    def test_a_child_that_uses_no_cuda_loads_only_the_loader(self) -> None:
        self.write("script", "#!/bin/sh\ncat /proc/self/maps").chmod(0o755)
        plain, started = (
            set(re.findall(r"/(lib[^/\n]*)$", self.start(*verb, "./script").stdout, re.MULTILINE))
            for verb in ([], [SIMT, "run"])
        )
        self.assertEqual(started - plain, {"libsimt_loader.so"})

    def test_a_library_is_replaced_however_it_is_opened(self) -> None:
        program = self.program(OPEN)
        functions = {
            "libcuda.so.1": "cuDriverGetVersion",
            "libcuda.so": "cuDriverGetVersion",
            "libcudart.so.12": "cudaGetDeviceCount",
            "libcudart.so.13": "cudaGetDeviceCount",
            "libcurand.so.10": "curandGetVersion",
            "libcufft.so.12": "cufftGetVersion",
            "libcublasLt.so.13": "cublasLtCreate",
        }
        for soname, function in functions.items():
            path = self.library(soname, function)
            self.assertEqual(self.start(program, path, function).stdout, "77 0\n")
            for name in (soname, path):
                with self.subTest(name):
                    self.assertEqual(self.start(SIMT, "run", program, "--", name, function).stdout, "0 1\n")

    def test_a_second_library_finds_the_runtime_that_is_loaded_already(self) -> None:
        runtimes = [self.library(f"libcudart.so.{major}", "cudaGetDeviceCount") for major in (12, 13)]
        self.write("plugin.c", "int cudaGetDeviceCount(int*);\nint f(int* n) { return cudaGetDeviceCount(n); }")
        self.start("cc", "-shared", "-fPIC", "plugin.c", runtimes[0], "-o", "plugin.so")
        program = self.program(OPEN, "-Wl,--no-as-needed", runtimes[1])
        self.assertEqual(self.start(SIMT, "run", program, "--", "./plugin.so", "f").stdout, "0 1\n")

    @needs_thunks
    def test_a_function_that_a_replacement_lacks_fails_only_if_it_is_called(self) -> None:
        library = self.library("libcublas.so.13", "cublasCreate_v2", "cublasOfTomorrow")
        text = """int main(int count) {
            void* handle;
            printf("%d\\n", count > 1 ? cublasOfTomorrow() : cublasCreate_v2(&handle));
        }"""
        for options in (["-Wl,-z,lazy"], ["-Wl,-z,now", "-fno-plt"], ["-no-pie", "-fno-pie"]):
            with self.subTest(options):
                program = self.program(f"int printf(), cublasOfTomorrow(), cublasCreate_v2();{text}", library, *options)
                self.assertEqual(self.start(SIMT, "run", program).stdout, "0\n")
                result = self.start(SIMT, "run", program, "--", "call", status=2)
                self.assertEqual(result.stdout, "15\n")  # CUBLAS_STATUS_NOT_SUPPORTED
                self.assertIn("cublasOfTomorrow is not supported: simt has only part of cuBLAS", result.stderr)

    @needs_thunks
    def test_a_closed_library_tells_its_version_and_refuses_the_rest(self) -> None:
        library, program = self.library("libcudnn.so.9", "cudnnGetVersion", "cudnnCreate"), self.program(OPEN)
        self.assertEqual(self.start(SIMT, "run", program, "--", library, "cudnnGetVersion").stdout, "77 0\n")
        result = self.start(SIMT, "run", program, "--", library, "cudnnCreate", status=2)
        self.assertEqual(result.stdout, "3000 0\n")  # CUDNN_STATUS_NOT_SUPPORTED
        self.assertIn("cudnnCreate is not supported: cuDNN only runs on a real GPU", result.stderr)

    @needs_thunks
    def test_the_first_call_of_a_thunk_keeps_every_argument(self) -> None:
        types = ["long"] * 8 + ["double"] * 9
        parameters = ", ".join(f"{kind} a{i}" for i, kind in enumerate(types))
        total = " + ".join(f"a{i} * {i + 1}" for i in range(len(types)))
        self.write("nvrtc.c", f"double nvrtcOfTomorrow({parameters}) {{ return {total}; }}")
        self.start("cc", "-shared", "-fPIC", "nvrtc.c", "-o", "libnvrtc.so.13")
        arguments = ", ".join(str(i * i) for i in range(len(types)))
        text = f"int printf(); double nvrtcOfTomorrow({parameters});\n"
        text += f'int main() {{ printf("%g", nvrtcOfTomorrow({arguments})); }}'
        result = self.start(SIMT, "run", self.program(text, "./libnvrtc.so.13"))
        self.assertEqual(int(result.stdout), sum(i * i * (i + 1) for i in range(len(types))))

    @needs_thunks
    def test_a_static_runtime_in_a_shared_library_is_bypassed(self) -> None:
        self.write("module.c", STATIC_RUNTIME)
        self.start("cc", "-w", "-shared", "-fPIC", "-falign-functions=16", "module.c", "-ldl", "-o", "module.so")
        arguments = (self.program(OPEN), "--", "./module.so", "count_devices")
        self.assertEqual(self.start(SIMT, "run", *arguments).stdout, "5 1\n")

    def test_libraries_with_static_thread_local_storage_still_load(self) -> None:
        # Allocators such as jemalloc have this much, and ThreadSanitizer has far more.
        for name, size in (("liballocator.so", 3000), ("libtsan.so.99", 800000)):
            self.write("tls.c", f"__thread char bytes[{size}];\nint f() {{ return bytes[1]; }}")
            self.start("cc", "-shared", "-fPIC", "-ftls-model=initial-exec", "tls.c", f"-Wl,-soname,{name}", "-o", name)
            program = self.program("int f();\nint main() { return f() + 3; }", name, "-Wl,-rpath,$ORIGIN")
            self.start(SIMT, "run", program, status=3)


if __name__ == "__main__":
    unittest.main()
