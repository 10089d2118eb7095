"""From footage and a board's corners to a camera on every frame that shows the board well enough."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...jobs.errors import SightlineError
from ...jobs.notices import Code, Notice
from ...jobs.work import Work, step
from ...numerics import rotations
from ...numerics.arrays import Array
from ...tracking.following import Footage, Key, Seen, follow
from ..assumptions import expected_sigmas
from ..joint_errors import JointErrors
from ..lens_options import LensOptions
from ..parameters import LensCoordinate, Pose, State
from ..photo_marks import PhotoMarks
from ..refinement import Fit
from ..search import LOOSE_FOCAL
from ..solve import Calibration, calibrate, result_of
from ..uncertainty import shown_variance
from .bundle import Bundle, solve_bundle
from .poses import FREE_POSE, FittedPoses, Sightings, damped_inverses, jacobians, stepped

_FRAMES_AT_ONCE = 200
_FOLLOWING_SHARE = 0.9  # of the time
_USUAL_SIDE_PX = 1000  # the limits on errors grow with a picture that is larger
# A frame is lost if no pose fits its patches this well, or if they leave the board's corners more unsure than this.
_MOST_ERROR_PX = 1.5
_MOST_CORNER_SIGMA_PX = 1.5
_LEAST_PATCH_SIGMA_PX = 0.25
_UNSEEN_CORNERS_SHARE = 0.2  # of their error that counts, for those off the picture
_PLAIN_MISFIT = 3  # times the usual error
_POOR_FIT_PX = 0.6
_POOR_CORNERS_PX = 2.5
_TURN_COST = 20  # of a radian between two frames, against the fit's cost in px²


@dataclass(frozen=True, eq=False, kw_only=True)
class Shot:
    key: Calibration  # of the frame that the corners were first marked on
    poses: dict[int, Array]  # view space to the marks' coordinates, for each frame that is not lost
    errors_px: dict[int, float]


def solve_shot(footage: Footage, marks: PhotoMarks, options: LensOptions, keys: Sequence[Key]) -> Work[Shot]:
    """`marks` has the corners of the first of `keys`."""
    alone = calibrate(marks, replace(options, solve_distortion=False))  # so that bad corners are refused at once
    # Distortion is first solved from patches that were followed without it.
    rounds = 2 if options.solve_distortion and options.known is None else 1
    lens = alone.camera.perspective
    assert alone.board_corner is not None
    aspect = float(np.clip(abs(alone.board_corner[0] / alone.board_corner[1]), 0.1, 10))
    for number in range(rounds):
        seen = yield from step(follow(footage, keys, lens, aspect), number, rounds / _FOLLOWING_SHARE)
        used = {keys[0].frame: keys[0].corners, **{one.key: one.key_corners for one in seen.values()}}
        marks_by_key = {key.frame: marks.with_board(used[key.frame]) for key in keys if key.frame in used}
        bundle, fit = solve_bundle(marks_by_key, options, seen)
        lens = bundle.first.pose.camera(fit.state).perspective

    key = _key_calibration(alone, bundle, fit)
    assert key.board is not None
    poses: dict[int, Array] = {}
    errors: dict[int, float] = {}
    for frames in _batches(seen):
        for frame, pose, error in _frame_poses(bundle, frames, seen, key.board, poses):
            poses[frame] = pose
            errors[frame] = error
        yield _FOLLOWING_SHARE + (1 - _FOLLOWING_SHARE) * len(poses) / len(seen)
    for frame in _unchecked_misfits(seen, errors):
        del poses[frame], errors[frame]
    if keys[0].frame not in poses:
        raise SightlineError(
            f"On frame {keys[0].frame}, the board has too little detail to fix a camera: mark a larger one, "
            "with a pattern or four clear edges"
        )
    warnings = (*_key_warnings(alone, key, bundle, fit), *_fit_warnings(key, errors))
    return Shot(key=replace(key, warnings=warnings), poses=dict(sorted(poses.items())), errors_px=errors)


def _key_calibration(alone: Calibration, bundle: Bundle, fit: Fit) -> Calibration:
    view = bundle.first
    sigmas = expected_sigmas(bundle.options, fit.state[view.lens][0], has_found_lines=False)
    noise_variance = max(shown_variance(fit.chi_square, fit.redundancy), 1)  # a close fit says nothing of the clicks
    errors = JointErrors(fit, dict.fromkeys(fit.problem.views, sigmas), noise_variance).of(view)
    photo = replace(alone.photo, view=view, options=bundle.options)
    return result_of(photo, fit, errors @ errors.T, alone.ground, ())


def _batches(seen: Mapping[int, Seen]) -> Iterator[list[int]]:
    """Frames that share a key frame, running away from it."""
    for key in dict.fromkeys(one.key for one in seen.values()):
        frames = sorted((frame for frame, one in seen.items() if one.key == key), key=lambda frame: abs(frame - key))
        for first in range(0, len(frames), _FRAMES_AT_ONCE):
            yield frames[first : first + _FRAMES_AT_ONCE]


def _frame_poses(
    bundle: Bundle, frames: list[int], seen: Mapping[int, Seen], board: Array, solved: Mapping[int, Array]
) -> Iterator[tuple[int, Array, float]]:
    key = seen[frames[0]].key
    pose = bundle.keys[key].pose
    fitted = bundle.poses([seen[frame] for frame in frames])
    known_rotations = {frame: matrix[:3, :3].T for frame, matrix in solved.items()}
    known_rotations[key] = bundle.state[pose][0, :, :3]
    state = bundle.state | {pose: _steadiest(fitted, frames, key, known_rotations)}
    errors, corner_sigmas = _errors(pose, state, fitted.sightings, board)
    scale = bundle.options.times_larger_than(_USUAL_SIDE_PX)
    is_held = (errors < _MOST_ERROR_PX * scale) & (corner_sigmas < _MOST_CORNER_SIGMA_PX * scale)
    matrices = pose.cameras(state).poses
    for index in np.flatnonzero(is_held).tolist():
        yield frames[index], matrices[index], float(errors[index])


def _steadiest(fitted: FittedPoses, frames: list[int], key: int, known_rotations: Mapping[int, Array]) -> Array:
    """Of two poses that fit alike, a frame takes the one that is nearer its neighbor's, on the key frame's side."""
    turns = dict(known_rotations)
    chosen = fitted.best.copy()
    for index, (frame, values, costs) in enumerate(zip(frames, fitted.values, fitted.costs)):
        neighbor = turns.get(frame + int(np.sign(key - frame)))
        if neighbor is not None and costs[1] < costs[0] + _TURN_COST * np.pi:
            apart = rotations.angle_between(values[..., :3], neighbor)
            chosen[index] = values[(costs + _TURN_COST * apart).argmin()]
        turns[frame] = chosen[index, :, :3]
    return chosen


def _errors(pose: Pose, state: State, sightings: Sightings, board: Array) -> tuple[Array, Array]:
    """Each frame's RMS, and the standard deviation of the least sure corner."""
    residuals, jacobian = jacobians(pose, state, sightings)
    errors = sightings.rms_px(residuals)
    covariances = damped_inverses(jacobian @ jacobian.transpose(0, 2, 1))
    probe = 1e-6
    corners = pose.cameras(state).project(board)
    moved = [pose.cameras(stepped(pose, state, one[None] * probe)).project(board) for one in np.eye(len(FREE_POSE))]
    rates = (np.array(moved) - corners) / probe
    variances = np.einsum("ifcx,fij,jfcx->fc", rates, covariances, rates)
    is_in_picture = ((corners > 0) & (corners < pose.lens.size)).all(axis=-1)
    growths = (np.sqrt(variances) * np.where(is_in_picture, 1, _UNSEEN_CORNERS_SHARE)).max(axis=1)
    return errors, growths * np.maximum(errors, _LEAST_PATCH_SIGMA_PX)


