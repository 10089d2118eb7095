"""The lens, the board and the key frames' poses, from the marked corners and a few tracked frames.

A patch lies where its key frame's ray meets the board's plane. So the frames tell the lens and how that plane is
tilted, and the corners tell where the board lies in it.
"""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...camera.batch import CameraBatch
from ...numerics.arrays import Array, homogeneous, length
from ...tracking.alignment import Sighting
from ...tracking.following import Seen
from .. import priors
from ..lens_options import LensOptions
from ..marks.kind import Estimate, ResidualBlock
from ..parameters import Intrinsics, KeyPose, LensCoordinate, Pose, Prior, State
from ..photo_marks import PhotoMarks
from ..problem import Problem, View
from ..refinement import ROBUST_SCALE, Fit, refine, robust_cost
from ..solve import calibrate
from .poses import FREE_POSE, FittedPoses, Sightings, fitted_poses, stack_sightings

# The frames that are solved together: to choose among the starts, and then for the answer. More take longer.
_TRIAL_FRAMES = 4
_FRAMES = 14
_CANDIDATE_FRAMES = 48
_WORSE_THAN_MOST = 2.5
# What a patch is off by, against a click's 1 px. Its errors are much alike on all frames, so many count as a few.
_PATCH_SIGMA_PX = 0.2  # until a trial shows it
_LEAST_PATCH_SIGMA_PX = 0.04
_INDEPENDENT_FRAMES = 2
_LEAST_CORNER_SIGMA_PX = 0.125
_OTHER_FOCALS = (0.6, 2.5)  # times the one that is expected, for the starts


def on_board(key_cameras: CameraBatch, pixels: Array, *, is_on_wall: bool) -> Array:
    """Where the rays of a key frame's pixels meet the board's plane."""
    axis = 1 if is_on_wall else 2
    eyes = key_cameras.eyes
    directions = key_cameras.directions(pixels)
    return np.asarray(eyes - directions * (eyes[..., axis, None] / directions[..., axis, None]))


class PatchBlock(ResidualBlock):
    """How far each patch lies from where the camera puts it, across its detail."""

    def __init__(self, sighting: Sighting, sigma: float, *, is_on_wall: bool) -> None:
        super().__init__(())
        self._sighting = sighting
        self._sigma = sigma
        self._is_on_wall = is_on_wall

    @cached_property
    def weights(self) -> Array:
        is_firm = self._sighting.firmness.any(axis=-1)
        return np.asarray(is_firm * np.sqrt(self._sighting.weights)[:, None] / self._sigma).ravel()

    def weakened(self, share: float) -> "PatchBlock":
        return PatchBlock(self._sighting, self._sigma / share, is_on_wall=self._is_on_wall)

    def residuals(self, estimate: Estimate) -> Array:
        assert estimate.key_cameras is not None
        places = on_board(estimate.key_cameras, self._sighting.key_pixels, is_on_wall=self._is_on_wall)
        return self._sighting.across(estimate.cameras.project(places)).reshape(len(places), -1)


@dataclass(frozen=True, eq=False)
class Bundle:
    """The key frames' views, by frame, and their state."""

    keys: dict[int, View]
    state: State
    options: LensOptions
    is_on_wall: bool

    @property
    def first(self) -> View:
        return next(iter(self.keys.values()))

    def poses(self, seen: Sequence[Seen]) -> FittedPoses:
        """For frames that share a key frame."""
        key = self.keys[seen[0].key].pose
        stacked = stack_sightings([one.sighting for one in seen])
        places = on_board(key.cameras(self.state), stacked.key_pixels, is_on_wall=self.is_on_wall)
        homographies = np.array([one.homography for one in seen])
        return fitted_poses(key, self.state, homographies, Sightings(stacked, places), is_on_wall=self.is_on_wall)

    def fit(self, seen: Mapping[int, Seen], sigmas_px: Mapping[int, float], tolerance: float) -> Fit:
        """To the frames that `sigmas_px` has, with what their patches are off by."""
        alike = math.sqrt(max(len(sigmas_px) / _INDEPENDENT_FRAMES, 1))
        views = list(self.keys.values())
        state = dict(self.state)
        for frame, key in self.keys.items():
            assert isinstance(key.pose, KeyPose)
            tracked = [other for other in sigmas_px if seen[other].key == frame]
            if not tracked:
                continue
            fitted = self.poses([seen[other] for other in tracked])
            for other, values in zip(tracked, fitted.best):
                pose = Pose(free=FREE_POSE, pivot=key.pose.pivot, lens=key.lens)
                block = PatchBlock(seen[other].sighting, alike * sigmas_px[other], is_on_wall=self.is_on_wall)
                views.append(View(pose=pose, key=key.pose, blocks=(block,)))
                state[pose] = values[None]
        problem = Problem.of(*views).with_priors(*self._priors())
        return refine(problem, state, robust=True, tolerance=tolerance)

    def agreeing(self, seen: Mapping[int, Seen], frames: Sequence[int]) -> dict[int, float]:
        """Their errors, without those that fit far worse than most, whose patches must have found something else."""
        errors: dict[int, float] = {}
        for key, view in self.keys.items():
            if tracked := [frame for frame in frames if seen[frame].key == key]:
                fitted = self.poses([seen[frame] for frame in tracked])
                residuals = fitted.sightings.residuals(view.pose, self.state | {view.pose: fitted.best})
                errors |= dict(zip(tracked, fitted.sightings.rms_px(residuals).tolist()))
        allowed = _WORSE_THAN_MOST * max(statistics.median([*errors.values(), 0]), _LEAST_PATCH_SIGMA_PX)
        return {frame: error for frame, error in errors.items() if error <= allowed}

    def _priors(self) -> list[Prior]:
        lens = self.first.lens
        beliefs = {
            LensCoordinate.FOCAL: (priors.expected_focal(self.options), priors.ASSUMED_SIGMA),
            LensCoordinate.K1: (0, priors.K1_SIGMA),
            LensCoordinate.K2: (0, priors.K2_SIGMA),
        }
        return [Prior.on(lens, coordinate, *beliefs[LensCoordinate(coordinate)]) for coordinate in lens.free]


