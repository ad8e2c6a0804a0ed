"""A software SIMT GPU simulator. Import it before any framework that uses CUDA, and their kernels run on it.

with simt.trace() as report:
    kernel[grid](x, y)
print(report)
"""

# Every Python that runs under the `simt` command imports this file as it starts, so it must stay quick to import.
import os

from simt import adapters

_HOMES = {
    "check": "simt.blocks",
    "profile": "simt.blocks",
    "trace": "simt.blocks",
    "Error": "simt.errors",
    "LimitError": "simt.errors",
    "Report": "simt.report",
    "load_ipython_extension": "simt.notebook",
}
__all__ = ["Error", "LimitError", "Report", "check", "profile", "trace"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from simt.blocks import check, profile, trace
    from simt.errors import Error, LimitError
    from simt.report import Report
else:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'simt' has no attribute '{name}'")
        from importlib import import_module

        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if "SIMT_PYTHON_STARTUP" in os.environ:  # The command has started this process, and its loader is in place.
    adapters.install()
else:
    from simt import attach

    attach.attach()
