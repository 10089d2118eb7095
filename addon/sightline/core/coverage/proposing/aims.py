"""Which pans show a point at the required density, looked up in a table for each tilt. It suits any central lens."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...camera.model import Camera
from ...numerics.arrays import Array, length
from ..schedule import aimed_pose, horizontal_angle, pan_and_tilt, picture_rays

# A table's size. More is truer at the picture's edges, and takes longer to make.
_DIPS = 256
_TURNS = 128
_DISTANCES = 192
_WIDEST_TILT_STEP = math.radians(1)
_TILT_STEPS_PER_PICTURE = 20
_PANS_PER_PICTURE = 12
_FEWEST_PANS = 72
_MOST_PANS = 360


class Aim(NamedTuple):
    mount: int
    tilt: int  # in steps, down from level
    pan: float  # clockwise from north


class Bearings(NamedTuple):
    """The points that are in plain sight of a mount, and near enough."""

    points: Array  # their indices
    azimuths: Array
    dips: Array  # the signed root of the angle below level, which spreads far ground out
    distances: Array

    @classmethod
    def of(cls, points: Array, offsets: Array) -> "Bearings":
        east, north, up = offsets.T.astype(np.float32)
        return cls(points, np.arctan2(east, north), _dip(np.arctan2(-up, np.hypot(east, north))), length(offsets))


class Arcs(NamedTuple):
    """A point shows while the pan is between `inner` and `outer` from its azimuth, to either side."""

    inner: Array
    outer: Array  # negative if it never shows


class _Table(NamedTuple):
    first_dip: float
    dip_step: float
    arcs: Arcs  # by dip and distance, with a row of nothing at either end


class Aiming:
    """For cameras like one. The density is in pixels for each unit of length."""

    def __init__(self, like: Camera, density: float, farthest: float) -> None:
        self._like = like
        self._density = density
        self._farthest = farthest
        self._tables: dict[int, _Table] = {}
        level = self.camera(np.zeros(3), tilt=0, pan=0)
        rays = picture_rays(level)
        self.reach = float(self._reaches(level, rays).max())
        self.width = horizontal_angle(like)
        rises = np.arcsin(rays[:, 2].clip(-1, 1))
        self.top = float(rises.max())  # how far above its axis the picture goes
        self.tilt_step = min(_WIDEST_TILT_STEP, float(np.ptp(rises)) / _TILT_STEPS_PER_PICTURE)
        self.pans = int(np.clip(_PANS_PER_PICTURE * math.tau / self.width, _FEWEST_PANS, _MOST_PANS))
        _, tilt = pan_and_tilt(like)
        self.own_tilt = self.tilt_steps(tilt)
        is_dome = min(self.width, 2 * self.top, 2 * tilt) > math.pi - 3 * _WIDEST_TILT_STEP
        self.keeps_tilt = is_dome or self.width > math.tau - _WIDEST_TILT_STEP  # as it sees all around

    def tilt_steps(self, angle: float) -> int:
        most = int(math.pi / 2 / self.tilt_step + 1e-9)
        return int(np.clip(round(angle / self.tilt_step), -most, most))

    def camera(self, eye: Array, tilt: float, pan: float) -> Camera:
        return replace(self._like, pose=aimed_pose(eye, pan, tilt))

    def arcs(self, bearings: Bearings, tilt: int) -> Arcs:
        if tilt not in self._tables:
            self._tables[tilt] = self._table(tilt * self.tilt_step)
        table = self._tables[tilt]
        rows = ((bearings.dips - table.first_dip) / table.dip_step + 1).clip(0, _DIPS + 1).astype(int)
        columns = (bearings.distances * (_DISTANCES / self.reach)).astype(int).clip(0, _DISTANCES - 1)
        places = rows * _DISTANCES + columns
        return Arcs(table.arcs.inner.take(places), table.arcs.outer.take(places))

    def shown(self, bearings: Bearings, tilt: int, pan: float) -> Array:
        inner, outer = self.arcs(bearings, tilt)
        turns = np.abs((bearings.azimuths - pan + math.pi) % math.tau - math.pi)
        return np.asarray(bearings.points[(inner <= turns) & (turns <= outer)])

    def _reaches(self, camera: Camera, directions: Array) -> Array:
        """Of a camera at zero. Density falls with the distance, and zero stands for out of the picture."""
        with np.errstate(divide="ignore", invalid="ignore"):
            reaches = np.minimum(camera.density(directions) / self._density, camera.far / camera.depth(directions))
            return np.where(camera.in_view(directions), np.minimum(reaches, self._farthest), 0)

    def _table(self, tilt: float) -> _Table:
        camera = self.camera(np.zeros(3), tilt, pan=0)
        rays = picture_rays(camera)
        spanned = _dip(np.arcsin(-rays[:, 2].clip(-1, 1)))
        dips = np.linspace(spanned.min(), spanned.max(), _DIPS + 1)
        widest = min(float(np.abs(np.arctan2(rays[:, 0], rays[:, 1])).max()) * 1.05, math.pi)
        turns = np.linspace(0, math.pi if np.abs(rays[:, 2]).max() > 1 - 1e-9 else widest, _TURNS)
        down = (dips * np.abs(dips))[:, None]
        directions = np.broadcast_arrays(np.cos(down) * np.sin(turns), np.cos(down) * np.cos(turns), -np.sin(down))
        reaches = self._reaches(camera, np.stack(directions, axis=-1).reshape(-1, 3)).reshape(len(dips), _TURNS)
        columns = np.rint(np.minimum(reaches[:-1], reaches[1:]) * (_DISTANCES / self.reach)).astype(int)

        before = _falling_short(columns)
        after = _falling_short(columns[:, ::-1])
        inner = turns[np.minimum(before, _TURNS - 1)]
        outer = np.where(before < _TURNS, turns[_TURNS - 1 - after], -1)
        padded = (np.pad(each, ((1, 1), (0, 0)), constant_values=-1).astype(np.float32) for each in (inner, outer))
        return _Table(dips[0], dips[1] - dips[0], Arcs(*padded))


def _dip(angles: Array) -> Array:
    return np.asarray(np.sign(angles) * np.sqrt(np.abs(angles)))


def _falling_short(columns: Array) -> Array:
    """For each row and each distance, how many of the row's first entries do not reach that far."""
    farthest = np.maximum.accumulate(columns.clip(0, _DISTANCES), axis=1)
    places = farthest + np.arange(len(columns))[:, None] * (_DISTANCES + 1)
    counts = np.bincount(places.ravel(), minlength=len(columns) * (_DISTANCES + 1))
    return np.asarray(counts.reshape(len(columns), -1).cumsum(axis=1)[:, :_DISTANCES])
