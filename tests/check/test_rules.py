"""Tests each rule of docs/check.md. The programs mark the lines that must be reported, and no other line may be."""

import re
from itertools import zip_longest
from pathlib import Path
from typing import Any

from harness import SIMT, CommandTest, main_with_compiler

PROGRAMS = Path(__file__).resolve().parent / "programs"
MARK = re.compile(r"// finds ([a-z-]+)(?:: (.*))?$")


class Rules(CommandTest):
    shares_cache = True

    def findings(self, source: Path, *options: str) -> Any:
        self.start(SIMT, "check", "--json", "report.json", source, *options, status=1)
        return self.report()["findings"]

    def assert_as_marked(self, name: str, *options: str) -> None:
        source = PROGRAMS / name
        marks = {n: mark for n, line in enumerate(source.read_text().splitlines(), 1) if (mark := MARK.search(line))}
        found: dict[tuple[str, int], str] = {}
        for finding in self.findings(source, *options):
            for place, role in zip_longest(finding["locations"], finding.get("roles", []), fillvalue=""):
                if role in ("", "the other access", "also waits here"):
                    key = (finding["kind"], place["line"])
                    found[key] = found.get(key, "") + finding["message"]
        self.assertEqual(set(found), {(mark[1], number) for number, mark in marks.items()})
        for number, mark in marks.items():
            self.assertIn(mark[2] or "", found[mark[1], number], f"line {number}")

    def test_marked_lines(self) -> None:
        for name in ("races.cu", "polling.cu", "undefined.cu", "bounds_and_barriers.cu"):
            for options in ([], ["--seed", "7"], ["-G"]):
                with self.subTest(name, options=options):
                    self.assert_as_marked(name, *options)

    def test_surplus_threads_are_one_finding_that_can_be_suppressed(self) -> None:
        self.write(
            "a.cu",
            """__global__ void fill(int* p) { p[threadIdx.x] = 1; }
            int main() { int* p; cudaMalloc(&p, 96); fill<<<1, 1024>>>(p); cudaFree(p); }""",
        )
        self.assertEqual([finding["count"] for finding in self.findings(self.folder / "a.cu")], [1000])
        for rule, status in [("out-of-bounds", 0), ("kernel=fill", 0), ("a.cu:1", 0), ("race", 1), ("a.cu:7", 1)]:
            with self.subTest(rule):
                self.start(SIMT, "check", "--suppress", rule, "a.cu", status=status)

    def test_a_seed_changes_the_answer_of_a_race(self) -> None:
        self.write(
            "a.cu",
            """#include <cstdio>
            __device__ int last;
            __global__ void claim() { last = blockIdx.x * blockDim.x + threadIdx.x; }
            __global__ void show() { printf("%d", last); }
            int main() { claim<<<8, 128>>>(); show<<<1, 1>>>(); cudaDeviceSynchronize(); }""",
        )
        answers = [self.start(SIMT, "check", "--seed", str(seed), "a.cu", status=1).stdout for seed in (1, 2, 3, 4, 1)]
        self.assertGreater(len(set(answers)), 1)
        self.assertEqual(answers[0], answers[-1])


if __name__ == "__main__":
    main_with_compiler()
