"""Runs code around the import of a module, without importing it."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # Importing `typing` would slow down the start of every Python.
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

_before: dict[str, list[Callable[[], None]]] = {}
_after: dict[str, list[Callable[[ModuleType], None]]] = {}


def before_import(name: str, action: Callable[[], None]) -> None:
    """Calls `action` just before the module is first executed, or now if it already has been."""
    if name in sys.modules:
        action()
    else:
        _before.setdefault(name, []).append(action)
        _install()


def after_import(name: str, action: Callable[[ModuleType], None]) -> None:
    """Calls `action` just after the module is first executed, or now if it already has been."""
    if name in sys.modules:
        action(sys.modules[name])
    else:
        _after.setdefault(name, []).append(action)
        _install()


def _install() -> None:
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


class _Finder:
    """Lets the other finders find a watched module, and wraps its loader."""

    def __init__(self) -> None:
        self._finding: set[str] = set()  # Another hook of this kind may ask every finder in turn, as this one does.

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if (name not in _before and name not in _after) or name in self._finding:
            return None
        self._finding.add(name)
        try:
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in sys.meta_path)), None)
        finally:
            self._finding.remove(name)
        # A folder that merely has the module's name is a namespace package, which has no loader yet.
        if spec is not None and spec.loader is not None:
            spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
        return spec


class _Loader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def create_module(self, spec: ModuleSpec) -> Any:
        for action in _before.pop(spec.name, ()):
            action()
        return self._loader.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        name, spec = module.__name__, module.__spec__
        assert spec is not None
        module.__loader__ = spec.loader = self._loader
        self._loader.exec_module(module)
        for action in _after.pop(name, ()):
            action(sys.modules.get(name, module))


_FINDER = _Finder()
