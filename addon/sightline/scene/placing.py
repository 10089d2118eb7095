"""Moves objects over the ground as one group, and can put them back."""

from collections.abc import Sequence
from enum import StrEnum, auto

import numpy as np
from bpy.types import ChildOfConstraint, Object
from mathutils import Matrix, Vector

from ..core.jobs.errors import SightlineError
from ..core.jobs.notices import Code, Notice
from ..core.numerics.arrays import Array, length, unit
from .objects import ancestors, as_array, check_editable, current_scene, parent_matrix, view_layer, world_matrix
from .surfaces.cache import snapshot

_CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle")
_CARRYING_CONSTRAINTS = ("CHILD_OF", "ARMATURE", "FOLLOW_PATH", "COPY_TRANSFORMS", "PIVOT")
_ARRIVED = 1e-4  # as a share of the coordinates; above the rounding of float32 matrices


class RestOn(StrEnum):
    LOWEST = auto()  # vertex, with modifiers and children
    ORIGIN = auto()


class SavedTransform:
    """One object's transform before a move. Each `put` starts from it, so that rounding does not add up.

    Scale and parent are never touched.
    """

    def __init__(self, obj: Object) -> None:
        check_editable(obj)
        self.object = obj
        self.matrix = world_matrix(obj)
        self.goal = self.origin
        self._channels = {name: tuple(getattr(obj, name)) for name in _CHANNELS}
        self._parent_to_world = self._measured_space() if _is_carried(obj) else parent_matrix(obj)[:3, :3]
        self._rotation = _rotation_of(obj)

    def _measured_space(self) -> Array:
        """How far Blender moves the object for a step along each axis of its location."""
        # A longer step drowns the rounding of a matrix that is far out.
        step = max(float(length(self.origin)), 1.0)
        moves = []
        for axis in np.eye(3):
            self.object.location = (self._channels["location"] + step * axis).tolist()
            moves.append((world_matrix(self.object)[:3, 3] - self.origin) / step)
        self.object.location = self._channels["location"]
        space = np.column_stack(moves)
        is_free = np.linalg.matrix_rank(space, tol=_ARRIVED * np.abs(space).max()) == 3
        return space if is_free else parent_matrix(self.object)[:3, :3]

    @property
    def origin(self) -> Array:
        return self.matrix[:3, 3]

    @property
    def up(self) -> Array:
        """The object's Z in the world, whatever the sign of its own scale."""
        return unit(self._parent_to_world @ self._rotation[:, 2])

    def put(self, origin: Array, turn: Array | None = None) -> None:
        """`turn` is a rotation of the world, from how the object stood."""
        self.goal = origin
        world_to_parent = np.linalg.pinv(self._parent_to_world)
        self.object.location = (self._channels["location"] + world_to_parent @ (origin - self.origin)).tolist()
        if turn is None:
            return
        # Under a stretched parent the turned axes are not square. Z is kept and then X, so that nothing leans.
        turned = world_to_parent @ turn @ self._parent_to_world @ self._rotation
        z_axis = unit(turned[:, 2])
        y_axis = unit(np.cross(z_axis, turned[:, 0]))
        _set_rotation(self.object, np.column_stack([np.cross(y_axis, z_axis), y_axis, z_axis]))

    def has_arrived(self) -> bool:
        reach = max(float(length(self.origin)), float(length(self.goal)), 1.0)
        return bool(length(world_matrix(self.object)[:3, 3] - self.goal) <= _ARRIVED * reach)

    def restore(self) -> None:
        for name, values in self._channels.items():
            setattr(self.object, name, values)


