"""The demo's photo matched in two ways, beside the truth: as a table of errors, and as a picture."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from .. import api
from ..core.calibration.marks.kind import Mark
from ..core.camera.model import Camera
from ..core.images.canvas import Bounds, Canvas
from ..core.numerics import rotations
from ..core.numerics.arrays import Array
from ..core.rays.plane import UP
from ..scene.cameras import read_camera
from ..scene.images import save_picture
from ..scene.lettering import lettering
from ..scene.photos.marks import read_marks
from ..scene.photos.match import Match
from ..scene.photos.source import stored_photo
from .console import table, warn
from .demo_set import LENGTH, PARCEL_HEIGHT, WIDTH

SERVE = np.array([0.45, 1.15, 0])
_CORNERS = np.array([(0, 0, 0), (LENGTH, 0, 0), (LENGTH, WIDTH, 0), (0, WIDTH, 0)])
_PARCEL_EDGE = np.array([(2.15, 0.25, 0), (2.15, 0.25, PARCEL_HEIGHT)])
_CLICK_ERROR_PX = 0.7  # a standard deviation
_AXIS_COLORS = ((1.0, 0.2, 0.32), (0.55, 0.86, 0.0), (0.16, 0.56, 1.0))  # Blender's
_YELLOW = (1.0, 0.85, 0.1)
_WHITE = (1.0, 1.0, 1.0)


@dataclass(frozen=True, eq=False)
class Trial:
    """Plain values, which outlast the file that the match was made in."""

    title: str
    errors: dict[str, str]
    picture: Array
    warnings: tuple[str, ...]


def match_with_no_clicks(photo: Path, true_camera: Camera) -> Trial:
    """Only the scale is given: the camera's height over the table."""
    solution = api.match_photo(photo, camera_height=true_camera.eye[2])
    corner = api.pick(solution.camera, true_camera.project(_CORNERS[0]))
    assert corner is not None
    to_table = _to_table(read_camera(solution.camera), np.array(corner.location), true_camera)
    return _trial("With no clicks", solution, true_camera, to_table)


def match_four_corners(photo: Path, true_camera: Camera) -> tuple[api.Solution, Trial]:
    clicks = true_camera.project(_CORNERS) + np.random.default_rng(1).normal(0, _CLICK_ERROR_PX, (4, 2))
    solution = api.solve_camera(photo, clicks, (LENGTH, WIDTH))
    return solution, _trial(f"From four corners, {_CLICK_ERROR_PX} px off", solution, true_camera, np.eye(4))


def _to_table(solved: Camera, corner: Array, true_camera: Camera) -> Array:
    """Edges do not say where the origin is, nor which of them is X: a shift and some quarter turns are free."""
    turns = rotations.from_vectors(np.outer(np.arange(4) * np.pi / 2, UP))
    turn = turns[np.argmax(turns @ solved.forward @ true_camera.forward)]
    matrix = np.eye(4)
    matrix[:3, :3] = turn
    matrix[:3, 3] = -turn @ corner
    return matrix


def _trial(title: str, solution: api.Solution, true_camera: Camera, to_table: Array) -> Trial:
    solved = read_camera(solution.camera)
    solved = replace(solved, pose=to_table @ solved.pose)
    hit = api.pick(solution.camera, true_camera.project(SERVE))
    assert hit is not None
    picked = (to_table @ (*hit.location, 1))[:3]
    foot, top = true_camera.project(_PARCEL_EDGE)
    height = api.measure(solution.camera, foot, top, vertical=True)
    direction_error = math.degrees(true_camera.angle_to(true_camera.eye + solved.forward))
    errors = {
        "Focal length": f"{solution.focal_px / true_camera.lens.focal[0] - 1:+.2%}",
        "Camera position": f"{1000 * math.dist(solved.eye, true_camera.eye):.1f} mm",
        "Camera direction": f"{direction_error:.3f} degrees",
        "Picked point": f"{1000 * math.dist(picked, SERVE):.1f} mm",
        "Parcel's height": f"{1000 * (height.value - PARCEL_HEIGHT):+.1f} mm (bar: {1000 * height.error_bar:.0f} mm)",
    }
    return Trial(title, errors, _picture(title, Match(solution.camera), solved), solution.warnings)


def _picture(title: str, match: Match, solved: Camera) -> Array:
    """The photo with its marks, and a grid on the table as the match sees it."""
    width, height = match.size
    whole = Bounds(np.zeros(2), np.array(match.size))
    canvas = Canvas(width, height, lettering)
    canvas.pixels[...] = stored_photo(match).pixels()
    canvas.lines(solved.project(_table_grid()), 1, _WHITE, whole)
    for mark in read_marks(match).marks:
        _draw_mark(canvas, mark, whole)
    canvas.text(title, 20, height - 24, size=32, color=_WHITE)
    return canvas.pixels


def _table_grid() -> Array:
    across = [((x, 0, 0), (x, WIDTH, 0)) for x in np.linspace(0, LENGTH, 9)]
    along = [((0, y, 0), (LENGTH, y, 0)) for y in np.linspace(0, WIDTH, 5)]
    return np.array(across + along)


def _draw_mark(canvas: Canvas, mark: Mark, within: Bounds) -> None:
    if mark.kind.axis is None:
        canvas.disc(mark.pixels[0], 7, _YELLOW)
    else:
        canvas.lines(mark.pixels[None], 3, _AXIS_COLORS[mark.kind.axis], within)


def compare(trials: list[Trial], picture_path: Path) -> None:
    rows = [(name, *(trial.errors[name] for trial in trials)) for name in trials[0].errors]
    table([("Error", *(trial.title for trial in trials)), *rows])
    for trial in trials:
        warn(f"{trial.title}: {warning}" for warning in trial.warnings)
    save_picture(picture_path, np.hstack([trial.picture for trial in trials]))
