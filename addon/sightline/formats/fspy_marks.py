"""Turns fSpy's control points into marks, and solves a project that was saved without a camera."""

from dataclasses import replace

import numpy as np

from ..core.calibration.marks import AXES, Marks, Optics, checked_marks
from ..core.calibration.solve import calibrate
from ..core.camera.model import Camera
from ..core.jobs.errors import SightlineError
from ..core.numerics.arrays import Array, as_pixel, homogeneous, length, unit
from ..core.rays.plane import Plane
from .fspy import Project


def marks_and_optics(project: Project, size: tuple[int, int]) -> tuple[Marks, Optics]:
    controls = project.controls
    if controls.origin is None:
        return Marks(), Optics(size)
    lines = {axis: [segment * size for segment in segments] for axis, segments in controls.lines.items()}
    focal = None
    if controls.horizon is not None and controls.focal_mm is not None:
        (first, _), (second, _) = controls.receding
        lines[second] = [_through_vanishing_point(np.array(lines[first]), controls.horizon * size)]
        typed = controls.focal_mm / (project.sensor_mm or 36.0) * max(size)
        focal = typed if project.camera is None else project.camera.lens.focal[0]
    center = None if controls.principal_point is None else as_pixel(controls.principal_point * size)
    optics = Optics(size, "free" if len(lines) == 3 else "centered", focal, principal_point=center)
    return checked_marks(lines=lines, origin=controls.origin * size), optics


def solve_project(project: Project, marks: Marks, optics: Optics) -> tuple[Camera, tuple[str, ...]]:
    """The camera in the project's own unit and with its choice of axes, and what is doubtful about it."""
    calibration = calibrate(marks, optics)
    camera = calibration.camera
    signs = np.ones(3)
    for axis, sign in project.controls.receding:
        signs[AXES.index(axis)] = sign * (1 if camera.forward[AXES.index(axis)] >= 0 else -1)
    named = [AXES.index(axis) for axis, _ in project.controls.receding]
    signs[3 - sum(named)] = signs[named].prod()
    camera = replace(camera, pose=np.diag([*signs, 1]) @ camera.pose)
    if project.controls.reference is not None:
        camera = scaled(camera, _reference_scale(camera, *project.controls.reference))
    return camera, tuple(warning for warning in calibration.warnings if "scale" not in warning)


def scaled(camera: Camera, factor: float) -> Camera:
    pose = camera.pose.copy()
    pose[:3, 3] *= factor
    return replace(camera, pose=pose)


def pinned_to(marks: Marks, camera: Camera) -> Marks:
    """Add a known length and the axes' directions, so that solving the marks again gives this camera."""
    depth = float(camera.depth(np.zeros(3)))
    if not len(marks.lines) or depth <= 0:
        return marks
    reach = float(f"{depth / 4:.1g}")
    ends = camera.project(np.array([(0, 0, 0), (reach, 0, 0), (0, reach, 0)]))
    longer = 1 + int(length(ends[1:] - ends[0]).argmax())
    return replace(marks, span=(ends[[0, longer]], reach), facing=camera.view[:3, :3])


def _through_vanishing_point(lines: Array, parallel_to: Array) -> Array:
    meeting = np.cross(*np.cross(homogeneous(lines[:2, 0]), homogeneous(lines[:2, 1])))
    if abs(meeting[2]) <= 1e-9 * length(meeting):
        raise SightlineError("The project's lines are parallel, so they have no vanishing point: move them in fSpy")
    return np.asarray(meeting[:2] / meeting[2] + parallel_to - parallel_to.mean(axis=0))


def _reference_scale(camera: Camera, axis: str, known: float, anchor: Array, offsets: Array) -> float:
    """The reference runs along its axis from an anchor, which lies on the plane of the other two."""
    along = np.eye(3)[AXES.index(axis)]
    origin, sight = camera.rays(anchor * camera.size)
    with np.errstate(divide="ignore", invalid="ignore"):
        foot = origin - sight * (origin @ along) / (sight @ along)
        vanishing = camera.project(camera.eye + along * np.sign(along @ camera.forward)) / camera.size
        handles = (anchor + offsets[:, None] * unit(vanishing - anchor)) * camera.size
        facing = Plane.through(foot, np.cross(np.cross(sight, along), along))
        sights = camera.rays(handles)[1]
        places = sights * ((foot - origin) @ facing.normal / (sights @ facing.normal))[:, None]
        scale = known / abs((places[1] - places[0]) @ along)
    if not 0 < scale < np.inf:
        raise SightlineError("The project's reference distance cannot be measured: move its handles in fSpy")
    return float(scale)