class RigidGroup:
    """Objects that keep their arrangement. The first one leads when the group is aligned to a normal."""

    def __init__(self, objects: Sequence[Object], rest_on: RestOn) -> None:
        chosen = set(objects)
        roots = [obj for obj in objects if chosen.isdisjoint(_carriers(obj))]
        if not roots:
            raise SightlineError("Nothing is selected: select the objects to move")
        self._roots = [SavedTransform(obj) for obj in roots]
        self.objects = with_descendants(objects)
        origins = np.array([root.origin for root in self._roots])
        self._center: Array = origins.mean(axis=0)
        supports = self._vertices(fallback=origins) if rest_on is RestOn.LOWEST else origins
        self._supports = supports - self._center

    def _vertices(self, fallback: Array) -> Array:
        surfaces = snapshot()
        instances = np.flatnonzero(surfaces.placed_by(self.objects) & ~surfaces.is_marker)
        if not len(instances):
            return fallback
        return np.concatenate([surfaces.geometry.vertices(instance) for instance in instances.tolist()])

    def _clearance(self, normal: Array) -> float:
        """How high the center is above the lowest support."""
        return -float((self._supports @ normal).min())

    def foot(self, normal: Array) -> Array:
        """The point under the group's center that is level with what it rests on."""
        return np.asarray(self._center - normal * self._clearance(normal))

    def stand_at(self, location: Array, normal: Array, *, align: bool) -> None:
        """Puts the foot at `location`. With `align`, the group first turns the shortest way onto the normal."""
        turn = _rotation_between(self._roots[0].up, normal) if align else np.eye(3)
        center = location + normal * self._clearance(turn.T @ normal)
        for root in self._roots:
            root.put(center + turn @ (root.origin - self._center), turn if align else None)

    def shift(self, offset: Array) -> None:
        for root in self._roots:
            root.put(root.origin + offset)

    def restore(self) -> None:
        for root in self._roots:
            root.restore()

    def warnings(self) -> tuple[Notice, ...]:
        """Of the last move."""
        names = [root.object.name for root in self._roots if not root.has_arrived()]
        if not names:
            return ()
        text = f'A constraint or a driver keeps "{names[0]}" from going there: turn it off, or move what it follows'
        return (Notice(text, Code.NOT_PLACED, names),)


def with_descendants(objects: Sequence[Object]) -> list[Object]:
    chosen = set(objects)
    return [obj for obj in current_scene().objects if obj in chosen or not chosen.isdisjoint(ancestors(obj))]


def linked_copies(objects: Sequence[Object]) -> list[Object]:
    """Unselected copies of the objects and their children that share their data, with those of `objects` first."""
    for obj in objects:
        world_matrix(obj)  # refuses a broken transform while there is no copy to clean up
    originals = dict.fromkeys([*objects, *with_descendants(objects)])
    copies = {obj: obj.copy() for obj in originals}
    for obj, copy in copies.items():
        editable = [home for home in obj.users_collection if home.library is None and home.override_library is None]
        for collection in editable or [current_scene().collection]:
            collection.objects.link(copy)
        if obj.parent is not None and obj.parent in copies:
            copy.parent = copies[obj.parent]
            copy.matrix_parent_inverse = obj.matrix_parent_inverse  # setting the parent has cleared it
    view_layer().update()
    for copy in copies.values():
        if copy.select_get():
            copy.select_set(False)
    return list(copies.values())


def _carriers(obj: Object) -> set[Object]:
    """All that move it as a parent does, other than itself. Constraints may form a cycle."""
    found: set[Object] = set()
    waiting = [obj]
    while waiting:
        carried = waiting.pop()
        targets = [link.target for link in carried.constraints if isinstance(link, ChildOfConstraint) and link.enabled]
        new = {carrier for carrier in (carried.parent, *targets) if carrier is not None} - found
        found |= new
        waiting += new
    return found - {obj}


def _is_carried(obj: Object) -> bool:
    """Whether its location counts in a space that is not simply its parent's."""
    if any(constraint.type in _CARRYING_CONSTRAINTS for constraint in obj.constraints):
        return True
    return obj.parent is not None and (obj.parent_type != "OBJECT" or obj.parent.type == "CURVE")


def _rotation_between(start: Array, end: Array) -> Array:
    return as_array(Vector(start.tolist()).rotation_difference(Vector(end.tolist())).to_matrix())


def _rotation_of(obj: Object) -> Array:
    if obj.rotation_mode == "QUATERNION":
        return as_array(obj.rotation_quaternion.normalized().to_matrix())
    if obj.rotation_mode == "AXIS_ANGLE":
        angle, *axis = obj.rotation_axis_angle
        return as_array(Matrix.Rotation(angle, 3, axis))
    return as_array(obj.rotation_euler.to_matrix())


def _set_rotation(obj: Object, rotation: Array) -> None:
    quaternion = Matrix(rotation.tolist()).to_quaternion()
    if obj.rotation_mode == "QUATERNION":
        obj.rotation_quaternion = quaternion
    elif obj.rotation_mode == "AXIS_ANGLE":
        obj.rotation_axis_angle = (quaternion.angle, *quaternion.axis[:])
    else:
        # Of the equivalent angles, those nearest the old ones, so that keyframes do not spin.
        obj.rotation_euler = quaternion.to_euler(obj.rotation_mode, obj.rotation_euler)
