"""Makes a marker's object follow its settings."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.jobs.errors import SightlineError
from ...core.markers.style import AUTO_ORIENTATION, DEFAULT_SIZE, Orientation, Shape, Sizing
from ...core.numerics.arrays import transform
from .. import settings
from ..keyframes import is_keyframed
from ..meshes import color_material, is_color_material, replace_mesh
from ..objects import as_array, as_matrix, parent_matrix
from ..settings.changes import Topic, reacts_to
from ..settings.marker import MarkerSettings
from ..settings.roles import MARKER_ROLES
from .listing import drawn_shape, is_set
from .materials import GLOW
from .models import bounding_radius, model_mesh, with_label
from .places import on_ground
from .rigs import rig_for
from .sets.points import mesh_of
from .sets.styling import convert_sizes, move_to_ground, style_set
from .sizing import SIZE, copy_sizing, size_marker, turn_marker


def style_marker(obj: Object) -> None:
    stored = settings.marker(obj)
    shape = drawn_shape(stored)
    model = stored.model if shape is Shape.MODEL else None
    label = stored.label if stored.render_label else ""
    replace_mesh(obj, with_label(model_mesh(shape, model), label, stored.font, current=obj.data))
    dress_marker(obj)


def dress_marker(obj: Object) -> None:
    """All but its mesh."""
    _set_color(obj, mesh_of(obj), settings.marker(obj).color)
    rig_marker(obj)


def rig_marker(obj: Object, *, may_delete: bool = True) -> None:
    """Sizes and turns it for the parent that it has now."""
    stored = settings.marker(obj)
    rig = stored.rig = rig_for(obj, may_delete=may_delete)
    turn_marker(obj, rig, _orientation(stored))
    margin = stored.margin if stored.use_margin else None
    size_marker(obj, rig, sizing=Sizing[stored.sizing], radius=bounding_radius(mesh_of(obj)), margin=margin)


def _orientation(stored: MarkerSettings) -> Orientation:
    if stored.orientation != "AUTO":
        return Orientation[stored.orientation]
    return AUTO_ORIENTATION[drawn_shape(stored)]


def _set_color(obj: Object, mesh: Mesh, color: Sequence[float]) -> None:
    """The material goes on the object, so that markers of any color share the mesh. A model keeps its own."""
    slot = obj.material_slots[0]
    previous = slot.material if slot.link == "OBJECT" else None
    if mesh.materials[0] is None:
        slot.link = "OBJECT"
        slot.material = color_material(color, glow=GLOW)
    else:
        slot.link = "DATA"
    if previous is not None and not previous.users and is_color_material(previous):
        bpy.data.materials.remove(previous)
    obj.color = (*color, 1)


def style_like(obj: Object, template: Object) -> None:
    """Far quicker than `dress_marker`. Copying the object would be too, but each renaming scans the whole file."""
    color = settings.marker(obj).color[:]
    template_slot = template.material_slots[0]
    if template_slot.link == "OBJECT":
        slot = obj.material_slots[0]
        slot.link = "OBJECT"
        is_alike = color == settings.marker(template).color[:]
        slot.material = template_slot.material if is_alike else color_material(color, glow=GLOW)
    obj.color = (*color, 1)
    settings.marker(obj).rig = settings.marker(template).rig
    copy_sizing(obj, template)


def set_size(obj: Object, size: float) -> None:
    obj[SIZE] = size
    field = _size_field(obj)
    field.update(min=0, description="How large one unit of the marker's model is drawn")
    if settings.marker(obj).sizing == "WORLD":
        field.update(subtype="DISTANCE", step=10, precision=3)
    else:
        field.update(subtype="PIXEL", step=100, precision=1)


def _size_field(obj: Object) -> Any:
    """How the sidebar shows the size. The stubs lack this type."""
    return obj.id_properties_ui(SIZE)


@reacts_to(Topic.MARKER_LOOK)
def _restyle(obj: Object) -> None:
    if settings.role(obj) not in MARKER_ROLES:
        return
    try:
        if is_set(obj):
            style_set(obj)
        else:
            style_marker(obj)
        settings.marker(obj).problem = ""
    except SightlineError as error:
        settings.marker(obj).problem = str(error)


@reacts_to(Topic.MARKER_SIZING)
def _change_sizing(obj: Object) -> None:
    """32 pixels must not turn into 32 meters."""
    is_length = settings.marker(obj).sizing == "WORLD"
    if is_set(obj):
        convert_sizes(obj, to_lengths=is_length)
    elif settings.role(obj) != "MARKER" or obj.get(SIZE) is None:
        return
    elif is_length != (_size_field(obj).as_dict()["subtype"] == "DISTANCE"):
        set_size(obj, 1.0 if is_length else DEFAULT_SIZE)
    _restyle(obj)


@reacts_to(Topic.MARKER_GROUND)
def _change_ground(obj: Object) -> None:
    """The marker stays where it is, and so does the path of one that is keyframed."""
    if settings.role(obj) not in MARKER_ROLES:
        return
    stored = settings.marker(obj)
    old_space = parent_matrix(obj)
    delta = as_array(obj.delta_location)
    try:
        if stored.ground in obj.children_recursive:
            raise SightlineError(f'That ground is a child of "{obj.name}": clear its parent first')
        if is_set(obj):
            move_to_ground(obj, stored.ground)
            _restyle(obj)
            return
        location = on_ground(stored.ground, transform(old_space, stored.exact_location + delta))
        is_keyed = is_keyframed(obj, "location")
        if is_keyed and stored.ground is None and not np.allclose(old_space, np.eye(4)):
            raise SightlineError(f'The keyframes of "{obj.name}" count from its ground: clear them first')
    except SightlineError as error:
        stored.ground = obj.parent
        stored.problem = str(error)
        return
    obj.parent = stored.ground
    obj.parent_type = "OBJECT"
    obj.matrix_parent_inverse.identity()
    if is_keyed:
        obj.matrix_parent_inverse = as_matrix(np.linalg.pinv(parent_matrix(obj)) @ old_space)
    else:
        stored.exact_location = location - delta
    _restyle(obj)
