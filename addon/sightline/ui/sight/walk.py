"""Walk: try a level as its guard."""

import time
from typing import Any

import numpy as np
from bpy.props import FloatVectorProperty

from ...core.jobs import inputs
from ...core.numerics.arrays import Array, unit
from ...scene import settings
from ...scene.ground import read_ground
from ...scene.sight.observers import Query
from ...scene.sight.walking import Walker
from ...scene.surfaces.cache import snapshot
from ..ground.ring import Ring
from ..interaction import FINISHED, Interaction, Interactive, is_click
from ..operating import needs_object_mode
from ..units import area_text
from ..viewport import Pointer, main_view
from . import live, results
from .operators import Observing

_KEYS = {"W": (0, 1), "A": (-1, 0), "S": (0, -1), "D": (1, 0)}
_LONGEST_STEP_SECONDS = 0.25
_HURRY = 2.5


def _walker(query: Query) -> Walker:
    return Walker(query, read_ground(), settings.scene().ground.use_surfaces)


class _Walking(Interaction):
    """The keys go by the view, as in a game seen from above."""

    hints = (
        *(("EVENT_W", ""), ("EVENT_A", ""), ("EVENT_S", ""), ("EVENT_D", "Move")),
        *(("EVENT_SHIFT", "Run"), ("MOUSE_MOVE", "Turn"), ("MOUSE_LMB", "Confirm")),
    )
    tick_seconds = 1 / 60

    def __init__(self, query: Query, view: Pointer) -> None:
        query.view()
        self._walker, self._query, self._view = _walker(query), query, view
        # Nothing else moves meanwhile, so the scene is read once.
        self._surfaces, self._follower, self._ring = snapshot(), live.Follower(), Ring()
        self._held: set[str] = set()
        self._last_step, self._has_moved = time.perf_counter(), True
        live.pause(True)

    def handle(self, context: Any, event: Any, pointer: Pointer | None) -> set[str] | None:
        if is_click(event) or (event.type in ("RET", "NUMPAD_ENTER", "SPACE") and event.value == "PRESS"):
            self._stop()
            return FINISHED
        if event.type in _KEYS:
            (self._held.discard if event.value == "RELEASE" else self._held.add)(event.type)
        elif event.type == "WINDOW_DEACTIVATE":
            self._held.clear()
        elif event.type == "MOUSEMOVE":
            self._view, self._has_moved = pointer or self._view, True
            self._ring.aim(pointer, snap=False, use_surfaces=False)
        elif event.type == "TIMER":
            self._step(_HURRY if event.shift else 1)
        return None

    def _step(self, hurry: float) -> None:
        now = time.perf_counter()
        seconds, self._last_step = min(now - self._last_step, _LONGEST_STEP_SECONDS), now
        if self._held:
            self._walker.move(self._direction() * settings.observer(self._query.observer).walk_speed * hurry * seconds)
        if self._held or self._has_moved:
            if self._ring.plane is not None:
                self._walker.face(self._ring.plane.origin)
            results.show_area(self._query, self._surfaces, always=True)
            self._follower.is_wanted, self._has_moved = True, False
        area = results.latest.area
        self._follower.tick(lambda: self._query, self._surfaces)
        results.latest.area, answer = area, results.latest.answer
        self.header = (
            f"Targets seen: {answer.seen_count if answer else 0:,}    View area: {area_text(area.area if area else 0)}"
        )

    def _direction(self) -> Array:
        right = unit(self._view.camera.pose[:2, 0])
        across, ahead = np.sum([_KEYS[key] for key in self._held], axis=0)
        return unit(across * right + ahead * np.array([-right[1], right[0]]))

    def _stop(self) -> None:
        self._follower.stop()
        results.latest.is_stale = True
        live.pause(False)

    def cancel(self) -> None:
        self._stop()
        self._walker.restore()

    def draw_on_top(self, context: Any) -> None:
        self._ring.draw(context)


class SIGHTLINE_OT_walk(Observing, Interactive):
    """Move the observer with W, A, S and D while it faces the mouse, and watch what it sees"""

    bl_idname = "sightline.walk"
    bl_label = "Walk Observer"
    bl_options = {"UNDO"}

    offset: FloatVectorProperty(
        name="Offset", description="How far to try to go in X and Y", size=2, options={"SKIP_SAVE"}
    )

    @classmethod
    def unmet(cls, context: Any) -> str | None:
        return needs_object_mode(context) or super().unmet(context)

    def begin(self, context: Any, event: Any) -> Interaction:
        view = main_view(context)
        assert view is not None
        return _Walking(self.query(), view)

    def run(self, context: Any) -> None:
        _walker(self.query()).move(inputs.pixel(self.offset[:], "The offset"))
