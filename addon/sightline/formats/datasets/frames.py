"""One picture's labels, as plain values."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path

from ...core.jobs.notices import Notice
from ...core.rays.pixel_runs import Runs
from ...core.visibility.records import Box

DEFAULT_MIN_PIXELS = 10
_TRACK_ID_BYTES = 6  # two of a million names then share an id once in 500 datasets, and JavaScript reads it whole


class DatasetFormat(StrEnum):
    COCO = auto()
    YOLO = auto()


@dataclass(frozen=True)
class Label:
    name: str
    category: int  # from 1
    track_id: int
    box: Box  # of what shows
    full_box: Box  # as if nothing hid it, and the picture had no edges
    pixels: int
    fraction: float
    cropped: bool


@dataclass(frozen=True, eq=False)
class FrameLabels:
    frame: int
    size: tuple[int, int]
    labels: tuple[Label, ...]
    masks: Runs  # owned by their labels' places


@dataclass(frozen=True)
class ExportedDataset:
    folder: Path
    images: int
    labels: dict[str, int]  # how many, by class
    warnings: tuple[Notice, ...]


def track_id(name: str) -> int:
    """From the name alone, so that runs on different machines agree."""
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=_TRACK_ID_BYTES).digest())
