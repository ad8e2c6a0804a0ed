"""Finds the user's own line on Python's stack."""

import sys
from collections.abc import Collection
from types import FrameType


def user_line(libraries: Collection[str]) -> tuple[str, int] | None:
    """The file and line of the innermost frame outside simt, the standard library and the packages named."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package != "simt" and package not in libraries and package not in sys.stdlib_module_names:
            return frame.f_code.co_filename, frame.f_lineno
        frame = frame.f_back
    return None
