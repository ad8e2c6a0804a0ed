"""Makes `torch.utils.cpp_extension` build kernels with PTX and source lines."""

import re
from collections.abc import Sequence
from typing import Any


def flags_for_simt(flags: Sequence[str]) -> list[str]:
    """What nvcc needs besides `flags`. The machine code stays, so that the extension still runs on a GPU."""
    text = " ".join(flags)
    architectures = dict.fromkeys(re.findall(r"\barch=(compute_\w+)", text))
    has_ptx = re.findall(r"compute_\w+", " ".join(re.findall(r"\bcode=\S+", text)))
    added = [f"-gencode=arch={each},code={each}" for each in architectures if each not in has_ptx]
    has_lines = {"-G", "--device-debug", "-lineinfo", "--generate-line-info"} & set(text.split())
    return added if has_lines else [*added, "-lineinfo"]


def patch(cpp_extension: Any) -> None:
    # `load`, `load_inline` and `setup.py` all get their architecture flags from this function.
    original = cpp_extension._get_cuda_arch_flags

    def arch_flags(cflags: list[str] | None = None) -> list[str]:
        flags = original(cflags)
        return [*flags, *flags_for_simt([*flags, *(cflags or [])])]

    cpp_extension._get_cuda_arch_flags = arch_flags
