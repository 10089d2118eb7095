"""Points in space, from pixels in the pictures of several cameras."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...core.calibration.measure import principal_axes
from ...core.calibration.together.locate import LocatedPoint, Sight, locate
from ...core.camera.batch import EYE
from ...core.camera.lenses import Perspective
from ...core.camera.model import Camera
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Notice
from ...core.numerics.arrays import Array, as_point
from .. import site
from ..cameras import read_camera
from ..objects import drawn_matrix
from ..photos.match import Match
from . import groups


@dataclass(frozen=True)
class Located(LocatedPoint):
    marker: Object | None = None


def locate_pixels(pixels: Mapping[Object, Array]) -> Located:
    """On the site, with the doubts about its cameras."""
    found = locate_alone(pixels)
    return replace(found, warnings=(*found.warnings, *camera_doubts(pixels)))


def locate_alone(pixels: Mapping[Object, Array], *, is_drawing: bool = False) -> Located:
    """With only the warnings of its own rays. Drawing may update nothing."""
    found = locate([_sight(camera, pixel, is_drawing) for camera, pixel in pixels.items()])
    return Located(**vars(replace(found, location=as_point(site.to_site(found.location)))))


def camera_doubts(cameras: Iterable[Object]) -> tuple[Notice, ...]:
    return tuple(doubt for match in filter(None, map(Match.solved, cameras)) for doubt in match.doubts)


def camera_in_world(match: Match, *, is_drawing: bool = False) -> Camera:
    """In float64, which the camera object is not."""
    frame = match.frame(drawn_matrix(match.object) if is_drawing else None)
    return match.camera.in_frame(np.linalg.inv(frame))


def _sight(camera: Object, pixel: Array, is_drawing: bool) -> Sight:
    match = Match.solved(camera)
    if match is None:
        return Sight(camera.name_full, read_camera(camera), pixel)
    match.check_has_pose()
    in_world = camera_in_world(match, is_drawing=is_drawing)
    if not isinstance(in_world.lens, Perspective):
        return Sight(camera.name_full, in_world, pixel)
    group = match.record.group
    to_world = in_world.pose @ np.linalg.inv(match.pose)
    solve: object = group.solve
    if group.solve:
        errors = groups.read_errors(match)
        to_world = to_world @ np.linalg.inv(group.exact_to_first)
    else:
        errors = principal_axes(match.covariance).T
        solve = (camera.session_uid, errors.tobytes())
    errors[EYE] = to_world[:3, :3] @ errors[EYE]
    return Sight(camera.name_full, in_world, pixel, errors, solve)


def tie_clicks(match: Match, number: int) -> dict[Match, Array]:
    """All that its group has."""
    ties = ((other, tie) for other in groups.group_of(match) for tie in other.record.group.ties)
    return {other: tie.exact_start for other, tie in ties if tie.number == number}


def tie_pixels(match: Match, number: int) -> dict[Object, Array]:
    """Its clicks that count, in the photos that stand together with `match`."""
    ties = ((other, tie) for other in groups.placed_together(match) for tie in other.record.group.ties)
    pixels = {other.object: tie.exact_start for other, tie in ties if tie.number == number and not tie.is_outlier}
    if len(pixels) < 2:
        raise SightlineError(f"Tie {number} must agree in two photos that are solved together: click it in another")
    return pixels
