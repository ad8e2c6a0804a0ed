"""The script that SCRIPT names prints what it printed on an H100, and raises no finding."""

import os

from frameworks import FrameworkTest, main_with_frameworks
from harness import ROOT

SCRIPT = ROOT / "tests/data/python" / f"{os.environ['SCRIPT']}.py"


class Conformance(FrameworkTest):
    def test_prints_the_recorded_output(self):
        for verb in ("run", "check"):
            with self.subTest(verb):
                self.assertEqual(self.simt(verb, SCRIPT).stdout, SCRIPT.with_suffix(".txt").read_text())
                self.assertEqual(self.report()["findings"], [])


if __name__ == "__main__":
    main_with_frameworks()
