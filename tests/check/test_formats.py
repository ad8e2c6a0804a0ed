"""Tests the warning about printf formats that a GPU garbles."""

from pathlib import Path

from harness import SIMT, CommandTest, main_with_compiler

SOURCE = Path(__file__).resolve().parent / "programs" / "formats.cu"


class Formats(CommandTest):
    shares_cache = True

    def test_each_marked_line_gets_one_warning_that_fails_no_verb(self) -> None:
        lines = enumerate(SOURCE.read_text().splitlines(), 1)
        advice = {number: line.partition("// warns: ")[2] for number, line in lines if "// warns: " in line}
        for verb in ("run", "check"):
            result = self.start(SIMT, verb, "--json", "report.json", SOURCE)
            self.assertIn("%zu\n", result.stdout)
            self.assertIn("4 2 5  7 100%\n", result.stdout)
            self.assertIn("warning: a GPU garbles %zu", result.stderr)
            found = [
                (each["kind"], each["count"], each["locations"][0]["line"], each["message"].splitlines()[-1])
                for each in self.report()["findings"]
            ]
            self.assertEqual(found, [("printf-format", 6, line, text) for line, text in advice.items()])
        self.assertIn("no faults and 3 warnings", result.stderr)

    def test_it_can_be_suppressed(self) -> None:
        self.assertNotIn("garbles", self.start(SIMT, "run", "--suppress", "printf-format", SOURCE).stderr)


if __name__ == "__main__":
    main_with_compiler()
