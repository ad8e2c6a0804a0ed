"""Finds simt's libraries and its command."""

import os
from pathlib import Path

from simt.errors import Error


def library_folder() -> Path:
    """The folder that has libsimt.so."""
    # An installation and a build tree have this package in lib/simt/python. In a build tree, that is a link.
    beside = Path(os.path.abspath(__file__)).parent.parent.parent.parent
    if (beside / "libsimt.so").exists():
        return beside
    from importlib import metadata

    for wheel in metadata.distributions(name="simt"):
        for file in wheel.files or ():
            if file.name == "libsimt.so":
                return Path(file.locate()).resolve().parent
    raise Error(
        f"cannot find libsimt.so for the package in {Path(__file__).parent}\n"
        "  install simt with pip, or put the folder lib/simt/python of its build on PYTHONPATH"
    )


def command() -> Path:
    return library_folder().parent / "bin/simt"
