"""What the checks share. Like them, it runs on Python 3.8 and later."""
from __future__ import annotations

import time
from pathlib import Path
from typing import Callable, NamedTuple, NoReturn, Sequence

# Of a product in single precision, relative to its largest element. Sound hardware stays ten times below.
LARGEST_ERROR = 1e-4
CHECKED_ROWS = 128
TRAINING_STEPS = 200


class Findings(NamedTuple):
    """What one device has shown."""

    device: str
    model: str
    error: float
    tflops: float
    first_loss: float
    last_loss: float


def fail(message: str) -> NoReturn:
    raise SystemExit(f"check failed: {message}")


def require_gpus(framework: str, seen: int, granted: int, built_for_gpus: bool) -> None:
    if granted > 0 and not built_for_gpus:
        fail(f"{framework} is a build for CPUs, and cannot use the {granted} granted GPU(s)")
    if seen < granted:
        fail(f"{framework} sees only {seen} of the {granted} granted GPU(s)")
    if seen > granted:
        fail(f"{framework} sees {seen} GPU(s), but was granted only {granted}")


def require_on(device: str, actual: str) -> None:
    if not actual.endswith(device):
        fail(f"work that was meant for {device} fell back to {actual}")


def require_sound(found: Findings) -> None:
    # Written so that NaN fails.
    if not found.error < LARGEST_ERROR:
        fail(f"the matrix product on {found.device} differs from the CPU's by {found.error:.1e}")
    if not found.last_loss < found.first_loss / 2:
        fail(f"on {found.device} the loss went from {found.first_loss:.3g} to {found.last_loss:.3g}")


def matrix_size(asked: int | None, gpus: int) -> int:
    return asked or (8192 if gpus > 0 else 1024)


def seconds_per_call(work: Callable[[], object], wait: Callable[[], object], least: float = 0.5) -> float:
    """The mean of a batch that takes at least `least` seconds. `wait` returns once queued work is done."""
    work()  # the first call loads and tunes kernels
    calls = 1
    while True:
        wait()
        start = time.perf_counter()
        for _ in range(calls):
            work()
        wait()
        seconds = time.perf_counter() - start
        if seconds >= least:
            return seconds / calls
        calls *= 2


def write_table(file: str, rows: Sequence[Sequence[str]]) -> None:
    Path(file).write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")


def report(version: str, gpus: int, findings: Sequence[Findings]) -> None:
    """Writes devices.tsv, and prints the metrics, each of which is the worst device's."""
    rows = [["device", "model", "TFLOP/s", "error", "first loss", "last loss"]]
    for found in findings:
        rows.append([found.device, found.model, f"{found.tflops:.3g}", f"{found.error:.1e}",
                     f"{found.first_loss:.3g}", f"{found.last_loss:.3g}"])
    write_table("devices.tsv", rows)
    print(f"version: {version}")
    print(f"device: {findings[0].model}")
    print(f"gpus: {gpus}")
    print(f"tflops: {min(found.tflops for found in findings):.3g}")
    print(f"error: {max(found.error for found in findings):.1e}")
    print(f"first loss: {max(found.first_loss for found in findings):.3g}")
    print(f"last loss: {max(found.last_loss for found in findings):.3g}")
