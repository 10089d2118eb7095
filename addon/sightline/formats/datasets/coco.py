"""COCO's annotations.json, which is whole and valid after every frame without being written anew.

Annotations are added at the file's end. Images go into blank room that is kept for them ahead of those, and that is
doubled when it runs out.
"""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...core.visibility.records import Box
from ..files import replacing, writing
from . import run_lengths
from .frames import FrameLabels

FILE_NAME = "annotations.json"
_BETWEEN = b'\n],\n"annotations": ['
_END = b"\n]}\n"
_LEAST_ROOM = 4096


def annotations_of(frame: FrameLabels) -> list[dict[str, Any]]:
    """Without their ids."""
    width, height = frame.size
    return [
        {
            "category_id": label.category,
            "bbox": corner_and_size(label.box),
            "area": label.pixels,
            "iscrowd": 0,
            "segmentation": {"size": [height, width], "counts": counts},
            "track_id": label.track_id,
            "name": label.name,
            "visible_fraction": round(label.fraction, 6),
            "full_bbox": [round(value, 2) for value in corner_and_size(label.full_box)],
            "cropped": label.cropped,
        }
        for label, counts in zip(frame.labels, run_lengths.encode(frame.masks, len(frame.labels), frame.size))
    ]


def corner_and_size(box: Box) -> list[float]:
    left, top, right, bottom = box
    return [left, top, right - left, bottom - top]


class CocoFile:
    def __init__(self, path: Path, classes: Sequence[str]) -> None:
        self._path = path
        self._image_count = 0
        self._annotation_count = 0
        categories = [{"id": number, "name": name, "supercategory": ""} for number, name in enumerate(classes, start=1)]
        head = {"info": {"description": "Labels from Sightline"}, "licenses": [], "categories": categories}
        # In ASCII, since pycocotools opens it in the system's encoding.
        start = json.dumps(head).removesuffix("}").encode() + b',\n"images": ['
        self._images_end = len(start)
        self._room = 0
        with replacing(path) as draft:
            draft.write_bytes(start + _BETWEEN + _END)

    def add(self, image: dict[str, Any], annotations: list[dict[str, Any]]) -> None:
        """It numbers them."""
        image_id = self._image_count + 1
        numbered = [
            {"id": number, "image_id": image_id, **annotation}
            for number, annotation in enumerate(annotations, start=self._annotation_count + 1)
        ]
        image_text = _listed([{"id": image_id, **image}], is_first=not self._image_count)
        if len(image_text) > self._room:
            self._make_room(len(image_text) + max(self._images_end, _LEAST_ROOM))
        with writing(self._path), self._path.open("r+b") as file:
            end = file.seek(-len(_END), 2)
            try:
                # The image comes last, as one that lacked its annotations would pass for empty.
                file.write(_listed(numbered, is_first=not self._annotation_count) + _END)
                file.seek(self._images_end)
                file.write(image_text)
                file.flush()
            except BaseException:  # a full disk, or Ctrl-C
                file.truncate(end)
                file.seek(end)
                file.write(_END)
                file.seek(self._images_end)
                file.write(b" " * len(image_text))
                raise
        self._images_end += len(image_text)
        self._room -= len(image_text)
        self._image_count = image_id
        self._annotation_count += len(numbered)

    def close(self) -> None:
        self._make_room(0)

    def _make_room(self, room: int) -> None:
        with replacing(self._path) as draft, self._path.open("rb") as old, draft.open("wb") as new:
            new.write(old.read(self._images_end) + b" " * room)
            old.seek(self._room, 1)
            shutil.copyfileobj(old, new)
        self._room = room


def _listed(items: list[dict[str, Any]], *, is_first: bool) -> bytes:
    text = "".join(f",\n{json.dumps(item, allow_nan=False)}" for item in items)
    return text[is_first:].encode()
