"""Programs that never end or want too much, and files as people save them."""

import codecs
import json
import os
import signal
import subprocess

from harness import PROGRAMS, ROOT, SIMT, CommandTest, main_with_compiler

EXCESS = PROGRAMS / "excess.cu"


class Limits(CommandTest):
    shares_cache = True

    def assert_shows_the_warps(self, cause):
        report = self.report()
        (finding,) = report["findings"]
        self.assertRegex(
            finding["message"], cause + r"(.|\n)*warp 0: running, on line 6\n.*warp 1: at a barrier, on line 7"
        )
        self.assertEqual([launch["kernel"] for launch in report["launches"]], ["quick", "count_for_ever"])

    def test_the_time_limit(self):
        result = self.start(SIMT, "run", "--time-limit", "0.2", "--json", "report.json", EXCESS, "--", "time", status=1)
        self.assertEqual(result.stdout, "cudaErrorLaunchTimeout\n")
        self.assert_shows_the_warps("time limit")

    def test_ctrl_c(self):
        command = [SIMT, "run", "--json", "report.json", EXCESS, "--", "time"]
        with subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.environment,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as simt:
            self.assertEqual(simt.stderr.readline(), "started\n")
            with self.assertRaises(subprocess.TimeoutExpired):
                simt.wait(1)
            simt.send_signal(signal.SIGINT)
            self.assertEqual(simt.wait(), -signal.SIGINT)
        self.assert_shows_the_warps("interrupted")

    def test_each_limit_is_met_within_a_cap_on_memory_and_time(self):
        if "ASAN_OPTIONS" in os.environ:
            self.skipTest("a sanitizer reserves far more than the cap")
        self.start(SIMT, "cc", EXCESS, "-o", "excess")
        capped = ["prlimit", "--data=2000000000", "--cpu=30", SIMT, "run", "--jobs", "1", "./excess", "--"]
        self.assertIn("256 MiB", self.start(*capped, "output", status=2).stderr)
        self.assertIn("stack overflow", self.start(*capped, "calls", status=1).stderr)
        self.assertEqual(self.start(*capped, "heap").stdout, "cudaSuccess\n8192\n")

    def test_memory_that_the_host_cannot_back(self):
        self.write("huge.json", json.dumps({"version": 1, "base": "h100", "global_memory_bytes": 1 << 40}))
        self.assertIn(
            "cudaErrorMemoryAllocation", self.start(SIMT, "run", "--device", "huge.json", EXCESS, "--", "memory").stdout
        )

    def test_a_device_with_few_registers_still_places_a_block(self):
        device = {"version": 1, "base": "h100", "sm": {"registers": 4096}, "block": {"max_registers": 4096}}
        self.write("few.json", json.dumps(device))
        self.write("a.cu", "__global__ void k() {}\nint main() { k<<<1, 1024>>>(); return cudaDeviceSynchronize(); }")
        self.start(SIMT, "run", "--device", "few.json", "--time-limit", "20", "a.cu")

    def test_a_reset_concerns_its_own_device(self):
        self.start(SIMT, "run", "--gpus", "2", PROGRAMS / "reset_second.cu")


class Encodings(CommandTest):
    def test_sources_and_device_files(self):
        source = (ROOT / "kernels/cuda/vector_add.cu").read_text()
        device = '{\n"version": 1,\n"base": "h100",\n"name": "own"\n}\n'
        variants = {
            "plain": (source.encode(), device.encode()),
            "the 'BOM' and CRLF": tuple(
                codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode() for text in (source, device)
            ),
            "向量 GBK": (source.replace(";\n", "; // 向量相加\n").encode("gbk"), device.encode()),
            'latin "1"': (source.replace(";\n", "; // größe\n").encode("latin-1"), device.encode()),
        }
        reports = []
        for name, (source_bytes, device_bytes) in variants.items():
            (self.folder / f"{name}.cu").write_bytes(source_bytes)
            (self.folder / f"{name}.json").write_bytes(device_bytes)
            self.start(
                SIMT, "trace", "--device", f"{name}.json", "--json", "report.json", "--html", "a.html", f"{name}.cu"
            )
            (self.folder / "a.html").read_text(encoding="utf-8")
            lines = self.report()["launches"][0]["lines"]
            self.assertTrue(all(line.pop("file").endswith(f"{name}.cu") for line in lines), name)
            reports.append(lines)
        self.assertEqual(reports, reports[:1] * len(variants))


if __name__ == "__main__":
    main_with_compiler()
