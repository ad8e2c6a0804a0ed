"""Programs, device files and JSON reports of each release."""

from harness import SIMT, main_with_compiler
from released import RELEASES, ReleaseTest, pinned

# These fields keep their names and types. Their values are prose, or depend on the compiler or the timing model.
MAY_CHANGE = {"message", "problems", "lines", "timing", "nanoseconds", "occupancy", "branches", "divergent_selects"}
MAY_CHANGE |= {"warp_instructions", "thread_instructions", "idle_lanes", "absent_lanes"}


class Programs(ReleaseTest):
    def test_json_reports(self):
        for release in RELEASES:
            for verb, status in [("run", 0), ("trace", 0), ("check", 1), ("profile", 0)]:
                with self.subTest(verb):
                    self.start(
                        SIMT, verb, "--json", self.folder / "report.json", "program.cu", status=status, cwd=release
                    )
                    self.assert_report_extends(release / "reports" / f"{verb}.json", MAY_CHANGE)

    def test_device_files(self):
        for release in RELEASES:
            devices = sorted((release / "devices").glob("*.json"))
            self.assertTrue(devices)
            for device in devices:
                with self.subTest(device.name):
                    today = self.start(
                        SIMT, "run", "--device", device, "program.cu", "--", "device", cwd=release
                    ).stdout
                    self.assertEqual(today, pinned(device.with_suffix(".txt"), today))

    def test_cpp_api(self):
        for release in RELEASES:
            self.start(SIMT, "run", "cpp_api.cu", cwd=release)


if __name__ == "__main__":
    main_with_compiler()
