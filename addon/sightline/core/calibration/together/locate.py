"""A point from its pixels in several pictures, with its error bar."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...camera.batch import CameraBatch
from ...camera.model import Camera
from ...jobs.errors import SightlineError
from ...jobs.notices import Code, Notice, some_of
from ...numerics.arrays import Array, Point, as_point, length, unit
from ..measure import CLICK_SIGMA_PX, ERROR_BAR_SIGMAS, Measurement
from .triangulation import nearest_points, parallax

_NEARLY_PARALLEL = math.radians(3)
_STEPS = 6
_PROBE = 1e-6
_TERM_PROBES = np.array([1e-6] * 6 + [1e-3] * 3 + [1e-6] * 2)  # the pose, the terms in pixels, and the distortion
_MISSED = 4.0  # standard deviations


class Sight(NamedTuple):
    name: str
    camera: Camera
    pixel: Array
    errors: Array | None = None  # (terms, causes), as `JointErrors` has them; None for a camera that is exact
    solve: Hashable = None  # the same for cameras whose errors have the same causes


@dataclass(frozen=True)
class LocatedPoint:
    """`sigma`² is the sum of the variances of x, y and z. The truth lies within `error_bar` 95% of the time."""

    location: Point
    sigma: float
    rms_px: float
    warnings: tuple[Notice, ...]
    _errors: Mapping[Hashable, Array] = field(repr=False, compare=False)  # (3, causes) each

    @property
    def error_bar(self) -> float:
        return ERROR_BAR_SIGMAS * self.sigma

    @property
    def covariance(self) -> Array:
        return np.asarray(sum((errors @ errors.T for errors in self._errors.values()), np.zeros((3, 3))))

    def distance_to(self, other: "LocatedPoint") -> Measurement:
        """What moves both points alike does not count in its error."""
        if not isinstance(other, LocatedPoint):
            raise SightlineError(f"A distance runs to another located point, not to {other!r}")
        offset = np.subtract(self.location, other.location)
        causes = {*self._errors, *other._errors}
        apart = [self._errors.get(cause, 0) - other._errors.get(cause, 0) for cause in causes]
        variance = sum(float(((unit(offset) @ errors) ** 2).sum()) for errors in apart)
        warnings = tuple(dict.fromkeys(self.warnings + other.warnings))
        return Measurement(float(length(offset)), math.sqrt(variance), warnings)


def locate(sights: Sequence[Sight]) -> LocatedPoint:
    """Gauss-Newton on the reprojection errors. An error e in the pixels moves it by (JᵀJ)⁻¹·Jᵀ·e."""
    eyes, directions = (np.array(part) for part in zip(*(sight.camera.rays(sight.pixel) for sight in sights)))
    names = some_of([f'"{sight.name}"' for sight in sights])
    if not np.isfinite(directions).all():
        raise SightlineError("A pixel lies outside its lens's field: click nearer the picture's middle")
    (point,), (is_in_front,) = nearest_points(eyes, directions, np.zeros(len(sights), dtype=int))
    angle = parallax(directions)
    if not is_in_front or angle < 1e-9:
        raise SightlineError(
            f"The rays from {names} do not meet in front of them: click one spot, in photos taken from different places"
        )
    pixels = np.concatenate([sight.pixel for sight in sights])
    probes = np.eye(4, 3) * _PROBE * float(length(point - eyes).max())
    for _ in range(_STEPS):
        *moved, projected = np.concatenate([sight.camera.project(point + probes) for sight in sights], axis=1)
        jacobian = (np.array(moved) - projected).T / probes[0, 0]
        if not np.isfinite(jacobian).all():
            raise SightlineError(f"The rays from {names} pass far from each other: click the same spot in each")
        gain = np.linalg.pinv(jacobian)
        point = point + gain @ (pixels - projected)

    in_pixels = _pixel_errors(sights, point)
    residuals = pixels - projected
    expected = np.column_stack(list(in_pixels.values()))
    expected -= jacobian @ (gain @ expected)
    information = np.linalg.pinv(expected @ expected.T, 1e-9, hermitian=True)
    reduced_chi_square = residuals @ information @ residuals / (len(residuals) - 3)
    rms = float(length(residuals)) / math.sqrt(len(sights))
    errors = {cause: gain @ of_cause for cause, of_cause in in_pixels.items()}
    sigma = math.sqrt(sum(float((of_cause**2).sum()) for of_cause in errors.values()))
    missed_px = rms if reduced_chi_square > _MISSED**2 else None
    warnings = _warnings([sight.name for sight in sights], angle, missed_px)
    return LocatedPoint(as_point(point), sigma, rms, tuple(warnings), errors)


def _pixel_errors(sights: Sequence[Sight], point: Array) -> dict[Hashable, Array]:
    """By cause: how far it puts the point from each of its clicks."""
    rows = 2 * len(sights)
    of_solves: defaultdict[Hashable, list[tuple[int, Array]]] = defaultdict(list)
    for index, sight in enumerate(sights):
        if sight.errors is not None:
            probes = np.vstack([np.diag(_TERM_PROBES), np.zeros(len(_TERM_PROBES))])
            *moved, projected = CameraBatch.around(sight.camera, probes).project_in_front(point[None])[:, 0]
            of_solves[sight.solve].append((index, (np.array(moved) - projected).T / _TERM_PROBES @ sight.errors))
    found: dict[Hashable, Array] = {object(): np.eye(rows) * CLICK_SIGMA_PX}
    for solve, of_sights in of_solves.items():
        found[solve] = np.zeros((rows, of_sights[0][1].shape[1]))
        for index, errors in of_sights:
            found[solve][2 * index : 2 * index + 2] = errors
    return found


def _warnings(names: list[str], angle: float, missed_px: float | None) -> Iterator[Notice]:
    if angle < _NEARLY_PARALLEL:
        text = (
            f"The rays are only {math.degrees(angle):.1f}° from parallel, so the point's distance is unsure: "
            "click it in a photo that was taken from the side"
        )
        yield Notice(text, Code.PARALLEL_RAYS, names)
    if missed_px is not None:
        text = (
            f"The rays miss each other by {missed_px:.1f} px: click the same spot in each photo. "
            "If the photos were matched on different things, use Solve Together first"
        )
        yield Notice(text, Code.RAYS_MISS, names)
