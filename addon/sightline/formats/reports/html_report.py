"""The report as one HTML file that needs nothing else, and prints to A4."""

import base64
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from ...core.coverage.dossier import Dossier, Sheet, verdict
from ...core.coverage.page import (
    area_text,
    cameras_text,
    height_text,
    numbered_cameras,
    share_text,
    zone_result,
    zones_passing,
)
from ...core.coverage.result import Coverage
from ...core.coverage.schedule import Installation
from ...core.jobs.notices import Code
from ...core.numerics.arrays import Point
from .drawing import CAMERA, FONT, INK, SOFT_INK, draw_sheet, follows_edition
from .frames import WIDTH, Frame
from .markup import add, write_markup

# In place of warnings that tell the planner what to do. The table of zones says which have no floor.
_FOR_THE_CLIENT = {
    Code.EMPTY_ZONE: "",
    Code.ROOF_AS_FLOOR: "The roof is not counted as floor.",
    Code.OUT_OF_DATE: "Out of date: the plan has changed since these figures were worked out.",
}
_STYLE = f"""
@page {{ size: A4; margin: 14mm 14mm 16mm;
  @bottom-right {{ content: counter(page) " / " counter(pages); font: 9px {FONT}; color: {SOFT_INK} }} }}
html {{ font: 12px/1.4 {FONT}; color: {INK}; background: #fff; print-color-adjust: exact }}
body {{ max-width: {WIDTH}px; margin: 0 auto; overflow-wrap: anywhere }}
@media screen {{ body {{ padding: 32px 16px }} }}
h1 {{ font-size: 24px; line-height: 1.2; margin: 0 }}
h2 {{ font-size: 15px; margin: 20px 0 4px; break-after: avoid }}
p {{ margin: 0 0 8px }}
.soft, th, dt {{ color: {SOFT_INK} }}
.warning {{ border-left: 3px solid {CAMERA}; padding: 2px 8px; margin: 6px 0 }}
dl {{ display: flex; gap: 8px; margin: 12px 0 0 }}
dl div {{ flex: 1; display: flex; flex-direction: column-reverse; justify-content: flex-end;
  border: 1px solid #c8c8cd; border-radius: 4px; padding: 6px 10px }}
dd {{ font-size: 20px; font-weight: bold; margin: 0; white-space: nowrap }}
dt {{ font-size: 11px }}
.whole, tr, figure {{ break-inside: avoid }}
.whole svg {{ max-width: 100% }}
.whole .drawing {{ display: block; height: auto }}
table {{ width: 100%; border-collapse: collapse; font-size: 11px }}
th, td {{ padding: 3px 5px; border-bottom: 1px solid #dcdce0; text-align: right; vertical-align: top }}
td {{ white-space: nowrap }}
th {{ font-weight: normal; border-color: {INK}; vertical-align: bottom; overflow-wrap: normal }}
th:first-child, td:first-child {{ text-align: left; width: 1% }}
th:nth-child(2), td:nth-child(2) {{ text-align: left; white-space: normal }}
.Pass {{ color: #146c2e; font-weight: bold }}
.Fail {{ color: {CAMERA}; font-weight: bold }}
.pictures {{ display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 10px }}
figure {{ margin: 0; font-size: 11px }}
img {{ display: block; width: 100%; aspect-ratio: 16 / 9; object-fit: contain;
  background: #f1f1f3; margin-bottom: 2px }}
"""


