"""What `check` sees of cuBLAS's operands, and how the library behaves in streams, graphs and processes."""

import re
from collections import Counter
from pathlib import Path

from harness import ROOT, SIMT, CommandTest, main_with_compiler

HERE = Path(__file__).parent


class Operands(CommandTest):
    shares_cache = True

    def check(self, mode, status):
        """Returns how often each function got a spoiled operand, and the count of each kind of finding in each."""
        command = [SIMT, "check", "--json", "report.json", "-std=c++17", "-lcublas", "-lcublasLt"]
        *spoiled, last = self.start(*command, HERE / "operands.cu", "--", mode, status=status).stdout.splitlines()
        self.assertEqual(last, "0 failures")
        found = {(f["kind"], re.search(r"cublas\w+", f["message"])[0]): f["count"] for f in self.report()["findings"]}
        return Counter(line.split()[0] for line in spoiled), found

    def assert_each_is_found(self, mode, kind):
        spoiled, found = self.check(mode, 1)
        self.assertEqual(found, {(kind, function): count for function, count in spoiled.items()})

    def test_exact_buffers_raise_no_finding(self):
        self.assertEqual(self.check("exact", 0), ({}, {}))

    def test_each_short_buffer_is_found(self):
        self.assert_each_is_found("short", "out-of-bounds")

    def test_each_unwritten_input_is_found(self):
        self.assert_each_is_found("unwritten", "uninitialized")


class Process(CommandTest):
    shares_cache = True

    def run_scenario(self, name, status=0):
        flags = ["-lcublas", "-lcublasLt", "-Xlinker", "--export-dynamic"]
        return self.start(SIMT, "run", *flags, HERE / "process.c", "--", name, status=status)

    def test_a_graph_repeats_a_product_with_its_captured_alpha(self):
        self.assertEqual(self.run_scenario("graph").stdout, "0\n1800\n")

    def test_a_program_can_fork_and_exit_during_a_product(self):
        self.assertEqual(self.run_scenario("fork").stdout, "2400\n")

    def test_mistakes_get_a_status_and_a_reason_and_change_nothing(self):
        result = self.run_scenario("mistakes")
        self.assertEqual(result.stdout, "7 7 7 1\n0\n")
        self.assertIn("cublasSgemm did nothing: the leading dimension of A is 299, but a 300 by 300", result.stderr)
        self.assertIn("alpha is in device memory, but the pointer mode says", result.stderr)
        self.assertIn("a descriptor was never created", result.stderr)
        self.assertIn("the handle was never created, or has been destroyed", result.stderr)

    def test_a_short_member_of_a_batch_is_a_fault(self):
        result = self.run_scenario("short_member", status=1)
        self.assertEqual(result.stdout, "0 cudaErrorIllegalAddress\n")
        self.assertIn("it reads and writes C[1], which spans 16 bytes", result.stderr)

    def test_a_program_that_never_calls_the_library_runs(self):
        self.start(SIMT, "run", "-lcublas", ROOT / "tests" / "data" / "blas" / "cublas_handle.cu")


if __name__ == "__main__":
    main_with_compiler()
