"""A quick key for Triton's cache. Triton's own hashes its whole compiler, which takes seconds in every process."""

import hashlib
import sys
from functools import cache
from pathlib import Path
from typing import Any


def key_of(folder: Path) -> str:
    """Changes when any code below the folder is installed again or edited."""
    files = [(path, path.stat()) for path in sorted(folder.rglob("*")) if path.suffix in (".py", ".so")]
    return hashlib.sha256(repr([(path, stat.st_size, stat.st_ctime_ns) for path, stat in files]).encode()).hexdigest()


@cache
def _triton_key() -> str:
    return key_of(Path(sys.modules["triton"].__path__[0]))


def patch(module: Any) -> None:
    module.triton_key = _triton_key
