"""Turns fSpy's control points into marks, and solves a project that was saved without a camera."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.calibration.given_marks import checked_marks
from ..core.calibration.lens_options import LensModel, LensOptions
from ..core.calibration.marks.kind import Mark
from ..core.calibration.marks.lengths import LENGTH
from ..core.calibration.marks.lines import AXES
from ..core.calibration.photo_marks import PhotoMarks
from ..core.calibration.solve import Calibration, calibrate
from ..core.camera.model import Camera
from ..core.jobs.errors import SightlineError
from ..core.jobs.notices import Code, Notice
from ..core.numerics.arrays import Array, as_pixel, homogeneous, length, unit
from ..core.rays.plane import Plane
from .fspy import Project, ReferenceDistance

_USUAL_SENSOR_MM = 36.0
_SENSOR_ASSUMED = Notice(
    f"The project's sensor is not one that Sightline knows, so its focal length was taken for {_USUAL_SENSOR_MM:g} mm "
    "film: choose a custom sensor in fSpy, or save the project again there",
    Code.SENSOR_ASSUMED,
)
_CENTER_LOCKED = Notice(
    "The project's lines fix its principal point only weakly, so it was locked where fSpy has it: "
    "to solve it, add lines and unlock it",
    Code.PRINCIPAL_POINT_ASSUMED,
)
_SAME_CAMERA_PX = 0.05
_NEAR = 0.02  # as a share of the camera's distance, or of the picture


def marks_and_options(project: Project, size: tuple[int, int]) -> tuple[PhotoMarks, LensOptions]:
    controls = project.controls
    options = LensOptions(size=size)
    if controls.origin is None:
        return PhotoMarks(), options
    lines = {axis: [segment * size for segment in segments] for axis, segments in controls.lines.items()}
    if controls.horizon is not None and controls.focal_mm is not None:
        first, second = controls.receding
        lines[second.axis] = [_through_vanishing_point(np.array(lines[first.axis]), controls.horizon * size)]
        typed = controls.focal_mm / (project.sensor_mm or _USUAL_SENSOR_MM) * max(size)
        options = replace(options, focal_px=typed if project.camera is None else project.camera.lens.focal[0])
    if controls.principal_point is not None:
        options = replace(options, principal_point=as_pixel(controls.principal_point * size))
    if len(lines) == len(AXES):  # a third vanishing point gives the principal point
        options = replace(options, model=LensModel.FREE)
    return checked_marks(lines=lines, origin=controls.origin * size), options


def solve_project(project: Project, marks: PhotoMarks, options: LensOptions) -> tuple[Camera, tuple[Notice, ...]]:
    """The camera in the project's own unit and with its choice of axes, and what is doubtful about it."""
    calibration = calibrate(marks.checked(), _with_lens_of_three_points(project, options))
    camera = calibration.camera
    signs = np.ones(3)
    axes = [AXES.index(receding.axis) for receding in project.controls.receding]
    for axis, receding in zip(axes, project.controls.receding):
        signs[axis] = receding.sign if camera.forward[axis] >= 0 else -receding.sign
    signs[3 - sum(axes)] = signs[axes].prod()  # the third axis keeps the three right-handed
    camera = replace(camera, pose=np.diag([*signs, 1]) @ camera.pose)
    if project.controls.reference is not None:
        camera = scaled(camera, _reference_scale(camera, project.controls.reference))
    # The scale comes from the project, and not from these marks.
    warnings = tuple(warning for warning in calibration.warnings if warning.code != Code.NO_SCALE)
    if project.controls.focal_mm is not None and project.sensor_mm is None:
        warnings += (_SENSOR_ASSUMED,)
    return camera, warnings


def _with_lens_of_three_points(project: Project, options: LensOptions) -> LensOptions:
    """As fSpy finds it: the principal point p and the focal length f make (vᵢ − p) · (vⱼ − p) + f² zero for each pair.

    That is linear in p and |p|² + f². Lines that admit no such lens are left to the solver, which says what is wrong.
    """
    if len(project.controls.lines) < len(AXES):
        return options
    points = unit(np.array([_meeting(np.array(lines) * options.size) for lines in project.controls.lines.values()]))
    others = np.roll(points, 1, axis=0)
    mixed = points[:, :2] * others[:, 2:] + others[:, :2] * points[:, 2:]
    equations = np.column_stack([mixed, -points[:, 2] * others[:, 2]])
    solved, _, rank, _ = np.linalg.lstsq(equations, (points[:, :2] * others[:, :2]).sum(axis=1), rcond=None)
    center = solved[:2]
    focal_squared = solved[2] - center @ center
    if rank < len(AXES) or focal_squared <= 0:
        return options
    return replace(options, principal_point=as_pixel(center), focal_px=float(np.sqrt(focal_squared)))


