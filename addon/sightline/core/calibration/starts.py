"""Closed-form guesses at the camera, for the refinement to start from."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, homogeneous, length, unit
from .model import A1, CX, FOCAL, HEIGHT, WIDTH, ZOOM, Model, States, U, rotations

UNSCALED_DEPTH = 10.0  # how far away the origin is put when nothing gives the scale
_FOCALS = (0.5, 1.0, 1.7, 3.0, 6.0, 15.0)  # in half diagonals: 11 to 325 mm on 35 mm film
AXIS_SIGNS = np.array([(1, 1, 1), (-1, -1, 1), (1, -1, -1), (-1, 1, -1)])


class Guess(NamedTuple):
    rotation: Array
    focal: float
    center: Array


def starts(model: Model) -> States:
    optics = model.optics
    center = np.zeros(2) if optics.fixed_center is None else model.from_pixels(np.array(optics.fixed_center))
    locked = optics.fixed_focal
    planes = list(_planes(model))
    focals = [*_FOCALS, *_solved_focals(model, planes)] if locked is None else [locked / model.radius]
    guesses = [guess for focal in focals for plane in planes for guess in plane.poses(focal, center)]
    guesses += [guess for focal in focals for guess in _from_vanishing_points(model, focal, center)]
    if not len(model.board) and len(model.seen) >= 3:
        # Too few points, or one wrong one, defeat the closed forms; some orientation is always near enough.
        spread = rotations(np.random.default_rng(0).uniform(-np.pi, np.pi, (150, 3)))
        guesses += [Guess(turn, focal, center) for focal in focals[1:4] or focals for turn in spread]
        guesses += _from_projection(model)
    if optics.lens == "level":
        axes = [_intrinsics(focal, at) @ turn[:, :2] for turn, focal, at in guesses]
        axes += [plane.homography[:, :2] for plane in planes if abs(plane.axes[2, 2]) > 0.999]
        guesses = [guess for ground in axes for guess in _leveled(ground)]
    if not guesses:
        return States(np.empty((0, 3, 3)), np.empty((0, 10)))

    values = np.zeros((len(guesses), 10))
    values[:, FOCAL] = np.log([guess.focal if locked is None else focals[0] for guess in guesses])
    values[:, CX:A1] = [guess.center if CX in model.free else center for guess in guesses]
    if optics.known is not None:
        values[:, A1:WIDTH] = np.divide(optics.known.distortion, (focals[0] ** 2, focals[0] ** 4))
    values[:, WIDTH:] = np.log([side or 1.0 for side in model.marks.size])
    return _placed(model, States(np.array([guess.rotation for guess in guesses]), values))


def linear_fit(source: Array, seen: Array) -> Array:
    """The direct linear transform: the matrix M for which seen ~ M · (source, 1)."""
    scale = max(float(np.abs(source).max()), 1e-300)
    rows = homogeneous(source / scale)
    zeros = np.zeros_like(rows)
    system = np.block([[rows, zeros, -seen[:, :1] * rows], [zeros, rows, -seen[:, 1:] * rows]])
    matrix = _null_vector(system).reshape(3, -1)
    matrix[:, :-1] /= scale
    return np.asarray(matrix if (rows[:, :-1] * scale @ matrix[2, :-1] + matrix[2, -1]).sum() > 0 else -matrix)


def _null_vector(rows: Array) -> Array:
    return np.asarray(np.linalg.eigh(rows.T @ rows)[1][:, 0])


def _nearest_rotation(matrix: Array) -> Array:
    left, _, right = np.linalg.svd(matrix)
    return np.asarray(left * (1, 1, np.linalg.det(left @ right)) @ right)


def _intrinsics(focal: float, center: Array) -> Array:
    return np.array([[focal, 0, center[0]], [0, focal, center[1]], [0, 0, 1]])


class _Plane(NamedTuple):
    homography: Array  # from the plane's own axes, about the middle of its marks
    axes: Array  # as rows, in the world
    is_to_scale: bool

    def poses(self, focal: float, center: Array) -> list[Guess]:
        """A small or distant plane looks the same tilted toward the eye or away from it, so give both."""
        x, y, sight = unit(np.linalg.solve(_intrinsics(focal, center), self.homography).T)
        turn = _nearest_rotation(np.column_stack([x, y, np.cross(x, y)]))
        mirrored = (np.eye(3) - 2 * np.outer(sight, sight)) @ turn * (1, 1, -1)
        return [Guess(pose @ self.axes, focal, center) for pose in (turn, mirrored)]


def _planes(model: Model) -> Iterator[_Plane]:
    marks = model.marks
    if len(model.board):
        corners = model.board[:, :2] * [side or 1.0 for side in marks.size]
        yield _Plane(linear_fit(corners - corners.mean(axis=0), model.seen[:4]), np.eye(3), all(marks.size))
    elif len(marks.points) >= 4:
        offsets = marks.points - marks.points.mean(axis=0)
        x, _, normal = np.linalg.eigh(offsets.T @ offsets)[1].T[::-1]
        axes = np.eye(3) if abs(normal[2]) > 0.999 else np.array([x, np.cross(normal, x), normal])
        yield _Plane(linear_fit(offsets @ axes[:2].T, model.seen), axes, True)


def _lines_by_axis(model: Model) -> list[Array]:
    """The homogeneous lines along each axis, the board's sides among them."""
    segments, axes = model.from_pixels(model.marks.lines), model.marks.axes
    if len(model.board):
        segments = np.concatenate([segments, model.seen[[[0, 1], [3, 2], [0, 3], [1, 2]]]])
        axes = np.concatenate([axes, [0, 0, 1, 1]])
    lines = np.cross(homogeneous(segments[:, 0]), homogeneous(segments[:, 1]))
    return [lines[axes == axis] for axis in range(3)]


