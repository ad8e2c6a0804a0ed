"""Checks that libsimt defines every function that our headers declare, and exports nothing but its API.

Usage: check_exports.py OUR_HEADERS NM LIBRARY.
"""

import re
import subprocess
import sys
from pathlib import Path

CPP_API = re.compile(r"(typeinfo (name )?for |vtable for )?simt::(Error|synchronize|detail::)")


def main() -> int:
    headers, nm, library = sys.argv[1:]
    text = "".join(Path(headers, name).read_text() for name in ("cuda_runtime_api.h", "cuda_profiler_api.h"))
    declared = set(re.findall(r"\b(_*cuda\w+)\(", text) + re.findall(r"__SIMT_TWIN\((_*cuda\w+)\)", text))
    listing = subprocess.run([nm, "-DC", "--defined-only", library], stdout=subprocess.PIPE, text=True, check=True)
    exported = {name for _, kind, name in (row.split(" ", 2) for row in listing.stdout.splitlines()) if kind != "A"}
    runtime = {name for name in exported if re.fullmatch(r"_*cuda\w+@@libcudart\.so\.13", name)}

    problems = [f"missing: {name}" for name in declared if f"{name}@@libcudart.so.13" not in runtime]
    problems += [f"leaked: {name}" for name in exported - runtime if not CPP_API.match(name)]
    print("\n".join(sorted(problems)) or f"{len(declared)} declared functions, {len(exported)} exported symbols")
    return 1 if problems or not declared else 0


if __name__ == "__main__":
    sys.exit(main())
