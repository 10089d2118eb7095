"""Who looks, through what, and at which objects."""

import math
import reprlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.jobs import inputs
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array, length
from ...core.visibility.cone import AXES, Cone, PlacedCone
from ...core.visibility.sheets import View
from .. import settings
from ..cameras import read_camera
from ..objects import checked_object, checked_objects, current_scene, if_in_scene, world_matrix
from ..surfaces.snapshot import Snapshot

TESTS = ("surface", "origin")


@dataclass(frozen=True)
class Query:
    observer: Object
    cone: Cone | None = None
    targets: list[Object] | None = None
    obstacles: list[Object] | None = None
    test: str = "surface"
    exact: bool = False

    def view(self) -> View:
        if self.cone is None:
            return read_camera(self.observer)
        matrix = world_matrix(self.observer)
        forward = matrix[:3, :3] @ forward_axis(self.observer, self.cone.axis)
        if not length(forward):
            raise SightlineError(f'The observer "{self.observer.name}" has a scale of zero: give it a size')
        return PlacedCone.place(self.cone, matrix[:3, 3], forward)

    def others(self, snapshot: Snapshot, chosen: list[Object] | None) -> Array:
        """A mask of the chosen objects' instances, or of all. An observer is never in its own way."""
        mask = np.ones(len(snapshot.entries), dtype=bool) if chosen is None else snapshot.of(chosen)
        return np.asarray(mask & ~snapshot.placed_by([self.observer]))


def checked_query(
    observer: Any,
    cone: Any = None,
    targets: Any = None,
    obstacles: Any = None,
    test: Any = "surface",
    exact: Any = False,
) -> Query:
    if observer is None:
        raise SightlineError("There is no observer: add a camera to the scene, or choose an object to look from")
    obj = checked_object(observer, "The observer")
    if cone is not None and not isinstance(cone, Cone):
        raise SightlineError(f"The cone must be an api.Cone(angle_deg, radius), not {reprlib.repr(cone)}")
    if cone is None and obj.type != "CAMERA":
        raise SightlineError(f'"{obj.name}" is not a camera, so it needs a cone to look through')
    return Query(
        obj,
        cone,
        None if targets is None else checked_objects(targets, "The targets"),
        None if obstacles is None else checked_objects(obstacles, "The obstacles"),
        inputs.choice(test, TESTS, "The test"),
        bool(exact),
    )


def forward_axis(obj: Object, axis: str | None = None) -> Array:
    is_aimed = obj.type in ("CAMERA", "LIGHT")
    return np.array(AXES["-Z" if is_aimed else axis or settings.observer(obj).axis], dtype=float)


def scene_observer() -> Object | None:
    return if_in_scene(settings.scene().observer) or if_in_scene(current_scene().camera)


def stored_cone(obj: Object) -> Cone | None:
    stored = settings.observer(obj)
    if obj.type == "CAMERA" and not stored.use_cone:
        return None
    return Cone(min(math.degrees(stored.angle), 360), stored.radius, stored.flat)


def stored_query(obj: Object | None) -> Query:
    """What an observer's own settings ask."""
    if obj is None:
        return checked_query(None)
    stored = settings.observer(obj)
    return checked_query(obj, stored_cone(obj), stored.targets, stored.obstacles, stored.test.lower(), stored.exact)
