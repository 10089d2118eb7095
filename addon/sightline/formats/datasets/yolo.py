"""YOLO's data.yaml, and a text of boxes for each picture. It counts classes from 0."""

from collections.abc import Sequence
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from ..files import replacing
from .frames import FrameLabels

FILE_NAME = "data.yaml"


def write_classes(path: Path, classes: Sequence[str], images: str) -> None:
    # Quoted, since older readers take a class called "on" or "no" for a truth value.
    names = list(map(DoubleQuotedScalarString, classes))
    yaml = YAML(pure=True)
    yaml.allow_unicode = False
    with replacing(path) as draft:
        yaml.dump({"train": images, "val": images, "nc": len(names), "names": names}, draft)


def write_boxes(path: Path, frame: FrameLabels) -> None:
    """A line has the class, and the box's center and size as shares of the picture's."""
    width, height = frame.size
    lines = []
    for label in frame.labels:
        left, top, right, bottom = label.box
        center = ((left + right) / 2 / width, (top + bottom) / 2 / height)
        size = ((right - left) / width, (bottom - top) / height)
        lines.append(f"{label.category - 1} {' '.join(f'{share:.8f}' for share in (*center, *size))}\n")
    with replacing(path) as draft:
        draft.write_text("".join(lines), encoding="ascii")
