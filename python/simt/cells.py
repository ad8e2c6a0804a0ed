"""Saves a notebook's cells of Python, so that reports can quote them.

Jupyter's kernel gives each cell a path in a temporary folder, but writes the file there only for its debugger.
"""

import atexit
import linecache
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path


def save_cells() -> list[str]:
    """Returns the paths of the cells that have run, latest first. Outside a notebook there are none."""
    if (compiler := sys.modules.get("ipykernel.compiler")) is None:
        return []
    folder = compiler.get_tmp_directory()
    cells = [path for path in list(linecache.cache) if os.path.dirname(path) == folder]
    with suppress(OSError):  # Reports then lack only the lines' text.
        if _is_ours(Path(folder)):
            for path in cells:
                if not os.path.exists(path):
                    Path(path).write_text("".join(linecache.getlines(path)), encoding="utf-8", errors="replace")
    return cells[::-1]


@cache
def _is_ours(folder: Path) -> bool:
    """Makes the folder. Its name is easy to guess, so another user may have got there first."""
    from shutil import rmtree

    with suppress(FileExistsError):
        folder.mkdir(mode=0o700)
        atexit.register(rmtree, folder, ignore_errors=True)
    return folder.lstat().st_uid == os.getuid()
