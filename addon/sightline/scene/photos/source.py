"""Opens a photo, and gives its upright pixels."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Image

from ...core.images.sampling import upright
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from ...formats.files import read_bytes
from ...formats.photo import Exif, check_size, inspect_photo
from ..footage import source as footage
from ..images import read_pixels
from ..objects import file_path, is_alive, source_path
from .match import Match


@dataclass(frozen=True)
class Photo:
    image: Image | None
    size: tuple[int, int]  # upright
    orientation: int = 1
    exif_focal_px: float | None = None

    def pixels(self) -> Array:
        return upright(read_pixels(self.check()), self.orientation)

    def check(self) -> Image:
        if self.image is None:
            raise SightlineError("This camera came without its photo: import the .fspy project instead of its JSON")
        width, height = self.image.size
        if not width:
            raise SightlineError(
                f'The photo "{self.image.filepath}" is missing, or has moved: '
                "use File > External Data > Find Missing Files"
            )
        if turned_size((width, height), self.orientation) != self.size:
            raise SightlineError(f'The photo "{self.image.name}" has changed size since it was marked: solve it anew')
        return self.image


@dataclass(frozen=True)
class _FrameOfFootage(Photo):
    frame: int = 1
    count: int = 1
    offset: int = 0

    def pixels(self) -> Array:
        with footage.reading(footage.stored_file(self.check(), self.count, self.offset)) as reader:
            return reader.pixels(min(max(self.frame, 1), self.count))

    def check(self) -> Image:
        if self.image is None:
            raise SightlineError("The footage has been deleted from this file: use Track Board to open it anew")
        footage.stored_file(self.image, self.count, self.offset)
        return self.image


def turned_size(size: tuple[int, int], orientation: int) -> tuple[int, int]:
    """EXIF's orientations from 5 up trade width for height, in either direction."""
    return size[::-1] if orientation >= 5 else size


def stored_photo(match: Match) -> Photo:
    record = match.record
    if match.is_footage:
        stored = record.footage
        return _FrameOfFootage(
            record.image, match.size, frame=match.current_frame, count=stored.count, offset=stored.offset
        )
    return Photo(record.image, match.size, record.orientation, record.exif_focal or None)


def checked_source(value: Any, label: str) -> Path | Image:
    """A path, or one of the file's images."""
    if not isinstance(value, Image):
        path = file_path(value, label)
        if footage.is_movie(path):
            raise SightlineError(f'"{path.name}" is a movie, not a photo: use Track Board')
        return path
    if not is_alive(value):
        raise SightlineError("The photo's image has been deleted: load it again")
    return value


@contextmanager
def opened(source: Path | Image) -> Iterator[Photo]:
    """An image that is loaded here is removed again if the block fails."""
    if isinstance(source, Image):
        yield _described(source, _exif_of(source))
        return
    with _loaded(source, inspect_photo(read_bytes(source), source.name)) as photo:
        yield photo


@contextmanager
def borrowed(source: Path | Image) -> Iterator[Photo]:
    """An image that is loaded here is removed again in any case."""
    with opened(source) as photo:
        yield photo
    if not isinstance(source, Image):
        bpy.data.images.remove(photo.check())


@contextmanager
def opened_bytes(data: bytes, name: str) -> Iterator[Photo]:
    """The image is packed into the .blend."""
    exif = inspect_photo(data, name)
    with tempfile.TemporaryDirectory() as folder:
        suffix = ".png" if data.startswith(b"\x89PNG") else ".jpg"
        path = Path(folder) / (name + suffix)
        path.write_bytes(data)
        with _loaded(path, exif) as photo:
            image = photo.check()
            image.pack()
            image.filepath_raw = image.packed_files[0].filepath = f"//{path.name}"
            yield photo


@contextmanager
def _loaded(path: Path, exif: Exif) -> Iterator[Photo]:
    try:
        image = bpy.data.images.load(str(path))
    except RuntimeError:
        raise _not_an_image(path.name) from None
    try:
        yield _described(image, exif)
    except BaseException:
        bpy.data.images.remove(image)
        raise


def _exif_of(image: Image) -> Exif:
    if image.packed_file is not None:
        return inspect_photo(image.packed_file.data, image.name)
    if image.source == "FILE":
        return inspect_photo(read_bytes(source_path(image)), image.name)
    return Exif()


def _described(image: Image, exif: Exif) -> Photo:
    width, height = image.size
    if not width or image.source == "MOVIE":
        raise _not_an_image(image.name)
    check_size((width, height), image.name)
    size = turned_size((width, height), exif.orientation)
    return Photo(image, size, exif.orientation, exif.focal_px(size))


def _not_an_image(name: str) -> SightlineError:
    return SightlineError(f'"{name}" is not an image that Blender can read, or is damaged: use a JPEG, PNG or TIFF')
