"""Results by name, which stay valid when objects are deleted or the file changes."""

from collections.abc import Iterable
from dataclasses import dataclass

from .sheets import Box


@dataclass(frozen=True)
class Record:
    name: str  # tells instances of one object apart
    object: str
    instancer: str | None
    visible: bool
    reason: str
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
    warnings: tuple[str, ...]


def frame_runs(frames: Iterable[int], step: int = 1) -> str:
    """Frames in order, written as "1-5, 9"."""
    spans: list[list[int]] = []
    for frame in frames:
        if spans and frame == spans[-1][1] + step:
            spans[-1][1] = frame
        else:
            spans.append([frame, frame])
    return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in spans)


def frames_seen(frames: Iterable[FrameRecords]) -> dict[str, list[int]]:
    """For each target's name, the frames on which it is seen."""
    seen: dict[str, list[int]] = {}
    for frame in frames:
        for record in frame.records:
            seen.setdefault(record.name, []).extend([frame.frame] * record.visible)
    return seen
