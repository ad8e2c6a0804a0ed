"""Runs a seeded random sample of the tests that come with numba-cuda, and prints how each one ended.

    simt run tools/numba_tests.py -- --count 150 --seed 1

They need pytest, cffi, filecheck and ml_dtypes.
"""

import argparse
import random
import signal
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pytest

# The other folders do not use a GPU, or are benchmarks.
FOLDERS = ("cudadrv", "cudapy", "doc_examples", "nrt")
# A few tests compile hundreds of kernels. One that takes more CPU time than this is stopped, and counted apart.
SECONDS_PER_TEST = 10


class Sample:
    """A plug-in for pytest."""

    def __init__(self, count: int, seed: int) -> None:
        self.count, self.seed = count, seed
        self.outcomes: dict[str, str] = {}

    @pytest.fixture
    def initialize_from_pytest_config(self, request: Any) -> None:
        """The tests ask for this fixture, which is in numba-cuda's repository but not in its wheel."""
        request.cls._dump_failed_filechecks = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        print(f"\nchose {self.count} of {len(items)} tests")
        items[:] = random.Random(self.seed).sample(sorted(items, key=lambda item: item.nodeid), self.count)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: Any) -> Iterator[None]:
        def give_up(*_: object, **__: object) -> None:
            raise TimeoutError

        def stop(*_: object) -> None:
            self.outcomes[item.nodeid] = "stopped"
            if item.instance is not None:
                item.instance.subTest = give_up  # Otherwise the next subtest would start.
            give_up()

        signal.signal(signal.SIGPROF, stop)
        signal.setitimer(signal.ITIMER_PROF, SECONDS_PER_TEST)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def pytest_runtest_logreport(self, report: Any) -> None:
        # A test has several reports: for its set-up, each subtest, its body and its tear-down.
        if self.outcomes.get(report.nodeid) == "stopped":
            return
        if report.failed:
            print(f"\n{report.longreprtext[-500:]}")
        if report.failed or (report.skipped and report.nodeid not in self.outcomes):
            self.outcomes[report.nodeid] = report.outcome
        elif report.when == "call":
            self.outcomes.setdefault(report.nodeid, "passed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=150)
    parser.add_argument("--seed", type=int, default=1)
    options, for_pytest = parser.parse_known_args()
    sample = Sample(options.count, options.seed)
    packages = [f"numba.cuda.tests.{folder}" for folder in FOLDERS]
    flags = ["-v", "-rfs", "--tb=short", "--assert=plain", "-p", "no:cacheprovider", "--continue-on-collection-errors"]
    flags += ["--import-mode=importlib", "-o", "consider_namespace_packages=true"]  # numba.cuda lies outside numba.
    pytest.main([*flags, *for_pytest, "--pyargs", *packages], plugins=[sample])
    print(dict(Counter(sample.outcomes.values())))


if __name__ == "__main__":
    main()
