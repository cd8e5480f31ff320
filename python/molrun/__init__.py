"""Run molrun from Python and from Jupyter notebooks.

    run = molrun.run("gromacs-md", "1vii.pdb", length=0.1, out="villin")
    print(run.metrics["density"])

Each function calls the molrun command of its name, and a keyword is an option: force_field is --force-field.
"""
from __future__ import annotations

import json
import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Dict, Union

from ._display import Progress, framed, say
from ._program import Error, Interrupted, as_text, call, call_json, command_line, error_of

__all__ = [
    "Error", "Interrupted", "Plan", "Point", "Report", "Run",
    "analyze", "cancel", "compare", "join", "leave", "plan", "resume", "run", "status",
]

PathLike = Union[str, "os.PathLike[str]"]
Json = Dict[str, Any]


@dataclass(repr=False)
class Plan:
    """What a run would do. It prints as `molrun plan` does."""

    data: Json
    text: str

    @property
    def problems(self) -> list[str]:
        """Why the run could not start here."""
        return [problem["message"] for problem in self.data["problems"]]

    def __repr__(self) -> str:
        return self.text.rstrip()


@dataclass(repr=False)
class Report:
    """The result of an analysis or a comparison. A notebook shows its page."""

    data: Json
    html: str
    path: Path | None = None  # of the page, if it was saved

    def __repr__(self) -> str:
        if not self.html:
            return json.dumps(self.data, indent=2)
        return f"<molrun report: {self.path or 'not saved'}>"

    def _repr_html_(self) -> str | None:
        caption = f"Saved as {self.path}" if self.path else "This report is not saved as a file."
        return framed(self.html, caption) if self.html else None


@dataclass
class Point:
    """One run of a sweep."""

    values: dict[str, str]
    status: str
    metrics: Json
    folder: Path


class Run:
    """A run, as molrun last described it. It can stand for its folder, and a notebook shows its report."""

    def __init__(self, data: Json) -> None:
        self.data = data
        self.id: str = data["id"]
        self.folder = Path(data["folder"])
        self.status: str = data["status"]
        self.headline: str = data["headline"] or ""
        self.metrics: Json = data["metrics"]
        self.outputs: dict[str, Path] = {name: self.folder / to for name, to in data["named_outputs"].items()}
        self.points = [
            Point(point["values"], point["status"], point["metrics"], self.folder / point["folder"])
            for point in data["points"]
        ]

    @property
    def is_live(self) -> bool:
        return self.status in ("queued", "running")

    def wait(self) -> Run:
        """Follows a run that was started elsewhere, and returns it as it ends. Interrupting leaves it going."""
        progress = Progress()
        started = time.monotonic()
        try:
            while (now := status(self)).is_live:
                news = now.data.get("progress") or now.data["waiting"]
                progress.show(news["text"] if news else now.status)
                # Ever rarer, since on a cluster each look is a question to Slurm.
                time.sleep(min(1 + (time.monotonic() - started) / 20, 30))
        except KeyboardInterrupt:
            raise Interrupted(f"Interrupted: run {self.id} goes on.") from None
        finally:
            progress.clear()
        if now.status not in ("succeeded", "paused"):
            raise error_of(now.data)
        return now

    def export(self, out: PathLike | None = None, **options: object) -> Path:
        """Packs the run as a zip file, by default ID.zip. An earlier file of that name is replaced."""
        target = Path(as_text(out or f"{self.id}.zip")).absolute()
        with tempfile.TemporaryDirectory(prefix=".molrun-", dir=target.parent) as scratch:
            packed = Path(scratch, target.name)
            call_json(command_line(["export", self], {**options, "out": packed}))
            packed.replace(target)
        return target

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"{self.id}: {self.status}\n{self.headline}".rstrip()

    def _repr_html_(self) -> str:
        return framed(compare(self).html, f"The run's files are in {self.folder}")


def join(path: PathLike) -> None:
    """Joins the class that this file describes, for all later notebooks and shells."""
    print(call(command_line(["join", path], {})), end="")


def leave() -> None:
    """Leaves the class."""
    print(call(["leave"]), end="")


def plan(recipe: PathLike, /, *inputs: object, **options: object) -> Plan:
    """Says what run() would do with the same arguments."""
    words = command_line(["plan", recipe, *inputs], options)
    return Plan(call_json(words), call(words))


def run(recipe: PathLike, /, *inputs: object, **options: object) -> Run:
    """Runs a recipe and waits for it. If `out` holds the run of the same call, that run is resumed."""
    words = command_line([recipe, *inputs], options)
    out = options.get("out")
    if out is None or not Path(as_text(out), "run.json").exists():
        return Run(call_json(["run", *words]))

    earlier = status(as_text(out))
    request = earlier.data["request"]
    recorded_words = [word for word in words if word not in ("--detach", "--verbose")]
    if (request["command_line"], request["directory"]) != (recorded_words, os.getcwd()):
        raise Error(f"{out}: already holds a run with other settings, or from another working folder",
                    f"give out= a new name, or delete the folder; molrun.status({as_text(out)!r}) opens it")
    say(f"{out} already holds this run, so what is done is not repeated. For a new run, change out=.")
    return _continue(earlier, options.get("until"), bool(options.get("detach")))


def _continue(earlier: Run, until: object, detach: bool) -> Run:
    if earlier.is_live:  # it was detached, or the kernel that started it has died
        try:
            return earlier if detach else earlier.wait()
        except Interrupted:
            cancel(earlier)
            raise Interrupted("Interrupted: molrun has stopped.") from None
    done = [step["name"] for step in earlier.data["steps"] if step["status"] == "succeeded"]
    if until and (earlier.status == "succeeded" or until in done[:-1]):
        return earlier  # a later cell has taken it past that step
    return resume(earlier, until=until, detach=detach or None)


def resume(run: PathLike, /, **options: object) -> Run:
    """Continues a run, skipping what is done."""
    return Run(call_json(command_line(["resume", run], options)))


def status(run: PathLike = "last", /) -> Run:
    """Opens a run by its folder or its id, whether it has succeeded or not."""
    return Run(call_json(command_line(["status", run], {})))


def cancel(run: PathLike, /) -> Run:
    """Stops a run, giving it time to write a checkpoint."""
    return Run(call_json(command_line(["cancel", run], {})))


def analyze(kind: str, /, *inputs: object, **options: object) -> Report:
    """Analyzes a "fold", "trajectory", "energy", "msa" or "mdlog". With `out`, its files are kept."""
    if kind == "mdlog":  # it has no page
        return Report(call_json(command_line(["analyze", kind, *inputs], options)), "")
    with tempfile.TemporaryDirectory() as scratch:
        out = options.get("out")
        page = Path(as_text(out or scratch), "report.html").absolute()
        data = call_json(command_line(["analyze", kind, *inputs], {**options, "out": out or scratch}))
        return Report(data, page.read_text(encoding="utf-8"), page if out else None)


def compare(run: PathLike, /, *others: PathLike) -> Report:
    """Reports on runs side by side."""
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "report.html")
        data = call_json(command_line(["report", run, *others], {"out": page}))
        return Report({**data, "report": None}, page.read_text(encoding="utf-8"))
