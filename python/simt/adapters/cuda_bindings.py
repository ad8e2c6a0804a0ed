"""cuda.bindings: its runtime API and NVRTC. Its driver API opens libcuda.so.1, which is simt's already."""

import ctypes
import os
from functools import cache
from importlib import import_module
from typing import Any

from simt import runtime
from simt.adapters.adapter import Adapter
from simt.source_lines import with_line_directives


def _add_source_lines(nvrtc: Any) -> None:
    original = nvrtc.nvrtcCreateProgram

    def create_program(src: Any, name: Any, *arguments: Any, **keywords: Any) -> Any:
        if isinstance(src, bytes) and isinstance(name, bytes):
            src = os.fsencode(with_line_directives(os.fsdecode(src.partition(b"\0")[0]), os.fsdecode(name)))
        return original(src, name, *arguments, **keywords)

    nvrtc.nvrtcCreateProgram = create_program


def _major_version(bindings: Any) -> str:
    """It is CUDA's, which fixes the functions' signatures."""
    return str(bindings.__version__).partition(".")[0]


def _replace_static_runtime(module: Any) -> None:
    """The module holds NVIDIA's runtime with no symbols, so the loader cannot replace that.

    But it passes its functions to other Cython modules in capsules, which can point to simt's functions instead.
    """
    if _major_version(import_module("cuda.bindings")) != "13":
        return
    set_pointer = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_void_p)(
        ("PyCapsule_SetPointer", ctypes.pythonapi)
    )
    per_thread = int(os.environ.get("CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM") or 0)
    suffixes = ("_ptds", "_ptsz", "") if per_thread else ("",)
    for name, capsule in module.__pyx_capi__.items():
        if name.startswith("_cuda"):
            variants = (getattr(runtime.library(), name[1:] + suffix, None) for suffix in suffixes)
            set_pointer(capsule, next(filter(None, variants), None) or _missing_function(name[1:]))


@cache  # It keeps the callback alive.
def _missing_function(name: str) -> Any:
    return ctypes.CFUNCTYPE(ctypes.c_int)(lambda: runtime.library().simt_missing_function(name.encode()))


ADAPTER = Adapter(
    "cuda.bindings",
    oldest="12",
    tested="13",
    patches={
        "cuda.bindings.nvrtc": _add_source_lines,
        "cuda.bindings._internal.runtime": _replace_static_runtime,
        "cuda.bindings._bindings.cyruntime": _replace_static_runtime,  # Its name in the first releases for CUDA 13.
    },
    version_of=_major_version,
)
