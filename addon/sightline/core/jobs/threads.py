"""numpy lets go of Python's lock within each call, so work on large arrays can use several cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from .work import Work, finish

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# More threads than this mostly wait for the lock, and each holds a job's working arrays.
_THREADS = min(os.cpu_count() or 1, 3)
_JOBS_PER_ROUND = 4 * _THREADS  # more keeps the threads busier, and holds up the interface for longer


def in_threads(job: Callable[[_Item], _Result], items: Sequence[_Item]) -> Work[list[_Result]]:
    """The results, in order. It works in rounds, since Blender allows no thread to outlive a pause."""
    results: list[_Result] = []
    for first in range(0, len(items), _JOBS_PER_ROUND):
        in_round = items[first : first + _JOBS_PER_ROUND]
        if len(in_round) == 1:
            results.append(job(in_round[0]))
        else:
            with ThreadPoolExecutor(_THREADS) as pool:
                results += pool.map(job, in_round)
        yield len(results) / len(items)
    return results


def side_by_side(works: Sequence[Work[_Result]]) -> Work[list[_Result]]:
    """The results, in order. A few take a step at once, so none of them may touch Blender's data."""
    results: dict[int, _Result] = {}
    progress = [0.0] * len(works)

    def take_step(index: int) -> None:
        try:
            progress[index] = next(works[index])
        except StopIteration as done:
            progress[index] = 1.0
            results[index] = done.value

    while running := [index for index in range(len(works)) if index not in results][:_THREADS]:
        finish(in_threads(take_step, running))
        yield sum(progress) / len(works)
    return [results[index] for index in range(len(works))]