def write_html_report(path: Path, dossier: Dossier) -> None:
    root = Element("html", lang="en")
    head = add(root, "head")
    add(head, "meta", charset="utf-8")
    add(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    add(head, "title", dossier.title)
    add(head, "style").text = _STYLE
    body = add(root, "body")
    add(body, "h1", dossier.title)
    add(add(body, "p", class_="soft"), "time", dossier.date.isoformat())
    for write in (_summary, _plans, _schedule, _zones, _blind_spots, _pictures, _method):
        write(body, dossier)
    write_markup(path, root, "html")


def _summary(body: Element, dossier: Dossier) -> None:
    coverage = dossier.coverage
    cameras = len(numbered_cameras(coverage))
    requirement = f"at {coverage.required_density:g} px/m or more, measured {height_text(coverage)}"
    cards = [
        (share_text(coverage.share_at_density), f"of the open floor {requirement}"),
        (share_text(coverage.share_at_count), f"seen by at least {cameras_text(coverage.required_count)}"),
        (area_text(coverage, coverage.open_area), "of open floor"),
        (str(cameras), "camera" if cameras == 1 else "cameras"),
    ]
    if passing := zones_passing(coverage.zones):
        cards.append((passing, "zones pass"))
    listed = add(body, "dl", id="summary")
    for figure, meaning in cards:
        card = add(listed, "div")
        add(card, "dt", meaning)
        add(card, "dd", figure)
    for warning in coverage.warnings:
        if text := _FOR_THE_CLIENT.get(getattr(warning, "code", Code.UNKNOWN), warning):
            add(body, "p", text, class_="warning")


def _plans(body: Element, dossier: Dossier) -> None:
    for sheet in dossier.sheets:
        section = _section(body, sheet.heading)
        if len(dossier.sheets) > 1:
            add(section, "p", verdict(sheet.coverage))
        _drawing(section, dossier, sheet)
        for name, part in Frame.around(dossier.coverage).enlarged_parts(sheet.coverage).items():
            _drawing(_section(body, f"{sheet.heading}: {name}, enlarged"), dossier, sheet, part)


def _drawing(section: Element, dossier: Dossier, sheet: Sheet, part: Frame | None = None) -> None:
    drawing = add(section, "svg", class_="drawing", role="img", aria_label=sheet.heading)
    height = math.ceil(draw_sheet(drawing, dossier, sheet, part=part))
    drawing.attrib |= {"width": str(WIDTH), "height": str(height), "viewBox": f"0 0 {WIDTH} {height}"}


def _schedule(body: Element, dossier: Dossier) -> None:
    coverage = dossier.coverage
    rows = []
    for number, camera in numbered_cameras(coverage).items():
        hung = coverage.installations[number - 1]
        rows.append(
            (
                str(number),
                camera.camera,
                _place_text(coverage, camera.location),
                f"{hung.mount_height * coverage.metres_per_unit:z.2f} m",
                f"{round(hung.pan_deg) % 360}°",
                f"{hung.tilt_deg:z.0f}°",
                _lens_text(hung),
                "{} × {}".format(*hung.resolution),
                area_text(coverage, camera.area),
                area_text(coverage, camera.alone_area),
            )
        )
    header = (
        "No.",
        "Name",
        "Position x, y, z (m)",
        "Height",
        "Pan",
        "Tilt",
        "Lens",
        "Resolution",
        "Sees",
        "Only it sees",
    )
    section = _section(body, "Camera schedule", is_whole=len(rows) < 16)
    _table(section, "schedule", header, rows)
    add(
        section,
        "p",
        "Height is above the floor, pan is clockwise from north, and tilt is down from level.",
        class_="soft",
    )


def _lens_text(hung: Installation) -> str:
    if not hung.fov_deg:
        return "orthographic"
    angle = f"{round(hung.fov_deg, 1):g}°"
    return f"{hung.focal_mm:.3g} mm, {angle}" if hung.focal_mm else angle


def _place_text(coverage: Coverage, place: Point) -> str:
    return ", ".join(f"{coordinate * coverage.metres_per_unit:z.2f}" for coordinate in place)


def _zones(body: Element, dossier: Dossier) -> None:
    coverage = dossier.coverage
    if not coverage.zones:
        return
    rows = [
        (
            dossier.zone_tag(zone.name),
            zone.name,
            area_text(coverage, zone.area),
            f"{zone.required_density:g} px/m",
            f"{math.floor(zone.lowest_density)} px/m" if zone.area else "",
            share_text(zone.share) if zone.area else "",
            zone_result(zone),
        )
        for zone in coverage.zones
    ]
    header = ("No.", "Name", "Open floor", "Required", "Lowest", "Share that meets it", "Result")
    for row in _table(_section(body, "Zones"), "zones", header, rows):
        row[-1].set("class", str(row[-1].text).replace(" ", "-"))


def _blind_spots(body: Element, dossier: Dossier) -> None:
    coverage = dossier.coverage
    section = _section(body, "Blind spots")
    unseen = int((coverage.is_open & (coverage.count == 0)).sum()) * coverage.cell**2
    rows: list[tuple[str, ...]] = [
        (letter, sheet.heading, _place_text(coverage, spot.location), area_text(coverage, spot.area))
        for sheet in dossier.sheets
        for letter, spot in sheet.spots.items()
    ]
    if not unseen:
        add(section, "p", "None: all of the open floor is seen.")
        return
    more = "These are the largest pieces." if rows else "All of it is in slivers."
    add(section, "p", f"In all, {area_text(coverage, unseen)} of the open floor is out of every camera's sight. {more}")
    header: tuple[str, ...] = ("No.", "Storey", "Position x, y, z (m)", "Area")
    if len(dossier.sheets) == 1:
        header = (header[0], *header[2:])
        rows = [(row[0], *row[2:]) for row in rows]
    if rows:
        _table(section, "blind-spots", header, rows)


def _pictures(body: Element, dossier: Dossier) -> None:
    if not dossier.pictures:
        return
    grid = add(_section(body, "What each camera sees", is_whole=False), "div", class_="pictures")
    for number, picture in dossier.pictures.items():
        name = dossier.coverage.cameras[number - 1].camera
        figure = add(grid, "figure")
        add(figure, "img", src=f"data:image/png;base64,{base64.b64encode(picture).decode()}", alt=name)
        caption = add(figure, "figcaption")
        add(caption, "b", str(number)).tail = " "
        add(caption, "span", name)


def _method(body: Element, dossier: Dossier) -> None:
    coverage = dossier.coverage
    banding = dossier.banding
    meters = coverage.metres_per_unit
    level = height_text(coverage)
    text = (
        f"Lines of sight were traced in a 3D model, to points {coverage.cell * meters:.3g} m apart {level}. "
        "Open floor is all that lies neither under nor inside an obstacle. "
        "Density follows from each camera's resolution and lens; light, blur and compression are not counted."
    )
    if follows_edition(banding):
        text += f" The levels are those that third parties report for IEC 62676-4:{banding.edition}."
    add(_section(body, "Method"), "p", text, class_="soft")


def _section(body: Element, heading: str, is_whole: bool = True) -> Element:
    """A whole one is kept on one page."""
    section = add(body, "section", class_="whole") if is_whole else add(body, "section")
    add(section, "h2", heading)
    return section


def _table(parent: Element, name: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> Element:
    """Returns its body."""
    table = add(parent, "table", id=name)
    heading = add(add(table, "thead"), "tr")
    for text in header:
        add(heading, "th", text)
    body = add(table, "tbody")
    for cells in rows:
        row = add(body, "tr")
        for text in cells:
            add(row, "td", text)
    return body