def _unchecked_misfits(seen: Mapping[int, Seen], errors: Mapping[int, float]) -> list[int]:
    """Any four edges fit some homography, so on a plain board even a small misfit means that one is another thing's."""
    allowed = _PLAIN_MISFIT * max(statistics.median([*errors.values(), 0]), _LEAST_PATCH_SIGMA_PX / 3)
    return [frame for frame, error in errors.items() if error > allowed and seen[frame].sighting.is_outline]


def _key_warnings(alone: Calibration, key: Calibration, bundle: Bundle, fit: Fit) -> Iterator[Notice]:
    yield from (warning for warning in alone.warnings if warning.code in (Code.SWAPPED_SIDES, Code.WALL_TURNED))
    mend = "lock the focal length, or use a shot that sees the board from more than one side"
    if fit.sigma(bundle.first.lens, LensCoordinate.FOCAL) > LOOSE_FOCAL:
        yield Notice(f"The shot does not tell the lens, so the focal length is assumed: {mend}", Code.FOCAL_ASSUMED)
    elif key.focal_sigma_px > LOOSE_FOCAL / 2 * key.camera.lens.focal[0]:
        yield Notice(f"The shot says little about the focal length: {mend}", Code.FOCAL_UNCERTAIN)


def _fit_warnings(key: Calibration, errors: Mapping[int, float]) -> Iterator[Notice]:
    scale = key.photo.options.times_larger_than(_USUAL_SIDE_PX)
    if key.rms_px > _POOR_CORNERS_PX * scale:
        text = f"The corners lie {key.rms_px:.1f} px from a rectangle's, as the shot sees it: check them, and its size"
        yield Notice(text, Code.POOR_FIT)
    error = float(np.percentile(list(errors.values()), 90))
    if error > _POOR_FIT_PX * scale:
        mend = "turn on Distortion" if key.photo.options.known is None else "check that the imported lens is its own"
        text = (
            f"No one lens fits the shot better than {error:.1f} px: {mend}. "
            "A zoom, or a board that bends, cannot be matched"
        )
        yield Notice(text, Code.POOR_FIT)
