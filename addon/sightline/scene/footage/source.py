"""Opens a movie or a numbered sequence, and reads its frames through Blender."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Image

from ...core.jobs import limits
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from ...formats.files import check_readable, read_bytes
from ...formats.photo import check_size, inspect_photo
from ..images import as_displayed, read_pixels
from ..objects import source_path

_NUMBERED = re.compile(r"(?P<head>.*?)(?P<number>\d+)(?P<tail>\D*)")
_LUMA = np.array([0.2126, 0.7152, 0.0722, 0], dtype=np.float32)
_CACHE_MEGABYTES = 64  # Blender would keep every frame that is read, up to gigabytes


@dataclass(frozen=True)
class FootageFile:
    path: Path  # of the movie, or of a sequence's first picture
    count: int
    offset: int = 0  # a sequence's first number, less 1
    is_sequence: bool = False

    def picture(self, frame: int) -> Path:
        """Of a sequence."""
        parts = _NUMBERED.fullmatch(self.path.stem)
        if parts is None:  # it was renamed, and Blender shows it on every frame
            return self.path
        number = str(frame + self.offset).zfill(len(parts["number"]))
        return self.path.with_stem(parts["head"] + number + parts["tail"])


def is_movie(path: Path) -> bool:
    return path.suffix.lower() in bpy.path.extensions_movie  # type: ignore[attr-defined]


def find_footage(path: Path) -> FootageFile:
    check_readable(path)
    found = _movie(path) if is_movie(path) else _sequence(path)
    limits.check(found.count, limits.FOOTAGE_FRAMES, "frames", "cut the shot into parts")
    if found.count < 2:
        raise SightlineError(f'"{path.name}" is one picture, not a movie or a numbered sequence: use Match Photo')
    return found


def _movie(path: Path) -> FootageFile:
    image = load_image(FootageFile(path, 0))
    try:
        if image.source != "MOVIE" or not image.size[0]:
            raise _unreadable(path)
        check_size(image.size[:], path.name)  # Blender has decoded one frame to learn it
        if image.frame_duration < 2:
            raise SightlineError(f'Blender finds only one frame in "{path.name}": if it has more, convert it to MP4')
        return FootageFile(path, image.frame_duration)
    finally:
        bpy.data.images.remove(image)


def _sequence(path: Path) -> FootageFile:
    """As Blender counts them: by the last digits in the name."""
    parts = _NUMBERED.fullmatch(path.stem)
    if parts is None:
        return FootageFile(path, 1)
    sibling = re.compile(rf"{re.escape(parts['head'])}(\d+){re.escape(parts['tail'] + path.suffix)}")
    digits = [found[1] for other in path.parent.iterdir() if (found := sibling.fullmatch(other.name))]
    first = min(digits, key=int)
    for expected, number in enumerate(sorted(digits, key=int), start=int(first)):
        if number != (wanted := str(expected).zfill(len(first))):
            name = f"{parts['head']}{wanted}{parts['tail']}{path.suffix}"
            raise SightlineError(f'The sequence lacks "{name}": number its pictures alike, and with no gaps')
    first_path = path.with_stem(parts["head"] + first + parts["tail"])
    return FootageFile(first_path, len(digits), offset=int(first) - 1, is_sequence=True)


def stored_file(image: Image, count: int, offset: int) -> FootageFile:
    path = source_path(image)
    if not path.is_file():
        raise SightlineError(
            f'The footage "{image.filepath}" is missing, or has moved: use File > External Data > Find Missing Files'
        )
    return FootageFile(path, count, offset, is_sequence=image.source == "SEQUENCE")


def load_image(file: FootageFile) -> Image:
    try:
        image = bpy.data.images.load(str(file.path))
    except RuntimeError:
        raise _unreadable(file.path) from None
    if file.is_sequence:
        image.source = "SEQUENCE"
    return image


def _unreadable(path: Path) -> SightlineError:
    return SightlineError(f'"{path.name}" is not footage that Blender can read, or is damaged: try an H.264 MP4')


class Reader:
    """An image gives the pixels of the frame that was last asked of it, and a texture can ask for any."""

    def __init__(self, file: FootageFile, image: Image, texture: Any) -> None:
        self._file = file
        self._image = image
        self._texture = texture
        self.size = self._turn_to(1)
        if not self.size[0]:
            raise _unreadable(file.path)
        check_size(self.size, file.path.name)
        self._colors = np.zeros((*self.size[::-1], 4), dtype=np.float32)

    def pixels(self, frame: int) -> Array:
        return read_pixels(self._image) if self._has(frame) else np.zeros_like(self._colors)

    def gray(self, frame: int) -> Array:
        """As it is displayed, with the top row first."""
        if not self._has(frame):
            return np.zeros(self.size[::-1], dtype=np.float32)
        if self._image.is_float:
            return np.asarray(np.nan_to_num(as_displayed(read_pixels(self._image), self._image)).clip(0, 1) @ _LUMA)
        cast(Any, self._image.pixels).foreach_get(self._colors.reshape(-1))  # into the same memory, for speed
        return np.asarray(self._colors.reshape(-1, 4) @ _LUMA).reshape(self.size[::-1])[::-1]

    def _has(self, frame: int) -> bool:
        """A movie's frame that cannot be decoded is black, and so counts as lost."""
        size = self._turn_to(frame)
        if size != self.size and self._file.is_sequence:
            fault = f"is {size[0]} × {size[1]}, unlike the first" if size[0] else "cannot be read"
            raise SightlineError(f"Picture {frame + self._file.offset} of the sequence {fault}: replace it")
        return size == self.size

    def _turn_to(self, frame: int) -> tuple[int, int]:
        if self._file.is_sequence:
            path = self._file.picture(frame)
            inspect_photo(read_bytes(path), path.name)
        with _small_cache():
            self._texture.image_user.frame_current = frame + self._file.offset
            self._texture.evaluate((0, 0, 0))
        width, height = self._image.size
        return width, height


@contextmanager
def reading(file: FootageFile) -> Iterator[Reader]:
    """Through data of its own, so that what the viewport shows is not disturbed."""
    image = load_image(file)
    texture: Any = bpy.data.textures.new("Footage", "IMAGE")
    try:
        texture.image = image
        yield Reader(file, image, texture)
    finally:
        bpy.data.batch_remove([texture, image])


@contextmanager
def _small_cache() -> Iterator[None]:
    preferences: Any = bpy.context.preferences
    was_dirty = preferences.is_dirty
    limit = preferences.system.memory_cache_limit
    preferences.system.memory_cache_limit = min(limit, _CACHE_MEGABYTES)
    try:
        yield
    finally:
        preferences.system.memory_cache_limit = limit
        preferences.is_dirty = was_dirty
