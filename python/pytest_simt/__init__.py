"""simt's plug-in for pytest: the option `--simt`, the marker `simt` and the fixture `simt`.

pytest loads this wherever simt is installed, and `import simt` takes the GPU's place. So this module is outside that
package, and imports it only when asked to.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from simt.blocks import Options, ProfileOptions, TraceOptions
    from simt.report import Report
    from typing_extensions import Unpack

_NOT_ASKED_FOR = "it needs the simulated GPU: run pytest with --simt"
_VERBS = ("trace", "check", "profile")


class Simt:
    """The fixture. Its blocks are those of the package, and a test that fails shows their reports."""

    def __init__(self, item: pytest.Item) -> None:
        self._item = item

    def trace(self, **options: Unpack[TraceOptions]) -> AbstractContextManager[Report]:
        return self._block("trace", dict(options))

    def check(self, **options: Unpack[Options]) -> AbstractContextManager[Report]:
        return self._block("check", dict(options))

    def profile(self, **options: Unpack[ProfileOptions]) -> AbstractContextManager[Report]:
        return self._block("profile", dict(options))

    @contextmanager
    def _block(self, verb: str, options: dict[str, Any]) -> Iterator[Report]:
        __tracebackhide__ = True
        from simt.blocks import block

        with block(verb, options) as report:
            yield report
        self._item.add_report_section("call", f"simt {verb}", str(report))


@pytest.fixture
def simt(request: pytest.FixtureRequest) -> Simt:
    """Gives `with simt.trace() as report:`, and the same for `check` and `profile`."""
    if "simt" not in sys.modules:
        pytest.skip(_NOT_ASKED_FOR)
    return Simt(request.node)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("simt").addoption("--simt", action="store_true", help="run CUDA on the simulated GPU")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """This is the last moment before a conftest.py may import a framework."""
    if early_config.known_args_namespace.simt:
        __import__("simt")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "simt(verb='check', **options): run the test under simt's trace, check or profile, and fail it on a fault "
        "or a broken limit",
    )
    if config.getoption("simt"):  # The hook above is not called if a conftest.py names this plug-in.
        __import__("simt")


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    for item in items:
        for marker in list(item.iter_markers("simt")):
            if "simt" in sys.modules:
                _run_in_block(item, marker)
            else:
                item.add_marker(pytest.mark.skip(reason=_NOT_ASKED_FOR))


def _run_in_block(item: pytest.Item, marker: pytest.Mark) -> None:
    run_test = item.runtest

    def runtest() -> None:
        from simt.blocks import block

        options = dict(marker.kwargs)
        verb = marker.args[0] if marker.args else options.pop("verb", "check")
        if verb not in _VERBS or len(marker.args) > 1:
            pytest.fail(f"the marker simt takes one of {', '.join(_VERBS)}, and then options by name", pytrace=False)
        with block(verb, options, enforces_limits=False) as report:
            run_test()
        if not report.passed:
            pytest.fail(str(report), pytrace=False)
        item.add_report_section("call", f"simt {verb}", str(report))

    item.runtest = runtest  # type: ignore[method-assign]
