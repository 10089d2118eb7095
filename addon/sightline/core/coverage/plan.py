"""A coverage map as a page: the plan, its cameras, a legend and a scale bar. Sizes are in pixels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..images.canvas import Align, Bounds, Canvas, Color, Lettering
from ..jobs.notices import Code
from ..numerics.arrays import Array, Vector, length
from .bands import Banding, ColorBy
from .page import SPOT_LETTERS, area_text, badge_radius, numbered_cameras, place_badges, scale_bar_meters, share_text
from .result import Coverage, bands_of

DEFAULT_TITLE = "Camera coverage"

_PLAN_SIDE = 1200  # the longer one
_LEAST_PLAN_WIDTH = 400
_MARGIN = 60
_HEADER_HEIGHT = 140
_SCALE_BAR_HEIGHT = 70
_LONGEST_SCALE_BAR = 300
_LEGEND_WIDTH = 560
_ROW_HEIGHT = 38
_FIXED_ROWS = 7  # of the legend: headings and gaps
_LISTED_CAMERAS = 60
_BADGE_RADIUS = 17

_INK = (0.1, 0.1, 0.12)
_SOFT_INK = (0.4, 0.4, 0.44)
_PAPER = (1.0, 1.0, 1.0)
_WALL = (0.85, 0.85, 0.88)
_CAMERA = (0.84, 0.25, 0.1)


class _Badge(NamedTuple):
    fill: Color
    ink: Color


_CAMERA_BADGE = _Badge(fill=_CAMERA, ink=_PAPER)
_SPOT_BADGE = _Badge(fill=_PAPER, ink=_INK)


@dataclass(frozen=True, eq=False)
class _Frame:
    """Where the plan lies on the page."""

    top_left: Array  # in the world
    scale: float  # pixels per unit
    width: int
    height: int

    @classmethod
    def around(cls, coverage: Coverage) -> "_Frame":
        places = np.vstack([coverage.points, *(camera.location for camera in coverage.cameras)])[:, :2]
        low = places.min(axis=0) - coverage.cell / 2
        high = places.max(axis=0) + coverage.cell / 2
        scale = _PLAN_SIDE / (high - low).max()
        width, height = np.ceil((high - low) * scale).astype(int).tolist()
        return cls(np.array([low[0], high[1]]), scale, width=max(width, _LEAST_PLAN_WIDTH), height=height)

    @property
    def bounds(self) -> Bounds:
        corner = np.array([_MARGIN, _HEADER_HEIGHT])
        return Bounds(corner, np.add(corner, (self.width, self.height)))

    def on_page(self, points: Vector) -> Array:
        offsets = np.asarray(points)[..., :2] - self.top_left
        return np.asarray(offsets * (self.scale, -self.scale) + self.bounds.low)


def title_for(site: str) -> str:
    return f"{DEFAULT_TITLE}: {site}"


def draw_plan(coverage: Coverage, *, walls: Array, title: str, banding: Banding, lettering: Lettering) -> Array:
    """`walls` are segments in the coverage's x and y, drawn so that the reader can find their way."""
    frame = _Frame.around(coverage)
    listed = min(len(coverage.cameras), _LISTED_CAMERAS) + len(coverage.blind_spots[: len(SPOT_LETTERS)])
    legend_rows = _FIXED_ROWS + max(len(banding.names()), 6) + listed
    body_height = max(frame.height + _SCALE_BAR_HEIGHT, legend_rows * _ROW_HEIGHT)
    canvas = Canvas(
        width=frame.width + _LEGEND_WIDTH + 3 * _MARGIN,
        height=_HEADER_HEIGHT + body_height + _MARGIN,
        lettering=lettering,
    )
    _draw_header(canvas, coverage, title)
    _draw_cells(canvas, frame, coverage, banding)
    canvas.lines(frame.on_page(walls), width=2, color=_WALL, within=frame.bounds)
    _draw_cameras_and_spots(canvas, frame, coverage)
    _draw_scale_bar(canvas, frame, coverage.metres_per_unit)

    legend = _Legend(canvas, coverage, left=frame.width + 2 * _MARGIN)
    legend.list_bands(banding)
    legend.list_cameras()
    legend.list_blind_spots()
    return canvas.pixels


