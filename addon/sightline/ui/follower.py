"""Reads the scene again after it has changed. Drawing cannot read the scene, so a timer does."""

import time
from collections.abc import Callable

import bpy
from bpy.types import Depsgraph

from ..core.jobs.errors import SightlineError
from ..scene.handlers import Handlers
from .operating import redraw


class Follower:
    """`forget` drops what `read` has read.

    After each `read`, the interface gets `rest_per_work` times as long as that took. With `quiet_seconds`, it also
    waits for that long a pause in the changes.
    """

    def __init__(
        self, read: Callable[[], None], forget: Callable[[], None], *, rest_per_work: float, quiet_seconds: float = 0
    ) -> None:
        self.is_due = True
        self._read = read
        self._forget = forget
        self._rest_per_work = rest_per_work
        self._quiet_seconds = quiet_seconds
        self._next_start = 0.0
        self._timer = self.update  # Blender knows a timer by its identity, and each access makes another method
        # Only a plain function can be made persistent.
        self._handlers = Handlers(
            depsgraph_update_post=lambda _scene, graph: self._on_change(graph),
            frame_change_post=lambda _scene, graph: self._on_change(graph),
            undo_post=lambda *_: self.ask(),
            redo_post=lambda *_: self.ask(),
            load_pre=lambda *_: self.reset(),
        )

    def ask(self) -> None:
        self.is_due = True
        if self._quiet_seconds:
            self._unschedule()

    def schedule(self) -> None:
        if not bpy.app.timers.is_registered(self._timer):
            wait = max(self._next_start - time.perf_counter(), self._quiet_seconds)
            bpy.app.timers.register(self._timer, first_interval=wait)

    def update(self) -> None:
        started = time.perf_counter()
        try:
            self._read()
        except SightlineError:  # as during a render; it stays due
            return
        self.is_due = False
        self._next_start = started + (1 + self._rest_per_work) * (time.perf_counter() - started)
        redraw()

    def register(self) -> None:
        self._handlers.install()

    def unregister(self) -> None:
        self._handlers.remove()
        self.reset()

    def _on_change(self, graph: Depsgraph) -> None:
        if graph.mode != "RENDER":
            self.ask()

    def reset(self) -> None:
        self._forget()
        self.is_due = True
        self._next_start = 0.0
        self._unschedule()

    def _unschedule(self) -> None:
        if bpy.app.timers.is_registered(self._timer):
            bpy.app.timers.unregister(self._timer)
