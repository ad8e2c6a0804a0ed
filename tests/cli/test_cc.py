"""`simt cc` in the builds of people who wrote them for nvcc."""

import os
import re
import shutil

from harness import COMPILER, PROGRAMS, ROOT, SIMT, CommandTest, main_with_compiler

CMAKE = os.environ["CMAKE"]
CTEST = os.path.join(os.path.dirname(CMAKE), "ctest")
PROJECTS = ROOT / "tests" / "cli" / "projects"
TOOLCHAIN = os.path.join(os.path.dirname(SIMT), "..", "share", "simt", "toolchain.cmake")


class OwnBuilds(CommandTest):
    def test_a_makefile_with_device_linking(self) -> None:
        shutil.copytree(PROJECTS / "linking", self.folder, dirs_exist_ok=True)
        self.start("make", f"NVCC='{SIMT}' cc")
        self.assertEqual(self.start("./program").stdout, "area 4\nmeasured 193\n1 call\n")
        self.assertIn("// the stray store", self.start("./program", "stray").stderr)
        self.assertRegex((self.folder / "main.d").read_text(), r"^main.o: \\\n  main.cu \\\n  \S*/shapes.cuh\n")

        message = self.start(SIMT, "cc", "main.o", status=1).stderr
        self.assertRegex(message, r"area\(int\).*defined in no file")

        # The same again with a toolkit's folder, and the host compiler as the linker.
        self.start(SIMT, "cc", "--make-toolkit", "cuda")
        self.start("c++", "main.o", "libshapes.a", "-Lcuda/lib64", "-lcudart", "-o", "by_hand")
        self.assertIn("measured 193", self.start(SIMT, "run", "by_hand").stdout)
        path = f"{self.folder}/cuda/bin:{os.environ['PATH']}"
        self.start("make", "-B", PATH=path)
        self.assertIn("measured 193", self.start(SIMT, "run", "main.o", "shapes.o", PATH=path).stdout)
        self.assertIn("not a toolkit", self.start(SIMT, "cc", "--make-toolkit", ".", status=2).stderr)

    def test_a_cmake_project_with_a_passing_and_a_faulting_test(self) -> None:
        # Between them, the two compilers' runs cover both generators.
        generator = "Ninja" if COMPILER == "nvcc" and shutil.which("ninja") else "Unix Makefiles"
        self.start(CMAKE, "-S", PROJECTS / "cmake", "-B", "my build", "-G", generator, "--toolchain", TOOLCHAIN)
        self.start(CMAKE, "--build", "my build")
        self.start("my build/tests/fill", "two words")
        summary = self.start(CTEST, "-j2", status=8, cwd=self.folder / "my build").stdout
        self.assertRegex(summary, r"passes \.+ +Passed")
        self.assertRegex(summary, r"faults \.+\*+Failed")

        passes, faults = (self.report(f"my build/simt-reports/{name}.json") for name in ("passes", "faults"))
        self.assertEqual(([launch["block"][0] for launch in passes["launches"]], passes["findings"]), ([32], []))
        self.assertEqual([finding["kind"] for finding in faults["findings"]], ["invalid-pointer"])
        self.assertTrue(faults["findings"][0]["locations"][0]["file"].endswith("store.cu"))

    def test_a_program_in_the_style_of_2014(self) -> None:
        self.start(SIMT, "cc", "-arch=sm_20", "-m64", "-O3", PROGRAMS / "course_2014.cu", "-lnvToolsExt")
        total = sum(range(1024))
        result = self.start("./a.out")
        self.assertEqual(result.stdout, f"1 1 1 1 132\naa 1 0 3 4 7\n{total} {total} cudaSuccess\n")
        self.assertEqual(result.stderr, "")

    def test_host_files_libraries_and_openmp(self) -> None:
        self.write(
            "count.c", "#include <cuda_runtime_api.h>\nint wait_for_device(void) { return cudaThreadSynchronize(); }"
        )
        self.write("main.c", "#include <omp.h>\nint wait_for_device(void);\n" + OPENMP_MAIN)
        self.start(SIMT, "cc", "-shared", "-Xcompiler", "-fPIC", "count.c", "-o", "libcount.so")
        if COMPILER == "clang":
            self.skipTest("clang's OpenMP is a package of its own")
        self.start(SIMT, "cc", "-Xcompiler", "-fopenmp", "main.c", "-L.", "-lcount", "-run", status=3)

    def test_a_library_can_be_loaded_and_unloaded_again_and_again(self) -> None:
        self.start(SIMT, "cc", "-shared", "-Xcompiler", "-fPIC", PROGRAMS / "plugin.cu", "-o", "plugin.so")
        self.write("main.cpp", PLUGIN_MAIN)
        self.start("c++", "main.cpp", "-ldl", "-o", "host")
        result = self.start("./host", SIMT_MODE="trace")
        self.assertEqual(result.stdout, "496\n" * 3)
        self.assertIn("kernel add_lanes (3 launches", result.stderr)

    def test_every_flag_of_nvccs_help_is_known(self) -> None:
        if COMPILER != "nvcc":
            self.skipTest("the list of flags is nvcc's")
        rows = re.findall(r"^(--\S+) +([^\s(-]\S*)?.*?\(?(-[\w-]+)\)? *$", self.start("nvcc", "--help").stdout, re.M)
        self.assertGreater(len(rows), 100)
        for long_name, placeholder, short_name in rows:
            value = placeholder or short_name == "-MF"  # The help leaves out this flag's value.
            for name in (long_name, short_name.replace("--", "-")):
                # Neither form is valid, so simt stops at once, and says whether the flag takes a value.
                message = self.start(SIMT, "cc", name if value else f"{name}=1", status=2).stderr
                self.assertIn(f"{name} {'needs a' if value else 'takes no'} value", message)

    def test_a_cubin_is_ptx_that_the_driver_api_loads(self) -> None:
        self.write("k.cu", 'extern "C" __global__ void k() {}')
        self.write("main.c", CUBIN_MAIN)
        self.start(SIMT, "cc", "-cubin", "-arch=sm_90", "k.cu")
        self.start(SIMT, "run", "main.c", "-lcuda")

    def test_mistakes_lose_nothing(self) -> None:
        source = self.write("a.c", "int main() { return oops; }")
        self.assertIn("oops", self.start(SIMT, "cc", "-c", "a.c", status=1).stderr)
        self.assertIn("is an input", self.start(SIMT, "cc", "a.c", "-o", "a.c", status=2).stderr)
        self.assertIn("one file", self.start(SIMT, "cc", "-c", "a.c", "a.c", "-o", "a.o", status=2).stderr)
        self.assertIn("no such file", self.start(SIMT, "cc", "b.cu", status=2).stderr)
        self.assertEqual(list(self.folder.iterdir()), [source])


PLUGIN_MAIN = """#include <dlfcn.h>
#include <cstdio>
int main() {
    for (int i = 0; i < 3; ++i) {
        void* plugin = dlopen("./plugin.so", RTLD_NOW);
        std::printf("%u\\n", reinterpret_cast<unsigned (*)()>(dlsym(plugin, "sum_of_lanes"))());
        dlclose(plugin);
    }
}
"""

CUBIN_MAIN = """#include <cuda.h>
int main() {
    CUcontext context;
    CUmodule module;
    CUfunction kernel;
    return cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
           cuModuleLoad(&module, "k.cubin") || cuModuleGetFunction(&kernel, module, "k");
}
"""

OPENMP_MAIN = """int main() {
    int threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : threads)
    threads += 1 + wait_for_device();
    return threads;
}
"""

if __name__ == "__main__":
    main_with_compiler()
