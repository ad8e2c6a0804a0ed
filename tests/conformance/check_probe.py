"""Runs one probe under simt. It must print, in order, every recorded line that is not a known difference."""

import argparse
import difflib
import subprocess
import sys
from collections import Counter
from pathlib import Path

from check_program import SKIPPED, flags_in_source, reason_to_skip


def known_differences(path: Path) -> Counter[str]:
    lines = path.read_text().splitlines() if path.exists() else []
    if lines and not lines[0].startswith("# "):
        sys.exit(f"{path} must begin with a reason")
    return Counter(line for line in lines if line and not line.startswith("# "))


def missing_lines(recorded: list[str], printed: list[str]) -> Counter[str]:
    """Shows each place where recorded lines are missing. Further lines are allowed, since a recording omits some."""
    missing: Counter[str] = Counter()
    for change, start, end, first, last in difflib.SequenceMatcher(
        None, recorded, printed, autojunk=False
    ).get_opcodes():
        if change in ("replace", "delete"):
            missing.update(recorded[start:end])
            print(f"line {start + 1}:")
            print(*(f"  GPU:  {line}" for line in recorded[start:end]), sep="\n")
            print(*(f"  simt: {line}" for line in printed[first:last]), sep="\n")
    return missing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("simt")
    parser.add_argument("source", type=Path)
    parser.add_argument("compiler")
    options = parser.parse_args()
    if reason := reason_to_skip(options.simt, options.compiler, ""):
        print(f"Skipped: {reason}")
        return SKIPPED

    command = [options.simt, "run", "--compiler", options.compiler, "-std=c++17", "-arch=sm_90"]
    command += [*flags_in_source(options.source), str(options.source)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    recorded = options.source.with_suffix(".txt").read_text(errors="replace").splitlines()
    missing = missing_lines(recorded, result.stdout.splitlines())
    known = known_differences(options.source.with_suffix(".differences"))
    for line in known - missing:
        print(f"Listed as a difference, but printed: {line}")
    print(f"{len(recorded) - missing.total()} of {len(recorded)} lines match; exit status {result.returncode}")
    # A probe's deliberate faults and unsupported calls may set the status, but nothing may kill it.
    passed = missing == known and 0 <= result.returncode < 128
    if not passed:
        print(result.stderr[-4000:])
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
