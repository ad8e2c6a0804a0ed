"""The cell magic `%%simt`, which `%load_ext simt` adds. It runs a cell of CUDA C++ with the `simt` command."""

import hashlib
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic import no_var_expand

from simt import installation, runtime
from simt.report import Report

_VERBS = ("run", "trace", "check", "profile", "compare")
_FAILURE_STATUS = 2


def load_ipython_extension(shell: Any) -> None:
    # IPython would otherwise replace `$name` and `{name}` in the options.
    shell.register_magic_function(no_var_expand(simt), magic_kind="cell")


def simt(line: str, cell: str) -> Report | None:
    """Builds this cell as a CUDA program, and runs it on the simulator.

    %%simt [run|trace|check|profile|compare] [OPTIONS AND NVCC'S FLAGS] [-- PROGRAM ARGUMENTS]
    """
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise UsageError(f"%%simt: {error}") from None
    verb = words.pop(0) if words and words[0] in _VERBS else "run"
    own = words[: words.index("--")] if "--" in words else words
    if any(word.partition("=")[0] in ("--json", "--html") for word in own):
        raise UsageError("%%simt shows its report in the notebook; for a file, use %%writefile and `!simt`")

    source = _save(cell)
    with tempfile.TemporaryDirectory(prefix="simt-") as name:
        folder = Path(name)
        reports = ["--json", f"{folder}/json", "--html", f"{folder}/html"] if verb != "run" else []
        status, text = _run([str(installation.command()), verb, *reports, "-I.", str(source), *words])
        text = text.replace(f"{source.parent}/", "")
        print(text, end="", file=sys.stderr)
        if status == _FAILURE_STATUS:
            raise UsageError(f"`simt {verb}` exited with status {status}")
        if not (folder / "html").exists():
            if status != 0:
                print(f"simt: exit status {status}", file=sys.stderr)
            return None
        report = Report()
        report._load(folder, text, passed=status == 0)
        return report


def _save(cell: str) -> Path:
    """The path depends on the text alone, so that running a cell again finds its program in the build cache."""
    text = ("// %%simt\n" + cell).encode()  # With that line, reports number the lines as the notebook does.
    folder = runtime.temporary_folder() / hashlib.sha256(text).hexdigest()[:16]
    folder.mkdir(exist_ok=True)
    source = folder / "cell.cu"
    source.write_bytes(text)
    return source


def _run(command: list[str]) -> tuple[int, str]:
    """Shows the program's output as it comes. Returns the exit status, and what was written to stderr."""
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            errors="replace",
            start_new_session=True,
        ) as process,
    ):
        assert process.stdout is not None
        while process.returncode is None:
            try:
                for line in process.stdout:
                    print(line, end="", flush=True)
                process.wait()
            except KeyboardInterrupt:
                # This is Ctrl-C in a terminal: the program ends, and the report shows where its warps were.
                os.killpg(process.pid, signal.SIGINT)
        errors.seek(0)
        return process.returncode, errors.read().decode(errors="replace")
