"""The rectangles that a photo shows.

Of all four-sided outlines, a board is one that is large, whose sides are seen and stop at its corners, that has one
color unlike what lies around it, and that a likely lens would see as a rectangle.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..camera.model import Camera
from ..images.quads import Quads, find_quads
from ..images.sampling import sample
from ..numerics.arrays import Array, Pixel, as_pixel, cross_2d, homogeneous, length, polygon_sides, unit
from .photo_marks import BoardPlane

_MOST_COLORED = 600  # of the outlines whose shapes score best; colors are dear to read
_SMALLEST_PX = 16
_MOST_BOARDS = 100
_LEAST_SCORE = 1e-4
# A score is a product of factors up to 1. Their weights are those that rank rendered rooms best, rounded. These are
# powers: of its share of the picture, of how square it can be, and of each side's seen share and contrast.
_SIZE_POWER = 0.75
_SQUARE_POWER = 0.3
_SEEN_POWER = 0.2
_CONTRAST_POWER = 0.12
_EVEN_POWER = 0.25  # of how alike the colors of its four sides are
# These are the most that is taken off its logarithm: at each end of a side that stops short of its corner or goes
# past it; for each side that is lined with another color, or that the board's color runs across; and for that color
# all around it, as with one tile of a floor.
_STOPS_SHORT = 0.33
_GOES_PAST = 0.28
_OTHER_LINING = 0.25
_RUNS_ACROSS = 0.65
_BLENDS_IN = 0.7
_CORNER_PX = (2.5, 14)  # from a corner: past its blur, and as far as an edge must go to count as going past
_BESIDE_PX = 2
_AROUND_PX = 9
_COLOR_SAMPLES = 24  # along each side
_SAME_COLOR = 0.06  # in a picture's range from 0 to 1, beyond the board's own spread
_NO_STEP = 0.02
_RIM_PX = (0.8, 9)  # the thinnest and the widest
_FAINTEST_RIM = 0.4  # of the score of the shape within it
_WITHIN_RIM = 0.85  # what is left of that one's
_SAME_CHANGE = 0.9  # a cosine
_SAME_CORNER_PX = 3.0
_BY_SHARED_CORNERS = np.array([1, 1, 0.75, 0.65, 0])  # what is left of a score beside a better board
_USUAL_FOCALS = np.geomspace(0.9, 4.5, 15)  # in half diagonals: 20 to 100 mm
_OFF_SQUARE = 0.1  # the cosine at a corner that is plainly no right angle


@dataclass(frozen=True)
class Board:
    """Its corners run counterclockwise in the photo, and AB is its lower side. `score` is from 0 to 1."""

    corners: tuple[Pixel, ...]
    score: float

    def scaled(self, factor: float) -> "Board":
        return replace(self, corners=tuple(map(as_pixel, np.multiply(self.corners, factor))))

    def holds(self, pixel: Array) -> bool:
        corners = np.array(self.corners)
        return bool((cross_2d(polygon_sides(corners), pixel - corners) <= 0).all())


def likely_boards(picture: Array, focal_px: float | None) -> list[Board]:
    """The likeliest first."""
    if min(picture.shape[:2]) < _SMALLEST_PX:
        return []
    quads = find_quads(picture)
    if not len(quads.sides):
        return []
    size = np.array(picture.shape[1::-1])
    areas = np.abs(_signed_areas(quads.corners)) / size.prod()
    shapes = _outline_scores(quads) * _squareness(quads.corners, size, focal_px)
    # The clearest go on too, however small, to be offered under the mouse.
    best = np.union1d(*(np.argsort(-ranked)[:_MOST_COLORED] for ranked in (shapes * areas**_SIZE_POWER, shapes)))
    corners = _from_lower_side(quads[best].corners)
    shapes = shapes[best]
    scores = shapes * areas[best] ** _SIZE_POWER * _color_scores(picture, corners)

    boards: list[Board] = []
    while len(boards) < _MOST_BOARDS and scores.max() > _LEAST_SCORE:
        chosen = int(scores.argmax())
        score = float(scores[chosen])
        is_rim = _are_rims(picture, corners, corners[chosen]) & (shapes > _FAINTEST_RIM * shapes[chosen])
        if (is_rim & (scores > 0)).any():
            scores[chosen] *= _WITHIN_RIM
            chosen = int((shapes * (is_rim & (scores > 0))).argmax())
        boards.append(Board(tuple(map(as_pixel, corners[chosen])), score))
        shared_corners = (length(corners[:, :, None] - corners[chosen]) < _SAME_CORNER_PX).any(axis=2).sum(axis=1)
        scores *= _BY_SHARED_CORNERS[shared_corners]
    return boards


def _are_rims(picture: Array, corners: Array, inner: Array) -> Array:
    """Which outlines lie around `inner` with a thin band of one color between, as a court's or a table's lines do."""
    outward = unit(polygon_sides(inner))[:, ::-1] * (-1, 1)
    following = np.roll(corners, -1, axis=1)
    widths = np.stack([((ends - inner) * outward).sum(axis=-1) for ends in (corners, following)])
    thinnest, widest = _RIM_PX
    are_rims = ((widths.mean(axis=0) > thinnest) & (widths.max(axis=0) < widest)).all(axis=1)
    halfway = (corners[are_rims] + inner) / 2
    colors = np.median(sample(picture, _along_sides(halfway))[..., :3], axis=2)
    inside = np.median(sample(picture, _along_sides(inner[None]) - outward[:, None] * _BESIDE_PX)[..., :3], axis=(1, 2))
    # A far side's band is blurred into what lies beside it, so it is enough that each differs in the same way.
    changes = unit((colors - inside).astype(float))
    is_alike = (changes * unit(changes.sum(axis=1))[:, None]).sum(axis=-1) > _SAME_CHANGE
    are_rims[are_rims] = (is_alike & (length(colors - inside) > _SAME_COLOR)).all(axis=1)
    return np.asarray(are_rims)


def _along_sides(corners: Array) -> Array:
    sides = polygon_sides(corners)
    return np.asarray(corners[:, :, None] + sides[:, :, None] * np.linspace(0.05, 0.95, _COLOR_SAMPLES)[:, None])


def under_pixel(boards: list[Board], pixel: Array) -> list[Board]:
    """The likeliest to be meant first. Size counts for less here, as the user can point at a large board anywhere."""
    holding = [board for board in boards if board.holds(pixel)]
    return sorted(holding, key=lambda board: -board.score / abs(_signed_areas(np.array(board.corners))) ** 0.5)


def _signed_areas(corners: Array) -> Array:
    return cross_2d(corners[..., 2, :] - corners[..., 0, :], corners[..., 3, :] - corners[..., 1, :]) / 2


def _outline_scores(quads: Quads) -> Array:
    """An edge that goes on past a corner belongs to something else, and one that stops short may too."""
    near, far = (distance * np.sign(quads.ends - quads.starts) for distance in _CORNER_PX)
    seen = quads.lines.seen(quads.sides, quads.starts, quads.ends)
    scores = seen.prod(axis=1) ** _SEEN_POWER
    for corner, inward in ((quads.starts, 1), (quads.ends, -1)):
        within = quads.lines.seen(quads.sides, corner + inward * near, corner + inward * far)
        beyond = quads.lines.seen(quads.sides, corner - inward * near, corner - inward * far)
        scores *= np.exp(-(_STOPS_SHORT * (1 - within) + _GOES_PAST * beyond).sum(axis=1))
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
    return np.asarray((1 + (least / _OFF_SQUARE) ** 2) ** -_SQUARE_POWER)


def _color_scores(picture: Array, corners: Array) -> Array:
    """A board's color is the median of what lines its sides, which passes over what lies across them."""
    inward = (unit(polygon_sides(corners))[..., ::-1] * (1, -1))[:, :, None]
    along = _along_sides(corners)
    lining, outside, around = (
        sample(picture, along + inward * inset)[..., :3] for inset in (_BESIDE_PX, -_BESIDE_PX, -_AROUND_PX)
    )
    color = np.median(lining, axis=(1, 2), keepdims=True)
    spread = _SAME_COLOR + np.median(length(lining - color), axis=(1, 2), keepdims=True)

    def likeness(colors: Array) -> Array:
        return np.asarray(1 / (1 + (length(colors - color) / spread) ** 4))

    steps = length(lining - outside)
    runs_across = likeness(outside) / (1 + (steps / _NO_STEP) ** 2)
    by_side = (_OTHER_LINING * (1 - likeness(lining)) + _RUNS_ACROSS * runs_across).mean(axis=2)
    penalty = by_side.sum(axis=1) + _BLENDS_IN * likeness(around).mean(axis=(1, 2))
    contrast = np.minimum(np.median(steps, axis=2) + _NO_STEP, 1).prod(axis=1)
    of_sides = np.median(lining, axis=2)
    evenness = _NO_STEP / (_NO_STEP + length(of_sides - of_sides.mean(axis=1, keepdims=True)).mean(axis=1))
    return np.asarray(np.exp(-penalty) * contrast**_CONTRAST_POWER * evenness**_EVEN_POWER)


def _from_lower_side(corners: Array) -> Array:
    """Each outline counterclockwise, from the side that runs most to the right."""
    corners = np.where(_signed_areas(corners)[:, None, None] > 0, corners[:, ::-1], corners)  # y runs down
    rightward = unit(polygon_sides(corners))[..., 0]
    first = (rightward - np.roll(rightward, 2, axis=1)).argmax(axis=1)
    return np.take_along_axis(corners, ((first[:, None] + np.arange(4)) % 4)[..., None], axis=1)


def as_seen_by(camera: Camera, corners: Array) -> tuple[BoardPlane, Array]:
    """Whether a found board lies or stands, and its corners in the order that keeps the camera's axes best."""
    directions = camera.rays(corners)[1]
    along_ab, along_bc = _side_directions(directions)
    if abs(unit(np.cross(along_ab, along_bc))[2]) < 0.5:
        return BoardPlane.WALL, corners
    on_ground = directions / np.abs(directions[:, 2:])
    eastward = unit(polygon_sides(on_ground))[:, 0]
    return BoardPlane.FLOOR, np.roll(corners, -eastward.argmax(), axis=0)
