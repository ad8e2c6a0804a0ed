"""What check, trace and profile see of asynchronous copies, clusters, the heap, textures and tensor cores."""

import re

from harness import ROOT, SIMT, CommandTest, main_with_compiler

FOLDER = ROOT / "tests" / "features"
LESSONS = FOLDER / "lessons.cu"
LINES = LESSONS.read_text().splitlines()


class Analyses(CommandTest):
    shares_cache = True

    def analyse(self, verb, name, status=0):
        self.start(SIMT, verb, "--json", "report.json", "-std=c++17", "-arch=sm_90", LESSONS, "--", name, status=status)
        return self.report()

    def line(self, launch, text):
        (number,) = (i + 1 for i, line in enumerate(LINES) if text in line)
        (line,) = (line for line in launch["lines"] if line["line"] == number)
        return line

    def test_check_finds_each_marked_fault_and_no_other(self):
        marks = [(*mark, i + 1) for i, line in enumerate(LINES) for mark in re.findall(r"(\w+) finds ([\w-]+)", line)]
        self.assertEqual(len(marks), 10)
        for name, kind, line in marks:
            with self.subTest(name):
                (finding,) = self.analyse("check", name, status=1)["findings"]
                self.assertEqual((finding["kind"], finding["locations"][0]["line"]), (kind, line))

    def test_check_passes_their_correct_forms(self):
        for name in ("staged", "products"):
            self.assertEqual(self.analyse("check", name)["findings"], [])

    def test_an_asynchronous_copy_is_a_load_and_a_store(self):
        line = self.line(self.analyse("trace", "staged")["launches"][0], "__pipeline_memcpy_async")
        self.assertEqual((line["global"]["load"]["requests"], line["global"]["load"]["sectors"]), (2, 64))
        self.assertEqual((line["shared"]["store"]["requests"], line["shared"]["store"]["conflicts"]), (2, 0))

    def test_padding_cures_a_fragments_conflicts(self):
        plain, padded = (self.line(each, "load_matrix_sync") for each in self.analyse("trace", "products")["launches"])
        # Four tiles, each of eight rows that start in one bank.
        self.assertEqual((plain["shared"]["load"]["conflicts"], padded["shared"]["load"]["conflicts"]), (4 * 7, 0))
        self.assertLess(plain["warp_instructions"], 8)

    def test_profile_charges_for_those_conflicts(self):
        plain, padded = (each["timing"]["cycles"] for each in self.analyse("profile", "products")["launches"])
        self.assertGreater(plain, padded)

    def test_children_are_launches_of_their_own(self):
        program = ROOT / "tests/data/conformance/programs/full_dynamic_parallelism.cu"
        self.start(
            SIMT, "trace", "--json", "report.json", "-std=c++17", "-arch=sm_90", "-rdc=true", "-lcudadevrt", program
        )
        names = [launch["kernel"] for launch in self.report()["launches"]]
        self.assertEqual([names.count(name) for name in ("parent", "affine", "split", "report")], [1, 9, 31, 2])


if __name__ == "__main__":
    main_with_compiler()
