"""Finds CUDA C++ that is written as a string in a `.py` file, so that reports give that file's lines.

A framework sees only the string's value, which may have been formatted or joined to other text. So the lines of the
source are aligned with the lines of the program's string literals, as `diff` would align them.
"""

import ast
import hashlib
import os
import re
import sys
import sysconfig
import tempfile
import tokenize
import traceback
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from types import ModuleType

from simt import runtime
from simt.cells import save_cells

Location = tuple[str, int]

_OPENING_QUOTE = re.compile(r"""^\s*[bBfFrRuU]{1,2}(?=["'])""")
# What quoting, indenting, `%` and `format` add to a line or take from it.
_IGNORED = re.compile(r"""\\n|[\s"'\\{}%;]""")


@dataclass
class Literal:
    file: str
    first_line: int
    keys: list[str]


def line_directive(file: str, line: int) -> str:
    escaped = file.replace("\\", "\\\\").replace('"', '\\"')
    return f'#line {line} "{escaped}"'


def with_line_directives(source: str, name: str, is_generated: bool = False) -> str:
    """`source` with `#line` directives. A line that is in no literal refers to a copy called `name` in simt's cache.

    If a framework generated the source, that copy goes in a folder which reports count as library code.
    """
    if re.search(r"^\s*#\s*line\b", source, re.MULTILINE):
        return source
    lines = source.removeprefix("\ufeff").split("\n")
    found = locate(lines, [literal for file in _program_files() for literal in literals_in(file)])
    copy = _saved_copy(source, name, "generated" if is_generated else "sources") if len(found) < len(lines) else ""
    result: list[str] = []
    expected = None
    for index, line in enumerate(lines):
        location = found.get(index, (copy, index + 1))
        is_continuation = index > 0 and lines[index - 1].rstrip().endswith("\\")
        if expected is None or (location != expected and not is_continuation):
            result.append(line_directive(*location))
            expected = location
        result.append(line)
        expected = (expected[0], expected[1] + 1)
    return "\n".join(result)


def locate(lines: list[str], literals: list[Literal]) -> dict[int, Location]:
    """Where each of `lines` was written, by its index. A literal counts only if most of its text is among them."""
    keys = [_key(line) for line in lines]
    present = set(keys) - {""}
    aligned = [(each, _align(each.keys, keys)) for each in literals if not present.isdisjoint(each.keys)]

    def fit(candidate: tuple[Literal, dict[int, int]]) -> int:
        """Of two variants of a kernel, the one that was compiled has more equal text and less that differs."""
        literal, pairs = candidate
        equal = sum(len(keys[index]) for index, own in pairs.items() if keys[index] == literal.keys[own])
        return 2 * equal - sum(map(len, literal.keys))

    found: dict[int, Location] = {}
    for literal, pairs in sorted(aligned, key=fit, reverse=True):
        free = {index: own for index, own in pairs.items() if index not in found}
        if 2 * sum(len(literal.keys[own]) for own in free.values()) > sum(map(len, literal.keys)):
            found.update({index: (literal.file, literal.first_line + own) for index, own in free.items()})
    return found


def _key(line: str) -> str:
    return _IGNORED.sub("", line)


def _align(literal: list[str], source: list[str]) -> dict[int, int]:
    """Maps the source's lines to the literal's: equal ones, and similar neighbours, which had a placeholder."""
    blocks = SequenceMatcher(lambda key: not key, literal, source, autojunk=False).get_matching_blocks()[:-1]
    pairs = {block.b + i: block.a + i for block in blocks for i in range(block.size)}
    for block in blocks:
        for step, distance in ((-1, -1), (1, block.size)):
            own, index = block.a + distance, block.b + distance
            while 0 <= own < len(literal) and 0 <= index < len(source) and index not in pairs:
                if SequenceMatcher(None, literal[own], source[index]).ratio() < 0.5:
                    break
                pairs[index] = own
                own, index = own + step, index + step
    return pairs


@cache
def literals_in(file: str) -> list[Literal]:
    text = _text_of(file)
    try:
        nodes: list[ast.AST] = [ast.parse(text)]
    except (SyntaxError, ValueError):  # The file has changed since it was imported.
        return []
    lines = text.encode().split(b"\n")  # Columns count bytes.
    literals = []
    while nodes:
        node = nodes.pop()
        if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)):
            own = lines[node.lineno - 1 : node.end_lineno]
            own[-1] = own[-1][: node.end_col_offset]
            own[0] = own[0][node.col_offset :]
            literals.append(Literal(file, node.lineno, [_key(_OPENING_QUOTE.sub("", each.decode())) for each in own]))
        else:
            nodes.extend(reversed(list(ast.iter_child_nodes(node))))
    return literals


def _text_of(file: str) -> str:
    try:
        with tokenize.open(file) as stream:
            return stream.read()
    except (OSError, SyntaxError, UnicodeError):  # Such as "<stdin>".
        return ""


@cache
def _has_device_code(file: str) -> bool:
    return re.search("__global__|__device__|ElementwiseKernel", _text_of(file)) is not None


def _program_files() -> list[str]:
    """The files on the stack, innermost first, then cells and imported files with device code. None is installed."""
    installed = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), os.path.dirname(__file__))

    def own(files: list[object]) -> list[str]:
        sources = (each for each in files if isinstance(each, str) and each.endswith(".py"))
        return [os.path.abspath(each) for each in sources if not each.startswith(installed)]

    on_stack = own([frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe())])
    # A lazy module has a type of its own, and asking it for an attribute would import it.
    imported = own([vars(each).get("__file__") for each in list(sys.modules.values()) if type(each) is ModuleType])
    return list(dict.fromkeys([*on_stack, *filter(_has_device_code, save_cells() + imported)]))


def _saved_copy(source: str, name: str, folder: str) -> str:
    data = source.encode(errors="surrogateescape")
    copy = runtime.cache_folder(f"{folder}/{hashlib.sha256(data).hexdigest()[:12]}") / (Path(name).name or "kernel.cu")
    if not copy.exists():
        with tempfile.NamedTemporaryFile(dir=copy.parent, delete=False) as stream:
            stream.write(data)
        os.replace(stream.name, copy)
    return str(copy)
