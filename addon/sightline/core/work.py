"""Long work as a generator that yields its progress, so that a caller can pause or drop it."""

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
