"""What all adapters share: when their steps run, and what the user is told if a framework's version does not fit."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from types import ModuleType

from simt import import_hook, runtime

Version = tuple[int, ...]


def parse_version(text: str) -> Version:
    """The major and minor numbers of a version such as "2.11.0+cu130"."""
    return tuple(int(number) for number in re.findall(r"\d+", text)[:2])


@dataclass
class Adapter:
    name: str
    """The framework's name, as its users write it."""
    oldest: str
    """An older version is refused."""
    tested: str
    """Any other version is tried, with a note in the report."""
    prepare: Callable[[], None] = lambda: None
    """Runs before the framework is imported, so it can set the framework's environment variables."""
    patches: Mapping[str, Callable[[ModuleType], None]] = field(default_factory=dict)
    """Each runs after the module of that name has been imported, if it ever is."""
    version_of: Callable[[ModuleType], str] = lambda module: str(module.__version__)
    """Is given the framework's module."""

    _version: str = field(default="", init=False)
    _has_failed: bool = field(default=False, init=False)

    def attach(self, framework: str) -> None:
        """Call this just before the module `framework` is imported."""
        with self.reporting_failure():
            self.prepare()
        import_hook.after_import(framework, self._patch_framework)

    @contextmanager
    def reporting_failure(self) -> Iterator[None]:
        """Turns an exception into an error in the report. The import goes on, as the program may not need a GPU."""
        try:
            yield
        except Exception as error:
            self._fail(f"{type(error).__name__}: {error}")

    def _fail(self, cause: str) -> None:
        self._has_failed = True
        framework = f"{self.name} {self._version}".rstrip()
        runtime.fail(f"simt cannot run {framework}: {cause}\n  it is tested with {self.name} {self.tested}")

    def _patch_framework(self, module: ModuleType) -> None:
        with self.reporting_failure():
            self._version = self.version_of(module)
        if self._has_failed:
            return
        if parse_version(self._version) < parse_version(self.oldest):
            self._fail(f"it needs version {self.oldest} or newer")
            return
        if parse_version(self._version) != parse_version(self.tested):
            runtime.note(f"simt is tested with {self.name} {self.tested}, and this is {self._version}.")
        for name, patch in self.patches.items():
            import_hook.after_import(name, partial(self._patch, patch))

    def _patch(self, patch: Callable[[ModuleType], None], module: ModuleType) -> None:
        if not self._has_failed:
            with self.reporting_failure():
                patch(module)
