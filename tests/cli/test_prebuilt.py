"""Programs that nvcc built without simt."""

from harness import PROGRAMS, ROOT, SIMT, CommandTest, main_with_compiler

EMPTY_LAUNCH = "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }"


class Prebuilt(CommandTest):
    def test_either_runtime_is_replaced_unless_it_is_static_and_stripped(self) -> None:
        self.start("nvcc", "-c", PROGRAMS / "endings.cu", "-o", "endings.o")
        self.start("nvcc", "endings.o", "-cudart", "shared", "-o", "shared")
        self.start("nvcc", "endings.o", "-o", "static")
        self.start("strip", "static", "-o", "stripped")
        for name in ("static", "stripped"):
            self.write(f"start_{name}", f'#!/bin/sh\n./{name} "$@"').chmod(0o755)

        for program in ("shared", "static", "start_static"):
            self.start(SIMT, "run", "--json", "report.json", program, "--", "null", status=1)
            kernels = [launch["kernel"] for launch in self.report()["launches"]]
            self.assertEqual(kernels, ["fill<1>", "fill<2>", "fill<3>"], program)
        for program in ("stripped", "start_stripped"):
            message = self.start(SIMT, "run", program, "--", "null", status=2).stderr
            self.assertRegex(message, "(?s)stripped': it holds NVIDIA's static runtime.*-cudart shared")

        whole = (self.folder / "shared").read_bytes()
        (self.folder / "shared").write_bytes(whole[:40])
        self.assertIn("cannot start", self.start(SIMT, "run", "shared", status=2).stderr)

    def test_machine_code_alone_is_refused(self) -> None:
        self.write("a.cu", EMPTY_LAUNCH)
        self.start("nvcc", "a.cu", "-cudart", "shared", "-gencode", "arch=compute_90,code=sm_90")
        self.assertIn("code=compute_90", self.start(SIMT, "run", "a.out", status=2).stderr)

    def test_what_nvcc_has_linked_runs(self) -> None:
        sources = (ROOT / "tests" / "cli" / "projects" / "linking").glob("*.cu")
        self.start("nvcc", "-rdc=true", *sources)
        self.assertEqual(self.start(SIMT, "run", "a.out").stdout, "area 4\nmeasured 193\n1 call\n")


if __name__ == "__main__":
    main_with_compiler()
