"""Long work as a generator that yields its progress, so that a caller can pause or drop it."""

import time
from collections.abc import Generator
from contextlib import closing
from typing import TypeAlias, TypeVar, cast

Result = TypeVar("Result")
Work: TypeAlias = Generator[float, None, Result]


def finish(work: Work[Result]) -> Result:
    with closing(work):
        while True:
            try:
                next(work)
            except StopIteration as done:
                return cast(Result, done.value)


def step(work: Work[Result], index: float, count: float) -> Work[Result]:
    """Run `work` as step `index` of `count` equal steps."""
    with closing(work):
        while True:
            try:
                progress = next(work)
            except StopIteration as done:
                return cast(Result, done.value)
            yield (index + progress) / count


def advance(work: Work[None], deadline: float) -> tuple[float, bool]:
    """Run until `time.perf_counter()` passes the deadline. Gives the progress, and whether the work is done."""
    for progress in work:
        if time.perf_counter() >= deadline:
            return progress, False
    return 1.0, True