def _draw_header(canvas: Canvas, coverage: Coverage, title: str) -> None:
    meters = coverage.metres_per_unit
    summary = (
        f"{share_text(coverage.covered_area / coverage.area)} covered: {area_text(coverage, coverage.covered_area)} "
        f"of {area_text(coverage, coverage.area)}, at {coverage.height * meters:g} m above the floor, "
        f"in cells of {coverage.cell * meters:g} m"
    )
    room = canvas.width - 2 * _MARGIN
    canvas.text(title, _MARGIN, 70, size=44, color=_INK, room=room)
    canvas.text(summary, _MARGIN, 110, size=26, color=_SOFT_INK, room=room)
    if any(getattr(warning, "code", None) is Code.OUT_OF_DATE for warning in coverage.warnings):
        canvas.text("Out of date: the scene has changed since", _MARGIN, 28, size=22, color=_CAMERA, room=room)


def _draw_cells(canvas: Canvas, frame: _Frame, coverage: Coverage, banding: Banding) -> None:
    """Each pixel takes the color of the top storey's cell under it."""
    palette = np.array([*(band.color for band in bands_of(coverage, banding)), _PAPER])
    blank = len(palette) - 1
    columns, rows, storeys = coverage.cells.indices.T
    is_top = storeys == 0
    stride = columns.max() + 2  # with a blank column, onto which all that lies to either side is clipped
    places = (rows * stride + columns)[is_top]  # in order, and far fewer than the grid has where the floor is sparse
    classes = banding.classify(coverage.count, coverage.density)[is_top]
    grid_corner = coverage.cells.first_center - coverage.cell / 2

    x = frame.top_left[0] + (np.arange(frame.width) + 0.5) / frame.scale
    y = frame.top_left[1] - (np.arange(frame.height) + 0.5) / frame.scale
    column_at = np.clip((x - grid_corner[0]) // coverage.cell, -1, stride - 1).astype(int)
    row_at = ((y - grid_corner[1]) // coverage.cell).astype(int)
    wanted = row_at[:, None] * stride + column_at
    found = np.minimum(np.searchsorted(places, wanted), len(places) - 1)
    (left, top), (right, bottom) = frame.bounds
    canvas.pixels[top:bottom, left:right, :3] = palette[np.where(places[found] == wanted, classes[found], blank)]


def _draw_cameras_and_spots(canvas: Canvas, frame: _Frame, coverage: Coverage) -> None:
    cameras = numbered_cameras(coverage)
    badges = [(str(number), _CAMERA_BADGE, camera.location) for number, camera in cameras.items()]
    badges += [(letter, _SPOT_BADGE, spot.location) for letter, spot in zip(SPOT_LETTERS, coverage.blind_spots)]
    places = frame.on_page(np.reshape([location for _, _, location in badges], (-1, 3)))
    for place, camera in zip(places, cameras.values()):
        heading = np.multiply(camera.forward[:2], (1, -1))
        if length(heading) > 0.05:  # one that looks straight down gets no arrow
            canvas.arrow(place, heading, size=43, color=_PAPER)
            canvas.arrow(place, heading, size=37, color=_CAMERA)

    corner = frame.bounds.low - _BADGE_RADIUS
    room = Bounds(corner, frame.bounds.high + _BADGE_RADIUS)
    radius = badge_radius(len(badges), _BADGE_RADIUS, room.high - corner)
    middles = place_badges(places - corner, radius, room.high - corner, keep_clear=np.empty((0, 2))) + corner
    canvas.lines(np.stack([places, middles], axis=1), width=3, color=_CAMERA, within=room)
    for middle, (text, badge, _) in zip(middles, badges):
        _draw_badge(canvas, middle, text, badge, radius)


def _draw_badge(canvas: Canvas, place: Array, text: str, badge: _Badge, radius: float = _BADGE_RADIUS) -> None:
    scale = radius / _BADGE_RADIUS
    canvas.disc(place, radius=radius, color=badge.ink)
    canvas.disc(place, radius=15 * scale, color=badge.fill)
    baseline = place[1] + 7.5 * scale
    canvas.text(text, place[0], baseline, size=22 * scale, color=badge.ink, align=Align.CENTER, room=24 * scale)


def _draw_scale_bar(canvas: Canvas, frame: _Frame, meters_per_unit: float) -> None:
    pixels_per_meter = frame.scale / meters_per_unit
    meters = scale_bar_meters(_LONGEST_SCALE_BAR / pixels_per_meter)
    width = meters * pixels_per_meter
    top = _HEADER_HEIGHT + frame.height + 50
    canvas.box(_MARGIN, top, width=width, height=12, color=_INK)
    canvas.box(_MARGIN + width / 2, top + 2, width=width / 2 - 2, height=8, color=_PAPER)
    canvas.text(f"{meters:g} m", _MARGIN + width + 14, top + 14, size=26, color=_INK)


class _Legend:
    """The column beside the plan, written from the top down."""

    def __init__(self, canvas: Canvas, coverage: Coverage, left: int) -> None:
        self._canvas = canvas
        self._coverage = coverage
        self._left = left
        self._baseline = _HEADER_HEIGHT + 20.0

    def list_bands(self, banding: Banding) -> None:
        self._heading("Pixel density" if banding.by is ColorBy.DENSITY else "Cameras that see it", "Area", "Share")
        for band in reversed(bands_of(self._coverage, banding)):
            x, y = self._row(band.name, self._area(band.area), f"{band.share:.1%}")
            self._canvas.box(x - 16, y - 14, width=32, height=28, color=band.color)
        self._baseline += _ROW_HEIGHT

    def list_cameras(self) -> None:
        cameras = list(numbered_cameras(self._coverage).items())
        self._heading("Cameras", "Sees", "Alone")
        for number, camera in cameras[:_LISTED_CAMERAS]:
            place = self._row(camera.camera, self._area(camera.area), self._area(camera.alone_area))
            _draw_badge(self._canvas, place, str(number), _CAMERA_BADGE)
        if len(cameras) > _LISTED_CAMERAS:
            self._row(f"and {len(cameras) - _LISTED_CAMERAS} more")
        self._baseline += _ROW_HEIGHT

    def list_blind_spots(self) -> None:
        if self._coverage.blind_spots:
            self._heading("Largest blind spots", "Area")
        for letter, spot in zip(SPOT_LETTERS, self._coverage.blind_spots):
            x, y = np.multiply(spot.location[:2], self._coverage.metres_per_unit)
            place = self._row(f"x {x:,.1f} m, y {y:,.1f} m", self._area(spot.area))
            _draw_badge(self._canvas, place, letter, _SPOT_BADGE)

    def _area(self, area: float) -> str:
        return area_text(self._coverage, area)

    def _heading(self, name: str, *figures: str) -> None:
        self._canvas.text(name, self._left, self._baseline, size=30, color=_INK, room=270)
        self._end_row(figures, _SOFT_INK)

    def _row(self, name: str, *figures: str) -> Array:
        """Returns the middle of the room that it leaves for a symbol."""
        symbol_place = np.array([self._left + 17, self._baseline - 8])
        self._canvas.text(name, self._left + 46, self._baseline, size=25, color=_INK, room=270)
        self._end_row(figures, _INK)
        return symbol_place

    def _end_row(self, figures: tuple[str, ...], color: Color) -> None:
        right = self._left + _LEGEND_WIDTH
        for figure, x in zip(figures, (right - 125, right)):
            self._canvas.text(figure, x, self._baseline, size=25, color=color, align=Align.RIGHT, room=115)
        self._baseline += _ROW_HEIGHT
