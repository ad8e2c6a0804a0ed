"""Programs that nvcc built without simt."""

from harness import PROGRAMS, ROOT, SIMT, CommandTest, main_with_compiler

EMPTY_LAUNCH = "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }"


class Prebuilt(CommandTest):
    def test_the_shared_runtime_is_replaced_and_the_static_one_refused(self) -> None:
        self.start("nvcc", "-c", PROGRAMS / "endings.cu", "-o", "endings.o")
        self.start("nvcc", "endings.o", "-cudart", "shared", "-o", "shared")
        self.start("nvcc", "endings.o", "-o", "static")

        self.start(SIMT, "run", "--json", "report.json", "shared", "--", "null", status=1)
        self.assertEqual([launch["kernel"] for launch in self.report()["launches"]], ["fill<1>", "fill<2>", "fill<3>"])
        self.assertIn("-cudart shared", self.start(SIMT, "run", "static", status=2).stderr)
        self.write("script", "#!/bin/sh\n./static null\nexit 0").chmod(0o755)
        self.assertRegex(self.start(SIMT, "run", "script", status=2).stderr, "(?s)'./static' asked.*-cudart shared")

        whole = (self.folder / "shared").read_bytes()
        (self.folder / "shared").write_bytes(whole[:40])
        self.assertIn("cannot start", self.start(SIMT, "run", "shared", status=2).stderr)

    def test_machine_code_alone_is_refused(self) -> None:
        self.write("a.cu", EMPTY_LAUNCH)
        self.start("nvcc", "a.cu", "-cudart", "shared", "-gencode", "arch=compute_90,code=sm_90")
        self.assertIn("code=compute_90", self.start(SIMT, "run", "a.out", status=2).stderr)

    def test_what_nvcc_has_linked_runs(self) -> None:
        sources = (ROOT / "tests" / "cli" / "projects" / "linking").glob("*.cu")
        self.start("nvcc", "-rdc=true", "-cudart", "shared", *sources)
        self.assertEqual(self.start(SIMT, "run", "a.out").stdout, "area 4\nmeasured 193\n1 call\n")

    def test_the_driver_api_is_refused(self) -> None:
        self.write("driver.c", "int cuInit(unsigned flags) { return flags; }")
        self.write("main.c", "int cuInit(unsigned);\nint main() { return cuInit(0); }")
        self.start("cc", "-shared", "-fPIC", "driver.c", "-o", "libcuda.so.1")
        self.start("cc", "main.c", "-L.", "-l:libcuda.so.1")
        self.assertIn("the CUDA driver API", self.start(SIMT, "run", "a.out", status=2).stderr)


if __name__ == "__main__":
    main_with_compiler()
