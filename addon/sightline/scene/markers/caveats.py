"""Says when a marker cannot keep its size, or its label comes out wrong."""

import math
from collections.abc import Sequence

from bpy.types import Camera, Object
from mathutils import Matrix

from ...core.jobs.notices import Code, Notice, some_of
from ...core.markers.scripts import as_lettered, unshaped_script
from .. import settings
from ..lettering import missing_characters
from ..objects import current_scene, is_editable
from ..settings.roles import MARKER_ROLES
from .ground_rig import location_space, serves
from .models import is_edited, missing_in_label
from .sizing import driven_scale, is_hidden, is_mirrored

# As shares, both above the rounding of float32 matrices.
_SAME_PLACE = 1e-4
_SAME_SCALE = 1e-3


def camera_warnings(markers: Sequence[Object]) -> tuple[Notice, ...]:
    camera = current_scene().camera
    if camera is None or not isinstance(camera.data, Camera) or camera.data.type in ("PERSP", "ORTHO"):
        return ()
    names = [marker.name for marker in markers if settings.marker(marker).sizing != "WORLD"]
    text = f'Markers cannot keep a size in pixels under the panoramic camera "{camera.name}": use World sizing'
    return (Notice(text, Code.SIZE_NOT_KEPT, names),) if names else ()


def label_warnings(labels: Sequence[str], missing: str) -> tuple[Notice, ...]:
    """One for each cause, which names the labels. `missing` has the characters that no font has."""
    texts = list(dict.fromkeys(as_lettered(label) for label in labels if not label.isascii()))
    causes: dict[str, set[str]] = {}  # and their characters
    for character in sorted(set("".join(texts))):
        if character in missing:
            cause = "No font here has some characters of these labels, which are gaps or boxes (choose a font that has)"
        elif script := unshaped_script(character):
            cause = f"Blender sets letters one by one from the left, so {script} comes out wrong (spell it in Latin)"
        else:
            continue
        causes.setdefault(cause, set()).add(character)
    named = {cause: [text for text in texts if characters & set(text)] for cause, characters in causes.items()}
    return tuple(Notice(f"{cause}: {some_of(found)}", Code.LABEL_MISDRAWN, found) for cause, found in named.items())


def new_marker_warnings(objects: Sequence[Object], labels: Sequence[str]) -> tuple[Notice, ...]:
    """Of single markers that were added together."""
    stored = settings.marker(objects[0])
    if not stored.render_label:
        return camera_warnings(objects)
    return (*camera_warnings(objects), *label_warnings(labels, missing_characters(labels, stored.font)))


def single_label_warnings(marker: Object) -> tuple[Notice, ...]:
    """As it was lettered. A panel may not set text while it draws."""
    stored = settings.marker(marker)
    return label_warnings([stored.label], missing_in_label(marker.data)) if stored.render_label else ()


def size_warning(marker: Object) -> str | None:
    """Why the marker, as last drawn, does not have its size or its anchor."""
    name = marker.name
    if is_edited(marker.data):
        return f'The mesh of "{name}" was changed, as by Set Origin: check its place, and choose its shape again'
    if warnings := camera_warnings([marker]):
        return warnings[0]
    rig = settings.marker(marker).rig
    scale = driven_scale(marker)
    if scale is None or rig is None:
        return f'"{name}" has lost the constraint or the driver that sizes it: choose its shape again'
    is_behind = not serves(rig, marker) or (is_mirrored(marker) and not is_hidden(scale))
    if is_behind and not is_editable(marker):
        return f'"{name}" is from another file, and cannot follow its new ground: make it local'
    if not _stands_in(location_space(rig), marker):
        return f'A constraint or physics moves "{name}", so it is sized for another place: parent it to what it follows'
    sides = [axis.length for axis in marker.matrix_world.to_3x3().col]
    if not is_hidden(scale) and not all(math.isclose(side, scale, rel_tol=_SAME_SCALE) for side in sides):
        return f'"{name}" is scaled by a constraint, or stands on a ground with a scale of zero: remove that'
    return None


def instancer_warning(obj: Object) -> str | None:
    """An instance copies its original's scale, which is worked out for where that stands."""
    collection = obj.instance_collection
    if obj.instance_type != "COLLECTION" or collection is None:
        return None
    if obj.matrix_world == Matrix.Translation(collection.instance_offset):
        return None
    if not any(settings.role(member) in MARKER_ROLES for member in collection.all_objects):
        return None
    return f'The markers in "{obj.name}" are sized for where their originals stand: make the instances real'


def _stands_in(space: Object | None, marker: Object) -> bool:
    to_world = Matrix() if space is None else space.matrix_world
    place = marker.matrix_world.translation
    return (to_world @ marker.matrix_basis.translation - place).length <= _SAME_PLACE * max(place.length, 1)
