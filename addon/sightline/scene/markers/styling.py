"""Makes a marker's object follow its settings."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array, transform
from .. import settings
from ..meshes import color_material, replace_mesh
from ..objects import world_matrix
from ..settings.changes import Topic, reacts_to
from .models import marker_mesh, reach
from .rigs import ground_rig
from .sizing import SIZE, copy_sizing, size_marker, turn_marker

USUAL_PIXELS = 32.0
_USUAL_ORIENTATION = {"PIN": "CAMERA", "FLAG": "CAMERA", "OVERLAY": "CAMERA", "DISC": "FLAT", "MODEL": "UPRIGHT"}


def style_marker(obj: Any) -> None:
    stored = settings.marker(obj)
    model = stored.model if stored.shape == "MODEL" else None
    shape = "PIN" if stored.shape == "MODEL" and model is None else stored.shape
    mesh = marker_mesh(shape, model, stored.label.strip() if stored.render_label else "")
    replace_mesh(obj, mesh)
    slot = obj.material_slots[0]
    old = slot.material if slot.link == "OBJECT" else None
    slot.link = "OBJECT" if mesh.materials[0] is None else "DATA"
    if slot.link == "OBJECT":
        slot.material = color_material(stored.color, glow=0.5)
    if old is not None and not old.users and old.name.startswith("Sightline "):
        bpy.data.materials.remove(old)
    obj.color = (*stored.color, 1)
    stored.rig = ground_rig(obj.parent)
    turn_marker(obj, stored.rig, _USUAL_ORIENTATION[shape] if stored.orientation == "AUTO" else stored.orientation)
    size_marker(obj, stored.rig, stored.sizing, reach(mesh), stored.margin if stored.use_margin else None)


def style_like(obj: Any, styled: Any) -> None:
    """Far quicker than `style_marker`. Copying the object would be too, but each renaming scans the whole file."""
    slot, source = obj.material_slots[0], styled.material_slots[0]
    if source.link == "OBJECT":
        slot.link, slot.material = "OBJECT", source.material
    obj.color, settings.marker(obj).rig = styled.color, settings.marker(styled).rig
    copy_sizing(obj, styled)


def set_size(obj: Any, size: float) -> None:
    obj[SIZE] = size
    is_length = settings.marker(obj).sizing == "WORLD"
    obj.id_properties_ui(SIZE).update(
        min=0,
        subtype="DISTANCE" if is_length else "PIXEL",
        step=10 if is_length else 100,
        precision=3 if is_length else 1,
        description="How large one unit of the marker's model is drawn",
    )


def on_ground(ground: Object | None, locations: Array) -> Array:
    """World locations as the locations of markers on that ground."""
    if ground is None:
        return locations
    matrix = world_matrix(ground)
    local = (locations - matrix[:3, 3]) @ np.linalg.pinv(matrix[:3, :3]).T
    if not np.allclose(transform(matrix, local), locations, atol=1e-4):
        raise SightlineError(
            f'The ground "{ground.name}" has a scale of zero, so nothing can stand above it: apply its scale'
        )
    return np.asarray(local)


@reacts_to(Topic.MARKER_LOOK)
def _restyle(obj: Object) -> None:
    if settings.role(obj) == "MARKER":
        try:
            style_marker(obj)
            settings.marker(obj).problem = ""
        except SightlineError as error:
            settings.marker(obj).problem = str(error)


@reacts_to(Topic.MARKER_SIZING)
def _change_sizing(obj: Any) -> None:
    """32 pixels must not turn into 32 meters."""
    if settings.role(obj) == "MARKER" and SIZE in obj:
        was_length = obj.id_properties_ui(SIZE).as_dict()["subtype"] == "DISTANCE"
        is_length = settings.marker(obj).sizing == "WORLD"
        set_size(obj, obj[SIZE] if was_length == is_length else 1.0 if is_length else USUAL_PIXELS)
        _restyle(obj)


@reacts_to(Topic.MARKER_GROUND)
def _change_ground(obj: Any) -> None:
    """The marker stays where it is."""
    stored = settings.marker(obj)
    if settings.role(obj) != "MARKER":
        return
    try:
        location = on_ground(stored.ground, world_matrix(obj)[:3, 3])
    except SightlineError as error:
        stored.ground, stored.problem = obj.parent, str(error)
        return
    obj.parent, obj.location = stored.ground, location.tolist()
    obj.matrix_parent_inverse.identity()
    _restyle(obj)
