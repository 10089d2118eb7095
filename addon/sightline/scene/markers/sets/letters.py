"""What a set's labels are spelled with: a hidden object for each glyph, and a mesh that lays them out.

The glyphs are objects because only an object can be kept from casting shadows. The mesh's vertex n is, for the label
with that number, (the index of its first letter, how many it has, its width). Each letter's is (x, glyph, 0).
"""

import json
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Material, NodesModifier, Object, VectorFont

from ....core.jobs import limits
from ....core.markers.scripts import as_lettered
from ....core.numerics.arrays import Array
from ... import settings
from ...lettering import Glyph, font_key, glyphs_of, missing_characters
from ...meshes import new_mesh, read_vertices
from ...node_building import read_input, set_input
from ..materials import instance_material
from ..models import DARK, WHITE
from .label_nodes import TINT, LabelInput
from .points import LABEL_NUMBER, labels_in, mesh_of, read_column, stored_mesh, write_column

_SPELLED = "sightline_spelled"  # the letters' custom property: `Spelled`, as JSON
_PLATE = np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]], dtype=float)
_OTHER_RAYS = ("visible_shadow", "visible_diffuse", "visible_glossy", "visible_transmission", "visible_volume_scatter")


class Spelled(NamedTuple):
    font: str
    texts: list[str]  # by number; the first is empty
    missing: str  # the characters that no font had


def check_label_count(labels: Array) -> None:
    mend = "clear the others, or split the set"
    limits.check(np.count_nonzero(labels != ""), limits.RENDERED_LABELS, "labels to render in one set", mend)


def spell_labels(obj: Object, modifier: NodesModifier, *, may_delete: bool) -> None:
    """Unless they are spelled as they should be already."""
    if not needs_spelling(obj, modifier):
        return
    glyphs = letters = None
    if settings.marker(obj).render_label:
        texts, numbers = _texts_and_numbers(obj)
        check_label_count(texts)
        numbers = _renumbered(numbers, texts != "")
        by_number = np.full(numbers.max(initial=0) + 1, "", dtype=object)
        by_number[numbers] = texts
        glyphs, letters = _spell(by_number.tolist(), settings.marker(obj).font)
        write_column(mesh_of(obj), LABEL_NUMBER, numbers)
    old_glyphs = read_input(modifier, LabelInput.GLYPHS)
    old_letters = read_input(modifier, LabelInput.LETTERS)
    set_input(modifier, LabelInput.GLYPHS, glyphs)
    set_input(modifier, LabelInput.LETTERS, letters)
    if may_delete and old_glyphs is not None and old_letters is not None:
        remove_if_unused(old_letters)
        if not old_glyphs.users:
            parts = old_glyphs.objects[:]
            bpy.data.batch_remove([old_glyphs, *parts, *(part.data for part in parts)])


def remove_if_unused(hidden: Object) -> None:
    if not hidden.users:
        bpy.data.batch_remove([hidden, mesh_of(hidden)])


def needs_spelling(obj: Object, modifier: NodesModifier) -> bool:
    spelled = spelled_in(modifier)
    stored = settings.marker(obj)
    if spelled is None or not stored.render_label:
        return stored.render_label != (spelled is not None)
    texts, numbers = _texts_and_numbers(obj)
    if spelled.font != font_key(stored.font) or not np.array_equal(numbers, _renumbered(numbers, texts != "")):
        return True
    by_number = dict(enumerate(spelled.texts))
    return list(texts) != list(map(by_number.get, numbers.tolist()))


def spelled_in(modifier: NodesModifier) -> Spelled | None:
    letters = read_input(modifier, LabelInput.LETTERS)
    return None if letters is None else Spelled(*json.loads(letters[_SPELLED]))


def label_widths(modifier: NodesModifier) -> Array:
    """In ems, by number."""
    return read_vertices(mesh_of(read_input(modifier, LabelInput.LETTERS)))[:, 2]


def _texts_and_numbers(obj: Object) -> tuple[Array, Array]:
    """Of the points as they are stored, also where a modifier of the user's adds more."""
    with stored_mesh(obj) as mesh:
        labels = labels_in(mesh, obj)
        numbers = read_column(mesh, LABEL_NUMBER)
    return np.array([label and as_lettered(label) for label in labels.tolist()], dtype=object), numbers


def _renumbered(numbers: Array, has_text: Array) -> Array:
    """A label keeps its number, which its fades go by, unless an earlier one has it."""
    kept = np.zeros_like(numbers)
    _, firsts = np.unique(numbers, return_index=True)
    kept[firsts] = numbers[firsts]
    kept[~has_text | (kept < 0) | (kept > 2 * limits.RENDERED_LABELS)] = 0
    lacks_one = has_text & (kept == 0)
    kept[lacks_one] = np.setdiff1d(np.arange(1, has_text.sum() + 1), kept)[: lacks_one.sum()]
    return kept


def _spell(texts: list[str], font: VectorFont | None) -> tuple[Collection, Object]:
    glyphs = glyphs_of("".join(texts), font)
    inked = {character: glyph for character, glyph in glyphs.items() if len(glyph.triangles)}
    glyph_numbers = {character: number for number, character in enumerate(inked, start=1)}
    labels = []
    placed: list[tuple[float, int, int]] = []
    for text in texts:
        first = len(placed)
        x = 0.0
        for character in text:
            if character in inked:
                placed.append((x, glyph_numbers[character], 0))
            x += glyphs[character].advance
        labels.append((len(texts) + first, len(placed) - first, x))
    mesh = bpy.data.meshes.new(".Sightline Letters")
    mesh.from_pydata([*labels, *placed], [], [])
    letters = bpy.data.objects.new(mesh.name, mesh)
    letters[_SPELLED] = json.dumps(Spelled(font_key(font), texts, missing_characters(texts, font)))
    return _glyph_collection(list(inked.values())), letters


def _glyph_collection(glyphs: list[Glyph]) -> Collection:
    collection = bpy.data.collections.new(".Sightline Glyphs")
    _add_glyph(collection, 0, _PLATE, instance_material(DARK, TINT, glow=1))
    ink = instance_material(WHITE, TINT, glow=1)
    for number, glyph in enumerate(glyphs, start=1):
        _add_glyph(collection, number, glyph.triangles, ink)
    return collection


def _add_glyph(collection: Collection, number: int, triangles: Array, material: Material) -> None:
    """The nodes sort them by name, and so by the number that comes before any that Blender adds."""
    corners, faces = np.unique(triangles.reshape(-1, 2), axis=0, return_inverse=True)
    mesh = new_mesh(f".Sightline Glyph {number:05}", np.insert(corners, 1, 0, axis=1), faces.reshape(-1, 3))
    mesh.materials.append(material)
    glyph = bpy.data.objects.new(mesh.name, mesh)
    settings.set_role(glyph, "LABEL")
    for flag in _OTHER_RAYS:
        setattr(glyph, flag, False)
    collection.objects.link(glyph)
