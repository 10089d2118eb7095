"""Makes a set's modifier follow its settings, and the rigs."""

import bpy
from bpy.types import Mesh, NodesModifier, Object
from mathutils import Matrix

from ....core.jobs.errors import SightlineError
from ....core.markers.points import SHAPES
from ....core.markers.style import DEFAULT_SHAPE, DEFAULT_SIZE, Orientation, Shape, Sizing
from ....core.numerics.arrays import as_point
from ... import settings
from ...keyframes import has_action
from ...node_building import input_path, read_input, set_input
from ..drivers import Variables, camera_setting, custom, drive
from ..materials import GLOW, instance_material
from ..models import model_mesh
from ..places import on_ground
from ..rigs import rig_for
from ..view_rig import MARGIN
from .label_nodes import LabelInput
from .letters import spell_labels
from .model_nodes import ORIENTATIONS, SIZINGS, ModelInput
from .nodes import add_modifier, modifier_of
from .points import (
    COLOR,
    SIZE,
    check_points_can_change,
    move_points,
    own_mesh,
    read_column,
    read_points,
    stored_mesh,
    write_column,
)
from .view_nodes import ViewInput

_MIXED_COLOR = (0.6, 0.6, 0.6)  # in Solid shading
# The view rig's custom properties that each input takes.
_FROM_VIEW_RIG = {
    ViewInput.EYE: ("eye0", "eye1", "eye2"),
    ViewInput.DEPTH_ROW: ("D0", "D1", "D2"),
    ViewInput.X_ROW: ("X0", "X1", "X2"),
    ViewInput.Y_ROW: ("Y0", "Y1", "Y2"),
    ViewInput.ROW_CONSTANTS: ("D3", "X3", "Y3"),
    ViewInput.HALF_WIDTH: ("half_x",),
    ViewInput.HALF_HEIGHT: ("half_y",),
    ViewInput.FOCAL: ("focal",),
    ViewInput.PERSPECTIVE: ("perspective",),
    ViewInput.HAS_CAMERA: ("has_camera",),
}


def style_set(obj: Object) -> None:
    stored = settings.marker(obj)
    model = model_mesh(DEFAULT_SHAPE, stored.model)  # first, since it can refuse
    modifier = modifier_of(obj) or add_modifier(obj)
    for shape in SHAPES:
        mesh = model if shape is Shape.MODEL else model_mesh(shape, None)
        set_input(modifier, shape.title(), _holder_of(mesh))
    set_input(modifier, ModelInput.SIZING, SIZINGS.index(Sizing[stored.sizing]))
    set_input(modifier, ModelInput.ORIENTATION, ORIENTATIONS.index(Orientation[stored.orientation]))
    _set_material(obj, modifier)

    labels = settings.marker_set(obj)
    set_input(modifier, LabelInput.SIZE, labels.label_size)
    set_input(modifier, LabelInput.COLOR, (*labels.label_color, 1.0))
    set_input(modifier, LabelInput.PLATE_COLOR, (*labels.plate_color, 1.0))
    set_input(modifier, LabelInput.IN_FRONT, float(labels.labels_in_front))
    rig_set(obj, modifier, may_delete=True)
    spell_labels(obj, modifier, may_delete=True)
    obj.update_tag()


def rig_set(obj: Object, modifier: NodesModifier, *, may_delete: bool) -> None:
    """For the parent that it has now."""
    stored = settings.marker(obj)
    rig = stored.rig = rig_for(obj, may_delete=may_delete)
    view = rig.parent
    assert view is not None
    set_input(modifier, ViewInput.RIG, rig)
    for name, properties in _FROM_VIEW_RIG.items():
        _drive_input(obj, modifier, name, [custom(view, value=each) for each in properties])
    _drive_input(obj, modifier, ViewInput.REFERENCE, [custom(rig, value="reference")])
    _drive_input(obj, modifier, ViewInput.NEAR, [{"value": camera_setting("clip_start", fallback=0.1)}])
    _drive_input(obj, modifier, ViewInput.MARGIN, [] if stored.use_margin else [custom(view, value=MARGIN)])
    if stored.use_margin:
        set_input(modifier, ViewInput.MARGIN, stored.margin)


def convert_sizes(obj: Object, *, to_lengths: bool) -> None:
    """The default size in pixels becomes a length of 1, and the points keep their proportions."""
    stored = settings.marker_set(obj)
    if to_lengths != stored.has_world_sizes:
        with stored_mesh(obj) as mesh:
            sizes = read_column(mesh, SIZE)
        write_column(own_mesh(obj), SIZE, sizes / DEFAULT_SIZE if to_lengths else sizes * DEFAULT_SIZE)
        stored.has_world_sizes = to_lengths


def move_to_ground(obj: Object, ground: Object | None) -> None:
    """The points stay where they are, and the set takes the ground's axes."""
    check_points_can_change(obj)
    if has_action(obj):
        raise SightlineError(f'The keyframes of "{obj.name}" count from its ground: clear them first')
    if obj.constraints:
        raise SightlineError(f'Constraints place "{obj.name}", and would move it from a new ground: remove them first')
    local_locations = on_ground(ground, read_points(obj).locations)
    obj.parent = ground
    obj.parent_type = "OBJECT"
    obj.matrix_parent_inverse.identity()
    obj.delta_location = obj.delta_rotation_euler = (0, 0, 0)
    obj.delta_scale = (1, 1, 1)
    obj.matrix_basis = Matrix()
    move_points(obj, local_locations)


def is_rigged(obj: Object, modifier: NodesModifier) -> bool:
    drivers = () if obj.animation_data is None else obj.animation_data.drivers
    driven = {curve.data_path for curve in drivers if not curve.mute}
    return all(_path(modifier, name) in driven for name in _FROM_VIEW_RIG)


def _path(modifier: NodesModifier, name: str) -> str:
    inside = input_path(modifier, name)
    return modifier.path_from_id() + ("" if inside.startswith("[") else ".") + inside


def _drive_input(obj: Object, modifier: NodesModifier, name: str, sources: list[Variables]) -> None:
    """Each part of its value from one source."""
    path = _path(modifier, name)
    obj.driver_remove(path)
    for index, variables in enumerate(sources):
        drive(obj, path, "value", variables, index=index if len(sources) > 1 else -1)


def _holder_of(mesh: Mesh) -> Object:
    """Nodes take a mesh from an object. This one is in no scene."""
    name = f".Sightline {mesh.name}"
    holder = bpy.data.objects.get((name, None))  # None leaves out libraries
    return holder if holder is not None and holder.data == mesh else bpy.data.objects.new(name, mesh)


def _set_material(obj: Object, modifier: NodesModifier) -> None:
    with stored_mesh(obj) as mesh:
        colors = read_column(mesh, COLOR)
    is_common = len(colors) and (colors == colors[0]).all()
    previous = read_input(modifier, ModelInput.MATERIAL)
    solid_color = as_point(colors[0]) if is_common else _MIXED_COLOR
    set_input(modifier, ModelInput.MATERIAL, instance_material(solid_color, COLOR.name, GLOW))
    if previous is not None and not previous.users:
        bpy.data.materials.remove(previous)
