"""simt_add_executable() in a project of its own, against the simt that is already built."""

import os
import shutil
import time
from pathlib import Path

from harness import COMPILER, ROOT, SIMT, CommandTest, main_with_compiler

CMAKE = os.environ["CMAKE"]

PROJECT = f"""
cmake_minimum_required(VERSION 3.22)
project(user CXX)
include("{ROOT}/cmake/SimtAddExecutable.cmake")
add_executable(simt::command IMPORTED)
set_target_properties(simt::command PROPERTIES IMPORTED_LOCATION "{SIMT}")
add_library(simt::simt SHARED IMPORTED)
set_target_properties(simt::simt PROPERTIES IMPORTED_LOCATION "{Path(SIMT).parents[1]}/lib/libsimt.so"
                      INTERFACE_INCLUDE_DIRECTORIES "{ROOT}/include")

add_library(helper helper.cpp)
target_include_directories(helper PUBLIC "some headers")
target_compile_definitions(helper PUBLIC FROM_LIBRARY=2)
simt_add_executable(program main.cu host.cpp OPTIONS -DFROM_OPTIONS=3)
target_link_libraries(program PRIVATE helper)
target_compile_definitions(program PRIVATE [[TEXT="a, b"]])
"""

MAIN = """#include <stdio.h>
#include <helper.h>
__global__ void k(int sum) { printf("%d %d %d %d %s\\n", FROM_HEADER, FROM_LIBRARY, FROM_OPTIONS, sum, TEXT); }
int main() { k<<<1, 1>>>(helper() + host()); return cudaDeviceSynchronize(); }
"""


class Function(CommandTest):
    def test_builds_an_ordinary_target(self) -> None:
        self.write("CMakeLists.txt", PROJECT)
        self.write("main.cu", MAIN)
        self.write("helper.cpp", "int helper() { return 4; }")
        self.write("host.cpp", "#include <cuda_runtime.h>\nint host() { return cudaFree(nullptr); }")
        self.write("some headers/helper.h", "int helper(), host();\n#define FROM_HEADER 1\n")
        # Between them, the two compilers' runs cover both generators.
        generator = "Ninja" if COMPILER == "nvcc" and shutil.which("ninja") else "Unix Makefiles"
        self.start(CMAKE, "-B", "build", "-G", generator)
        self.start(CMAKE, "--build", "build")
        self.assertEqual(self.start("build/program").stdout, "1 2 3 4 a, b\n")
        self.assertNotIn("CUDA object", self.start(CMAKE, "--build", "build").stdout)

        header = self.write("some headers/helper.h", "int helper(), host();\n#define FROM_HEADER 5\n")
        os.utime(header, (time.time() + 2,) * 2)
        self.start(CMAKE, "--build", "build")
        self.assertEqual(self.start(SIMT, "run", "build/program").stdout, "5 2 3 4 a, b\n")


if __name__ == "__main__":
    main_with_compiler()
