"""Live mode. Changes only ask for a check; a timer does the work, in slices, and stops when there is none."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import bpy
from bpy.types import Depsgraph, Object, Scene

from ...api.visibility import VisibilityRequest
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work, advance
from ...core.visibility.verdicts import VisibilityTest
from ...scene import settings
from ...scene.handlers import Handlers
from ...scene.objects import current_scene
from ...scene.settings.changes import Topic, reacts_to
from ...scene.sight.observers import scene_observer
from ..operating import redraw
from . import results

# In seconds. Each trades how soon an answer follows a change against how smooth the interface stays.
_PERIOD = 0.2  # from the start of one check to the start of the next
_SLICE = 0.03
_PAUSE_BETWEEN_SLICES = 0.005
# Reading a heavy scene cannot be sliced, so the interface gets this many times as long before the next check.
_REST_PER_WORK = 2
# A rough check that was this quick tells of a light scene, so a full one follows even while changes keep coming.
_QUICK = _PERIOD / 8
_ROUGH_RAYS = 100_000


class Rechecker:
    """Checks again after changes. Where a full check takes longer than the period, a rough one comes first."""

    def __init__(
        self, request_now: Callable[[], VisibilityRequest], show: Callable[[VisibilityRequest], Work[None]]
    ) -> None:
        self.is_wanted = False
        self._request_now = request_now
        self._show = show
        self._work: Work[None] | None = None
        self._is_rough = False
        self._next_start = 0.0
        self._seconds_spent = 0.0  # on the current check
        self._seconds_for_full_check = math.inf

    def tick(self) -> float | None:
        """One slice. Returns how long to wait for the next, or None if there is nothing left to do."""
        now = time.perf_counter()
        is_heavy = self._seconds_for_full_check > _PERIOD
        # A slow full check is dropped for a newer change. Any other runs to its end, or a drag would show nothing.
        may_start = self._work is None or (is_heavy and not self._is_rough)
        if self.is_wanted and may_start:
            if now < self._next_start:
                return self._next_start - now
            self.is_wanted = False
            self._next_start = now + _PERIOD
            self._begin(rough=is_heavy)
        if self._work is None:
            return None

        _, is_done = advance(self._work, now + _SLICE)
        taken = time.perf_counter() - now
        self._seconds_spent += taken
        self._next_start = max(self._next_start, now + taken + _REST_PER_WORK * taken)
        if is_done:
            self._follow_up()
        if self._work is None and not self.is_wanted:
            return None
        return _PAUSE_BETWEEN_SLICES

    def stop(self) -> None:
        if self._work is not None:
            self._work.close()
        self._work = None

    def _begin(self, rough: bool) -> None:
        self.stop()
        request = self._request_now()
        self._is_rough = rough and request.test is VisibilityTest.SURFACE  # the origin test has no rough form
        if self._is_rough:
            request = replace(request, max_rays=_ROUGH_RAYS)
        self._seconds_spent = 0.0
        self._work = self._show(request)

    def _follow_up(self) -> None:
        self._work = None
        if not self._is_rough:
            self._seconds_for_full_check = self._seconds_spent
        elif not self.is_wanted or self._seconds_spent < _QUICK:
            self._begin(rough=False)


@dataclass
class _Live:
    rechecker: Rechecker | None = None
    is_paused: bool = False


_live = _Live()


def is_on() -> bool:
    return _live.rechecker is not None


def switch(on: bool) -> None:
    _drop_work()
    _live.is_paused = False
    if on:
        _live.rechecker = Rechecker(lambda: VisibilityRequest.from_settings(scene_observer()), results.preview)
        _changes.install()
        _ask()
    else:
        _live.rechecker = None
        _changes.remove()
        if bpy.app.timers.is_registered(tick):
            bpy.app.timers.unregister(tick)


def pause(paused: bool) -> None:
    """While a tool steps through frames, or follows the observer itself."""
    _live.is_paused = paused
    _drop_work()
    _ask()


@contextmanager
def paused() -> Iterator[None]:
    pause(True)
    try:
        yield
    finally:
        pause(False)


def tick() -> float | None:
    rechecker = _live.rechecker
    if rechecker is None or _live.is_paused:
        return None
    try:
        return rechecker.tick()
    except ReferenceError:  # an object was deleted between two slices
        rechecker.stop()
        rechecker.is_wanted = True
        return _PAUSE_BETWEEN_SLICES
    except SightlineError as error:
        rechecker.stop()
        results.show_problem(str(error))
        redraw()
        return None


@reacts_to(Topic.OBSERVER)
def _ask(*_: object) -> None:
    if _live.rechecker is None or _live.is_paused:
        return
    _live.rechecker.is_wanted = True
    if not bpy.app.timers.is_registered(tick):
        bpy.app.timers.register(tick)


@reacts_to(Topic.VIEW_AREA)
def _follow_view_area(obj: Object) -> None:
    """The view area is drawn live, so asking for it starts live mode."""
    if not settings.observer(obj).show_area:
        results.latest.area = None
    elif not is_on() and not bpy.app.background:
        switch(True)
    _ask()


@reacts_to(Topic.CHOSEN_OBSERVER)
def _resume_view_area(*_: object) -> None:
    """For an observer that shows its area already: in a file that was just opened, or one that was just chosen."""
    scene = current_scene()
    observer = scene_observer() if settings.has_settings(scene) else scene.camera  # reading them would create them
    if observer is not None and observer.is_property_set("sightline_observer"):
        _follow_view_area(observer)
    _ask()


def _ask_if_changed(_scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.mode != "RENDER" and len(depsgraph.updates):
        _ask()


def _drop_work(*_: object) -> None:
    if _live.rechecker is not None:
        _live.rechecker.stop()


_changes = Handlers(
    depsgraph_update_post=_ask_if_changed,
    frame_change_post=_ask_if_changed,
    undo_pre=_drop_work,
    redo_pre=_drop_work,
    undo_post=_ask,
    redo_post=_ask,
)
_loading = Handlers(load_pre=lambda *_: switch(False), load_post=_resume_view_area)


def register() -> None:
    _loading.install()


def unregister() -> None:
    switch(False)
    _loading.remove()
