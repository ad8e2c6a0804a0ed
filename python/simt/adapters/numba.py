"""Numba's CUDA target. It links its kernels with nvJitLink, whose cubins carry their PTX under simt."""

import os
from importlib import import_module
from typing import Any

from simt import runtime
from simt.adapters.adapter import Adapter


def _prepare() -> None:
    os.environ["NUMBA_CACHE_DIR"] = str(runtime.cache_folder("numba"))
    # Numba frees arrays in batches, and never frees the last batch. It calls the driver through cuda.bindings.
    runtime.ignore_leaks_from("/cuda/bindings/")


def _version(cuda: Any) -> str:
    if getattr(cuda, "implementation", "") == "NVIDIA":
        return str(import_module("numba_cuda").__version__)
    return f"{import_module('numba').__version__} (Numba's built-in CUDA target)"


def _patch_config(cuda: Any) -> None:
    # `import numba` has read the environment already.
    cuda.config.CACHE_DIR = os.environ["NUMBA_CACHE_DIR"]
    if cuda.config.ENABLE_CUDASIM:
        runtime.note("NUMBA_ENABLE_CUDASIM is set, so Numba runs its kernels as Python and simt does not see them.")


def _add_source_lines(dispatcher: Any) -> None:
    # Kernels, device functions and ufuncs are all compiled by this function.
    original = dispatcher.compile_cuda

    def compile_cuda(*arguments: Any, **options: Any) -> Any:
        if not options.get("debug"):
            options["lineinfo"] = True
        return original(*arguments, **options)

    dispatcher.compile_cuda = compile_cuda


ADAPTER = Adapter(
    "numba-cuda",
    oldest="0.20",
    tested="0.30",
    prepare=_prepare,
    patches={"numba.cuda": _patch_config, "numba.cuda.dispatcher": _add_source_lines},
    version_of=_version,
)
