"""sightline.jsonl: a line that says what a dataset is, and one for each frame that is done."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path, PureWindowsPath
from typing import Any

from ...core.jobs import limits
from ...core.jobs.errors import SightlineError
from ..files import parse_json, replacing, writing
from .frames import DatasetFormat

FILE_NAME = "sightline.jsonl"
_FORMAT = "sightline-dataset"
_VERSION = 1
_HALF_CHARACTER = re.compile("[\ud800-\udc7f\udd00-\udfff]")  # the other surrogates stand for a name's raw bytes


@dataclass(frozen=True)
class Entry:
    image: str  # as it was recorded
    frame: int
    files: list[str]  # its own, from the dataset's folder: boxes, index, depth and camera
    # One of each for each of its labels.
    categories: list[int]
    track_ids: list[int]


def start(folder: Path, dataset_format: DatasetFormat, classes: tuple[str, ...]) -> None:
    heading = {"format": _FORMAT, "version": _VERSION, "labels": dataset_format.value, "classes": classes}
    with replacing(folder / FILE_NAME) as draft:
        draft.write_text(json.dumps(heading) + "\n", encoding="ascii")


def add(folder: Path, entry: Entry) -> None:
    with writing(folder / FILE_NAME), (folder / FILE_NAME).open("a", encoding="ascii") as file:
        file.write(json.dumps(vars(entry)) + "\n")


def read_heading(folder: Path) -> tuple[DatasetFormat, tuple[str, ...]]:
    heading = next(_lines(folder), {})
    if heading.get("format") == _FORMAT and heading.get("version") != _VERSION:
        raise SightlineError(f'"{folder}" was written by a newer Sightline: update the extension')
    if heading.get("labels") not in list(DatasetFormat) or not _are_names(heading.get("classes")):
        raise _damaged(folder)
    return DatasetFormat(heading["labels"]), tuple(heading["classes"])


def read_entries(folder: Path) -> Iterator[Entry]:
    read_heading(folder)
    lines = _lines(folder)
    next(lines)
    for count, line in enumerate(lines, start=1):
        limits.check(count, limits.DATASET_FRAMES, f'frames in "{folder}"', "split the dataset")
        values: list[Any] = [line.get(field.name) for field in fields(Entry)]
        entry = Entry(*values)
        if not _is_sound(entry):
            raise _damaged(folder)
        yield entry


def _is_sound(entry: Entry) -> bool:
    has_numbers = (
        _is_list_of(int, [entry.frame]) and _is_list_of(int, entry.categories) and _is_list_of(int, entry.track_ids)
    )
    has_names = _are_names([entry.image]) and _are_names(entry.files)
    return has_numbers and has_names and all(map(stays_inside, [PureWindowsPath(entry.image).name, *entry.files]))


def stays_inside(name: str) -> bool:
    """Whether a path stays in the folder that it starts from, on any system."""
    path = PureWindowsPath(name)
    return bool(path.parts) and not path.anchor and ".." not in path.parts and "\0" not in name


def _lines(folder: Path) -> Iterator[dict[str, Any]]:
    """Without a last one that was cut off as it was written."""
    try:
        with (folder / FILE_NAME).open("rb") as file:
            while (line := file.readline(limits.TEXT_BYTES)).endswith(b"\n"):
                if line.strip():
                    yield parse_json(line, str(folder / FILE_NAME))
            if len(line) == limits.TEXT_BYTES:
                raise _damaged(folder)
            with suppress(SightlineError):
                yield parse_json(line, FILE_NAME)
    except OSError as error:
        raise SightlineError(
            f'"{folder}" is no dataset that Sightline exported: cannot read its {FILE_NAME} ({error.strerror})'
        ) from None


def _is_list_of(kind: type, value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)


def _are_names(value: Any) -> bool:
    return _is_list_of(str, value) and not any(map(_HALF_CHARACTER.search, value))


def _damaged(folder: Path) -> SightlineError:
    return SightlineError(f'"{folder / FILE_NAME}" is damaged: export that dataset again, into an empty folder')
