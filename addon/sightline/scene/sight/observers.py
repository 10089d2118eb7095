"""Who looks, through what, and past which obstacles."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array, length
from ...core.visibility.cone import AXES, Cone, PlacedCone, View
from .. import settings
from ..cameras import read_camera
from ..objects import check_evaluated, current_scene, if_in_scene, world_matrix


@dataclass(frozen=True)
class Viewpoint:
    observer: Object
    cone: Cone | None  # None for a camera's own picture
    obstacles: Sequence[Object] | None  # None for all that renders

    def view(self) -> View:
        """As the observer stands now."""
        if self.cone is None:
            return read_camera(self.observer)
        check_evaluated(self.observer)
        return place_cone(self.observer, self.cone, world_matrix(self.observer))


def place_cone(observer: Object, cone: Cone, matrix: Array) -> PlacedCone:
    forward = matrix[:3, :3] @ forward_axis(observer, cone.axis)
    if not length(forward):
        raise SightlineError(f'The observer "{observer.name}" has a scale of zero: give it a size')
    return PlacedCone.place(cone, eye=matrix[:3, 3], forward=forward)


def has_own_forward_axis(obj: Object) -> bool:
    return obj.type in ("CAMERA", "LIGHT")


def forward_axis(obj: Object, axis: str | None = None) -> Array:
    if has_own_forward_axis(obj):
        axis = "-Z"
    return np.array(AXES[axis or settings.observer(obj).axis], dtype=float)


def scene_observer() -> Object | None:
    """The one that is chosen in the sidebar, or else the scene's camera."""
    return if_in_scene(settings.scene().observer) or if_in_scene(current_scene().camera)


def stored_cone(obj: Object) -> Cone | None:
    """None for a camera that looks through its picture."""
    stored = settings.observer(obj)
    if obj.type == "CAMERA" and not stored.use_cone:
        return None
    angle_deg = min(math.degrees(stored.angle), 360)  # a full turn in float32 is a little more
    return Cone(angle_deg, stored.radius, flat=stored.flat)
