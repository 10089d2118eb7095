"""What the scene layer registers with Blender. The API does so on first use, and the extension when enabled."""

import atexit
import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from . import migrations, settings
from .markers import hand_edits as marker_edits
from .photos import choosing, hand_edits, refreshing, shots
from .sight import floor_surveys
from .surfaces import cache

_HANDLERS = (
    migrations.HANDLERS,
    choosing.HANDLERS,
    hand_edits.HANDLERS,
    refreshing.HANDLERS,
    shots.HANDLERS,
    marker_edits.HANDLERS,
)
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def register() -> None:
    is_first = not settings.is_registered()
    if is_first:
        settings.register()
        atexit.register(unregister)  # the bpy wheel hangs or crashes on classes left registered
    for handlers in _HANDLERS:
        handlers.install()
    if is_first:
        migrations.settle_see_through(is_new=False)
        migrations.upgrade_open_file()


def unregister() -> None:
    for handlers in _HANDLERS:
        handlers.remove()
    cache.unregister()
    floor_surveys.unregister()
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
