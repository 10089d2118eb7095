"""One storey as SVG: its heat map, walls, cameras, zones and blind spots, over a scale bar and a legend."""

import math
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from ...core.coverage.bands import EDITIONS, Banding, ColorBy
from ...core.coverage.dossier import Dossier, Sheet, Wedge
from ...core.coverage.page import area_text, badge_radius, numbered_cameras, place_badges, scale_bar_meters
from ...core.coverage.result import Coverage, open_bands_of
from ...core.numerics.arrays import Array, length, unit
from .frames import WIDTH, Frame
from .markup import add, hex_color

# In CSS pixels.
_SCALE_ROW = 44
_LEGEND_ROW = 18
_BADGE_RADIUS = 9.0
_MOST_CELLS_ACROSS = 1200  # more are finer than a printer's dots

FONT = "Helvetica, Arial, sans-serif"
INK = "#1a1a1f"
SOFT_INK = "#5c5c66"
CAMERA = "#c9380f"
ZONE = "#0b57d0"
_CLOSED_FLOOR = "#e4e4e7"
_TINT = 0.78  # the heat map's opacity, so that walls and wedges show on its darkest band


class _Look(NamedTuple):
    badge_radius: float
    symbol_radius: float  # of the solid start of a wedge
    wedge_opacity: float
    wall_width: float


_ROOMY = _Look(_BADGE_RADIUS, symbol_radius=17.0, wedge_opacity=0.7, wall_width=1.1)
_CROWDED = _Look(badge_radius=6.0, symbol_radius=7.0, wedge_opacity=0.25, wall_width=0.6)


class _Badge(NamedTuple):
    kind: str
    text: str
    anchor: Array
    wish: Array


def draw_sheet(parent: Element, dossier: Dossier, sheet: Sheet, top: float = 0.0, part: Frame | None = None) -> float:
    """Returns its height. All storeys have one frame. An enlarged part has its own, and no legend."""
    frame = part or Frame.around(dossier.coverage)
    width, height = frame.size.tolist()
    look = _CROWDED if frame.is_crowded(sheet.coverage) else _ROOMY
    whole = add(parent, "g", transform=f"translate(0 {top:g})", font_family=FONT, font_size=11, fill=INK)
    plan = add(whole, "svg", width=width, height=height, class_="plan")  # which cuts off what lies outside it
    _draw_cells(plan, frame, dossier, sheet.coverage)
    _draw_walls(plan, frame, sheet.walls, look)
    badges = [*_draw_cameras(plan, frame, sheet, look), *_draw_zones(plan, frame, dossier, sheet.coverage)]
    for letter, spot in sheet.spots.items():
        badges.append(_Badge("spot", letter, frame.on_page(spot.location), frame.on_page(spot.location)))
    if part is not None:
        badges = [badge for badge in badges if ((badge.anchor >= 0) & (badge.anchor <= frame.size)).all()]
    _draw_badges(plan, frame, badges, look)
    add(whole, "rect", x=0.5, y=0.5, width=width - 1, height=height - 1, fill="none", stroke="#c8c8cd")
    _draw_scale_and_north(whole, frame, sheet.coverage.metres_per_unit)
    legend_height = 0 if part else _draw_legend(whole, dossier, sheet, top=height + _SCALE_ROW)
    return float(height + _SCALE_ROW + legend_height)


def _draw_cells(plan: Element, frame: Frame, dossier: Dossier, coverage: Coverage) -> None:
    """One path for each band, of runs of cells along their rows."""
    stride = math.ceil(coverage.cells.grid_size.max() / _MOST_CELLS_ACROSS)
    columns, rows, depths = coverage.cells.indices.T
    kept = np.flatnonzero((depths == 0) & (columns % stride == 0) & (rows % stride == 0) & frame.shows(coverage.points))
    colors = [*map(hex_color, dossier.banding.colors), _CLOSED_FLOOR]
    classes = np.where(coverage.is_open, dossier.banding.classify(coverage.count, coverage.density), len(colors) - 1)
    columns = columns[kept] // stride
    rows = rows[kept] // stride
    classes = classes[kept]
    starts = np.flatnonzero(
        (np.diff(columns, prepend=-2) != 1) | (np.diff(rows, prepend=-1) != 0) | (np.diff(classes, prepend=-1) != 0)
    )
    runs = np.column_stack([columns[starts], rows[starts], np.diff(starts, append=len(kept))])
    left, bottom = frame.on_page(coverage.cells.first_center - coverage.cell / 2)
    side = coverage.cell * stride * frame.scale
    group = add(
        plan, "g", transform=f"translate({left:.3f} {bottom:.3f}) scale({side:.7g} {-side:.7g})", class_="cells"
    )
    for number in np.unique(classes).tolist():
        outline = "".join(f"M{x} {y}h{count}v1h-{count}z" for x, y, count in runs[classes[starts] == number].tolist())
        add(group, "path", d=outline, fill=colors[number], fill_opacity=_TINT)


