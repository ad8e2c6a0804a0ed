"""The frameworks reach the simulator in a Python that has no audit library."""

from pathlib import Path

from frameworks import FrameworkTest, main_with_frameworks
from harness import SIMT


class ImportWithFrameworks(FrameworkTest):
    def test_cases(self):
        package = Path(SIMT).parents[1] / "lib/simt/python"
        result = self.start("python3", Path(__file__).with_name("import_cases.py"), PYTHONPATH=str(package))
        self.assertIn("\nOK\n", result.stderr)


if __name__ == "__main__":
    main_with_frameworks()
