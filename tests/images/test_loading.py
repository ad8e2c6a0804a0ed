"""Images that a program loads while it runs. No compiler is needed."""

import sys
import unittest
from pathlib import Path

from harness import ROOT, SIMT, CommandTest

CLIENT = Path(__file__).with_name("client.py")
SAMPLES = ROOT / "tests" / "data" / "ptx"

COUNTER = """.version 8.0
.target sm_90
.address_size 64
.global .u32 count = 10;
.entry k(.param .u64 out) {
    .reg .b32 %r;
    .reg .b64 %rd;
    atom.global.add.u32 %r, [count], 1;
    ld.param.u64 %rd, [out];
    st.global.u32 [%rd], %r;
}
"""
WRONG = ".entry wrong() { frobnicate; }\n"
PADDING = "// Makes the module a large one.\n" * 10000


class Loading(CommandTest):
    def client(self, *arguments, status=0):
        return self.start(SIMT, "run", sys.executable, "--", "-S", CLIENT, *arguments, status=status)

    def test_each_kind_of_image_runs(self):
        for name in ("zstd.fatbin", "lineinfo.cubin"):
            self.assertEqual(self.client("run_file", SAMPLES / name, "k", "absent").stdout, "1, error 500\n")

    def test_machine_code_alone_says_how_to_get_ptx(self):
        for name, remedy in (("machine_code.cubin", "-lineinfo"), ("machine_code.fatbin", "code=compute_90")):
            result = self.client("run_file", SAMPLES / name, status=2)
            self.assertEqual(result.stdout, "load error 209\n")
            self.assertRegex(result.stderr, f"{name}: .*no PTX.*{remedy}")

    def test_what_a_gpu_refuses_too_is_explained_and_is_not_simts_failure(self):
        (self.folder / "cut.cubin").write_bytes((SAMPLES / "lineinfo.cubin").read_bytes()[:1000])
        self.write("é wrong.ptx", COUNTER + WRONG)
        self.write("new.ptx", COUNTER.replace("8.0", "99.0"))
        self.write("target.ptx", COUNTER.replace("sm_90", "sm_120"))
        self.write("extern.ptx", COUNTER + ".extern .func f();\n.entry caller() { call f; }\n" + PADDING)
        for name, code, words in (
            ("new.ptx", 222, "version 99.0"),
            ("target.ptx", 218, "for sm_120, and the device is sm_90"),
            ("extern.ptx", 218, "line 13: 'f' is not defined"),
            ("absent.ptx", 301, "No such file"),
            ("cut.cubin", 200, "cut short"),
            ("é wrong.ptx", 218, "(?s)'frobnicate'.*line 12"),
        ):
            result = self.client("run_file", name)
            self.assertEqual(result.stdout, f"load error {code}\n")
            self.assertIn(name, result.stderr)
            self.assertRegex(result.stderr, words)

    def test_a_large_module_fails_only_in_the_kernel_that_is_wrong(self):
        result = self.client(
            "run_file", self.write("large.ptx", COUNTER + WRONG + PADDING), "k", "wrong", "k", status=2
        )
        self.assertEqual(result.stdout, "10, error 218, 11\n")
        self.assertIn("line 12", result.stderr)

    def test_each_load_has_its_own_variables_until_it_is_unloaded(self):
        for text in (COUNTER, COUNTER + PADDING):
            self.assertEqual(
                self.client("load_twice_and_unload", self.write("counter.ptx", text)).stdout.splitlines(),
                ["10 11 10", "stale module: 400", "stale kernel: 400", "stale variable: 1", "11"]
                + ["after a reset: error 400 10"],
            )


if __name__ == "__main__":
    unittest.main()
