"""A coverage map as a page: the plan, its cameras, a legend and a scale bar."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..images.canvas import Canvas, Lettering
from ..numerics.arrays import Array, length
from .bands import classify
from .survey import Coverage

_PLAN, _MARGIN, _HEADER, _COLUMN, _ROW = 1200, 60, 140, 560, 38
_INK, _SOFT, _PAPER, _CAMERA = (0.1, 0.1, 0.12), (0.4, 0.4, 0.44), (1.0, 1.0, 1.0), (0.84, 0.25, 0.1)
_WALL = (0.85, 0.85, 0.88)
_LISTED_SPOTS = 5
_LISTED_CAMERAS = 60


@dataclass(frozen=True, eq=False)
class _Frame:
    top_left: Array  # in the world
    scale: float  # pixels per unit
    size: tuple[int, int]

    def place(self, point: Sequence[float] | Array) -> Array:
        return np.asarray((np.asarray(point)[..., :2] - self.top_left) * (self.scale, -self.scale) + (_MARGIN, _HEADER))


def draw_plan(
    coverage: Coverage, walls: Array, title: str, by: str, thresholds: Sequence[float], lettering: Lettering
) -> Array:
    """`walls` are segments in the world's x and y, drawn so that the reader can find their way."""
    frame = _frame(coverage)
    rows = 13 + min(len(coverage.cameras), _LISTED_CAMERAS) + min(len(coverage.blind_spots), _LISTED_SPOTS)
    height = _HEADER + max(frame.size[1] + 70, rows * _ROW) + _MARGIN
    canvas = Canvas(frame.size[0] + _COLUMN + 3 * _MARGIN, height, lettering)
    meters = coverage.metres_per_unit
    room = canvas.pixels.shape[1] - 2 * _MARGIN
    canvas.text(title, _MARGIN, 70, 44, _INK, room=room)
    summary = (
        f"{coverage.covered_area / coverage.area:.1%} covered: {_area(coverage, coverage.covered_area)} "
        f"of {_area(coverage, coverage.area)}, at {coverage.height * meters:g} m above the floor, "
        f"in cells of {coverage.cell * meters:g} m"
    )
    canvas.text(summary, _MARGIN, 110, 26, _SOFT, room=room)
    _draw_cells(canvas, frame, coverage, by, thresholds)
    outlines = frame.place(walls)
    low, high = np.array([_MARGIN, _HEADER]), np.add(frame.size, (_MARGIN, _HEADER))
    canvas.lines(outlines, 2, _WALL, within=(low, high))
    for letter, spot in zip("ABCDE", coverage.blind_spots):
        _draw_badge(canvas, frame.place(spot.location), letter, is_camera=False)
    for number, camera in enumerate(coverage.cameras, start=1):
        place, heading = frame.place(camera.location), np.multiply(camera.forward[:2], (1, -1))
        if length(heading) > 0.05:
            canvas.arrow(place, heading, 43, _PAPER)
            canvas.arrow(place, heading, 37, _CAMERA)
        _draw_badge(canvas, place, str(number), is_camera=True)
    _draw_scale_bar(canvas, frame, meters)
    _draw_legend(canvas, frame.size[0] + 2 * _MARGIN, coverage, by, thresholds)
    return canvas.pixels


def _area(coverage: Coverage, area: float) -> str:
    square_meters = area * coverage.metres_per_unit**2
    return f"{square_meters:,.0f} m²" if square_meters >= 100 else f"{square_meters:.3g} m²"


def _frame(coverage: Coverage) -> _Frame:
    places = np.concatenate([coverage.points[:, :2], [camera.location[:2] for camera in coverage.cameras]])
    low, high = places.min(axis=0) - coverage.cell / 2, places.max(axis=0) + coverage.cell / 2
    scale = _PLAN / (high - low).max()
    width, height = np.ceil((high - low) * scale).astype(int).tolist()
    return _Frame(np.array([low[0], high[1]]), scale, (max(width, 400), height))


