"""Sends the CUDA calls of a Python that no `simt` command started to the simulator. See src/loader/late."""

import ctypes
import os
import sys
import warnings

from simt import adapters, installation
from simt.errors import Error

refusal: str | None = None
"""Why this process cannot use the simulator, if it cannot."""


def attach() -> None:
    """If that is impossible, this changes nothing and only warns, since `%%simt` needs none of it."""
    global refusal
    try:
        _replace_cuda()
    except (Error, OSError) as error:
        refusal = f"this Python cannot use the simulated GPU: {error}"
        warnings.warn(refusal, RuntimeWarning, stacklevel=3)


def _replace_cuda() -> None:
    folder = installation.library_folder()
    loader_path = folder / "libsimt_late_loader.so"
    if not loader_path.exists():
        raise Error(f"{loader_path} is missing, and is built only for x86-64\n  start it as `simt run python`")
    loader = ctypes.CDLL(str(loader_path))
    loader.simt_find_nvidia_library.restype = ctypes.c_char_p
    if framework := next((name for name in adapters.frameworks() if name in sys.modules), None):
        raise _too_late(f"`{framework}` was imported")
    if library := loader.simt_find_nvidia_library():
        raise _too_late(f"{os.fsdecode(library)} was loaded")

    # These have NVIDIA's sonames, so the dynamic linker will look for no other library of those names.
    for forwarder in sorted((folder / "simt").glob("lib*.so*")):
        ctypes.CDLL(str(forwarder))
    ctypes.CDLL(str(loader_path), ctypes.RTLD_GLOBAL).simt_start_redirecting()
    os.environ["SIMT_LIBRARY"] = str(folder / "libsimt.so")
    adapters.install()


def _too_late(event: str) -> Error:
    return Error(
        f"{event} before simt, and CUDA cannot be replaced once it is in use\n"
        "  in a script, put `import simt` first, or start it as `simt run script.py`\n"
        "  in a notebook, restart the kernel and run `import simt` first\n"
        "  with pytest, add `--simt`"
    )