def _draw_walls(plan: Element, frame: Frame, walls: Array, look: _Look) -> None:
    ends = frame.on_page(walls).round(1)
    is_shown = ((ends.max(axis=1) >= 0) & (ends.min(axis=1) <= frame.size)).all(axis=1)
    segments = np.unique(ends[is_shown & (ends[:, 0] != ends[:, 1]).any(axis=1)].reshape(-1, 4), axis=0)
    outline = "".join("M{:g} {:g}L{:g} {:g}".format(*segment) for segment in segments.tolist())
    add(
        plan,
        "path",
        d=outline,
        fill="none",
        stroke=INK,
        stroke_width=look.wall_width,
        stroke_linecap="round",
        class_="walls",
    )


def _draw_cameras(plan: Element, frame: Frame, sheet: Sheet, look: _Look) -> list[_Badge]:
    wedges = add(plan, "g", fill="none", stroke=CAMERA, stroke_width=0.7, stroke_opacity=look.wedge_opacity)
    symbols = add(plan, "g", fill=CAMERA, stroke="#fff", stroke_width=0.8)
    badges = []
    for number, camera in numbered_cameras(sheet.coverage).items():
        eye = frame.on_page(camera.location)
        if wedge := sheet.wedges.get(number):
            add(wedges, "polygon", points=_fan(eye, frame.on_page(wedge.rim), wedge), class_="wedge")
            start = eye + wedge.headings * (1, -1) * look.symbol_radius / (2 if wedge.is_all_around else 1)
            add(symbols, "polygon", points=_fan(eye, start, wedge), fill_opacity=0.8)
        add(symbols, "circle", cx=eye[0], cy=eye[1], r=look.badge_radius / 3)
        behind = unit(np.multiply(camera.forward[:2], (-1, 1)))
        badges.append(_Badge("camera", str(number), eye, eye + behind * 1.6 * look.badge_radius))
    return badges


def _fan(eye: Array, rim: Array, wedge: Wedge) -> str:
    return _points(rim if wedge.is_all_around else np.vstack([eye, rim]))


def _points(corners: Array) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in corners.tolist())


def _draw_zones(plan: Element, frame: Frame, dossier: Dossier, coverage: Coverage) -> list[_Badge]:
    badges = []
    for box in coverage.zone_boxes:
        corners = frame.on_page(box.outline)
        add(plan, "polygon", points=_points(corners), fill="none", stroke="#fff", stroke_width=3)
        add(plan, "polygon", points=_points(corners), fill="none", stroke=ZONE, stroke_width=1.5, class_="zone")
        corner = corners[corners.sum(axis=1).argmin()]
        badges.append(_Badge("zone", dossier.zone_tag(box.name), corner, corner - _BADGE_RADIUS))
    return badges


def _draw_badges(plan: Element, frame: Frame, badges: list[_Badge], look: _Look) -> None:
    radius = badge_radius(len(badges), look.badge_radius, frame.size)
    eyes = np.reshape([badge.anchor for badge in badges if badge.kind == "camera"], (-1, 2))
    middles = place_badges(np.reshape([badge.wish for badge in badges], (-1, 2)), radius, frame.size, keep_clear=eyes)
    for badge, middle in zip(badges, middles):
        if length(middle - badge.anchor) > radius:
            add(plan, "polyline", points=_points(np.array([badge.anchor, middle])), stroke=INK, stroke_width=0.7)
    for badge, (x, y) in zip(badges, middles.tolist()):
        draw_badge(plan, badge.kind, badge.text, x, y, radius)


