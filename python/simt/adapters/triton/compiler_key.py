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


def patch_source_hash(compiler: Any) -> None:
    """A kernel's PTX names its file, so the same text in another file must not find it in the cache."""
    original = compiler.ASTSource.hash

    def hash_with_path(source: Any) -> str:
        return hashlib.sha256(repr((original(source), source.fn.fn.__code__.co_filename)).encode()).hexdigest()

    compiler.ASTSource.hash = hash_with_path