def _solved_focals(model: Model, planes: list[_Plane]) -> list[float]:
    """Perpendicular directions a and b give ax·bx + ay·by + f²·az·bz = 0.

    The diagonals of a square are such a pair too, and still serve when a board is seen from its end.
    """
    vanishing = [_null_vector(lines) for lines in _lines_by_axis(model) if len(lines) >= 2]
    pairs = list(itertools.combinations(vanishing, 2))
    for plane in planes:
        x, y = plane.homography.T[:2]
        pairs += [(x, y), (x + y, x - y)] if plane.is_to_scale else []
    squares = [-(a[:2] @ b[:2]) / (a[2] * b[2]) for a, b in pairs if abs(a[2] * b[2]) > 1e-30]
    return [float(np.sqrt(square)) for square in squares if 0.01 < square < 1e5]


def _from_vanishing_points(model: Model, focal: float, center: Array) -> Iterator[Guess]:
    if not len(model.marks.lines):
        return
    normals = [lines @ _intrinsics(focal, center) for lines in _lines_by_axis(model)]
    for first, second in itertools.permutations(range(3), 2):
        if len(normals[first]) >= 2 and len(normals[second]) >= 1:
            axes = np.zeros((3, 3))
            axes[first] = _null_vector(normals[first])
            across = np.linalg.svd(axes[first, None])[2][1:]
            axes[second] = _null_vector(normals[second] @ across.T) @ across
            third = 3 - first - second
            axes[third] = np.cross(axes[third - 2], axes[third - 1])
            yield from (Guess(axes.T * signs, focal, center) for signs in AXIS_SIGNS)


def _from_projection(model: Model) -> list[Guess]:
    offsets = model.marks.points - model.marks.points.mean(axis=0)
    if len(offsets) < 6 or np.linalg.matrix_rank(offsets) < 3:
        return []
    rows = linear_fit(offsets, model.seen)[:, :3]
    if length(rows[2]) < 1e-12 * length(rows[0]):
        return []
    rows = rows / length(rows[2])
    center = rows[:2] @ rows[2]
    rows[:2] -= np.outer(center, rows[2])
    return [Guess(_nearest_rotation(unit(rows)), max(float(length(rows[:2]).mean()), 0.02), center)]


def _leveled(ground: Array) -> list[Guess]:
    """The level camera that shows the ground's X and Y at the given homogeneous vanishing points.

    X + i·Y is a circular point, which such a camera sees at: principal point ± i · focal · (along the horizon).
    """
    circular = ground[:, 0] + 1j * ground[:, 1]
    if abs(circular[2]) < 1e-4 * np.abs(circular).max():
        return []
    place = circular[:2] / circular[2]
    focal = max(float(length(place.imag)), 0.02)
    x, y = unit(np.linalg.solve(_intrinsics(focal, place.real), ground).T)
    return [Guess(_nearest_rotation(np.column_stack([x, y, np.cross(x, y)])), focal, place.real)]


def _placed(model: Model, states: States) -> States:
    """Add the position and the board's unknown sides, which are linear once rotation and lens are given."""
    turn, values = states
    focal = np.exp(values[:, FOCAL])
    if not len(model.board) and not np.ptp(model.marks.points if len(model.seen) else [[0]], axis=0).any():
        values[:, U:ZOOM] = model.seen[0] if len(model.seen) else _ground_in_view(model, states)
        values[:, ZOOM] = np.log(focal / UNSCALED_DEPTH)
        return states

    # A length on the ground is not linear, so the refinement is left to find a scale that only it gives.
    has_anchor = any(model.marks.size) or model.marks.points.any()
    sides = [side for side in (WIDTH, HEIGHT) if side in model.free and (has_anchor or side == HEIGHT)]
    slopes = (model.seen - values[:, None, CX:A1]) / focal[:, None, None]
    across = np.concatenate([np.broadcast_to(np.eye(2), (*slopes.shape, 2)), -slopes[..., None]], axis=-1)
    places = model.places(values)
    anchor = model.pivots(places)
    growths = np.zeros((*places.shape, len(sides)))
    for column, side in enumerate(sides):
        growths[:, :4, side - WIDTH, column] = places[:, :4, side - WIDTH]
    system = np.concatenate([across, across @ turn[:, None] @ growths], -1).reshape(len(turn), -1, 3 + len(sides))
    wanted = -(across @ turn[:, None] @ (places - anchor)[..., None]).reshape(len(turn), -1, 1)
    solution = (np.linalg.pinv(system) @ wanted)[..., 0]
    values[:, sides] += np.log(np.maximum(1 + solution[:, 3:], 1e-6))
    pivot = ((model.pivots(model.places(values)) - anchor) @ turn.transpose(0, 2, 1))[:, 0] + solution[:, :3]
    ahead = pivot[:, 2] > 1e-12
    values, pivot, focal = values[ahead], pivot[ahead], focal[ahead]
    values[:, U:ZOOM] = values[:, CX:A1] + pivot[:, :2] * (focal / pivot[:, 2])[:, None]
    values[:, ZOOM] = np.log(focal / pivot[:, 2])
    return States(turn[ahead], values)


def _ground_in_view(model: Model, states: States) -> Array:
    """A place for an origin that was not marked: the picture's center, or lower if that is not ground."""
    width, height = model.optics.size
    choices = model.from_pixels(np.array([(width / 2, height * share) for share in (0.5, 0.75, 0.95)]))
    slopes = (choices - states.values[:, None, CX:A1]) / np.exp(states.values[:, None, FOCAL:CX])
    looks_down = (unit(homogeneous(slopes)) @ states.rotations)[..., 2] < -0.15
    return np.asarray(choices[np.where(looks_down.any(axis=1), looks_down.argmax(axis=1), -1)])
