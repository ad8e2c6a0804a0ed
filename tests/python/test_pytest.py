"""The plug-in for pytest, loaded by its entry point as it is from a wheel."""

import re
from pathlib import Path

from frameworks import FrameworkTest, main_with_frameworks
from harness import SIMT

TESTS = """
import pytest, sys
from pathlib import Path

def scatter(stride):
    __import__("toy_cuda").scatter(stride)

@pytest.mark.simt("trace", max_conflicts=0)
@pytest.mark.parametrize("stride", [1, 2])
def test_limit(stride):
    scatter(stride)

@pytest.mark.simt
@pytest.mark.parametrize("stride", [0, 1])
def test_check(stride):
    scatter(stride)

@pytest.mark.parametrize("stride", [1, 8])
def test_fixture(simt, stride):
    with simt.trace() as report:
        scatter(stride)
    assert report.kernel("scatter").shared.store.conflicts == 0

@pytest.mark.simt("tarce")
def test_misspelt():
    pass

def test_untouched():
    assert "simt" not in sys.modules and "libsimt" not in Path("/proc/self/maps").read_text()
"""


class Plugin(FrameworkTest):
    def pytest(self, *command, status):
        self.write("site/simt-1.dist-info/METADATA", "Name: simt\nVersion: 1\n")
        self.write("site/simt-1.dist-info/entry_points.txt", "[pytest11]\nsimt = pytest_simt\n")
        self.write("test_a.py", TESTS)
        path = f"site:{Path(SIMT).parents[1]}/lib/simt/python:{Path(__file__).parent}"
        output = self.start(*command, "-v", "-rs", "-W", "error", status=status, PYTHONPATH=path).stdout
        return output, " ".join(re.findall(r"::test_\S+ ([PFS])", output))

    def test_it_changes_nothing_unless_it_is_asked_to(self):
        output, outcomes = self.pytest("pytest", status=0)
        self.assertEqual(outcomes, "S S S S S S S P")
        self.assertIn("run pytest with --simt", output)

    def test_the_marker_and_the_fixture(self):
        self.write("conftest.py", "import toy_cuda")  # It opens the driver at once.
        for command in (["pytest", "--simt"], [SIMT, "run", "pytest", "--"]):
            output, outcomes = self.pytest(*command, status=1)
            self.assertEqual(outcomes, "P F F P P F F F")
            for text in ("is over --max-conflicts 0", "[race]", "assert 7 == 0", "Captured simt trace", "takes one of"):
                self.assertIn(text, output)


if __name__ == "__main__":
    main_with_frameworks()
