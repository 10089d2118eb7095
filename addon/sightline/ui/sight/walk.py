"""Walk: try a level as its guard."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from bpy.types import Context, Event

from ...api.visibility import VisibilityRequest
from ...api.walking import WalkRequest, run_walk
from ...core.numerics.arrays import Array, unit
from ...scene import settings
from ...scene.settings import properties as props
from ..ground.ring import Ring
from ..interaction import Interaction, Interactive, is_click
from ..operating import FINISHED, Outcome, needs_object_mode
from ..units import area_text
from ..viewport import Pointer, main_view
from . import live, results
from .operators import Observing

_KEYS = {"W": (0, 1), "A": (-1, 0), "S": (0, -1), "D": (1, 0)}  # to the right, and ahead
_LONGEST_STEP_SECONDS = 0.25  # after a longer stall the walker lags behind, rather than leaping
_RUNNING_SPEEDUP = 2.5


class _Walking(Interaction):
    """The keys go by the view, as in a game seen from above."""

    hints = (
        ("EVENT_W", ""),
        ("EVENT_A", ""),
        ("EVENT_S", ""),
        ("EVENT_D", "Move"),
        ("EVENT_SHIFT", "Run"),
        ("MOUSE_MOVE", "Turn"),
        ("MOUSE_LMB", "Confirm"),
    )
    tick_seconds = 1 / 60

    def __init__(self, request: VisibilityRequest, view: Pointer) -> None:
        request.viewpoint.view()  # refuses an observer that cannot look, before it has moved
        self._request = request
        self._observer = request.viewpoint.observer
        self._walker = run_walk(WalkRequest.from_settings(self._observer))
        self._view = view
        self._ring = Ring()
        self._surfaces = self._walker.surfaces  # nothing else moves meanwhile, so the scene is read once
        self._rechecker = live.Rechecker(lambda: request, partial(results.show_sightings, surfaces=self._surfaces))
        self._held_keys: set[str] = set()
        self._mouse_has_moved = True
        self._last_step = time.perf_counter()
        live.pause(True)

    def handle(self, context: Context, event: Event, pointer: Pointer | None) -> Outcome | None:
        if is_click(event) or (event.type in ("RET", "NUMPAD_ENTER", "SPACE") and event.value == "PRESS"):
            self._stop()
            return FINISHED
        if event.type in _KEYS and event.value == "RELEASE":
            self._held_keys.discard(event.type)
        elif event.type in _KEYS:
            self._held_keys.add(event.type)
        elif event.type == "WINDOW_DEACTIVATE":  # another window gets their release
            self._held_keys.clear()
        elif event.type == "MOUSEMOVE":
            self._view = pointer or self._view
            self._mouse_has_moved = True
            self._ring.aim(pointer, snap=False, use_surfaces=False)
        elif event.type == "TIMER":
            self._step(is_running=event.shift)
        return None

    def cancel(self) -> None:
        self._stop()
        self._walker.restore()

    def draw_on_top(self, context: Context) -> None:
        self._ring.draw(context)

    def _step(self, is_running: bool) -> None:
        now = time.perf_counter()
        seconds = min(now - self._last_step, _LONGEST_STEP_SECONDS)
        self._last_step = now
        if self._held_keys:
            speed = settings.observer(self._observer).walk_speed
            if is_running:
                speed *= _RUNNING_SPEEDUP
            self._walker.move(self._direction() * speed * seconds)
        if self._held_keys or self._mouse_has_moved:
            self._mouse_has_moved = False
            if self._ring.plane is not None:
                self._walker.face(self._ring.plane.origin)
            results.show_area(self._request, self._surfaces)
            self._rechecker.is_wanted = True
        self._rechecker.tick()
        self.header = _header(results.latest)

    def _direction(self) -> Array:
        right = unit(self._view.camera.pose[:2, 0])
        ahead = np.array([-right[1], right[0]])
        to_right, to_ahead = np.sum([_KEYS[key] for key in self._held_keys], axis=0)
        return unit(to_right * right + to_ahead * ahead)

    def _stop(self) -> None:
        self._rechecker.stop()
        results.latest.is_stale = True
        live.pause(False)


def _header(shown: results.Results) -> str:
    seen_count = shown.answer.seen_count if shown.answer else 0
    area = shown.area.area if shown.area else 0
    return f"Targets seen: {seen_count:,}    View area: {area_text(area)}"


class SIGHTLINE_OT_walk(Observing, Interactive):
    """Move the observer with W, A, S and D while it faces the mouse, and watch what it sees"""

    bl_idname = "sightline.walk"
    bl_label = "Walk Observer"
    bl_options = {"UNDO"}

    offset: Sequence[float] = props.FloatVector(
        name="Offset", description="How far to try to go in X and Y", size=2, options={"SKIP_SAVE"}
    )

    @classmethod
    def unmet(cls, context: Context) -> str | None:
        return needs_object_mode(context) or super().unmet(context)

    def begin(self, context: Context, event: Event) -> Interaction:
        view = main_view(context)
        assert view is not None
        return _Walking(self.visibility_request(), view)

    def run(self, context: Context) -> None:
        request = WalkRequest.from_settings(self.chosen_observer())
        run_walk(replace(request, offset=tuple(self.offset)))
