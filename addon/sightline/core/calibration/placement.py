"""Completes guesses into states: where each camera stands, and how large the board is."""

import numpy as np

from ..camera.batch import CameraBatch
from ..numerics.arrays import Array, homogeneous, unit
from .marks.corners import scaled_board
from .marks.heights import HeightBlock
from .marks.lines import Z_AXIS
from .parameters import CENTER, BoardSide, LensCoordinate, Pose, State, select
from .single_photo import SinglePhoto
from .sketch import Guess, Sketch

UNSCALED_DEPTH = 10.0  # how far away the origin is put when nothing gives the scale
_ORIGIN_ROWS = (0.5, 0.75, 0.95)  # shares of the picture's height, at which to look for ground
_SAME_ROW = 0.05
_LEAST_DESCENT = 0.15  # of a ray to that ground; nearer the horizon the origin would be absurdly far
_BARELY_DESCENDS = 0.02  # which will do for the lowest row


def placed(photo: SinglePhoto, sketch: Sketch, guesses: list[Guess]) -> State:
    """Without the guesses that would put the marks behind the camera."""
    view = photo.view
    rotation = np.array([guess.rotation for guess in guesses])
    focal = np.array([sketch.held_focal or guess.focal for guess in guesses])
    center = np.tile(sketch.center, (len(guesses), 1))
    if photo.solves(LensCoordinate.CENTER_X):
        center = np.array([guess.center for guess in guesses])
    distortion = (0.0, 0.0) if photo.options.known is None else photo.options.known.distortion
    state: State = {view.lens: view.lens.values(focal, center, distortion)}

    def normalized(in_picture: Array) -> Array:
        return np.asarray((in_picture - center[:, None]) / focal[:, None, None])

    seen = normalized(np.concatenate([sketch.corners, sketch.seen]))
    sides = np.ones((len(guesses), 2))
    if view.board is not None or photo.marks.places_give_scale:
        position, sides = _linear_position(photo, sketch, guesses, seen)
    elif len(sketch.points):
        position = homogeneous(seen[:, 0]) * UNSCALED_DEPTH
    else:
        position = _toward_ground(photo, rotation, state[view.lens]) * UNSCALED_DEPTH
    if view.board is None and not photo.marks.places_give_scale:
        position /= _oversize(photo, {**state, view.pose: Pose.values(rotation, position)})
    if view.shift is not None:
        state[view.shift] = np.zeros((len(guesses), 3))
        if sketch.origin is not None:
            corner = position
            position = _on_board(sketch, rotation, corner, homogeneous(normalized(sketch.origin[None])[:, 0]))
            state[view.shift] = ((corner - position)[:, None] @ rotation)[:, 0] / sides[:, (0, 1, 1)]
    scale = _scale_by_height(photo, rotation, position)[:, None]
    if view.board is not None:
        state[view.board] = np.log(sides * scale)
    state[view.pose] = Pose.values(rotation, position * scale)

    state = select(state, np.flatnonzero(position[:, 2] > 1e-12))
    if view.heading is not None:
        state[view.heading] = _heading(photo, view.pose.cameras(state))
    return state


def _on_board(sketch: Sketch, rotation: Array, corner: Array, rays: Array) -> Array:
    """Where rays meet the board's plane, in view space."""
    normal = rotation @ np.cross(sketch.board[1], sketch.board[3])
    rates = (rays * normal).sum(axis=1, keepdims=True)
    return np.asarray(rays * (corner * normal).sum(axis=1, keepdims=True) / np.where(rates == 0, np.inf, rates))


def _oversize(photo: SinglePhoto, state: State) -> Array:
    """How many times too tall each camera finds the known height, as a column.

    An upturned camera has no ground to measure from, so at a wrong scale it would look better than the right one.
    """
    cameras = photo.view.pose.cameras(state)
    heights = [block.ratios(cameras) for block in photo.view.blocks if isinstance(block, HeightBlock)]
    return np.maximum(heights[0], 1e-9) if heights else np.ones(1)


def _scale_by_height(photo: SinglePhoto, rotation: Array, position: Array) -> Array:
    """What each scene must be scaled by about the pivot, for the camera to stand as high as it is known to."""
    marks = photo.marks
    if marks.camera_height is None or marks.marks_give_scale:
        return np.ones(len(position))
    rises = np.abs((position[:, None] @ rotation)[:, 0] @ marks.ground.plane.normal)
    return np.asarray(marks.camera_height / np.maximum(rises, 1e-9))


