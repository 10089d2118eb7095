"""Keeps the parts of the latest coverage run by what each was made from, so that a moved camera costs only itself."""

import hashlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ...core.camera.model import Camera
from ...core.coverage.cells import Cells, lay_cells
from ...core.coverage.open_floor import OpenFloor, find_open_floor, rooms_with
from ...core.coverage.roofs import is_watched, open_decks
from ...core.coverage.survey import Sight, look_at, sight_points
from ...core.jobs.work import Work
from ...core.numerics.arrays import Array
from ...core.rays.geometry import Geometry
from ...core.visibility.occluders import Occluders
from ...core.visibility.surroundings import rooms_around
from ..handlers import Handlers
from ..surfaces.caster import Caster
from .fingerprint import instance_rows

_Part = TypeVar("_Part")

# Floor with less room than this under more floor is left out. Less would map the ground under a rug or a step;
# more would lose a low storey.
_HEADROOM_METERS = 1.0
_LOWEST_ROOM_METERS = 1.5  # a closed shape with a camera in it is a room from this height on, and else a slab

_kept: dict[Hashable, Any] = {}


@dataclass(frozen=True, kw_only=True)
class FloorGrid:
    """How cells are laid, in the world's coordinates."""

    floor: Geometry
    cell_size: float
    meters: float  # the length of a unit
    levels: tuple[float, float] | None = None

    def rooms(self, eyes: Sequence[Array]) -> set[int]:
        return {room for eye in eyes for room in rooms_around(eye, self.floor, _LOWEST_ROOM_METERS / self.meters)}

    def lay(self, rooms: set[int]) -> Work[Cells]:
        return lay_cells(
            self.floor,
            size=self.cell_size,
            headroom=_HEADROOM_METERS / self.meters,
            meters=self.meters,
            rooms=rooms,
            levels=self.levels,
        )


class FloorSurvey:
    """One run over a floor, past the instances under `among`. It starts with `lay`, and ends with `keep`."""

    cells: Cells
    roof_height: float | None = None  # the median z of what was left out as a roof

    def __init__(self, grid: FloorGrid, caster: Caster, among: Array, eyes: Sequence[Array]) -> None:
        self._grid = grid
        self._caster = caster
        self._among = among
        self._eyes = eyes
        self._used: dict[Hashable, Any] = {}
        self._cells_key: tuple[Hashable, ...] = ()
        self._points: dict[float, tuple[Array, Array]] = {}
        # Instances come in another order from one reading of the scene to the next, so what is kept goes by rank.
        rows = instance_rows(caster.geometry, among)
        order = np.lexsort(rows.T)
        self._by_rank = np.flatnonzero(among)[order]
        self._obstacles_key = _digest(rows[order])

    def lay(self, also_from: Sequence[Array] = ()) -> Work[None]:
        """A floor that is closed around an eye is a room, and is mapped inside."""
        grid = self._grid
        eyes = [*self._eyes, *also_from]
        rooms = grid.rooms(eyes)
        everything = np.ones(len(grid.floor), dtype=bool)
        rows = np.column_stack([instance_rows(grid.floor, everything), np.isin(np.arange(len(grid.floor)), [*rooms])])
        self._cells_key = (_digest(rows[np.lexsort(rows.T)]), grid.cell_size, grid.meters, grid.levels)
        self.cells = yield from self._part(self._cells_key, lambda: grid.lay(rooms))
        if grid.levels is None:  # which say for themselves what is floor
            yield from self._leave_out_roofs(eyes)

    def _leave_out_roofs(self, eyes: Sequence[Array]) -> Work[None]:
        cells = self.cells
        meters = self._grid.meters

        def find() -> Work[list[Array]]:
            yield 1
            return open_decks(cells, self._caster, self._among, meters)

        decks = yield from self._part((self._cells_key, self._obstacles_key, "decks"), find)
        is_roof = np.zeros(len(cells.centres), dtype=bool)
        for deck in decks:
            is_roof[deck] = not is_watched(cells.centres[deck], eyes, cells.size, meters)
        if is_roof.any():
            self.roof_height = float(np.median(cells.centres[is_roof, 2]))
            self.cells = cells.where(~is_roof)
            self._cells_key += (_digest(np.packbits(is_roof)),)

    @cached_property
    def occluders(self) -> Occluders:
        return Occluders(self._caster, self._among, lines=len(self.cells.centres))

    def open_floor(self) -> Work[OpenFloor]:
        meters = self._grid.meters
        rooms = rooms_with(np.reshape(self._eyes, (-1, 3)), self._caster, self._among, meters)

        def find() -> Work[OpenFloor]:
            _, feet = self._sight_points(0)
            found = yield from find_open_floor(
                self.cells, feet, self._caster, among=self._among, rooms=rooms, meters=meters
            )
            return found._replace(rooms=found.rooms[self._by_rank])

        kept = yield from self._part((self._cells_key, self._obstacles_key, _digest(rooms[self._by_rank])), find)
        all_rooms = np.zeros_like(rooms)
        all_rooms[self._by_rank] = kept.rooms
        return OpenFloor(kept.is_open.copy(), all_rooms)

    def sight(self, camera: Camera, obstacles: Array, height: float) -> Work[Sight]:
        def look() -> Work[Sight]:
            points, ends = self._sight_points(height)
            found = yield from look_at(camera, self.occluders, points=points, ends=ends, obstacles=obstacles)
            return found._replace(blockers=np.flatnonzero(np.isin(self._by_rank, found.blockers)))

        lens = np.concatenate([np.ravel(value) for value in vars(camera.lens).values()], dtype=float)
        view = (type(camera.lens).__name__, _digest(lens), _digest(camera.pose), camera.size, camera.near, camera.far)
        key = (self._cells_key, self._obstacles_key, _digest(obstacles[self._by_rank]), height, view)
        kept = yield from self._part(key, look)
        return kept._replace(blockers=self._by_rank[kept.blockers])

    def keep(self) -> None:
        """In place of what the run before it kept."""
        _handlers.install()
        forget()
        _kept.update(self._used)

    def _sight_points(self, height: float) -> tuple[Array, Array]:
        if height not in self._points:
            self._points[height] = sight_points(self.cells, height)
        return self._points[height]

    def _part(self, key: Hashable, make: Callable[[], Work[_Part]]) -> Work[_Part]:
        part: _Part = _kept[key] if key in _kept else (yield from make())
        self._used[key] = part
        return part


def _digest(values: Array) -> bytes:
    return hashlib.blake2b(values.tobytes(), digest_size=16).digest()


def forget(*_: object) -> None:
    _kept.clear()


_handlers = Handlers(load_pre=forget)


def unregister() -> None:
    _handlers.remove()
    forget()
