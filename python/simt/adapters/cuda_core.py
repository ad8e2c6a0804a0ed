"""cuda.core. It compiles with NVRTC and links with nvJitLink, whose cubins carry their PTX under simt."""

import os
from typing import Any

from simt import runtime
from simt.adapters.adapter import Adapter
from simt.source_lines import with_line_directives


def _prepare() -> None:
    # A buffer is freed with its Python object, and Python need not destroy the objects that are left at exit.
    runtime.ignore_leaks_from("/cuda/core/")


def _add_source_lines(core: Any) -> None:
    if not hasattr(core, "Program"):  # Early versions, which Numba may bring, have it in cuda.core.experimental.
        return

    # Program is an extension type, whose methods cannot be replaced.
    class Program(core.Program):  # type: ignore[misc]
        def __init__(self, code: Any, code_type: Any, options: Any = None) -> None:
            if isinstance(code, str) and str(code_type).lower() == "c++":
                code = with_line_directives(code, os.fsdecode(getattr(options, "name", None) or ""))
            super().__init__(code, code_type, options)

    core.Program = Program


def _use_own_cache(file_cache: Any) -> None:
    file_cache._default_cache_dir = lambda: runtime.cache_folder("cuda_core")


ADAPTER = Adapter(
    "cuda.core",
    oldest="0.3",
    tested="1.3",
    prepare=_prepare,
    patches={"cuda.core": _add_source_lines, "cuda.core.utils._program_cache._file_stream": _use_own_cache},
)
