"""Live mode. Changes only ask for a look; a timer does the work, in slices, and stops when there is none."""

import time
from dataclasses import dataclass
from typing import Any

import bpy

from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work, advance
from ...scene import settings
from ...scene.handlers import Handlers
from ...scene.settings.changes import Topic, reacts_to
from ...scene.sight.observers import Query, scene_observer, stored_query
from ...scene.surfaces.snapshot import Snapshot
from ..operating import redraw
from . import results

_PERIOD = 0.2
_SLICE = 0.03
_BREATH = 0.005
_ROUGH_CELLS = 100_000


class Follower:
    """Looks again after changes. Where a whole look takes longer than the period, a rough one comes first."""

    def __init__(self) -> None:
        self.is_wanted = False
        self._work: Work[None] | None = None
        self._is_rough = False
        self._next_start = self._spent = 0.0
        self._whole_seconds = float("inf")

    def tick(self, query_now: Any, surfaces: Snapshot | None = None) -> float | None:
        """One slice. Returns how long to wait for the next, or None if there is nothing left to do."""
        now = time.perf_counter()
        is_heavy = self._whole_seconds > _PERIOD
        if self.is_wanted and (self._work is None or (is_heavy and not self._is_rough)):
            if now < self._next_start:
                return self._next_start - now
            self.is_wanted, self._next_start = False, now + _PERIOD
            self._begin(query_now(), is_heavy, surfaces)
        if self._work is None:
            return None
        is_done = advance(self._work, now + _SLICE)[1]
        taken = time.perf_counter() - now
        self._spent += taken
        # Reading a heavy scene cannot be sliced, so leave the interface twice as long as that took.
        self._next_start = max(self._next_start, now + 3 * taken)
        if is_done:
            self._work = None
            if not self._is_rough:
                self._whole_seconds = self._spent
            elif not self.is_wanted or self._spent < _PERIOD / 8:
                self._begin(query_now(), False, surfaces)
        return _BREATH if self._work or self.is_wanted else None

    def _begin(self, query: Query, is_rough: bool, surfaces: Snapshot | None) -> None:
        self.stop()
        self._is_rough, self._spent = is_rough and query.test == "surface", 0.0
        self._work = results.look_and_show(query, _ROUGH_CELLS if self._is_rough else None, surfaces)

    def stop(self) -> None:
        if self._work is not None:
            self._work.close()
        self._work = None


@dataclass
class _Live:
    follower: Follower | None = None
    is_paused: bool = False


_live = _Live()


def is_on() -> bool:
    return _live.follower is not None


def switch(on: bool) -> None:
    _drop_work()
    _live.follower, _live.is_paused = Follower() if on else None, False
    if on:
        _changes.install()
        _ask()
    else:
        _changes.remove()
        if bpy.app.timers.is_registered(tick):
            bpy.app.timers.unregister(tick)


def pause(paused: bool) -> None:
    """While a tool steps through frames, or follows the observer itself."""
    _live.is_paused = paused
    _drop_work()
    _ask()


def tick() -> float | None:
    follower = _live.follower
    if follower is None or _live.is_paused:
        return None
    try:
        return follower.tick(lambda: stored_query(scene_observer()))
    except ReferenceError:  # an object was deleted between two slices
        follower.stop()
        follower.is_wanted = True
        return _BREATH
    except SightlineError as error:
        follower.stop()
        results.show_problem(str(error))
        redraw()
        return None


@reacts_to(Topic.OBSERVER)
def _ask(*_: Any) -> None:
    if _live.follower is not None and not _live.is_paused:
        _live.follower.is_wanted = True
        if not bpy.app.timers.is_registered(tick):
            bpy.app.timers.register(tick)


def _ask_if_changed(_scene: Any, depsgraph: Any) -> None:
    if depsgraph.mode != "RENDER" and len(depsgraph.updates):
        _ask()


def _drop_work(*_: Any) -> None:
    if _live.follower is not None:
        _live.follower.stop()


_changes = Handlers(
    depsgraph_update_post=_ask_if_changed,
    frame_change_post=_ask_if_changed,
    undo_pre=_drop_work,
    redo_pre=_drop_work,
    undo_post=_ask,
    redo_post=_ask,
)
_loading = Handlers(load_pre=lambda *_: switch(False))
register = _loading.install


def unregister() -> None:
    switch(False)
    _loading.remove()


@reacts_to(Topic.VIEW_AREA)
def _follow_view_area(obj: Any) -> None:
    """The view area is drawn live, so asking for it starts live mode."""
    if settings.observer(obj).show_area and not is_on() and not bpy.app.background:
        switch(True)
    elif not settings.observer(obj).show_area:
        results.latest.area = None
    _ask()
