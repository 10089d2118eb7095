"""The plans of all storeys as one SVG file, each with the names of what is numbered in it."""

from pathlib import Path
from xml.etree.ElementTree import Element

from ...core.coverage.dossier import Dossier, Sheet, verdict
from ...core.coverage.page import area_text, numbered_cameras, share_text
from ...core.jobs.notices import Code
from .drawing import CAMERA, FONT, INK, SOFT_INK, draw_badge, draw_sheet
from .frames import WIDTH
from .markup import add, write_markup

_MARGIN = 24
_KEY_ROW = 21
_KEY_COLUMN = WIDTH // 2
_WIDE_LETTERS = frozenset("MWmw@%&")


def write_svg_plan(path: Path, dossier: Dossier) -> None:
    root = Element("svg", xmlns="http://www.w3.org/2000/svg")
    add(root, "title", dossier.title)
    add(root, "rect", width="100%", height="100%", fill="#fff")
    page = add(root, "g", transform=f"translate({_MARGIN} {_MARGIN})", font_family=FONT, fill=INK)
    _fitted(page, dossier.title, x=0, y=20, size=22, room=WIDTH).set("font-weight", "bold")
    add(page, "text", dossier.date.isoformat(), y=42, font_size=12, fill=SOFT_INK)
    if any(getattr(warning, "code", None) is Code.OUT_OF_DATE for warning in dossier.coverage.warnings):
        add(page, "text", "Out of date: the scene has changed since", x=100, y=42, font_size=12, fill=CAMERA)
    top = 56.0
    for sheet in dossier.sheets:
        add(page, "text", sheet.heading, y=top + 22, font_size=15, font_weight="bold")
        add(page, "text", verdict(sheet.coverage), y=top + 40, font_size=12)
        top += 50
        top += draw_sheet(page, dossier, sheet, top)
        top += _draw_key(page, dossier, sheet, top + 12) + 12
    width = WIDTH + 2 * _MARGIN
    height = round(top) + 2 * _MARGIN
    root.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
    write_markup(path, root, "xml")


def _draw_key(page: Element, dossier: Dossier, sheet: Sheet, top: float) -> float:
    """Returns its height."""
    coverage = sheet.coverage
    entries = [
        ("camera", str(number), camera.camera, f"sees {area_text(coverage, camera.area)}")
        for number, camera in numbered_cameras(coverage).items()
    ]
    for zone in coverage.zones:
        outcome = "passes" if zone.passes else f"fails: {share_text(zone.share)}"
        entries.append(("zone", dossier.zone_tag(zone.name), zone.name, outcome if zone.area else "no floor"))
    entries += [("spot", letter, "Blind spot", area_text(coverage, spot.area)) for letter, spot in sheet.spots.items()]
    rows = (len(entries) + 1) // 2
    for index, (kind, tag, name, figure) in enumerate(entries):
        column, row = divmod(index, rows)
        x = column * (_KEY_COLUMN + 28)
        y = top + row * _KEY_ROW
        draw_badge(page, kind, tag, x + 10, y + 9)
        _fitted(page, name, x=x + 28, y=y + 13, size=11, room=_KEY_COLUMN - 156)
        add(page, "text", figure, x=x + _KEY_COLUMN - 28, y=y + 13, font_size=11, text_anchor="end", fill=SOFT_INK)
    return rows * _KEY_ROW


def _width_in_ems(letter: str) -> float:
    if letter in _WIDE_LETTERS or not letter.isascii():
        return 1.15
    return 0.8 if letter.isupper() else 0.64


def _fitted(parent: Element, text: str, *, x: float, y: float, size: float, room: float) -> Element:
    """Made smaller if it may be wider than its room. The reader's font is not known, so this errs on the wide side."""
    ems = sum(map(_width_in_ems, text))
    return add(parent, "text", text, x=x, y=y, font_size=float(min(size, room / max(ems, 1))))
