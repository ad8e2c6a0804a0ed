"""What the compatibility tests share: the pinned releases, and the rule by which a JSON report may grow."""

import json
import os
from pathlib import Path

from harness import ROOT, CommandTest

RELEASES = sorted(path for path in (ROOT / "tests" / "data" / "released").iterdir() if path.is_dir())
assert RELEASES


def pinned(path: Path, today: str) -> str:
    if "PIN_RELEASE" in os.environ and not path.exists():
        path.write_text(today)
    return path.read_text()


def json_type(value):
    return float if type(value) is int else type(value)


def shape(value, path=""):
    """Every path to a field, with its JSON type. The elements of a list share one path."""
    found = {(path, json_type(value))}
    if isinstance(value, dict):
        found.update(*(shape(member, f"{path}.{key}") for key, member in value.items()))
    if isinstance(value, list):
        found.update(*(shape(element, f"{path}[]") for element in value))
    return found


def broken_promises(released, today, may_change, path=""):
    """A report may gain fields. It must keep those it had, and their values unless the key is in `may_change`."""
    if path.rpartition(".")[2] in may_change:
        yield from (
            f"{field} is missing or no {kind.__name__}" for field, kind in shape(released, path) - shape(today, path)
        )
    elif isinstance(released, dict) and isinstance(today, dict):
        for key, member in released.items():
            if key in today:
                yield from broken_promises(member, today[key], may_change, f"{path}.{key}")
            else:
                yield f"{path}.{key} is missing"
    elif isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        for index, (old, new) in enumerate(zip(released, today, strict=True)):
            yield from broken_promises(old, new, may_change, f"{path}[{index}]")
    elif released != today or json_type(released) is not json_type(today):
        yield f"{path} was {released!r} and is {today!r}"


class ReleaseTest(CommandTest):
    shares_cache = True
    maxDiff = None

    def assert_report_extends(self, path: Path, may_change: set[str]) -> None:
        today = json.loads(
            json.dumps(self.report(), ensure_ascii=False).replace(json.dumps(f"{ROOT}/", ensure_ascii=False)[1:-1], "")
        )
        released = json.loads(pinned(path, json.dumps(today, ensure_ascii=False) + "\n"))
        self.assertEqual(list(broken_promises(released, today, may_change)), [])