class Reproduction(NamedTuple):
    options: LensOptions  # to store with the marks
    calibration: Calibration | None  # a solve near enough to fSpy's camera to lend it its error bars
    warnings: tuple[Notice, ...] = ()


def reproducing(camera: Camera, marks: PhotoMarks, options: LensOptions) -> Reproduction:
    """fSpy takes a third vanishing point as exact, and our solver leans toward a centered lens.

    Where the two differ, as little of the lens is locked as makes the marks solve to fSpy's camera.
    """
    free = _solved(marks, options)
    if options.model == LensModel.FREE and not _is_same(free, camera):
        lens = camera.perspective
        with_center = replace(options, principal_point=lens.center)
        is_firm = free is not None and math.dist(free.camera.lens.center, lens.center) < _NEAR * max(camera.size)
        for locked in (with_center, replace(with_center, focal_px=lens.focal[0])):
            if _is_same(calibration := _solved(marks, locked), camera):
                return Reproduction(locked, calibration, () if is_firm else (_CENTER_LOCKED,))
    is_near = free is not None and length(free.camera.eye - camera.eye) < _NEAR * length(camera.eye)
    return Reproduction(options, free if is_near else None)


def _solved(marks: PhotoMarks, options: LensOptions) -> Calibration | None:
    try:
        return calibrate(marks.checked(), options)
    except SightlineError:
        return None


def _is_same(calibration: Calibration | None, camera: Camera) -> bool:
    if calibration is None:
        return False
    pixels = np.mgrid[0:1:3j, 0:1:3j].T * camera.size
    eyes, directions = camera.rays(pixels)
    points = eyes + directions * length(camera.eye)
    return bool((length(calibration.camera.project(points) - pixels) < _SAME_CAMERA_PX).all())


def scaled(camera: Camera, factor: float) -> Camera:
    pose = camera.pose.copy()
    pose[:3, 3] *= factor
    return replace(camera, pose=pose)


def pinned_to(marks: PhotoMarks, camera: Camera) -> PhotoMarks:
    """Add a known length and the axes' directions, so that solving the marks again gives this camera."""
    depth = float(camera.depth(np.zeros(3)))
    if not marks.marks or depth <= 0:
        return marks
    reach = float(f"{depth / 4:.1g}")  # a round length that stays in front of the camera
    origin, *ends = camera.project(np.array([(0, 0, 0), (reach, 0, 0), (0, reach, 0)]))
    longer = max(ends, key=lambda end: float(length(end - origin)))
    known = Mark(kind=LENGTH, id=len(marks.marks) + 1, pixels=np.array([origin, longer]), length=reach)
    return replace(marks, marks=(*marks.marks, known), facing=camera.view[:3, :3])


def _meeting(segments: Array) -> Array:
    """Of the first two, in homogeneous coordinates."""
    first, second = np.cross(homogeneous(segments[:2, 0]), homogeneous(segments[:2, 1]))
    return np.asarray(np.cross(first, second))


def _through_vanishing_point(segments: Array, parallel_to: Array) -> Array:
    meeting = _meeting(segments)
    if abs(meeting[2]) <= 1e-9 * length(meeting):
        raise SightlineError("The project's lines are parallel, so they have no vanishing point: move them in fSpy")
    return np.asarray(meeting[:2] / meeting[2] + parallel_to - parallel_to.mean(axis=0))


def _reference_scale(camera: Camera, reference: ReferenceDistance) -> float:
    """The reference runs along its axis from an anchor, which lies on the plane of the other two."""
    along = np.eye(3)[AXES.index(reference.axis)]
    anchor = reference.anchor
    eye, sight = camera.rays(anchor * camera.size)
    with np.errstate(divide="ignore", invalid="ignore"):
        foot = eye - sight * (eye @ along) / (sight @ along)
        vanishing = camera.project(camera.eye + along * np.sign(along @ camera.forward)) / camera.size
        handles = (anchor + reference.offsets[:, None] * unit(vanishing - anchor)) * camera.size
        facing = Plane.through(foot, np.cross(np.cross(sight, along), along))
        sights = camera.rays(handles)[1]
        places = sights * ((foot - eye) @ facing.normal / (sights @ facing.normal))[:, None]
        scale = reference.length / abs((places[1] - places[0]) @ along)
    if not 0 < scale < np.inf:
        raise SightlineError("The project's reference distance cannot be measured: move its handles in fSpy")
    return float(scale)
