"""Programs that nvcc built without simt."""

from harness import PROGRAMS, SIMT, CommandTest, main_with_compiler


class Prebuilt(CommandTest):
    def test_the_shared_runtime_is_replaced_and_the_static_one_refused(self) -> None:
        self.start("nvcc", "-c", PROGRAMS / "endings.cu", "-o", "endings.o")
        self.start("nvcc", "endings.o", "-cudart", "shared", "-o", "shared")
        self.start("nvcc", "endings.o", "-o", "static")

        self.start(SIMT, "run", "--json", "report.json", "shared", "--", "null", status=1)
        self.assertEqual([launch["kernel"] for launch in self.report()["launches"]], ["fill<1>", "fill<2>", "fill<3>"])
        self.assertIn("-cudart shared", self.start(SIMT, "run", "static", status=2).stderr)

        whole = (self.folder / "shared").read_bytes()
        (self.folder / "shared").write_bytes(whole[:40])
        self.assertIn("cannot start", self.start(SIMT, "run", "shared", status=2).stderr)


if __name__ == "__main__":
    main_with_compiler()
