"""What `simt trace` counts, against what Nsight Compute counted on an H100."""

import csv
from collections import Counter
from typing import Any

from harness import ROOT, SIMT, CommandTest, main_with_compiler

HARDWARE = ROOT / "tests" / "data" / "hardware"


def rows_of(table: str) -> list[dict[str, str]]:
    with (HARDWARE / table).open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


class Hardware(CommandTest):
    shares_cache = True

    def launches(self, program: str, *arguments: str) -> Any:
        self.start(SIMT, "trace", "--json", "report.json", HARDWARE / program, "--", *arguments)
        return self.report()["launches"]

    def probe(self, program: str, table: str) -> list[tuple[dict[str, str], Any]]:
        return list(zip(rows_of(table), self.launches(program, str(HARDWARE / table)), strict=True))

    def test_shared_accesses(self) -> None:
        for row, launch in self.probe("access_probe.cu", "shared_accesses.tsv"):
            expected = {"requests": 1, "wavefronts": int(row["wavefronts"]), "conflicts": int(row["conflicts"])}
            self.assertEqual(launch["shared"]["load" if row["op"] == "ld" else "store"], expected, row)

    def test_global_accesses(self) -> None:
        for row, launch in self.probe("access_probe.cu", "global_accesses.tsv"):
            counters = launch["global"]["load" if row["op"] == "ld" else "store"]
            self.assertEqual((counters["requests"], counters["sectors"]), (1, int(row["sectors"])), row)

    def test_atomics(self) -> None:
        surplus = []
        for row, launch in self.probe("atomic_probe.cu", "atomic_accesses.tsv"):
            if row["space"] == "global":
                surplus.append(int(row["sectors"]) - launch["global"]["atomic"]["sectors"])
            elif row["shared_instructions"] == "1":  # The others are loops of compare-and-swap on a GPU.
                counters = launch["shared"]["atomic"]
                expected = (int(row["wavefronts"]), int(row["conflicts"]))
                self.assertEqual((counters["wavefronts"], counters["conflicts"]), expected, row)
        self.assertEqual(Counter(surplus), {0: 150, 1: 5})

    def test_sectors_of_whole_kernels(self) -> None:
        launches = {launch["kernel"]: launch for launch in self.launches("kernels.cu")}
        for row in rows_of("kernels.tsv"):
            for kind in ("load", "store"):
                measured = int(row[f"global_{kind}_sectors"])
                counted = launches[row["kernel"]]["global"][kind]["sectors"]
                self.assertLessEqual(abs(counted - measured), measured * 0.02, (row["kernel"], kind))


if __name__ == "__main__":
    main_with_compiler()
