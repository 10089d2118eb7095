"""What the scene layer registers with Blender. The API does so on first use, and the extension when enabled."""

import atexit

from . import settings
from .photos import choosing
from .surfaces import cache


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
