"""Joins datasets of different frames, such as those from the machines of a render farm."""

import json
import os
import shutil
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from ...core.jobs import limits
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work
from ..files import check_readable, parse_json, read_bytes, replacing
from . import coco, journal
from .folder import IMAGES, DatasetFolder, image_place, stem_of
from .frames import DatasetFormat, ExportedDataset

# By file name: a COCO image and its annotations, without their ids.
_Described: TypeAlias = dict[str, tuple[dict[str, Any], list[dict[str, Any]]]]


def merge(path: Path, parts: Sequence[Path]) -> Work[ExportedDataset]:
    """All parts are checked before anything is written."""
    if path.resolve() in [part.resolve() for part in parts]:
        raise SightlineError(f'"{path}" is one of the parts: merge into another folder')
    dataset_format, classes = _shared_heading(parts)
    total = yield from _checked_frame_count(parts, dataset_format)
    folder = DatasetFolder(path, dataset_format, classes)
    done = 0
    try:
        for part in sorted(parts, key=lambda part: min((each.frame for each in journal.read_entries(part)), default=0)):
            described = _described(part, dataset_format)
            for entry in journal.read_entries(part):
                copiers = {name: partial(_copy, part / name) for name in _files_of(entry, part)}
                folder.add_entry(entry, copiers, *described.get(entry.image, ({}, [])))
                done += 1
                yield done / total
    finally:
        folder.close(is_complete=done == total)
    return folder.summary


def _files_of(entry: journal.Entry, part: Path) -> list[str]:
    picture = IMAGES / image_place(entry.image)
    is_rendered = os.path.isfile(part / picture)  # noqa: PTH113 (pathlib's raises for a name that is too long)
    return [str(picture), *entry.files] if is_rendered else entry.files


def _shared_heading(parts: Sequence[Path]) -> tuple[DatasetFormat, tuple[str, ...]]:
    dataset_format, classes = journal.read_heading(parts[0])
    for part in parts[1:]:
        its_format, its_classes = journal.read_heading(part)
        if its_format != dataset_format:
            raise SightlineError(
                f'"{parts[0]}" is {dataset_format.name}, but "{part}" is {its_format.name}: use one format'
            )
        if its_classes != classes:
            raise SightlineError(
                f'"{parts[0]}" has the classes {", ".join(classes)}, but "{part}" has {", ".join(its_classes)}: '
                "export all parts with the same, in the same order"
            )
    return dataset_format, classes


def _checked_frame_count(parts: Sequence[Path], dataset_format: DatasetFormat) -> Work[int]:
    part_of: dict[str, Path] = {}
    for part in parts:
        described = _described(part, dataset_format)
        for entry in journal.read_entries(part):
            stem = stem_of(entry.image).casefold()
            if stem in part_of:
                raise SightlineError(
                    f'"{entry.image}" is in both "{part_of[stem]}" and "{part}": give each part its own frames'
                )
            if dataset_format is DatasetFormat.COCO and entry.image not in described:
                raise SightlineError(f'"{part / coco.FILE_NAME}" lacks "{entry.image}": export that part again')
            for name in entry.files:
                check_readable(part / name)
            part_of[stem] = part
        limits.check(len(part_of), limits.DATASET_FRAMES, "frames", "merge fewer parts")
        yield 0
    return len(part_of)


def _described(part: Path, dataset_format: DatasetFormat) -> _Described:
    if dataset_format is not DatasetFormat.COCO:
        return {}
    path = part / coco.FILE_NAME
    content = parse_json(read_bytes(path), str(path))
    by_image = defaultdict(list)
    try:
        json.dumps(content, allow_nan=False)  # or it could not be written again
        for annotation in content["annotations"]:
            del annotation["id"]
            by_image[annotation.pop("image_id")].append(annotation)
        return {image["file_name"]: (image, by_image[image.pop("id")]) for image in content["images"]}
    except (KeyError, TypeError, AttributeError, ValueError):
        raise SightlineError(f'"{path}" is damaged: export that part again') from None


def _copy(source: Path, target: Path) -> None:
    with replacing(target) as draft:
        shutil.copyfile(source, draft)
