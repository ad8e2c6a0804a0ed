"""Several simulated GPUs."""

from harness import ROOT, SIMT, CommandTest, main_with_compiler

PROGRAM = ROOT / "tests" / "features" / "two_devices.cu"


class Devices(CommandTest):
    shares_cache = True

    def test_two_devices_work_together(self):
        for verb in ("run", "check", "profile"):
            self.start(SIMT, verb, "--gpus", "2", "--json", "report.json", PROGRAM)
            self.assertEqual(self.report()["findings"], [])

    def test_another_devices_memory_needs_peer_access(self):
        result = self.start(SIMT, "run", "--gpus", "2", PROGRAM, "--", "without", status=1)
        self.assertIn("cudaDeviceEnablePeerAccess", result.stderr)

    def test_a_pool_decides_which_devices_use_its_memory(self):
        self.start(SIMT, "run", "--gpus", "2", PROGRAM, "--", "pool", "open")
        result = self.start(SIMT, "run", "--gpus", "2", PROGRAM, "--", "pool", "closed", status=1)
        self.assertIn("cudaMemPoolSetAccess", result.stderr)


if __name__ == "__main__":
    main_with_compiler()
