"""What the command line prints."""

import ctypes
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, redirect_stdout
from pathlib import Path
from typing import cast

from ..api import Report
from ..core.calibration.measure import ERROR_BAR_SIGMAS, Measurement
from ..core.jobs.work import Result, Work, finish


def table(rows: Iterable[Sequence[object]]) -> None:
    cells = [[_cell_text(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    for row in cells:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip())


def _cell_text(cell: object) -> str:
    return "-" if cell is None else " ".join(str(cell).splitlines())


def numbers(values: Iterable[float], decimals: int) -> str:
    return ", ".join(f"{value:z.{decimals}f}" for value in values)


def focal_text(focal_px: float, sigma_px: float) -> str:
    return f"{focal_px:.1f} +/- {ERROR_BAR_SIGMAS * sigma_px:.1f} px (95%)"


def measurement_text(found: Measurement) -> str:
    return f"{found.value:.4f} +/- {found.error_bar:.4f} (95%)"


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}")


def print_report(report: Report) -> None:
    records = sorted(report.records().records, key=lambda record: (not record.visible, record.distance))
    rows = [
        (record.name, record.reason, f"{record.fraction:.0%}", record.pixels, f"{record.distance:.2f}", record.blocker)
        for record in records
    ]
    table([("Target", "State", "Seen", "Pixels", "Distance", "Blocker"), *rows])
    print(f"{report.observer} sees {len(report.visible)} of {len(records)}")


def with_progress(work: Work[Result]) -> Result:
    """Progress is shown only on a terminal."""
    if not sys.stderr.isatty():
        return finish(work)
    try:
        return finish(work, on_progress=_Percentage().show)
    finally:
        print("    ", end="\r", file=sys.stderr)


class _Percentage:
    """One line that is written over."""

    def __init__(self) -> None:
        self._shown = ""

    def show(self, progress: float) -> None:
        text = f"{progress:4.0%}"
        if text != self._shown:
            print(text, end="\r", file=sys.stderr, flush=True)
            self._shown = text


@contextmanager
def hushed() -> Iterator[None]:
    """Drop what Blender prints as it reads, saves and renders. Most of that bypasses Python's streams."""

    def flush() -> None:
        sys.stdout.flush()
        sys.stderr.flush()
        ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)  # the C library buffers too

    flush()
    kept = {stream: os.dup(stream) for stream in (1, 2)}  # the descriptors of stdout and stderr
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


def hushed_work(work: Work[Result]) -> Work[Result]:
    """Progress can still be shown in its pauses."""
    with closing(work):
        while True:
            try:
                with hushed():
                    progress = next(work)
            except StopIteration as done:
                return cast(Result, done.value)
            yield progress