def draw_badge(parent: Element, kind: str, text: str, x: float, y: float, radius: float = _BADGE_RADIUS) -> None:
    fill, ink = {"camera": (CAMERA, "#fff"), "zone": (ZONE, "#fff"), "spot": ("#fff", INK)}[kind]
    group = add(parent, "g", class_=f"badge {kind}")
    inner = radius - 0.5
    rounding = inner / 4 if kind == "zone" else inner
    add(group, "rect", x=x - inner, y=y - inner, width=2 * inner, height=2 * inner, rx=rounding, fill=fill, stroke=ink)
    size = radius * min(1.2, 2.5 / len(text))
    add(group, "text", text, x=x, y=y + 0.36 * size, font_size=size, font_weight="bold", text_anchor="middle", fill=ink)


def _draw_scale_and_north(parent: Element, frame: Frame, meters_per_unit: float) -> None:
    pixels_per_meter = frame.scale / meters_per_unit
    meters = scale_bar_meters(WIDTH / 4 / pixels_per_meter)
    bar = meters * pixels_per_meter
    top = float(frame.size[1] + 16)
    scale = add(parent, "g", class_="scale-bar")
    add(scale, "rect", x=1, y=top, width=bar, height=6, fill="#fff", stroke=INK)
    add(scale, "rect", x=1, y=top, width=bar / 2, height=6)
    add(scale, "text", f"{meters:g} m", x=bar + 8, y=top + 7)
    north = add(parent, "g", class_="north", transform=f"translate({WIDTH - 10} {top - 9:g})")
    add(north, "polygon", points="0,0 7,24 0,18 -7,24")
    add(north, "text", "N", x=-16, y=17, font_weight="bold", text_anchor="middle")


def follows_edition(banding: Banding) -> bool:
    """Whether the bands are the standard's own, and not the user's."""
    return banding.by is ColorBy.DENSITY and banding.thresholds == EDITIONS[banding.edition]


def _legend_heading(banding: Banding) -> str:
    if follows_edition(banding):
        return f"Pixel density (IEC 62676-4:{banding.edition})"
    return "Pixel density" if banding.by is ColorBy.DENSITY else "Cameras that see it"


def _draw_legend(parent: Element, dossier: Dossier, sheet: Sheet, top: float) -> float:
    """The bands on the left, and the symbols on the right. Returns its height."""
    coverage = sheet.coverage
    legend = add(parent, "g", class_="legend", transform=f"translate(0 {top:g})")
    add(legend, "text", _legend_heading(dossier.banding), y=11, font_weight="bold")
    for x, text in ((260, "Open floor"), (320, "Share")):
        add(legend, "text", text, x=x, y=11, text_anchor="end", fill=SOFT_INK)
    bands = open_bands_of(coverage, dossier.banding)[::-1]
    for row, band in enumerate(bands, start=1):
        y = row * _LEGEND_ROW
        add(legend, "rect", y=y, width=20, height=13, fill=hex_color(band.color), fill_opacity=_TINT)
        add(legend, "text", band.name, x=28, y=y + 11)
        add(legend, "text", area_text(coverage, band.area), x=260, y=y + 11, text_anchor="end")
        add(legend, "text", f"{band.share:.1%}", x=320, y=y + 11, text_anchor="end")

    symbols = add(legend, "g", transform="translate(372 0)")
    add(symbols, "text", "Symbols", y=11, font_weight="bold")
    reach = f"at {coverage.required_density:g} px/m" if coverage.required_density else "in its lowest band"
    meanings = ["Camera", f"Its view, as far as it reaches {reach}", "Floor under or inside an obstacle", "Blind spot"]
    if coverage.zone_boxes:
        meanings.append("Zone")
    for row, meaning in enumerate(meanings, start=1):
        add(symbols, "text", meaning, x=28, y=row * _LEGEND_ROW + 11)
    draw_badge(symbols, "camera", "#", 10, _LEGEND_ROW + 7, radius=8)
    y = 2 * _LEGEND_ROW
    add(symbols, "path", d=f"M0 {y + 7}l18-7q4 7 0 14z", fill="none", stroke=CAMERA)
    add(symbols, "rect", y=3 * _LEGEND_ROW, width=20, height=13, fill=_CLOSED_FLOOR, fill_opacity=_TINT)
    draw_badge(symbols, "spot", "A", 10, 4 * _LEGEND_ROW + 7, radius=8)
    if coverage.zone_boxes:
        draw_badge(symbols, "zone", "Z", 10, 5 * _LEGEND_ROW + 7, radius=8)
    return (len(bands) + 1) * _LEGEND_ROW
