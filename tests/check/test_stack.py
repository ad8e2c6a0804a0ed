"""Tests the stack-overflow finding against what an H100 did with the same program."""

import csv
import shutil
from pathlib import Path
from typing import Any

from harness import COMPILER, SIMT, CommandTest, main_with_compiler

SOURCE = Path(__file__).resolve().parent / "programs" / "stack.cu"


class Stack(CommandTest):
    shares_cache = True

    def overflows(self, *arguments: str, flags: str = "-O3", expected: bool, **variables: str) -> Any:
        command = (SIMT, "check", "--json", "report.json", flags, SOURCE, "--", *arguments)
        self.start(*command, status=int(expected), **variables)
        findings = self.report()["findings"]
        self.assertEqual([finding["kind"] for finding in findings], ["stack-overflow"] * expected)
        return findings

    def test_it_is_found_exactly_where_the_gpu_faulted(self) -> None:
        if COMPILER != "nvcc" or not shutil.which("ptxas"):
            self.skipTest("the recording is of nvcc's code, whose frames only ptxas knows")
        with SOURCE.with_suffix(".tsv").open() as table:
            for row in csv.DictReader(table, delimiter="\t"):
                with self.subTest(**row):
                    faulted = row["error"] != "cudaSuccess"
                    self.overflows(row["way"], row["limit"], row["depth"], flags=row["flags"], expected=faulted)

    def test_the_finding_names_the_call_and_the_remedy(self) -> None:
        (finding,) = self.overflows("array", "0", "200", expected=True)
        self.assertIn("with_array(n - 1)", SOURCE.read_text().splitlines()[finding["locations"][0]["line"] - 1])
        self.assertIn("but has 1024", finding["message"])
        self.assertIn("cudaLimitStackSize", finding["message"])
        self.overflows("array", "32768", "200", expected=False)

    def test_a_plain_run_goes_on(self) -> None:
        result = self.start(SIMT, "run", "-O3", SOURCE, "--", "array", "0", "200")
        self.assertEqual((result.stdout, result.stderr), ("cudaSuccess\n", ""))

    def test_without_ptxas_the_least_frames_are_assumed(self) -> None:
        self.start(SIMT, "cc", "-O3", SOURCE, "-o", "stack")
        for depth, status in [("8", 0), ("200", 1)]:
            result = self.start(
                SIMT, "check", "./stack", "--", "array", "0", depth, status=status, PATH=str(self.folder)
            )
            self.assertEqual("[stack-overflow]" in result.stderr, status == 1)


if __name__ == "__main__":
    main_with_compiler()
