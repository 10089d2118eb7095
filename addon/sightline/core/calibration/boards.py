"""The rectangles that a photo shows.

Of all four-sided outlines, a board is one that is large, whose sides are seen and stop at its corners, that has one
color all along the inside of them, and that a likely lens would see as a rectangle.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..camera.model import Camera
from ..images.edgels import Edgels
from ..images.quads import Quads, find_quads
from ..images.sampling import sample
from ..images.segments import Segments
from ..numerics.arrays import Array, Pixel, as_pixel, cross_2d, homogeneous, length, unit
from .photo_marks import BoardPlane

_MOST_COLORED = 600  # of the outlines whose shapes score best; colors are dear to read
_MOST_BOARDS = 40
_LEAST_SCORE = 0.02
_CORNER_PX = (2.5, 14)  # from a corner: past its blur, and as far as a side must go on to count as going on
_INSET_PX = 2.0
_COLOR_SAMPLES = 24  # along each side
_SAME_COLOR = 0.08  # between two sides, in a picture's range from 0 to 1
_SAME_BOARD_PX = 3.0
_USUAL_FOCALS = np.geomspace(0.9, 4.5, 15)  # in half diagonals: 20 to 100 mm
_OFF_SQUARE = 0.1  # the cosine at a corner that halves the score


@dataclass(frozen=True)
class Board:
    """Its corners run counterclockwise in the photo, and AB is its lower side. `score` is from 0 to 1."""

    corners: tuple[Pixel, ...]
    score: float

    def scaled(self, factor: float) -> "Board":
        return replace(self, corners=tuple(map(as_pixel, np.multiply(self.corners, factor))))

    def holds(self, pixel: Array) -> bool:
        corners = np.array(self.corners)
        return bool((cross_2d(np.roll(corners, -1, axis=0) - corners, pixel - corners) <= 0).all())


def likely_boards(picture: Array, edgels: Edgels, segments: Segments, focal_px: float | None) -> list[Board]:
    """The likeliest first."""
    quads = find_quads(edgels, segments)
    size = np.array(picture.shape[1::-1])
    areas = np.abs(_signed_areas(quads.corners)) / size.prod()
    scores = areas**0.5 * _outline_scores(quads) * _squareness(quads.corners, size, focal_px)
    best = np.argsort(-scores)[:_MOST_COLORED]
    quads = quads[best]
    corners = quads.corners
    scores = scores[best] * _color_scores(picture, corners)

    boards: list[Board] = []
    while len(boards) < _MOST_BOARDS and scores.max(initial=0) > _LEAST_SCORE:
        chosen = scores.argmax()
        boards.append(Board(tuple(map(as_pixel, _from_lower_side(corners[chosen]))), float(scores[chosen])))
        shared_corners = (length(corners[:, :, None] - corners[chosen]) < _SAME_BOARD_PX).any(axis=2).sum(axis=1)
        scores *= np.array([1, 1, 0.6, 0.4, 0])[shared_corners]
    return boards


def _signed_areas(corners: Array) -> Array:
    return cross_2d(corners[..., 2, :] - corners[..., 0, :], corners[..., 3, :] - corners[..., 1, :]) / 2


def _outline_scores(quads: Quads) -> Array:
    """An edge that goes on past a corner belongs to something else, and one that stops short may too."""
    near, far = (distance * np.sign(quads.ends - quads.starts) for distance in _CORNER_PX)
    seen = quads.lines.seen(quads.sides, quads.starts, quads.ends)
    scores = seen.prod(axis=1)
    for corner, inward in ((quads.starts, 1), (quads.ends, -1)):
        within = quads.lines.seen(quads.sides, corner + inward * near, corner + inward * far)
        beyond = quads.lines.seen(quads.sides, corner - inward * near, corner - inward * far)
        scores *= ((0.85 + 0.15 * within) * (1 - 0.25 * beyond)).prod(axis=1)
    return np.asarray(scores)


def _side_directions(rays: Array) -> tuple[Array, Array]:
    """Of a parallelogram in space, along AB and along BC, from the rays to its corners."""
    planes = np.cross(rays, np.roll(rays, -1, axis=-2))
    return unit(np.cross(planes[..., 0, :], planes[..., 2, :])), unit(np.cross(planes[..., 1, :], planes[..., 3, :]))


def _squareness(corners: Array, size: Array, focal_px: float | None) -> Array:
    half_diagonal = length(size) / 2
    focals = _USUAL_FOCALS if focal_px is None else focal_px / half_diagonal * np.array([0.9, 1, 1.1])
    along_ab, along_bc = _side_directions(homogeneous((corners - size / 2) / half_diagonal))
    least = np.ones(len(corners))
    for focal in focals:
        cosines = (unit(along_ab * (1, 1, focal)) * unit(along_bc * (1, 1, focal))).sum(axis=1)
        least = np.minimum(least, np.abs(cosines))
    return np.asarray(1 / (1 + (least / _OFF_SQUARE) ** 2))


def _color_scores(picture: Array, corners: Array) -> Array:
    """Medians pass over what lies across a side."""
    sides = np.roll(corners, -1, axis=1) - corners
    inward = unit(sides)[..., ::-1] * (-1, 1) * np.sign(_signed_areas(corners))[:, None, None]
    along = corners[:, :, None] + sides[:, :, None] * np.linspace(0.05, 0.95, _COLOR_SAMPLES)[:, None]
    inside, outside = (
        np.median(sample(picture, along + inward[:, :, None] * inset)[..., :3], axis=2)
        for inset in (_INSET_PX, -_INSET_PX)
    )
    differences = length(inside - inside.mean(axis=1, keepdims=True)).mean(axis=1)
    contrast = length(inside - outside).mean(axis=1)
    return np.asarray((0.3 + 0.7 / (1 + (differences / _SAME_COLOR) ** 2)) * contrast / (contrast + _SAME_COLOR))


def _from_lower_side(corners: Array) -> Array:
    if _signed_areas(corners) > 0:  # y runs down
        corners = corners[::-1]
    rightward = unit(np.roll(corners, -1, axis=0) - corners)[:, 0]
    return np.roll(corners, -(rightward - np.roll(rightward, 2)).argmax(), axis=0)


def as_seen_by(camera: Camera, corners: Array) -> tuple[BoardPlane, Array]:
    """Whether a found board lies or stands, and its corners in the order that keeps the camera's axes best."""
    along_ab, along_bc = _side_directions(camera.rays(corners)[1])
    if abs(unit(np.cross(along_ab, along_bc))[2]) < 0.5:
        return BoardPlane.WALL, corners
    # At the height of the eye less one, wherever the board really is.
    directions = camera.rays(corners)[1]
    on_ground = directions / np.abs(directions[:, 2:])
    eastward = unit(np.roll(on_ground, -1, axis=0) - on_ground)[:, 0]
    return BoardPlane.FLOOR, np.roll(corners, -eastward.argmax(), axis=0)
