"""Closed-form guesses at the camera from all the marks together, for the refinement to start from."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..camera.pinhole import camera_matrix
from ..numerics.arrays import Array, length, unit
from ..numerics.rotations import from_vectors, nearest_rotation, tilted_other_way
from . import minimal_solvers
from .parameters import LEAST_FOCAL
from .photo_marks import Sides
from .sketch import AXIS_SIGNS, Guess, Sketch

_LEVEL_NORMAL = 0.999  # the z of a plane's normal, within 2.6° of upright
_HEADINGS = 9  # in half a turn. The refinement bridges the 10° that may be left


def closed_form_guesses(sketch: Sketch, board_size: Sides) -> list[Guess]:
    plane = _plane(sketch, board_size)
    focals = list(sketch.focals)
    if sketch.held_focal is None:
        focals += _solved_focals(sketch, plane)
    guesses: list[Guess] = []
    if plane is not None:
        guesses += [guess for focal in focals for guess in plane.poses(focal, sketch.center)]
    if sketch.line_count:
        guesses += [guess for focal in focals for guess in _from_vanishing_points(sketch, focal)]
    return guesses + _from_projection_matrix(sketch)


def level_guesses(sketch: Sketch, board_size: Sides, guesses: list[Guess]) -> list[Guess]:
    """The level cameras that show the ground as the guesses do, and as its own homography does."""
    found = []
    for guess in guesses:
        vanishing = camera_matrix(guess.focal, guess.center) @ guess.rotation[:, :2]
        found.append(_level_camera(vanishing, guess.point_weights))
    plane = _plane(sketch, board_size)
    if plane is not None and abs(plane.axes[2, 2]) > _LEVEL_NORMAL:
        found.append(_level_camera(camera_matrix(1, sketch.center) @ plane.homography[:, :2], None))
    return [guess for guess in found if guess is not None]


def at_every_heading(guesses: list[Guess]) -> list[Guess]:
    """For guesses from lines whose X and Y are not the world's. Those already face both ways."""
    turns = from_vectors(np.linspace(0, np.pi, _HEADINGS, endpoint=False)[:, None] * (0, 0, 1))
    return [guess._replace(rotation=guess.rotation @ turn) for guess in guesses for turn in turns]


class _Plane(NamedTuple):
    homography: Array  # from the plane's own axes about the middle of its marks, to the principal point's
    axes: Array  # as rows, in the world
    is_to_scale: bool

    def poses(self, focal: float, center: Array) -> list[Guess]:
        """H ~ K·[r₁ r₂ t] (Zhang, 2000).

        A small or distant plane looks the same tilted toward the eye or away from it, so both poses are given.
        """
        x_axis, y_axis, sight = unit(self.homography.T / (focal, focal, 1))
        rotation = _rotation_near(x_axis, y_axis)
        return [Guess(pose @ self.axes, focal, center) for pose in (rotation, tilted_other_way(rotation, sight))]


def _plane(sketch: Sketch, board_size: Sides) -> _Plane | None:
    """The board, or else the plane that fits the points best."""
    if len(sketch.board):
        along_ab, along_bc = np.eye(3)[np.flatnonzero(sketch.board[2])]
        axes = np.array([along_ab, along_bc, np.cross(along_ab, along_bc)])
        corners = sketch.board @ axes[:2].T * [side or 1.0 for side in board_size]
        homography = minimal_solvers.direct_linear_transform(
            corners - corners.mean(axis=0), sketch.corners - sketch.center
        )
        return _Plane(homography, axes, is_to_scale=all(board_size))
    if len(sketch.points) < 4:
        return None
    offsets = sketch.points - sketch.points.mean(axis=0)
    normal, _, longest = minimal_solvers.null_space(offsets, 3)
    axes = np.array([longest, np.cross(normal, longest), normal])
    if abs(normal[2]) > _LEVEL_NORMAL:
        axes = np.eye(3)
    homography = minimal_solvers.direct_linear_transform(offsets @ axes[:2].T, sketch.seen - sketch.center)
    return _Plane(homography, axes, is_to_scale=True)


def _solved_focals(sketch: Sketch, plane: _Plane | None) -> list[float]:
    """From each pair of perpendicular directions.

    The diagonals of a square are such a pair too (Zhang's second constraint), and still serve when a board is seen
    from its end, where one vanishing point is at infinity.
    """
    by_axis = [sketch.lines_along(axis) for axis in range(3)]
    vanishing = [minimal_solvers.null_space(lines, 1)[0] for lines in by_axis if len(lines) >= 2]
    pairs = list(itertools.combinations(vanishing, 2))
    if plane is not None and plane.is_to_scale:
        x_axis, y_axis = plane.homography.T[:2]
        pairs += [(x_axis, y_axis), (x_axis + y_axis, x_axis - y_axis)]
    focals = [float(minimal_solvers.focal_from_perpendiculars(*pair)) for pair in pairs]
    return [focal for focal in focals if not np.isnan(focal)]


def _from_vanishing_points(sketch: Sketch, focal: float) -> Iterator[Guess]:
    normals = [sketch.lines_along(axis) * (focal, focal, 1) for axis in range(3)]
    for first, second in itertools.permutations(range(3), 2):
        if len(normals[first]) >= 2 and len(normals[second]) >= 1:
            rotation = minimal_solvers.rotation_from_lines(normals[first], normals[second], first, second)
            yield from (Guess(rotation * signs, focal, sketch.center) for signs in AXIS_SIGNS)


def _from_projection_matrix(sketch: Sketch) -> list[Guess]:
    if len(sketch.points) < 6:
        return []
    offsets = sketch.points - sketch.points.mean(axis=0)
    if np.linalg.matrix_rank(offsets) < 3:
        return []
    with np.errstate(all="ignore"):  # an orthographic view has no last row
        found = minimal_solvers.from_projection_matrix(sketch.seen[None], offsets[None])
    if not LEAST_FOCAL < found.focal[0] < 1e12:
        return []
    return [Guess(found.rotation[0], float(found.focal[0]), found.shift[0])]


def _rotation_near(x_axis: Array, y_axis: Array) -> Array:
    """From its first two columns, which noise has left not quite square."""
    return nearest_rotation(np.column_stack([x_axis, y_axis, np.cross(x_axis, y_axis)]))


def _level_camera(vanishing: Array, point_weights: Array | None) -> Guess | None:
    """The level camera that shows the ground's X and Y at two homogeneous vanishing points, given as columns.

    X + i·Y is a circular point, which such a camera sees at: principal point ± i · focal · (along the horizon).
    """
    circular = vanishing[:, 0] + 1j * vanishing[:, 1]
    if abs(circular[2]) < 1e-4 * np.abs(circular).max():
        return None  # the ground is seen face on
    image = circular[:2] / circular[2]
    focal = max(float(length(image.imag)), LEAST_FOCAL)
    x_axis, y_axis = unit(np.linalg.solve(camera_matrix(focal, image.real), vanishing).T)
    rotation = _rotation_near(x_axis, y_axis)
    return Guess(rotation, focal, image.real, point_weights)
