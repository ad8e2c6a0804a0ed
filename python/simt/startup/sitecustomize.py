"""Sets up a Python that runs under the `simt` command, which puts this folder first on PYTHONPATH."""

import os
import sys

here = os.path.dirname(__file__)
sys.path[:] = [folder for folder in sys.path if folder != here]

# No framework that simt adapts runs on an older Python, but a program may well start one for other work.
if sys.version_info[:2] >= (3, 10) and "simt" not in sys.modules:
    # Import the package that belongs to the running command, whatever else is installed under its name.
    sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.realpath(here))))
    __import__("simt")
    del sys.path[0]

# Run the sitecustomize that this file hides. If there is none, `site` expects the ImportError.
del sys.modules[__name__]
__import__(__name__)