def solve_bundle(marks: Mapping[int, PhotoMarks], options: LensOptions, seen: Mapping[int, Seen]) -> tuple[Bundle, Fit]:
    """`marks` are the corners on each key frame that has a template."""
    focals = [options.held_focal]
    if options.held_focal is None:
        expected = math.exp(priors.expected_focal(options)) * options.half_diagonal
        focals = [expected * factor for factor in _OTHER_FOCALS]
    starts = [_start(marks, options, focal) for focal in focals]
    tracked = sorted(frame for frame, one in seen.items() if frame != one.key)
    tried = dict.fromkeys(_evenly(tracked, _TRIAL_FRAMES), _PATCH_SIGMA_PX)
    trials = {start: start.fit(seen, tried, tolerance=1e-2) for start in starts}
    best, trial = min(trials.items(), key=lambda item: robust_cost(item[1].residuals).item())
    best = replace(best, state=trial.state)
    sigmas = _patch_sigmas_px(best.agreeing(seen, _evenly(tracked, _CANDIDATE_FRAMES)))
    chosen = {frame: sigmas[frame] for frame in _unlike(seen, list(sigmas), options.size)}
    fit = _trusting_good_corners(best.fit(seen, chosen, tolerance=1e-4))
    return replace(best, state=fit.state), fit


def _trusting_good_corners(fit: Fit) -> Fit:
    """Corners that the frames bear out to well under a pixel count for more, but not in the error bar."""
    problem = fit.problem
    share = 1.0
    while (shown := max(_corner_sigma_px(fit), _LEAST_CORNER_SIGMA_PX)) < share / 1.5:
        share = shown
        views = (_with_weaker_patches(view, share) for view in problem.views)
        fit = refine(
            Problem.of(*views).with_priors(*problem.priors),
            fit.state,
            robust=True,
            robust_scale=share * ROBUST_SCALE,
            tolerance=1e-4,
        )
    return Fit.at(problem, fit.state) if share < 1 else fit


def _corner_sigma_px(fit: Fit) -> float:
    """The board's place in its plane takes up about half of their errors."""
    of_marks = [part.residuals for view, part in zip(fit.problem.views, fit.parts) if view.key is None]
    return math.sqrt(2 * np.mean(np.concatenate(of_marks) ** 2))


def _with_weaker_patches(view: View, share: float) -> View:
    blocks = (block.weakened(share) if isinstance(block, PatchBlock) else block for block in view.blocks)
    return replace(view, blocks=tuple(blocks))


def _patch_sigmas_px(errors: Mapping[int, float]) -> dict[int, float]:
    """A frame that fits worse than the good ones is blurred or covered, and its patches are then off all alike."""
    good = max(float(np.percentile([*errors.values()] or [0], 25)), _LEAST_PATCH_SIGMA_PX)
    return {frame: good * max(error / good, 1) ** 2 for frame, error in errors.items()}


def _start(marks: Mapping[int, PhotoMarks], options: LensOptions, focal_px: float | None) -> Bundle:
    free = [LensCoordinate.FOCAL] if options.held_focal is None else []
    if options.solve_distortion and options.known is None:
        free += [LensCoordinate.K1, LensCoordinate.K2]
    lens = Intrinsics(free=tuple(free), size=options.size, known=options.known)
    keys: dict[int, View] = {}
    state: State = {}
    for frame, of_key in marks.items():
        alone = calibrate(of_key, replace(options, focal_px=focal_px, solve_distortion=False))
        view = alone.photo.view
        pose = KeyPose(free=FREE_POSE, pivot=view.pose.pivot, lens=lens)
        if not keys:  # they all show one board through one lens, which start as the first has them
            first_view = view
            state = alone.fit.state | {lens: alone.fit.state[view.lens]}
        state[pose] = alone.fit.state[view.pose]
        keys[frame] = replace(first_view, pose=pose, blocks=view.blocks)
    return Bundle(keys, state, options, is_on_wall=next(iter(marks.values())).is_on_wall)


def _evenly(frames: Sequence[int], count: int) -> list[int]:
    count = min(count, len(frames))
    return [frames[int((index + 0.5) * len(frames) / count)] for index in range(count)]


def _unlike(seen: Mapping[int, Seen], frames: Sequence[int], size: tuple[int, int]) -> list[int]:
    """Those that show the board as unlike each other and their key frame as can be."""
    if len(frames) <= _FRAMES:
        return list(frames)
    homographies = np.array([np.eye(3), *(seen[frame].homography for frame in frames)])
    moved = homogeneous(seen[frames[0]].sighting.key_pixels[:8]) @ homographies.transpose(0, 2, 1)
    pixels = np.clip(moved[..., :2] / np.maximum(moved[..., 2:], 1e-9), -max(size), 2 * max(size))
    # A change of shape tells more than a move.
    looks = (pixels - 0.8 * pixels.mean(axis=1, keepdims=True)).reshape(len(pixels), -1)
    nearest = length(looks[1:] - looks[0])
    chosen = []
    for _ in range(_FRAMES):
        index = int(nearest.argmax())
        chosen.append(frames[index])
        nearest = np.minimum(nearest, length(looks[1:] - looks[1 + index]))
        nearest[index] = -1
    return chosen
