"""The symbols, headers, options, flags and recordings of each release. Nothing here compiles."""

import csv
import hashlib
import unittest
from pathlib import Path

from harness import ROOT, SIMT
from released import RELEASES, ReleaseTest, broken_promises

PREFIX = Path(SIMT).parent.parent


def lines_of(name):
    found = {line for release in RELEASES for line in (release / name).read_text().splitlines()}
    assert found
    return sorted(found)


class Interface(ReleaseTest):
    def test_exported_symbols(self):
        listing = self.start("nm", "-D", "--defined-only", PREFIX / "lib" / "libsimt.so").stdout
        exported = set(listing.split())
        # An unversioned symbol served programs of both CUDA versions, and so does one that has both versions.
        exported |= {
            name
            for name, _, version in (symbol.partition("@@") for symbol in exported)
            if version == "libcudart.so.13" and f"{name}@libcudart.so.12" in exported
        }
        self.assertEqual(set(lines_of("exports.txt")) - exported, set())

    def test_headers(self):
        self.assertEqual([name for name in lines_of("headers.txt") if not (PREFIX / "include" / name).is_file()], [])

    def test_options_and_their_variables(self):
        for release in RELEASES:
            for row in csv.DictReader((release / "options.tsv").read_text().splitlines(), delimiter="\t"):
                for verb in row["verbs"].split():
                    with self.subTest(verb=verb, option=row["option"]):
                        self.check_option(verb, row)

    def check_option(self, verb, row):
        self.assertIn(row["variable"], self.start(SIMT, verb, "--help").stdout)
        # With no input, the command gets as far as saying so only if it accepts the rest.
        for value in row["good values"].split():
            self.assertIn("nothing to run", self.start(SIMT, verb, row["option"], value, status=2).stderr)
        if bad := row["bad value"]:
            self.assertIn(bad, self.start(SIMT, verb, row["option"], bad, status=2).stderr)
            self.assertIn(bad, self.start(SIMT, verb, status=2, **{row["variable"]: bad}).stderr)

    def test_nvcc_flags(self):
        for flag in lines_of("nvcc_flags.txt"):
            with self.subTest(flag):
                refusal = self.start(SIMT, "cc", *flag.split(), "missing.cu", status=2).stderr
                self.assertIn("cannot read 'missing.cu'", refusal)

    def test_recordings_are_unchanged_and_give_the_same_reports(self):
        for release in RELEASES:
            for line in (release / "recordings.sha256").read_text().splitlines():
                digest, name = line.split()
                recording = ROOT / "tests" / "recordings" / name
                with self.subTest(name):
                    self.assertEqual(hashlib.sha256(recording.read_bytes()).hexdigest(), digest)
                    self.start(SIMT, "compare", "--jobs", "1", "--json", "report.json", recording)
                    self.assert_report_extends(release / "reports" / f"{recording.stem}.json", may_change={"reason"})

    def test_the_rule_for_reports_refuses_each_kind_of_break(self):
        released = {"count": 1, "ended": False, "lines": [{"cycles": 5}], "grid": [1, 2]}
        self.assertEqual(
            list(broken_promises(released, released | {"new": 0, "lines": [{"cycles": 6.5}] * 2}, {"lines"})), []
        )
        for change in [{"count": 2}, {"ended": 0}, {"lines": [{"cycles": "5"}]}, {"lines": [{}]}, {"grid": [1]}]:
            self.assertEqual(len(list(broken_promises(released, released | change, {"lines"}))), 1, change)
        self.assertEqual(len(list(broken_promises(released, {}, {"lines"}))), len(released))


if __name__ == "__main__":
    unittest.main()
