"""Moves objects over the ground as one group, and can put them back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ..core.jobs.errors import SightlineError
from ..core.numerics.arrays import Array, unit
from . import settings
from .objects import as_array, check_editable, current_scene, parent_matrix, view_layer, world_matrix
from .surfaces.cache import snapshot

_CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle")


class Held:
    """One object's transform as it was when it was taken up. Scale and parent are never touched."""

    def __init__(self, obj: Object) -> None:
        check_editable(obj)
        self.object = obj
        self.matrix = world_matrix(obj)
        self._space = parent_matrix(obj)[:3, :3]
        self._saved = {name: tuple(getattr(obj, name)) for name in _CHANNELS}
        self._rotation = _rotation_of(obj)

    @property
    def origin(self) -> Array:
        return self.matrix[:3, 3]

    @property
    def up(self) -> Array:
        return unit(self._space @ self._rotation[:, 2])

    def put(self, origin: Array, turn: Array | None = None) -> None:
        """`turn` is a rotation of the world, from how the object stood."""
        inverse = np.linalg.pinv(self._space)
        self.object.location = (self._saved["location"] + inverse @ (origin - self.origin)).tolist()
        if turn is not None:
            # Z and then X are matched, so that a stretched parent cannot leave the object leaning.
            x, _, z = unit((inverse @ turn @ self._space @ self._rotation).T)
            y = unit(np.cross(z, x))
            _set_rotation(self.object, np.column_stack([np.cross(y, z), y, z]))

    def restore(self) -> None:
        for name, values in self._saved.items():
            setattr(self.object, name, values)


class Load:
    """Objects that keep their arrangement. The first one leads when the group is aligned to a normal."""

    def __init__(self, objects: Sequence[Object], rest_on: str) -> None:
        chosen = set(objects)
        roots = [obj for obj in objects if not chosen.intersection(_ancestors(obj))]
        if not roots:
            raise SightlineError("Nothing is selected: select the objects to move")
        self._held = [Held(obj) for obj in roots]
        self.objects = with_descendants(roots)
        origins = np.array([held.origin for held in self._held])
        self.middle: Array = origins.mean(axis=0)
        self._supports = (self._vertices(origins) if rest_on == "LOWEST" else origins) - self.middle

    def _vertices(self, origins: Array) -> Array:
        surfaces = snapshot()
        instances = np.flatnonzero(surfaces.placed_by(self.objects) & ~surfaces.is_marker)
        return np.concatenate([surfaces.geometry.vertices(at) for at in instances.tolist()] or [origins])

    def foot(self, normal: Array) -> Array:
        """The point under the group's middle that is level with what it rests on."""
        return np.asarray(self.middle + normal * (self._supports @ normal).min())

    def stand_at(self, location: Array, normal: Array, align: bool) -> None:
        turn = (
            as_array(Vector(self._held[0].up.tolist()).rotation_difference(Vector(normal.tolist())).to_matrix())
            if align
            else np.eye(3)
        )
        middle = location - normal * (self._supports @ (normal @ turn)).min()
        for held in self._held:
            held.put(middle + turn @ (held.origin - self.middle), turn if align else None)

    def shift(self, offset: Array) -> None:
        for held in self._held:
            held.put(held.origin + offset)

    def restore(self) -> None:
        for held in self._held:
            held.restore()


def send(objects: Sequence[Object], location: Array, normal: Array, rest_on: str, align: bool, as_copies: bool) -> None:
    Load(linked_copies(objects) if as_copies else objects, rest_on).stand_at(location, normal, align)


def with_descendants(objects: Sequence[Object]) -> list[Object]:
    chosen = set(objects)
    return [obj for obj in current_scene().objects if obj in chosen or chosen.intersection(_ancestors(obj))]


def linked_copies(objects: Sequence[Object]) -> list[Object]:
    """Copies of the objects and their children that share their data, with those of `objects` first."""
    copies = {obj: obj.copy() for obj in dict.fromkeys([*objects, *with_descendants(objects)])}
    for obj, copy in copies.items():
        homes = [home for home in obj.users_collection if home.library is None and home.override_library is None]
        for collection in homes or [current_scene().collection]:
            collection.objects.link(copy)
        if obj.parent in copies:
            inverse = obj.matrix_parent_inverse.copy()
            copy.parent, copy.matrix_parent_inverse = copies[obj.parent], inverse
            if settings.role(copy) == "MARKER":
                settings.marker(copy).ground = copy.parent
    view_layer().update()
    for copy in copies.values():
        if copy.select_get():
            copy.select_set(False)
    return list(copies.values())


def _ancestors(obj: Object) -> list[Object]:
    return [] if obj.parent is None else [obj.parent, *_ancestors(obj.parent)]


def _rotation_of(obj: Any) -> Array:
    if obj.rotation_mode == "QUATERNION":
        return as_array(obj.rotation_quaternion.normalized().to_matrix())
    if obj.rotation_mode == "AXIS_ANGLE":
        return as_array(Matrix.Rotation(obj.rotation_axis_angle[0], 3, obj.rotation_axis_angle[1:]))
    return as_array(obj.rotation_euler.to_matrix())


def _set_rotation(obj: Any, rotation: Array) -> None:
    quaternion = Matrix(rotation.tolist()).to_quaternion()
    if obj.rotation_mode == "QUATERNION":
        obj.rotation_quaternion = quaternion
    elif obj.rotation_mode == "AXIS_ANGLE":
        obj.rotation_axis_angle = (quaternion.angle, *quaternion.axis[:])
    else:
        obj.rotation_euler = quaternion.to_euler(obj.rotation_mode, obj.rotation_euler)