def _heading(photo: SinglePhoto, cameras: CameraBatch) -> Array:
    """For each camera, the turn about Z that its X and Y lines vote for. A line near the horizon counts for little."""
    evidence = photo.inliers.evidence
    is_level = evidence.axes != Z_AXIS
    first, second = (cameras.directions(ends) for ends in evidence.segments[is_level].transpose(1, 0, 2))
    normals = np.cross(first, second)
    # A line runs square to its plane's normal. Doubling the angle makes a half turn count for nothing.
    doubled = (normals[..., 0] + 1j * normals[..., 1]) ** 2 * np.where(evidence.axes[is_level] == 0, -1, 1)
    return np.asarray(np.angle(doubled.sum(axis=1, keepdims=True)) / 2)


def _linear_position(
    photo: SinglePhoto, sketch: Sketch, guesses: list[Guess], normalized: Array
) -> tuple[Array, Array]:
    """The pivot in view space, p, and the board's sides.

    A place X seen at (u, v) has [1 0 −u; 0 1 −v] · (R·(X − pivot) + p) = 0, which is linear in p and in the sides.
    """
    count = len(guesses)
    rotation = np.array([guess.rotation for guess in guesses])[:, None]
    sides = np.array([[side or 1.0 for side in photo.marks.board_size]])
    corners = scaled_board(sketch.board, sides)[0]
    places = np.concatenate([corners, sketch.points])

    unknown_sides = [] if photo.view.board is None else list(photo.view.board.free)
    if not photo.marks.places_give_scale or (photo.view.shift is not None and not any(photo.marks.board_size)):
        # A length on the ground is not linear, so the refinement is left to find a scale that only it gives.
        unknown_sides = [side for side in unknown_sides if side != BoardSide.AB]
    # How each place moves as each unknown side doubles.
    growth = np.zeros((len(places), 3, len(unknown_sides)))
    for column, side in enumerate(unknown_sides):
        axis = np.flatnonzero(sketch.board[2])[side]
        growth[: len(corners), axis, column] = corners[:, axis]

    identity = np.broadcast_to(np.eye(2), (*normalized.shape, 2))
    constraints = np.concatenate([identity, -normalized[..., None]], axis=-1)
    constraints *= _place_weights(photo, sketch, guesses)[..., None, None]
    system = np.concatenate([constraints, constraints @ rotation @ growth], axis=-1)
    wanted = -constraints @ rotation @ (places - photo.view.pose.pivot)[..., None]
    solution = np.linalg.pinv(system.reshape(count, -1, system.shape[-1])) @ wanted.reshape(count, -1, 1)

    sides = np.repeat(sides, count, axis=0)
    sides[:, unknown_sides] *= np.maximum(1 + solution[:, 3:, 0], 1e-6)
    return solution[:, :3, 0], sides


def _place_weights(photo: SinglePhoto, sketch: Sketch, guesses: list[Guess]) -> Array:
    """Corners are never wrong, so a board of known size needs no help from points that may be.

    Nor can they help a board that is still to be shifted.
    """
    weights = np.ones((len(guesses), len(sketch.corners) + len(sketch.points)))
    of_points = weights[:, len(sketch.corners) :]
    for index, guess in enumerate(guesses):
        if any(photo.marks.board_size) or photo.view.shift is not None:
            of_points[index] = 0
        elif guess.point_weights is not None:
            of_points[index] = guess.point_weights
    return weights


def _toward_ground(photo: SinglePhoto, rotation: Array, lens_values: Array) -> Array:
    """For each camera, the ray (x/z, y/z, 1) to an origin that was not marked.

    It goes through the picture's middle, or lower if that is not ground, or else under the picture.
    """
    width, height = photo.options.size
    choices = photo.view.lens.to_picture(np.array([(width / 2, height * share) for share in _ORIGIN_ROWS]))
    terms = lens_values[:, None]
    directions = homogeneous((choices - terms[..., CENTER]) / np.exp(terms[..., :1]))
    up = rotation[..., 2]
    ahead = unit((0, 0, 1) - up * up[:, 2:]) - 2 * _LEAST_DESCENT * up
    under_picture = homogeneous(ahead[:, :2] / np.maximum(ahead[:, 2:], _BARELY_DESCENDS))
    directions = np.concatenate([directions, under_picture[:, None]], axis=1)
    descents = -(unit(directions) @ rotation)[..., 2]
    is_ground = descents > _least_descents(photo.marks.origin_row)
    return np.asarray(directions[np.arange(len(directions)), is_ground.argmax(axis=1)])


def _least_descents(origin_row: float | None) -> Array:
    """The row that had the origin keeps it while it shows ground, or what stands there would leave its spot."""
    least = np.array([_LEAST_DESCENT, _LEAST_DESCENT, _BARELY_DESCENDS, -np.inf])
    if origin_row is None:
        return least
    gaps = np.abs(np.subtract(_ORIGIN_ROWS, origin_row))
    if gaps.min() < _SAME_ROW:
        kept = gaps.argmin()
        least[:kept] = np.inf
        least[kept] = min(least[kept], _LEAST_DESCENT / 3)
    return least
