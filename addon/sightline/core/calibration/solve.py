"""The solver's entry points, and its result."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..camera.lenses import Perspective
from ..camera.model import Camera
from ..jobs.errors import SightlineError
from ..numerics.arrays import Array, homogeneous, length, unit
from . import diagnosis
from .marks import Marks, Optics
from .model import FOCAL, HEIGHT, PAN, PITCH, ROLL, WIDTH, YAW, ZOOM, Model, States, U, V
from .refine import Fit, refine
from .search import TOO_FEW, UNDETERMINED, search
from .starts import UNSCALED_DEPTH

# The expected error of a mark counts for this many rows against the error that the fit shows.
_TRUST_IN_EXPECTED_NOISE = 10


@dataclass(frozen=True, eq=False)
class Calibration:
    camera: Camera
    board: Array  # its corners in the world; none where no board was marked
    corners: Array | None
    covariance: Array  # of a turn about the view's axes, the eye, focal length, principal point, k1 and k2
    corner_errors: Array
    line_errors: Array
    point_errors: Array
    rms_px: float
    warnings: tuple[str, ...]
    fit: Fit

    @property
    def pivot(self) -> Array:
        """The middle of the marks, in the world."""
        model = self.fit.problem.model
        return np.asarray(model.pivots(model.places(self.fit.state.values))[0, 0])

    @property
    def focal_sigma_px(self) -> float:
        return math.sqrt(max(self.covariance[6, 6], 0))


def calibrate(marks: Marks, optics: Optics) -> Calibration:
    notes = []
    if optics.distortion and optics.known is None and not _shows_bending(marks):
        optics = replace(optics, distortion=False)
        notes.append(diagnosis.NO_DISTORTION)
    model = Model(marks, optics)
    _check_enough(model)
    found = search(model)
    if found.fit.sigma(PITCH, PAN, ROLL, YAW, U, V, ZOOM, WIDTH, HEIGHT) > UNDETERMINED * model.radius / 100:
        raise SightlineError(TOO_FEW)
    calibration = _result(found.fit)
    if marks.span is not None and not _is_ground(calibration.camera, marks.span[0]):
        raise SightlineError("An end of the known length is above the horizon: put both ends on the ground")
    return replace(calibration, warnings=(*notes, *diagnosis.warnings(found, calibration.camera)))


def follow(previous: Calibration, marks: Marks) -> Calibration:
    """Refit after one mark has moved a little. It is quick because it neither searches nor diagnoses."""
    problem = previous.fit.problem
    moved = replace(problem, model=Model(marks, problem.model.optics))
    return replace(_result(refine(moved, previous.fit.state, tolerance=1e-2)), warnings=previous.warnings)


def _shows_bending(marks: Marks) -> bool:
    return any(edge.is_traced for edge in marks.edges) or 2 * len(marks.points) + len(marks.lines) >= 12


def _check_enough(model: Model) -> None:
    marks, optics = model.marks, model.optics
    has_lens = optics.fixed_focal is not None or optics.fixed_center is not None
    if optics.lens == "free" and not (has_lens or optics.distortion or len(marks.lines) or len(model.seen) > 4):
        raise SightlineError(
            "Four corners are too few for the free lens: add vertical lines or more points, or give the focal length"
        )
    if not len(marks.lines) and not len(model.board) and len(np.unique(marks.points, axis=0)) < 4:
        raise SightlineError(TOO_FEW)


def _is_ground(camera: Camera, pixels: Array) -> bool:
    return bool((camera.rays(pixels)[1][:, 2] * camera.eye[2] < 0).all())


def _result(fit: Fit) -> Calibration:
    model, state = fit.problem.model, fit.state
    if ZOOM not in model.free:
        state = States(state.rotations, state.values.copy())
        state.values[:, ZOOM] = state.values[:, FOCAL] - math.log(UNSCALED_DEPTH)

    def physical(states: States) -> Array:
        turn = states.rotations @ state.rotations[0].T
        return np.column_stack([turn[:, (2, 0, 1), (1, 2, 0)], model.eyes(states), model.lens_terms(states.values)])

    jacobian = fit.problem.linearized(physical, state)[1]
    camera, misses = model.camera(state), model.misses(state)[0]
    board = model.places(state.values)[0, : len(model.board)]
    corners = _where_edges_meet(model.marks, camera) if model.marks.edges else model.marks.corners
    corner_errors = np.empty(0) if corners is None else np.nan_to_num(length(camera.project(board) - corners), nan=1e9)
    lines, points = np.abs(misses[model.line_rows]) / math.sqrt(2), length(misses[model.point_rows])
    kept = fit.problem.weights > 0
    used = [misses[rows] for rows in model.edge_rows] or [corner_errors]
    used += [lines[kept[model.line_rows]], points[kept[model.point_rows[:, 0]]]]
    rms = math.sqrt(np.mean(np.concatenate(used) ** 2))
    covariance = _noise(fit) * jacobian @ fit.covariance @ jacobian.T
    return Calibration(camera, board, corners, covariance, corner_errors, lines, points, rms, (), fit)


def _noise(fit: Fit) -> float:
    """The variance of the marks, as a multiple of what was expected of them."""
    misfit, spare, edges = fit.misfit, fit.redundancy, fit.problem.model.edge_rows
    # Only an edge's offset, tilt and bow bear on the camera. Its scatter would drown a misfit in those.
    for misses in (fit.residuals[rows] for rows in edges if len(rows) > 3):
        shapes = np.linalg.qr(np.vander(np.linspace(-1, 1, len(misses)), 3))[0]
        misfit, spare = misfit - misses @ misses + ((misses @ shapes) ** 2).sum(), spare - len(misses) + 3
    noise = (_TRUST_IN_EXPECTED_NOISE + misfit) / (_TRUST_IN_EXPECTED_NOISE + max(spare, 0))
    return max(noise, 1.0) if edges else noise


def _where_edges_meet(marks: Marks, camera: Camera) -> Array:
    """Corners from the traced sides alone, so that they stay true to the photo if the size given is wrong."""
    assert isinstance(camera.lens, Perspective)
    lines = []
    for edge in marks.edges:
        directions = camera.lens.rays(edge.pixels)[1]
        slopes = directions[:, :2] / directions[:, 2:]
        normal = np.linalg.svd(slopes - slopes.mean(axis=0), full_matrices=False)[2][1]
        lines.append([*normal, -normal @ slopes.mean(axis=0)])
    meetings = unit(np.cross(np.roll(lines, 1, axis=0), lines))
    return camera.lens.project(homogeneous(meetings[:, :2] / meetings[:, 2:]))
