"""Application handlers that are installed and removed together."""

from collections.abc import Callable
from typing import Any

import bpy


class Handlers:
    """Each keyword names a list in `bpy.app.handlers`. They stay installed when another file is loaded."""

    def __init__(self, **callbacks: Callable[..., None]) -> None:
        self._callbacks: dict[str, Any] = {
            name: bpy.app.handlers.persistent(callback) for name, callback in callbacks.items()
        }

    def install(self) -> bool:
        """Returns whether any was missing."""
        missing = [
            name for name, callback in self._callbacks.items() if callback not in getattr(bpy.app.handlers, name)
        ]
        for name in missing:
            getattr(bpy.app.handlers, name).append(self._callbacks[name])
        return bool(missing)

    def remove(self) -> None:
        for name, callback in self._callbacks.items():
            if callback in getattr(bpy.app.handlers, name):
                getattr(bpy.app.handlers, name).remove(callback)
