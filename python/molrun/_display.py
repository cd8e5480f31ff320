"""What the user sees: progress, and a report inside a notebook."""
from __future__ import annotations

import html
import importlib
import string
import sys
from pathlib import Path
from typing import Any


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Progress:
    """In a notebook, one line that is updated in place. Elsewhere, a new line for each change."""

    def __init__(self) -> None:
        self._heading = ""
        self._last = ""
        self._handle: Any = None

    def show(self, line: str) -> None:
        """An indented line tells how far the work of the last unindented line has come."""
        if not line.strip() or line == self._last:
            return
        self._last = line
        if not in_notebook():
            say(line)
        elif line.startswith(" "):
            self._draw(f"{self._heading} ({line.strip()})")
        else:
            self._heading = line
            self._draw(line)

    def clear(self) -> None:
        if self._handle is not None:
            self._draw("")

    def _draw(self, text: str) -> None:
        content = {"text/plain": text}
        if self._handle is None:
            display = importlib.import_module("IPython.display").display
            self._handle = display(content, raw=True, display_id=True)
        else:
            self._handle.update(content, raw=True)


def framed(page: str, caption: str) -> str:
    """The notebook holds the whole page, since a hub does not serve the run's folder.

    The frame's sandbox lets the page's scripts run, but keeps them from the notebook and the hub's cookies.
    """
    here = Path(__file__).parent
    page += (here / "links.html").read_text(encoding="utf-8")
    frame = string.Template((here / "frame.html").read_text(encoding="utf-8"))
    return frame.substitute(page=html.escape(page), caption=html.escape(caption))
