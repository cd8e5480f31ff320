"""Calls the molrun program: its command line, its messages and its failures."""
from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Iterable, Mapping, Sequence

from ._display import Progress, say

# These options are repeated for each value. All others take a list with commas.
REPEATED = {"bind", "contacts", "distance", "env", "module", "sbatch-arg", "set", "sweep", "trajectory"}


class Error(Exception):
    """A failure, with molrun's message and, where it has them, a hint, the log's end and the likely cause."""

    def __init__(self, message: str, hint: str = "", excerpt: str = "", cause: str = "") -> None:
        super().__init__(message)
        self.message, self.hint, self.excerpt, self.cause = message, hint, excerpt, cause

    def __str__(self) -> str:
        lines = [self.message, *(f"| {line}" for line in self.excerpt.splitlines())]
        lines += [f"{label}: {text}" for label, text in [("cause", self.cause), ("hint", self.hint)] if text]
        # A log may hold codes that would move a terminal's cursor.
        return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", "\n  ".join(lines))

    def _render_traceback_(self) -> list[str]:
        return [f"error: {self}"]


class Interrupted(KeyboardInterrupt):
    """The user interrupted a call, and molrun has stopped."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def error_of(document: Mapping[str, Any]) -> Error:
    problem = document.get("error") or {"message": f"the run is {document.get('status')}"}
    return Error(*(problem.get(key, "") for key in ["message", "hint", "excerpt", "cause"]))


def find_program() -> str:
    """The program that was installed with this module, or else the one on PATH."""
    prefix, is_installed, _ = str(Path(__file__).resolve()).rpartition("/share/molrun/python/")
    if is_installed and os.path.exists(f"{prefix}/bin/molrun"):
        return f"{prefix}/bin/molrun"
    program = shutil.which("molrun")
    if program is None:
        raise Error("the program molrun is not on PATH", 'add its folder: os.environ["PATH"] += ":FOLDER"')
    return program


def as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (list, tuple, range)):
        return ",".join(map(as_text, value))
    text = str(os.fspath(value) if isinstance(value, os.PathLike) else value)
    return os.path.expanduser(text) if text.startswith("~/") else text


def as_operand(value: object) -> str:
    text = as_text(value)
    if not re.match(r"-[^\d.]", text):
        return text
    if os.path.lexists(text):
        return "./" + text
    raise Error(f"'{text}' looks like an option, and no file has that name", "pass options as name=value")


def command_line(operands: Iterable[object], options: Mapping[str, object]) -> list[str]:
    """Each option is one word with its value, so no value can be taken for another option."""
    words = [as_operand(operand) for operand in operands]
    passed_on: list[str] = []
    for keyword, value in sorted(options.items()):
        name = keyword.replace("_", "-")
        if value is None:
            continue
        if value is True:
            words.append(f"--{name}")
        elif isinstance(value, Mapping):
            words += [f"--{name}={key}={as_text(item)}" for key, item in value.items()]
        elif isinstance(value, (list, tuple)) and name == "args":
            passed_on = ["--", *map(as_text, value)]
        elif isinstance(value, (list, tuple)) and name in REPEATED:
            words += [f"--{name}={as_text(item)}" for item in value]
        else:
            words.append(f"--{name}={as_text(value)}")
    return words + passed_on


class Messages:
    """Sorts molrun's stderr: warnings stay on the screen, errors are collected, and the rest is progress."""

    def __init__(self) -> None:
        self.errors: list[str] = []
        self.progress = Progress()
        self._kind = ""

    def read(self, stream: Iterable[str]) -> None:
        for line in (line.rstrip("\n") for line in stream):
            continues = line.startswith(("  |", "  cause: ", "  hint: "))
            if not continues:
                self._kind = line.partition(": ")[0]
            if self._kind == "error":
                self.errors.append(self.errors.pop() + "\n" + line if continues else line)
            elif self._kind in ("warning", "debug"):
                say(line)
            else:
                self.progress.show(line)


def call(words: Sequence[str]) -> str:
    """Runs molrun to its end, and returns its stdout."""
    messages = Messages()
    environment = dict(os.environ)
    # The kernel sets this for itself. A step on the host would fail to import Matplotlib with it.
    if "inline" in environment.get("MPLBACKEND", ""):
        del environment["MPLBACKEND"]
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as stdout:
        # Jupyter signals the kernel's whole process group, and kills it soon after a restart. In a session
        # of its own, molrun gets each interruption once, from here, and has the time to write a checkpoint.
        process = subprocess.Popen(
            [find_program(), *words], stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE,
            encoding="utf-8", errors="replace", env=environment, start_new_session=True,
        )
        assert process.stderr is not None
        interrupted = False
        while process.returncode is None:
            try:
                messages.read(process.stderr)
                process.wait()
            except KeyboardInterrupt:
                interrupted = True
                process.terminate()  # the second time, molrun kills the steps
        process.stderr.close()
        messages.progress.clear()
        stdout.seek(0)
        printed = stdout.read()
    if interrupted:
        raise Interrupted("Interrupted: molrun has stopped.")
    if process.returncode == 0:
        return printed
    if len(messages.errors) > 1:
        say(messages.errors[0])  # a sweep's own error names the first point that failed, but not why
    if words[0] == "--json" and printed:
        raise error_of(json.loads(printed))
    last = messages.errors[-1] if messages.errors else f"error: molrun ended with code {process.returncode}"
    message, _, hint = last[len("error: "):].partition("\n  hint: ")
    raise Error(message, hint)


def call_json(words: Sequence[str]) -> dict[str, Any]:
    document: dict[str, Any] = json.loads(call(["--json", *words]))
    return document
