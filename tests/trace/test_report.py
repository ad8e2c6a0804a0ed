"""What `simt trace` shows in a terminal, and when it fails a run."""

import re

from harness import ROOT, SIMT, CommandTest, main_with_compiler

TRANSPOSE = ROOT / "kernels" / "transpose.cu"
DIVERGENCE = """__global__ void k(int* out) {
    if (threadIdx.x < 5)
        out[threadIdx.x] = 1;
    else
        out[threadIdx.x] = 2;
}
int main() { int* out; cudaMalloc(&out, 256); for (int i = 0; i < LAUNCHES; ++i) k<<<1, 52>>>(out); cudaFree(out); }
"""


class Report(CommandTest):
    shares_cache = True

    def test_the_transposes_get_their_causes_and_remedies(self) -> None:
        text = self.start(SIMT, "trace", TRANSPOSE).stderr
        kernels = dict(re.findall(r"^kernel (\w+) (.*?)(?=^kernel |\Z)", text, re.MULTILINE | re.DOTALL))
        for part in ("transpose.cu:17", "tile[threadIdx.x][threadIdx.y]", "128 bytes apart", "pad"):
            self.assertIn(part, kernels["tiled"])
        self.assertIn("1024 bytes apart", kernels["naive"])
        self.assertEqual(len(kernels["padded"].partition("simt: note")[0].splitlines()), 1)
        self.assertNotIn("\x1b", text)

    def test_the_readme_shows_real_output(self) -> None:
        (example,) = re.findall(r"```console\n\$ (simt trace .*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
        command, *shown = example.split("\n")
        arguments = [word.strip("'") for word in command.split()[1:]]
        self.assertEqual(self.start(SIMT, *arguments, cwd=ROOT).stderr.split("\n"), shown)

    def test_limits_fail_the_run(self) -> None:
        for options, status in [
            (["--max-conflicts", "0"], 1),
            (["--max-conflicts", "0", "--kernel", "padded"], 0),
            (["--max-conflicts", "63488"], 0),
            (["--max-conflicts", "63487"], 1),
            (["--max-excess-sectors", "10%"], 1),
            (["--max-divergent", "0"], 0),
            (["--max-divergent", "0", "--kernel", "misspelt"], 1),
        ]:
            with self.subTest(options):
                self.start(SIMT, "trace", *options, TRANSPOSE, status=status)

    def test_a_warp_step_by_step(self) -> None:
        source = self.write("a.cu", DIVERGENCE)
        first = self.start(SIMT, "trace", "-G", "-DLAUNCHES=1", "--warp", "0,0", source).stderr
        self.assertRegex(first, r"(?s)splits:.*rejoins:")
        self.assertRegex(first, r"\n +3 +#{5}\.{27} +0000001f +st")
        self.assertRegex(first, r"\n +5 +\.{5}#{27} +ffffffe0 +st")
        second = self.start(SIMT, "trace", "-G", "-DLAUNCHES=1", "--warp", "0,1", source).stderr
        self.assertNotIn("splits:", second)
        self.assertRegex(second, r"\n +5 +#{20} +000fffff +st")

    def test_a_select_points_to_the_debug_flag(self) -> None:
        self.assertIn("-G", self.start(SIMT, "trace", "-DLAUNCHES=1", self.write("a.cu", DIVERGENCE)).stderr)

    def test_many_launches_are_summed_and_the_rest_is_said(self) -> None:
        self.start(SIMT, "trace", "--json", "report.json", "-DLAUNCHES=12000", self.write("a.cu", DIVERGENCE))
        report = self.report()
        self.assertGreaterEqual(len(report["launches"]), 10_000)
        self.assertEqual(len(report["launches"]) + report["launches_left_out"], 12_000)
        self.assertEqual(report["kernels"][0]["warp_instructions"], 12_000 * report["launches"][0]["warp_instructions"])


if __name__ == "__main__":
    main_with_compiler()
