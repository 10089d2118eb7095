"""A camera as an installer reads it: how high it hangs, where it points, and what lens it has."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from ..camera.lenses import Equirectangular, Orthographic
from ..camera.model import FLIP, Camera, angle_between
from ..numerics.arrays import Array, length
from ..rays.geometry import Geometry
from ..rays.nearby import box_gaps, probe
from ..rays.plane import UP
from ..rays.soups import Soup, soups_of

_STEEPEST = 1e-4  # with less of the view's axis in plan, the top of the picture gives the heading
_NEAREST_PARTS = 8  # of a floor, by their boxes
_HEIGHT_WEIGHT = 0.1  # against distance in plan
_ROW_SAMPLES = 65
_PICTURE_SAMPLES = 33  # along each side


@dataclass(frozen=True)
class Installation:
    mount_height: float  # above the floor under it
    pan_deg: float  # clockwise from north, which is +Y
    tilt_deg: float  # down from level
    fov_deg: float  # across the picture; 0 for an orthographic camera
    focal_mm: float | None  # only where it was given with its sensor
    resolution: tuple[int, int]


def installation_of(camera: Camera, floor: Geometry, focal_mm: float | None) -> Installation:
    pan, tilt = pan_and_tilt(camera)
    return Installation(
        mount_height=height_above(floor, camera.eye),
        pan_deg=round(math.degrees(pan) % 360, 3) % 360,
        tilt_deg=round(math.degrees(tilt), 3) + 0.0,
        fov_deg=round(math.degrees(horizontal_angle(camera)), 3),
        focal_mm=focal_mm,
        resolution=camera.size,
    )


def pan_and_tilt(camera: Camera) -> tuple[float, float]:
    forward = camera.forward
    level = float(length(forward[:2]))
    east, north, _ = forward if level > _STEEPEST else camera.pose[:3, 1] * np.sign(forward[2])
    return math.atan2(east, north), math.atan2(-forward[2], level)


def aimed_pose(eye: Array, pan: float, tilt: float) -> Array:
    """The pose of an upright camera."""
    heading = np.array([math.sin(pan), math.cos(pan), 0])
    right = np.cross(heading, UP)
    forward = heading * math.cos(tilt) - UP * math.sin(tilt)
    pose = np.eye(4)
    pose[:3] = np.column_stack([right, np.cross(forward, right), forward, eye])
    return pose


def object_matrix(pose: Array) -> Array:
    return np.asarray(pose @ FLIP)


def horizontal_angle(camera: Camera) -> float:
    """Summed along the picture's middle row, so that it may pass half a turn."""
    if isinstance(camera.lens, Orthographic):
        return 0.0
    width, height = camera.size
    if isinstance(camera.lens, Equirectangular):  # whose middle row may be a smaller circle
        return width / abs(camera.lens.focal[0])
    _, rays = camera.lens.rays(np.linspace((0, height / 2), (width, height / 2), _ROW_SAMPLES))
    return float(np.nansum([angle_between(first, second) for first, second in itertools.pairwise(rays)]))


def picture_rays(camera: Camera) -> Array:
    """Directions all over its picture, with straight up and down where it shows those."""
    shares = np.linspace(1e-6, 1 - 1e-6, _PICTURE_SAMPLES)
    _, rays = camera.rays(np.stack(np.meshgrid(shares, shares), axis=-1).reshape(-1, 2) * camera.size)
    poles = np.array([UP, -UP])
    return np.concatenate([rays[np.isfinite(rays).all(axis=1)], poles[camera.in_view(camera.eye + poles)]])


def height_above(floor: Geometry, eye: Array) -> float:
    """Beside the floor, as on an outer wall, it counts from the nearest edge, and from one that is lower if any is."""
    if not len(floor):
        return float(eye[2])
    bottoms = floor.lows[:, 2]
    reach = (0, 0, max(eye[2] - bottoms.min(), 0))
    drops = [found.distances[0] for found in probe(floor, np.ones(len(floor), dtype=bool), eye, -UP[None], reach)]
    if min(drops, default=math.inf) < math.inf:
        return float(min(drops))
    nearest = np.lexsort((length(box_gaps(floor, eye)), bottoms > eye[2]))[:_NEAREST_PARTS]
    points = np.array([_nearest_on_edges(soup, eye) for soup in soups_of(floor, nearest)])
    return float(eye[2] - points[_nearest_below(points, eye), 2])


def _nearest_on_edges(soup: Soup, eye: Array) -> Array:
    starts = soup.vertices.T[soup.corners.ravel()]
    edges = soup.vertices.T[np.roll(soup.corners, 1, axis=0).ravel()] - starts
    shares = ((eye - starts) * edges)[:, :2].sum(axis=1) / np.maximum((edges[:, :2] ** 2).sum(axis=1), 1e-30)
    points = starts + edges * shares.clip(0, 1)[:, None]
    return np.asarray(points[_nearest_below(points, eye)])


def _nearest_below(points: Array, eye: Array) -> int:
    """In plan, and of those over each other the highest. One above the eye only if there is no other."""
    offsets = points - eye
    gaps = length(offsets * (1, 1, _HEIGHT_WEIGHT))
    is_below = offsets[:, 2] <= 0
    return int(np.where(is_below | ~is_below.any(), gaps, np.inf).argmin())
