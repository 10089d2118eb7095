"""Reads the scene again after it has changed. Drawing cannot read the scene, so a timer does."""

import time
from collections.abc import Callable

import bpy
from bpy.types import Depsgraph

from ..scene.handlers import Handlers
from .operating import redraw


class Follower:
    """After each `read`, the interface gets `rest_per_work` times as long as that took. `forget` drops what it read."""

    def __init__(self, read: Callable[[], None], forget: Callable[[], None], *, rest_per_work: float) -> None:
        self.is_due = True
        self._read = read
        self._forget = forget
        self._rest_per_work = rest_per_work
        self._next_start = 0.0
        self._timer = self.update  # Blender knows a timer by its identity, and each access makes another method
        # Only a plain function can be made persistent.
        self._handlers = Handlers(
            depsgraph_update_post=lambda _scene, graph: self._on_change(graph),
            frame_change_post=lambda _scene, graph: self._on_change(graph),
            undo_post=lambda *_: self.ask(),
            redo_post=lambda *_: self.ask(),
            load_pre=lambda *_: self._reset(),
        )

    def ask(self) -> None:
        self.is_due = True

    def schedule(self) -> None:
        if not bpy.app.timers.is_registered(self._timer):
            bpy.app.timers.register(self._timer, first_interval=max(self._next_start - time.perf_counter(), 0))

    def update(self) -> None:
        started = time.perf_counter()
        self._read()
        self.is_due = False
        self._next_start = started + (1 + self._rest_per_work) * (time.perf_counter() - started)
        redraw()

    def register(self) -> None:
        self._handlers.install()

    def unregister(self) -> None:
        self._handlers.remove()
        self._reset()

    def _on_change(self, graph: Depsgraph) -> None:
        if graph.mode != "RENDER":
            self.ask()

    def _reset(self) -> None:
        self._forget()
        self.is_due = True
        self._next_start = 0.0
        if bpy.app.timers.is_registered(self._timer):
            bpy.app.timers.unregister(self._timer)
