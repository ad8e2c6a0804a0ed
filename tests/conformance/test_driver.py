"""`check` on a program of the driver API, which makes bad calls on purpose."""

from harness import ROOT, SIMT, CommandTest, main_with_compiler

DATA = ROOT / "tests" / "data" / "conformance"


class DriverTest(CommandTest):
    shares_cache = True

    def test_check_reports_only_the_bad_frees_at_their_lines(self) -> None:
        source = DATA / "programs" / "driver_basics.cu"
        result = self.start(
            SIMT, "check", "--json", "report.json", "-std=c++17", "-arch=sm_90", "-lcuda", source, status=1
        )
        self.assertEqual(result.stdout, (DATA / "expected" / "driver_basics.txt").read_text())
        lines = source.read_text().splitlines()
        found = [(f["kind"], lines[f["locations"][0]["line"] - 1].split('"')[1]) for f in self.report()["findings"]]
        self.assertEqual(found, [("api-misuse", "cuMemFree inside an allocation"), ("api-misuse", "cuMemFree again")])


if __name__ == "__main__":
    main_with_compiler()
