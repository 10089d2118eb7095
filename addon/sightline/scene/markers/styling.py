"""Makes a marker's object follow its settings."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.jobs.errors import SightlineError
from ...core.markers.style import DEFAULT_SHAPE, DEFAULT_SIZE, Orientation, Shape, Sizing
from ...core.numerics.arrays import Array, transform
from .. import settings
from ..meshes import color_material, is_color_material, replace_mesh
from ..objects import world_matrix
from ..settings.changes import Topic, reacts_to
from .models import GLOW, bounding_radius, marker_mesh
from .rigs import rig_for
from .sizing import SIZE, copy_sizing, size_marker, turn_marker

_AUTO_ORIENTATION = {
    Shape.PIN: Orientation.CAMERA,
    Shape.FLAG: Orientation.CAMERA,
    Shape.OVERLAY: Orientation.CAMERA,
    Shape.DISC: Orientation.FLAT,
    Shape.MODEL: Orientation.UPRIGHT,
}


def style_marker(obj: Object) -> None:
    stored = settings.marker(obj)
    shape = Shape[stored.shape]
    model = stored.model if shape is Shape.MODEL else None
    if shape is Shape.MODEL and model is None:
        shape = DEFAULT_SHAPE  # until a model is chosen
    orientation = Orientation[stored.orientation]
    if orientation is Orientation.AUTO:
        orientation = _AUTO_ORIENTATION[shape]

    mesh = marker_mesh(shape, model, label=stored.label if stored.render_label else "")
    replace_mesh(obj, mesh)
    _set_color(obj, mesh, stored.color)
    rig = rig_for(obj.parent)
    stored.rig = rig
    turn_marker(obj, rig, orientation)
    margin = stored.margin if stored.use_margin else None
    size_marker(obj, rig, sizing=Sizing[stored.sizing], radius=bounding_radius(mesh), margin=margin)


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
    """Far quicker than `style_marker`. Copying the object would be too, but each renaming scans the whole file."""
    template_slot = template.material_slots[0]
    if template_slot.link == "OBJECT":
        slot = obj.material_slots[0]
        slot.link = "OBJECT"
        slot.material = template_slot.material
    obj.color = template.color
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


def on_ground(ground: Object | None, locations: Array) -> Array:
    """World locations as the locations of markers on that ground."""
    if ground is None:
        return locations
    matrix = world_matrix(ground)
    # The pseudo-inverse also serves a ground that is scaled flat, as long as the locations lie in it.
    local = (locations - matrix[:3, 3]) @ np.linalg.pinv(matrix[:3, :3]).T
    if not np.allclose(transform(matrix, local), locations, atol=1e-4):
        raise SightlineError(
            f'The ground "{ground.name}" has a scale of zero, so nothing can stand above it: apply its scale'
        )
    return np.asarray(local)


@reacts_to(Topic.MARKER_LOOK)
def _restyle(obj: Object) -> None:
    if settings.role(obj) != "MARKER":
        return
    try:
        style_marker(obj)
        settings.marker(obj).problem = ""
    except SightlineError as error:
        settings.marker(obj).problem = str(error)


@reacts_to(Topic.MARKER_SIZING)
def _change_sizing(obj: Object) -> None:
    """32 pixels must not turn into 32 meters."""
    if settings.role(obj) != "MARKER" or obj.get(SIZE) is None:
        return
    was_length = _size_field(obj).as_dict()["subtype"] == "DISTANCE"
    is_length = settings.marker(obj).sizing == "WORLD"
    if is_length != was_length:
        set_size(obj, 1.0 if is_length else DEFAULT_SIZE)
    _restyle(obj)


@reacts_to(Topic.MARKER_GROUND)
def _change_ground(obj: Object) -> None:
    """The marker stays where it is."""
    if settings.role(obj) != "MARKER":
        return
    stored = settings.marker(obj)
    try:
        location = on_ground(stored.ground, world_matrix(obj)[:3, 3])
    except SightlineError as error:
        stored.ground = obj.parent
        stored.problem = str(error)
        return
    obj.parent = stored.ground
    obj.matrix_parent_inverse.identity()
    obj.location = location.tolist()
    _restyle(obj)
