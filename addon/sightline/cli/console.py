"""What the command line prints."""

import ctypes
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, redirect_stdout
from pathlib import Path
from typing import cast

from ..api import Report
from ..core.jobs.work import Result, Work


def table(rows: Iterable[Sequence[object]]) -> None:
    cells = [["-" if cell is None else " ".join(str(cell).splitlines()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    for row in cells:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip())


def numbers(values: Iterable[float], decimals: int) -> str:
    return ", ".join(f"{value:z.{decimals}f}" for value in values)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}")


def print_report(report: Report) -> None:
    records = sorted(report.records().records, key=lambda one: (not one.visible, one.distance))
    rows = [
        (one.name, one.reason, f"{one.fraction:.0%}", one.pixels, f"{one.distance:.2f}", one.blocker) for one in records
    ]
    table([("Target", "State", "Seen", "Pixels", "Distance", "Blocker"), *rows])
    print(f"{report.observer} sees {len(report.visible)} of {len(records)}")


def with_progress(work: Work[Result]) -> Result:
    """Progress is shown only on a terminal."""
    shown, is_terminal = "", sys.stderr.isatty()
    try:
        with closing(work):
            while True:
                text = f"{next(work):4.0%}\r"
                if is_terminal and text != shown:
                    print(shown := text, end="", file=sys.stderr, flush=True)
    except StopIteration as done:
        return cast(Result, done.value)
    finally:
        print("    \r" * bool(shown), end="", file=sys.stderr)


@contextmanager
def hushed() -> Iterator[None]:
    """Drop what Blender prints as it reads, saves and renders. Most of that bypasses Python's streams."""

    def flush() -> None:
        sys.stdout.flush()
        sys.stderr.flush()
        ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)

    flush()
    kept = {stream: os.dup(stream) for stream in (1, 2)}
    try:
        with Path(os.devnull).open("w", encoding="utf-8") as nowhere, redirect_stdout(nowhere):
            for stream in kept:
                os.dup2(nowhere.fileno(), stream)
            yield
    finally:
        flush()
        for stream, copy in kept.items():
            os.dup2(copy, stream)
            os.close(copy)
