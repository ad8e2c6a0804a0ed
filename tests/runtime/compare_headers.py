"""Checks our CUDA headers against the toolkit's: every constant, struct layout and function type that we declare.

Usage: compare_headers.py OUR_HEADERS HOST_COMPILER NVCC. Exits with 77 unless NVCC is of release 13.
"""

import difflib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

INCLUDES = "#include <cudaProfiler.h>\n#include <cuda_profiler_api.h>\n#include <cuda_runtime_api.h>\n"
SKIPPED = 77


def output_of(*command: str | Path, text: str = "") -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def fields_of(body: str) -> list[str]:
    """The designators of a struct's fields, those of nested structs and unions included."""

    def flatten(nested: re.Match[str]) -> str:
        prefix = f"{nested[2]}." if nested[2] else ""
        return "".join(f" {prefix}{field};" for field in fields_of(nested[1]))

    while "{" in body:
        body = re.sub(r"\{([^{}]*)\} ?(\w*);", flatten, body)
    return re.findall(r"([\w.]+)(?:\[\w+\])?;", body)


def questions(ours: str, compiler: str) -> list[str]:
    """Expressions whose values make up the ABI."""
    code = output_of(
        compiler, "-E", "-P", "-dD", "-x", "c++", "-I", ours, "-DSIMT_BUILDING_RUNTIME", "-", text=INCLUDES
    )
    constants = re.findall(r"^#define (cuda\w+|CU_\w+|CUDA(?:RT)?_\w+) [^\n]", code, re.MULTILINE)
    constants += re.findall(r"\b(cuda\w+|CU_\w+|CUDA_\w+) = \(?-?\d", code) + ["cudaDevAttrMax"]
    found = [f"(long long){name}" for name in constants]
    found += [f"typeid({name}).name()" for name in re.findall(r"(?:cudaError_t|CUresult|char\*) (cu\w+)\(", code)]
    properties = Path(ours, "simt_compat", "device_properties.def").read_text()
    beyond_the_toolkit = ["reserved", *re.findall(r"\nSIMT_REMOVED_PROPERTY\((\w+)", properties)]
    definition = r"(?m)^typedef (?:struct|union) [^;{]*\{\n((?:[^}\n].*\n|\n)*)\} ((?:cuda|CU)\w+);"
    for body, name in re.findall(definition, re.sub(r"(?m)^#.*", "", code)):
        found += [f"sizeof({name})", f"alignof({name})"]
        for field in fields_of(body):
            if name != "cudaDeviceProp" or field not in beyond_the_toolkit:
                found += [f"offsetof({name}, {field})", f"sizeof({name}::{field})"]
    found.remove("sizeof(cudaResourceDesc)")  # Ours ends where CUDA 12's does, so that the library serves both.
    return found


def main() -> int:
    ours, compiler, nvcc = sys.argv[1:]
    if not nvcc or "release 13." not in output_of(nvcc, "--version"):
        print("skipped: there is no CUDA 13 toolkit to compare with")
        return SKIPPED
    expressions = questions(ours, compiler)
    samples = ["cudaErrorAssert", "cudaMemcpy2D)", "cudaDeviceProp, l2CacheSize", "cudaEventBlockingSync"]
    samples += ["CUDA_ERROR_NOT_FOUND", "cuMemAlloc_v2)", "CUDA_RESOURCE_DESC, res.pitch2D.width", "CU_TRSF_SRGB"]
    for sample in samples:
        assert any(sample in expression for expression in expressions), f"{sample} was not found in our headers"
    lines = "".join(f'std::cout << "{expression} = " << {expression} << "\\n";\n' for expression in expressions)
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "abi.cpp"), Path(folder, "abi")
        source.write_text(f"{INCLUDES}#include <iostream>\n#include <typeinfo>\nint main() {{\n{lines}}}\n")
        answers = []
        for build in ([nvcc, "-cudart", "none"], [compiler, "-I", ours, "-DSIMT_BUILDING_RUNTIME"]):
            output_of(*build, "-w", source, "-o", program)
            answers.append(output_of(program).splitlines())
    differences = list(difflib.unified_diff(answers[0], answers[1], "toolkit", "ours", n=0, lineterm=""))
    print("\n".join(differences) or f"{len(expressions)} values match")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
