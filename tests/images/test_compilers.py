"""NVIDIA's NVRTC, nvJitLink and ptxas, wrapped so that their cubins carry PTX with source lines."""

import shutil
import sys
from pathlib import Path

from harness import SIMT, CommandTest, main_with_compiler

CLIENT = Path(__file__).with_name("client.py")
OVERRUN = 'extern "C" __global__ void k(int* p) {\n    p[1] = 7;  // é, one past the end\n}\n'
QUOTED = r"(?s)kernel\.cu:2: error: .*p\[1\] = 7;  // é, one past the end"


class Compilers(CommandTest):
    def setUp(self):
        super().setUp()
        self.toolkit = Path(shutil.which("nvcc")).resolve().parent.parent

    def library(self, name):
        return next(self.toolkit.glob(f"lib*/{name}"), None) or self.skipTest(f"the toolkit has no {name}")

    def client(self, verb, *arguments, status=0):
        paths = {"NVRTC": str(self.library("libnvrtc.so")), "NVJITLINK": str(self.library("libnvJitLink.so"))}
        return self.start(SIMT, verb, sys.executable, "--", "-S", CLIENT, *arguments, status=status, **paths)

    def test_a_finding_quotes_a_source_that_is_gone(self):
        deleted = self.folder / "kernel.cu"
        for output, name in (("PTX", "kernel.cu"), ("LTOIR", "in memory/kernel.cu"), ("CUBIN", deleted)):
            with self.subTest(output):
                result = self.client("check", "run_source", self.write("kernel.cu", OVERRUN), name, output, status=1)
                self.assertRegex(result.stderr, QUOTED)
        # A framework's cache keeps the cubin, and a later run compiles nothing.
        self.assertRegex(self.client("check", "run_file", "image", "k", status=1).stderr, QUOTED)

    def test_a_line_directive_still_names_the_users_file(self):
        self.write("script.py", "\n" * 10 + "    the user's line\n")
        source = self.write("kernel.cu", '#line 10 "script.py"\n' + OVERRUN)
        result = self.client("check", "run_source", source, "kernel.cu", "CUBIN", status=1)
        self.assertRegex(result.stderr, r"(?s)script\.py:11: error: .*the user's line")

    def test_every_mix_of_inputs_links(self):
        lines = self.client("run", "run_links", self.library("libcudadevrt.a")).stdout.splitlines()
        self.assertEqual([line.split()[-1] for line in lines], ["15"] * 10, lines)

    def test_the_ptxas_wrapper_keeps_source_lines_and_a_valid_cubin(self):
        wrapper = Path(SIMT).parent.parent / "lib" / "simt-ptxas"
        self.start("nvcc", "-ptx", "-lineinfo", "-rdc=true", "-arch=sm_90", self.write("kernel.cu", OVERRUN))
        self.start(wrapper, "-arch=sm_90", "kernel.ptx", "-o", "kernel.cubin")
        self.assertRegex(self.client("check", "run_file", "kernel.cubin", "k", status=1).stderr, QUOTED)
        self.start(wrapper, "-arch=sm_90", "-c", "kernel.ptx", "--output-file=unit.cubin")
        self.start(self.toolkit / "bin" / "nvlink", "-arch=sm_90", "unit.cubin", "-o", "linked.cubin")
        self.assertRegex(self.client("check", "run_file", "linked.cubin", "k", status=1).stderr, QUOTED)
        self.assertIn("fatal", self.start(wrapper, self.write("bad.ptx", "nonsense"), status=255).stderr)


if __name__ == "__main__":
    main_with_compiler()
