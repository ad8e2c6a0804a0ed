"""Runs a program, which must exit with status 0 and print what is expected."""

import argparse
import difflib
import re
import subprocess
import sys
from pathlib import Path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    expectation = parser.add_mutually_exclusive_group(required=True)
    expectation.add_argument("--stdout", type=Path, help="a file that holds all of its stdout")
    expectation.add_argument("--pattern", help="a regular expression for the start of its stdout and stderr together")
    options = parser.parse_args()

    stderr = subprocess.STDOUT if options.pattern else None
    result = subprocess.run([options.program], stdout=subprocess.PIPE, stderr=stderr, text=True, check=False)
    if options.pattern:
        matches = re.match(options.pattern, result.stdout) is not None
        print(result.stdout)
    else:
        expected = options.stdout.read_text()
        matches = result.stdout == expected
        sys.stdout.writelines(difflib.unified_diff(expected.splitlines(True), result.stdout.splitlines(True)))
    print(f"The output {'matches' if matches else 'differs'}, and the exit status is {result.returncode}.")
    return 0 if matches and result.returncode == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
