"""Results by name, which stay valid when objects are deleted or the file changes."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import TypeAlias

from ..jobs.notices import Notice

Box: TypeAlias = tuple[float, float, float, float]  # left, top, right and bottom, in pixels


class Reason(StrEnum):
    """Visible, or else the first test that failed, in the order in which they are made."""

    VISIBLE = auto()
    OUT_OF_RANGE = auto()
    OUT_OF_VIEW = auto()
    BLOCKED = auto()


@dataclass(frozen=True)
class Record:
    name: str  # tells instances of one object apart
    object: str
    instancer: str | None
    visible: bool
    reason: str  # the value of a Reason
    blocker: str | None
    distance: float
    angle_deg: float
    fraction: float
    pixels: int
    box: Box | None
    cropped: bool


@dataclass(frozen=True)
class FrameRecords:
    frame: int
    observer: str
    size: tuple[int, int] | None  # None where no picture was traced: a cone, or the origin test
    records: tuple[Record, ...]
    warnings: tuple[Notice, ...]


def seen_and_never_seen(frames: Iterable[FrameRecords]) -> tuple[dict[str, list[int]], tuple[str, ...]]:
    """The frames on which each target is seen, by name, and the names of the targets that never are."""
    by_name: dict[str, list[int]] = {}
    for frame in frames:
        for record in frame.records:
            numbers = by_name.setdefault(record.name, [])
            if record.visible:
                numbers.append(frame.frame)
    seen = {name: numbers for name, numbers in by_name.items() if numbers}
    return seen, tuple(name for name in by_name if name not in seen)
