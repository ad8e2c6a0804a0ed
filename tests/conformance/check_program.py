"""Runs one program under simt. It must exit with 0, raise no finding, and print what a real GPU printed."""

import argparse
import difflib
import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
CPU_FLAGS = {"baseline": set(), "avx2": {"avx2", "fma"}, "avx512": {"avx512f", "avx512bw", "avx512dq", "avx512vl"}}


def reason_to_skip(simt: str, compiler: str, vector_unit: str) -> str | None:
    if vector_unit and not CPU_FLAGS[vector_unit] <= set(Path("/proc/cpuinfo").read_text().split()):
        return f"this CPU has no {vector_unit}"
    devices = subprocess.check_output([simt, "devices", *(["--compiler", compiler] if compiler else [])], text=True)
    return devices.partition("None is chosen: ")[2] or None


def flags_in_source(source: Path) -> list[str]:
    line = re.search(r"^// flags: (.*)", "\n".join(source.read_text().splitlines()[:3]), re.MULTILINE)
    return line[1].split() if line else []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("simt")
    parser.add_argument("source", type=Path)
    parser.add_argument("--expected", type=Path, help="its stdout; without this, the program checks itself")
    parser.add_argument("--verb", action="append", help="run by default; each is tried in turn")
    parser.add_argument("--compiler", default="")
    parser.add_argument("--vector-unit", default="")
    parser.add_argument("--device-debug", action="store_true")
    parser.add_argument("--refused", action="store_true", help="it must not build, and simt must say what is missing")
    parser.add_argument("--argument", action="append", default=[], help="for the program")
    options = parser.parse_args()

    if reason := reason_to_skip(options.simt, options.compiler, options.vector_unit):
        print(f"Skipped: {reason}")
        return SKIPPED
    return 0 if all(passes(options, verb) for verb in options.verb or ["run"]) else 1


def passes(options: argparse.Namespace, verb: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        command = [options.simt, verb, "--json", str(report), "-std=c++17", "-arch=sm_90"]
        command += ["--compiler", options.compiler] if options.compiler else []
        command += ["--vector-unit", options.vector_unit] if options.vector_unit else []
        command += ["-G"] if options.device_debug else []
        command += [*flags_in_source(options.source), str(options.source), "--", *options.argument]
        print(shlex.join(command), flush=True)
        if options.refused:
            refusal = subprocess.run(command, capture_output=True, text=True, check=False)
            print(refusal.stderr)
            return refusal.returncode == 2 and bool(re.search("needs? nvcc|CUDA toolkit", refusal.stderr))
        result = subprocess.run(command, stdout=subprocess.PIPE, check=False)
        findings = json.loads(report.read_text())["findings"] if report.exists() else None

    expected = options.expected.read_bytes() if options.expected else result.stdout
    if result.stdout == expected:
        print(result.stdout.decode(errors="replace"), end="")
    else:
        texts = [text.decode(errors="replace").splitlines(keepends=True) for text in (expected, result.stdout)]
        sys.stdout.writelines(difflib.unified_diff(texts[0], texts[1], "GPU", "simt"))
    print(f"exit status {result.returncode};", "no report" if findings is None else f"{len(findings)} findings")
    return result.returncode == 0 and result.stdout == expected and findings == []


if __name__ == "__main__":
    sys.exit(main())
