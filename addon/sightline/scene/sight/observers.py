"""Who looks, through what, and past which obstacles."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Collection, LayerCollection, Object

from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array, length
from ...core.rays.plane import UP
from ...core.visibility.cone import AXES, Cone, PlacedCone, View
from .. import settings
from ..cameras import read_camera, rendering_camera
from ..objects import check_evaluated, current_scene, if_in_scene, is_editable, view_layer, world_matrix


@dataclass(frozen=True)
class Viewpoint:
    observer: Object
    cone: Cone | None = None  # None for a camera's own picture
    obstacles: Sequence[Object] | None = None  # None for all that renders
    see_through: bool = False
    ignore: Sequence[Object] = ()
    is_render: bool = False  # the picture is the one that a render through the camera gives

    def view(self) -> View:
        """As the observer stands now."""
        if self.cone is None:
            return rendering_camera(self.observer) if self.is_render else read_camera(self.observer)
        check_evaluated(self.observer)
        return place_cone(self.observer, self.cone, world_matrix(self.observer))


def place_cone(observer: Object, cone: Cone, matrix: Array) -> PlacedCone:
    forward = matrix[:3, :3] @ forward_axis(observer, cone.axis)
    if not length(forward):
        raise SightlineError(f'The observer "{observer.name}" has a scale of zero: give it a size')
    eye_height = cone.eye_height
    if eye_height is None:
        eye_height = 0 if has_own_forward_axis(observer) else settings.observer(observer).eye_height
    return PlacedCone.place(cone, eye=matrix[:3, 3] + eye_height * UP, forward=forward)


def has_own_forward_axis(obj: Object) -> bool:
    return obj.type in ("CAMERA", "LIGHT")


def forward_axis(obj: Object, axis: str | None = None) -> Array:
    if has_own_forward_axis(obj):
        axis = "-Z"
    return np.array(AXES[axis or settings.observer(obj).axis], dtype=float)


def scene_observer() -> Object | None:
    """The one that is chosen in the sidebar, or else the scene's camera."""
    return if_in_scene(settings.scene().observer) or if_in_scene(current_scene().camera)


def cameras_in(collection: Collection) -> list[Object]:
    return [obj for obj in included_in(collection) if obj.type == "CAMERA"]


def included_in(collection: Collection) -> list[Object]:
    """Without those in the collections within it that the view layer excludes, unless it is excluded itself."""
    layer = view_layer()
    assert layer.layer_collection is not None
    if not _is_included(collection, layer.layer_collection):
        return list(collection.all_objects)
    included = _included_objects(layer.layer_collection)
    return [obj for obj in collection.all_objects if obj in included]


def _is_included(collection: Collection, branch: LayerCollection) -> bool:
    is_here = branch.collection == collection and not branch.exclude
    return is_here or any(_is_included(collection, child) for child in branch.children)


def _included_objects(branch: LayerCollection) -> set[Object]:
    own = set() if branch.exclude else set(branch.collection.objects)
    return own.union(*map(_included_objects, branch.children))


def chosen_cameras() -> list[Object]:
    """Those that the sidebar would map."""
    return cameras_in(settings.scene().coverage.cameras or current_scene().collection)


def sees_through(obj: Object) -> bool:
    """One that is linked from a file which lacks the setting cannot be given it, and sees as it did."""
    stored = settings.observer(obj)
    return stored.see_through and (is_editable(obj) or stored.is_property_set("see_through"))


def stored_cone(obj: Object) -> Cone | None:
    """None for a camera that looks through its picture."""
    stored = settings.observer(obj)
    if obj.type == "CAMERA" and not stored.use_cone:
        return None
    angle_deg = min(math.degrees(stored.angle), 360)  # a full turn in float32 is a little more
    return Cone(angle_deg, stored.radius, flat=stored.flat)
