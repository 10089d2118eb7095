"""What the scene layer registers with Blender. The API does so on first use, and the extension when enabled."""

import atexit
import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from . import settings
from .photos import choosing
from .surfaces import cache

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def register() -> None:
    choosing.register()
    if not settings.is_registered():
        settings.register()
        atexit.register(unregister)  # the bpy wheel hangs or crashes on classes left registered


def unregister() -> None:
    choosing.unregister()
    cache.unregister()
    if settings.is_registered():
        settings.unregister()
        atexit.unregister(unregister)


def registered(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Lets a script call `function` without enabling the extension first."""

    @functools.wraps(function)
    def register_and_call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        register()
        return function(*args, **kwargs)

    return register_and_call
