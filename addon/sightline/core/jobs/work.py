"""Long work as a generator that yields its progress from 0 to 1, so that a caller can pause or drop it."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from typing import TypeAlias, TypeVar, cast

Result = TypeVar("Result")
Work: TypeAlias = Generator[float, None, Result]


def finish(work: Work[Result], on_progress: Callable[[float], None] | None = None) -> Result:
    """Run to the end. If that is interrupted, the work is closed, so that it can clean up."""
    with closing(work):
        while True:
            try:
                progress = next(work)
            except StopIteration as done:
                return cast(Result, done.value)
            if on_progress is not None:
                on_progress(progress)


def step(work: Work[Result], index: float, count: float) -> Work[Result]:
    """Run `work` as step `index` of `count` equal steps."""
    with closing(work):
        while True:
            try:
                progress = next(work)
            except StopIteration as done:
                return cast(Result, done.value)
            yield (index + progress) / count


def between(start: float, end: float, work: Work[Result]) -> Work[Result]:
    """Run `work` as this stretch of the progress."""
    return step(work, index=start / (end - start), count=1 / (end - start))


def advance(work: Work[None], deadline: float) -> tuple[float, bool]:
    """Run until `time.perf_counter()` passes the deadline. Gives the progress, and whether the work is done."""
    for progress in work:
        if time.perf_counter() >= deadline:
            return progress, False
    return 1.0, True
