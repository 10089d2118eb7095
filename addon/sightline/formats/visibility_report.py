"""Visibility results as JSON, CSV or COCO boxes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..core.jobs.errors import SightlineError
from ..core.visibility.records import FrameRecords, Record, frames_seen
from .files import check_writable, write_json
from .tables import write_table

FORMATS = ("json", "csv", "coco")
_PLAIN = ("name", "object", "instancer", "visible", "reason", "blocker", "distance", "angle_deg", "fraction", "pixels")


def format_of(path: Path, chosen: str | None) -> str:
    check_writable(path, () if chosen else (".json", ".csv"))
    return chosen or ("coco" if path.name.lower().endswith(".coco.json") else path.suffix[1:].lower())


def write_report(path: Path, frames: Sequence[FrameRecords], kind: str) -> None:
    if kind == "csv":
        header = ("frame", "observer", *_PLAIN, "x0", "y0", "x1", "y1", "cropped")
        write_table(path, header, (_row(frame, record) for frame in frames for record in frame.records))
    else:
        write_json(path, _coco(frames) if kind == "coco" else _json(frames))


def _row(frame: FrameRecords, record: Record) -> list[object]:
    values = [getattr(record, name) for name in _PLAIN] + [*(record.box or [None] * 4), record.cropped]
    return [frame.frame, frame.observer, *(round(value, 6) if isinstance(value, float) else value for value in values)]


def _json(frames: Sequence[FrameRecords]) -> dict[str, Any]:
    seen = frames_seen(frames)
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
        "seen": {name: numbers for name, numbers in seen.items() if numbers},
        "never_seen": [name for name, numbers in seen.items() if not numbers],
    }


def _coco(frames: Sequence[FrameRecords]) -> dict[str, Any]:
    names = sorted({record.object for frame in frames for record in frame.records})
    categories = {name: number for number, name in enumerate(names, start=1)}
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for number, frame in enumerate(frames, start=1):
        if frame.size is None:
            raise SightlineError("COCO boxes need a camera's picture and the surface test: export JSON or CSV instead")
        images.append(
            {"id": number, "file_name": f"{frame.frame:04d}.png", "width": frame.size[0], "height": frame.size[1]}
        )
        for record in frame.records:
            if record.box is not None:
                left, top, right, bottom = record.box
                annotations.append(
                    {
                        "id": len(annotations) + 1,
                        "image_id": number,
                        "category_id": categories[record.object],
                        "bbox": [left, top, right - left, bottom - top],
                        "area": record.pixels,
                        "iscrowd": 0,
                        "attributes": {"name": record.name, "fraction": record.fraction, "cropped": record.cropped},
                    }
                )
    return {
        "info": {"description": "Boxes of the visible part of each object, from Sightline"},
        "images": images,
        "annotations": annotations,
        "categories": [{"id": number, "name": name} for name, number in categories.items()],
    }
