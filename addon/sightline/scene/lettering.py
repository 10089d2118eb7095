"""Text as triangles, set by Blender. A character that the chosen font lacks is taken from Blender's own."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import TextCurve, VectorFont

from ..core.jobs import limits
from ..core.jobs.errors import SightlineError
from ..core.markers.scripts import as_lettered, has_ink
from ..core.numerics.arrays import Array
from ..formats.files import check_readable
from .meshes import read_triangles
from .objects import file_path, is_alive, source_path

_STEPS_PER_CURVE = 4  # more give rounder letters, and more triangles
_CAP_HEIGHT = 0.7  # in ems. Blender scales each font by its tallest glyph, which would give each another size
_IN_NO_FONT = "\U0010fffd"


class Glyph(NamedTuple):
    triangles: Array  # (count, 3, 2), in ems from the left end of its baseline, with y up
    advance: float
    is_missing: bool  # and drawn as a box, if at all


_glyphs: dict[tuple[str, str], Glyph] = {}  # by font and character


def lettering(text: str) -> Array:
    """In Blender's own font: (count, 3, 2), one unit to the em, from the left end of the baseline with y down."""
    with _typesetter(None) as set_text:
        return np.asarray(set_text(" ".join(text.split())) * (1, -1))


def glyphs_of(text: Iterable[str], font: VectorFont | None) -> dict[str, Glyph]:
    """For each character, once. Blender does not kern, so a text is its glyphs side by side."""
    key = font_key(font)
    characters = sorted(set(text))
    if new := [character for character in characters if (key, character) not in _glyphs]:
        if font is not None and font.packed_file is None and font.filepath != "<builtin>":
            check_readable(source_path(font))  # or Blender would use its own
        with _typesetter(font) as set_text:
            capital = set_text("H")
            if not len(capital):
                raise SightlineError(f'The font "{font and font.name}" cannot be read: choose another')
            scale = _CAP_HEIGHT / capital[..., 1].max()
            two_capitals = set_text("HH")[..., 0].max()
            box = _bounds(set_text(_IN_NO_FONT))
            for character in new:
                triangles = set_text(character)
                advance = float(set_text(f"H{character}H")[..., 0].max() - two_capitals)
                # For what no font has, Blender 4 draws a box in some runs and nothing in others.
                is_missing = np.allclose(_bounds(triangles), box, atol=1e-5) if len(triangles) else has_ink(character)
                _glyphs[key, character] = Glyph(triangles * scale, advance * scale, is_missing)
    glyphs = {character: _glyphs[key, character] for character in characters}
    return glyphs if font is None else glyphs | glyphs_of(_missing_in(glyphs), None)


def missing_characters(labels: Iterable[str], font: VectorFont | None) -> str:
    """Those that no font has."""
    return _missing_in(glyphs_of("".join(as_lettered(label) for label in labels if not label.isascii()), font))


def _missing_in(glyphs: Mapping[str, Glyph]) -> str:
    return "".join(character for character, glyph in glyphs.items() if glyph.is_missing)


def lettering_in(text: str, font: VectorFont) -> Array:
    """As `lettering`."""
    glyphs = glyphs_of(text, font)
    starts = np.cumsum([0, *(glyphs[character].advance for character in text)])
    placed = [glyphs[character].triangles + np.array([x, 0]) for character, x in zip(text, starts)]
    return np.asarray(np.concatenate(placed) * (1, -1))


def font_key(font: VectorFont | None) -> str:
    return "" if font is None else f"{font.name}\n{bpy.path.basename(font.filepath)}"


def checked_font(value: Any, label: str) -> Any:
    """A font in the file, or the path of one, which `loaded_font` loads."""
    if isinstance(value, VectorFont):
        if not is_alive(value):
            raise SightlineError(f"{label} has been deleted: choose another")
        return value
    path = file_path(value)
    check_readable(path)
    limits.check(path.stat().st_size, limits.FONT_BYTES, f'bytes in "{path.name}"', "choose a font file")
    return path


@contextmanager
def loaded_font(font: Any) -> Iterator[VectorFont | None]:
    """If the job fails, a font that was loaded for it is removed again."""
    if font is None or isinstance(font, VectorFont):
        yield font
        return
    known = set(bpy.data.fonts)
    try:
        loaded = bpy.data.fonts.load(str(font), check_existing=True)
    except RuntimeError:
        raise SightlineError(f'"{font.name}" is no font that Blender reads: choose a .ttf, .otf or .woff2') from None
    try:
        yield loaded
    except BaseException:
        if loaded not in known:
            bpy.data.fonts.remove(loaded)
        raise


def _bounds(triangles: Array) -> Array:
    corners = triangles.reshape(-1, 2)
    return np.array([corners.min(axis=0, initial=np.inf), corners.max(axis=0, initial=-np.inf)])


@contextmanager
def _typesetter(font: VectorFont | None) -> Iterator[Callable[[str], Array]]:
    """Gives the triangles of a text, with y up."""
    with _scratch_data(font) as data:
        curve = data.curves.new("Lettering", "FONT")
        assert isinstance(curve, TextCurve)
        curve.resolution_u = _STEPS_PER_CURVE
        if font is not None:
            curve.font = font
        obj = data.objects.new("Lettering", curve)

        def set_text(text: str) -> Array:
            curve.body = text
            vertices, triangles = read_triangles(obj.to_mesh())
            obj.to_mesh_clear()
            return np.asarray(vertices[triangles, :2], dtype=float)

        try:
            yield set_text
        finally:
            if font is not None:
                bpy.data.batch_remove([obj, curve])


@contextmanager
def _scratch_data(font: VectorFont | None) -> Iterator[Any]:
    """Apart from the file's data where that can be, since deleting from that scans all of it."""
    if font is not None:
        yield bpy.data
        return
    with bpy.data.temp_data() as scratch:  # type: ignore[attr-defined]
        yield scratch
