"""Application handlers that are installed and removed together."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import bpy


class Handlers:
    """Each keyword names a list in `bpy.app.handlers`. They stay installed when another file is loaded."""

    def __init__(self, **callbacks: Callable[..., None]) -> None:
        self._callbacks = {name: bpy.app.handlers.persistent(callback) for name, callback in callbacks.items()}

    def install(self) -> bool:
        """Returns whether any was missing."""
        was_missing = False
        for name, callback in self._callbacks.items():
            installed = getattr(bpy.app.handlers, name)
            if callback not in installed:
                installed.append(callback)
                was_missing = True
        return was_missing

    def remove(self) -> None:
        for name, callback in self._callbacks.items():
            installed = getattr(bpy.app.handlers, name)
            if callback in installed:
                installed.remove(callback)


@contextmanager
def suspended(names: Iterable[str]) -> Iterator[None]:
    """Nobody's handlers in those lists are called meanwhile."""
    lists = [getattr(bpy.app.handlers, name) for name in names]
    callbacks = [installed[:] for installed in lists]
    for installed in lists:
        installed.clear()
    try:
        yield
    finally:
        for installed, kept in zip(lists, callbacks):
            installed[:0] = kept