def _draw_cells(canvas: Canvas, frame: _Frame, coverage: Coverage, by: str, thresholds: Sequence[float]) -> None:
    indices = coverage.cells.indices
    colors = np.array([*(band.color for band in coverage.bands(by, thresholds)), _PAPER])
    # The grid has a blank rim, onto which everything outside it is clipped.
    grid = np.full(indices[:, 1::-1].max(axis=0) + 3, -1)
    top = indices[:, 2] == 0
    grid[indices[top, 1] + 1, indices[top, 0] + 1] = classify(coverage.count, coverage.density, by, thresholds)[top]
    first = coverage.points[0, :2] - (indices[0, :2] + 1.5) * coverage.cell
    width, height = frame.size
    x = (frame.top_left[0] + (np.arange(width) + 0.5) / frame.scale - first[0]) // coverage.cell
    y = (frame.top_left[1] - (np.arange(height) + 0.5) / frame.scale - first[1]) // coverage.cell
    classes = grid[np.ix_(np.clip(y, 0, len(grid) - 1).astype(int), np.clip(x, 0, grid.shape[1] - 1).astype(int))]
    canvas.pixels[_HEADER : _HEADER + height, _MARGIN : _MARGIN + width, :3] = colors[classes]


def _draw_badge(canvas: Canvas, place: Array, text: str, is_camera: bool) -> None:
    canvas.disc(place, 17, _PAPER if is_camera else _INK)
    canvas.disc(place, 15, _CAMERA if is_camera else _PAPER)
    canvas.text(text, place[0], place[1] + 7.5, 22, _PAPER if is_camera else _INK, align=0.5, room=24)


def _draw_scale_bar(canvas: Canvas, frame: _Frame, meters_per_unit: float) -> None:
    per_meter = frame.scale / meters_per_unit
    decade = 10.0 ** math.floor(math.log10(300 / per_meter))
    meters = max(step * decade for step in (1, 2, 5) if step * decade * per_meter <= 300.001)
    top, width = _HEADER + frame.size[1] + 50, meters * per_meter
    canvas.box(_MARGIN, top, width, 12, _INK)
    canvas.box(_MARGIN + width / 2, top + 2, width / 2 - 2, 8, _PAPER)
    canvas.text(f"{meters:g} m", _MARGIN + width + 14, top + 14, 26, _INK)


def _draw_legend(canvas: Canvas, left: int, coverage: Coverage, by: str, thresholds: Sequence[float]) -> None:
    y = _HEADER + 20.0

    def row(name: str, first: str = "", second: str = "", is_heading: bool = False) -> Array:
        nonlocal y
        color = _SOFT if is_heading else _INK
        canvas.text(name, left + (0 if is_heading else 46), y, 30 if is_heading else 25, _INK, room=270)
        canvas.text(first, left + _COLUMN - 125, y, 25, color, align=1, room=115)
        canvas.text(second, left + _COLUMN, y, 25, color, align=1, room=115)
        y += _ROW
        return np.array([left + 17, y - _ROW - 8])

    row("Pixel density" if by == "density" else "Cameras that see it", "Area", "Share", is_heading=True)
    for band in reversed(coverage.bands(by, thresholds)):
        x, middle = row(band.name, _area(coverage, band.area), f"{band.share:.1%}")
        canvas.box(x - 16, middle - 14, 32, 28, band.color)
    y += _ROW
    row("Cameras", "Sees", "Alone", is_heading=True)
    for number, camera in enumerate(coverage.cameras[:_LISTED_CAMERAS], start=1):
        place = row(camera.camera, _area(coverage, camera.area), _area(coverage, camera.alone_area))
        _draw_badge(canvas, place, str(number), is_camera=True)
    if len(coverage.cameras) > _LISTED_CAMERAS:
        row(f"and {len(coverage.cameras) - _LISTED_CAMERAS} more")
    y += _ROW
    if coverage.blind_spots:
        row("Largest blind spots", "Area", is_heading=True)
    for letter, spot in zip("ABCDE", coverage.blind_spots):
        x, y_meters = np.multiply(spot.location[:2], coverage.metres_per_unit)
        _draw_badge(
            canvas, row(f"x {x:,.1f} m, y {y_meters:,.1f} m", _area(coverage, spot.area)), letter, is_camera=False
        )
