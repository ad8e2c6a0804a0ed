"""NVRTC through cuda.bindings. The driver and the runtime need no adapter."""

import os
from importlib import import_module
from typing import Any

from simt.adapters.adapter import Adapter
from simt.source_lines import with_line_directives


def _add_source_lines(nvrtc: Any) -> None:
    original = nvrtc.nvrtcCreateProgram

    def create_program(src: Any, name: Any, *arguments: Any, **keywords: Any) -> Any:
        if isinstance(src, bytes) and isinstance(name, bytes):
            src = os.fsencode(with_line_directives(os.fsdecode(src.partition(b"\0")[0]), os.fsdecode(name)))
        return original(src, name, *arguments, **keywords)

    nvrtc.nvrtcCreateProgram = create_program


ADAPTER = Adapter(
    "cuda.bindings",
    oldest="12.6",
    tested="13.5",
    patches={"cuda.bindings.nvrtc": _add_source_lines},
    version_of=lambda _: str(import_module("cuda.bindings").__version__),
)
