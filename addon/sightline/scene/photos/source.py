"""Opens a photo, and gives its upright pixels."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Image, Object

from ...core.images.sampling import upright
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array
from ...formats.files import read_bytes
from ...formats.photo import Exif, check_size, inspect_photo
from .. import settings
from ..images import read_pixels
from ..objects import file_path, is_alive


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
        if ((height, width) if self.orientation >= 5 else (width, height)) != self.size:
            raise SightlineError(f'The photo "{self.image.name}" has changed size since it was marked: solve it anew')
        return self.image


def stored_photo(obj: Object) -> Photo:
    photo = settings.photo(obj)
    return Photo(photo.image, (photo.size[0], photo.size[1]), photo.orientation, photo.exif_focal or None)


@contextmanager
def opened(source: Any) -> Iterator[Photo]:
    """A path, or one of the file's images. An image loaded here is removed again if the block fails."""
    if isinstance(source, Image):
        if not is_alive(source):
            raise SightlineError("The photo's image has been deleted: load it again")
        yield _described(source, _exif_of(source))
        return
    path = file_path(source)
    with _loaded(path, inspect_photo(read_bytes(path), path.name)) as photo:
        yield photo


@contextmanager
def opened_bytes(data: bytes, name: str) -> Iterator[Photo]:
    """The image is packed into the .blend."""
    exif = inspect_photo(data, name)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / (name + (".png" if data.startswith(b"\x89PNG") else ".jpg"))
        path.write_bytes(data)
        with _loaded(path, exif) as photo:
            image: Any = photo.image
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


def _exif_of(image: Any) -> Exif:
    if image.packed_file is not None:
        return inspect_photo(image.packed_file.data, image.name)
    if image.source == "FILE":
        return inspect_photo(read_bytes(Path(bpy.path.abspath(image.filepath, library=image.library))), image.name)
    return Exif()


def _described(image: Image, exif: Exif) -> Photo:
    width, height = image.size
    if not width or image.source == "MOVIE":
        raise _not_an_image(image.name)
    check_size((width, height), image.name)
    size = (height, width) if exif.orientation >= 5 else (width, height)
    return Photo(image, size, exif.orientation, exif.focal_px(size))


def _not_an_image(name: str) -> SightlineError:
    return SightlineError(f'"{name}" is not an image that Blender can read, or is damaged: use a JPEG, PNG or TIFF')
