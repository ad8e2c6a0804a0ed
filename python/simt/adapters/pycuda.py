"""PyCUDA. It runs nvcc for a cubin, and is given PTX instead, which it loads in the same way."""

import os
from typing import Any

from simt import runtime
from simt.adapters.adapter import Adapter
from simt.source_lines import with_line_directives


def _prepare() -> None:
    os.environ["PYCUDA_CACHE_DIR"] = str(runtime.cache_folder("pycuda"))
    # PyCUDA leaves what is still allocated at exit to the destruction of its context.
    runtime.ignore_leaks_from("/pycuda/")


def _compile_to_ptx(compiler: Any) -> None:
    original = compiler.compile_plain

    def compile_plain(
        source: str, options: list[str], keep: bool, nvcc: str, cache_dir: Any, target: str = "cubin"
    ) -> Any:
        source = with_line_directives(source, "kernel.cu")
        # The cache's key leaves the target out, and a folder that the script names holds cubins from other runs.
        cache_dir = cache_dir and os.environ["PYCUDA_CACHE_DIR"]
        return original(source, [*options, "-lineinfo"], keep, nvcc, cache_dir, "ptx" if target == "cubin" else target)

    compiler.compile_plain = compile_plain


def _skip_block_shape(driver: Any) -> None:
    # Each launch calls cuFuncSetBlockShape, which simt lacks, and then gives cuLaunchKernel the shape again.
    driver.Function._set_block_shape = lambda *_: None


ADAPTER = Adapter(
    "PyCUDA",
    oldest="2022.1",
    tested="2026.1",
    prepare=_prepare,
    patches={"pycuda.compiler": _compile_to_ptx, "pycuda.driver": _skip_block_shape},
    version_of=lambda pycuda: str(pycuda.VERSION_TEXT),
)
