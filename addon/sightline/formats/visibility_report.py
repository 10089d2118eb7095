"""Visibility results as JSON, CSV or COCO boxes."""

from collections.abc import Sequence
from enum import StrEnum, auto
from pathlib import Path
from typing import Any

from ..core.jobs.errors import SightlineError
from ..core.visibility.records import FrameRecords, Record, seen_and_never_seen
from .datasets.coco import corner_and_size
from .files import check_writable, write_json
from .tables import write_table

# The fields of a record that come before its box in a table.
_COLUMNS = (
    "name",
    "object",
    "instancer",
    "visible",
    "reason",
    "blocker",
    "distance",
    "angle_deg",
    "fraction",
    "pixels",
)
_DECIMALS = 6


class ReportFormat(StrEnum):
    JSON = auto()
    CSV = auto()
    COCO = auto()


def format_of(path: Path, chosen: ReportFormat | None) -> ReportFormat:
    """The chosen one, or else the one that the name ends in. Refuses a path that cannot be written."""
    if chosen is not None:
        check_writable(path)
        return chosen
    check_writable(path, (".json", ".csv"))
    if path.name.lower().endswith(".coco.json"):
        return ReportFormat.COCO
    return ReportFormat(path.suffix.lower().removeprefix("."))


def write_report(path: Path, frames: Sequence[FrameRecords], report_format: ReportFormat, *, bom: bool = False) -> None:
    match report_format:
        case ReportFormat.JSON:
            write_json(path, _json(frames))
        case ReportFormat.COCO:
            write_json(path, _coco(frames))
        case ReportFormat.CSV:
            header = ("frame", "observer", *_COLUMNS, "x0", "y0", "x1", "y1", "cropped")
            write_table(path, header, (_row(frame, record) for frame in frames for record in frame.records), bom=bom)


def _row(frame: FrameRecords, record: Record) -> list[object]:
    fields = [getattr(record, name) for name in _COLUMNS]
    box = record.box or (None, None, None, None)
    cells = [frame.frame, frame.observer, *fields, *box, record.cropped]
    return [round(cell, _DECIMALS) if isinstance(cell, float) else cell for cell in cells]


def _json(frames: Sequence[FrameRecords]) -> dict[str, Any]:
    seen, never_seen = seen_and_never_seen(frames)
    return {
        "format": "sightline-visibility",
        "version": 1,
        "frames": [
            {
                "frame": frame.frame,
                "observer": frame.observer,
                "size": frame.size,
                "sightings": [vars(record) for record in frame.records],
                "warnings": frame.warnings,
            }
            for frame in frames
        ],
        "seen": seen,
        "never_seen": never_seen,
    }


def _coco(frames: Sequence[FrameRecords]) -> dict[str, Any]:
    names = sorted({record.object for frame in frames for record in frame.records})
    categories = {name: number for number, name in enumerate(names, start=1)}
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for number, frame in enumerate(frames, start=1):
        if frame.size is None:
            raise SightlineError("COCO boxes need a camera's picture and the surface test: export JSON or CSV instead")
        width, height = frame.size
        images.append({"id": number, "file_name": f"{frame.frame:04d}.png", "width": width, "height": height})
        for record in frame.records:
            if record.box is None:
                continue
            annotation = {
                "id": len(annotations) + 1,
                "image_id": number,
                "category_id": categories[record.object],
                "bbox": corner_and_size(record.box),
                "area": record.pixels,
                "iscrowd": 0,
                "attributes": {"name": record.name, "fraction": record.fraction, "cropped": record.cropped},
            }
            annotations.append(annotation)
    return {
        "info": {"description": "Boxes of the visible part of each object, from Sightline"},
        "images": images,
        "annotations": annotations,
        "categories": [{"id": number, "name": name} for name, number in categories.items()],
    }
