"""Every surface in the scene at one moment: one instance for each object, and for each copy that one places."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object

from ...core.numerics.arrays import Array, length
from ...core.rays.geometry import Geometry, Shape
from .caster import Caster
from .render_rules import DISABLED, HIDDEN_INSTANCES, SURFACE_TYPES, Doubts, RenderRules
from .shapes import shape_of_mesh, shape_of_object

_UNUSED_ID = 2**31 - 1


class Entry(NamedTuple):
    object: Any
    instancer: Any
    serial: tuple[int, ...]  # Blender's persistent id of an instance

    @property
    def placer(self) -> Any:
        return self.instancer or self.object

    @property
    def name(self) -> str:
        if self.instancer is None:
            return str(self.object.name_full)
        serial = ".".join(str(part) for part in self.serial[::-1] if part != _UNUSED_ID)
        return f"{self.instancer.name_full} / {self.object.name_full} #{serial}"


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The masks run over the instances, as does `entries`."""

    entries: list[Entry]
    origins: Array
    caster: Caster
    blocks: Array  # meets camera rays in a render
    shows: Array  # and is no holdout
    is_marker: Array
    is_result: Array
    warnings: tuple[str, ...]

    @property
    def geometry(self) -> Geometry:
        return self.caster.geometry

    @cached_property
    def placers(self) -> set[int]:
        return set(self._uids[1].tolist())

    @cached_property
    def _uids(self) -> Array:
        return (
            np.array([(entry.object.session_uid, entry.placer.session_uid) for entry in self.entries]).reshape(-1, 2).T
        )

    def of(self, objects: Iterable[Object]) -> Array:
        """The objects, their copies, and the copies that they place."""
        return np.asarray(np.isin(self._uids, [obj.session_uid for obj in objects]).any(axis=0))

    def placed_by(self, objects: Iterable[Object]) -> Array:
        return np.isin(self._uids[1], [obj.session_uid for obj in objects])


def take_snapshot(depsgraph: Depsgraph, known: dict[int, Shape | None]) -> Snapshot:
    """`known` holds the shapes of objects that have not changed, by session id, and gains the others'."""
    reader = _Reader(depsgraph, known)
    for instance in depsgraph.object_instances:
        reader.read(instance)
    reader.read_unlisted()
    return reader.snapshot()


class _Reader:
    def __init__(self, depsgraph: Depsgraph, known: dict[int, Shape | None]) -> None:
        self._depsgraph, self._known = depsgraph, known
        self._doubts = Doubts()
        self._rules = RenderRules(depsgraph.view_layer, self._doubts)
        self._by_mesh: dict[int, Shape | None] = {}
        self._by_pair: dict[tuple[Any, Any], tuple[bool, ...]] = {}
        self._listed: set[Any] = set()
        self._entries: list[Entry] = []
        self._shapes: list[Shape] = []
        self._flags: list[tuple[bool, ...]] = []
        self._columns: list[float] = []

    def read(self, instance: Any) -> None:
        evaluated = instance.object
        obj, instancer = evaluated.original, instance.parent.original if instance.is_instance else None
        if instancer is None:
            self._listed.add(obj)
        if evaluated.type != "MESH":
            # Curves, text and metaballs come a second time, as a mesh that they instance.
            if (instancer or obj) in self._rules.rendered:
                self._doubts.add_if_not_surface(evaluated.type, obj)
            return
        if instancer is None:
            uid = obj.session_uid
            if uid not in self._known:
                self._known[uid] = shape_of_object(evaluated) if obj.mode == "EDIT" else self._shape(evaluated.data)
            self._add(Entry(obj, None, ()), self._known[uid], evaluated, instance.matrix_world)
            return
        serial = tuple(instance.persistent_id)
        is_own_surface = instancer == obj and obj.type != "MESH" and serial[1] == _UNUSED_ID
        entry = Entry(obj, None, ()) if is_own_surface else Entry(obj, instancer, serial)
        self._add(entry, self._shape(evaluated.data), evaluated, instance.matrix_world)

    def read_unlisted(self) -> None:
        """What renders, though the viewport's list leaves it out."""
        placers = {entry.placer for entry in self._entries}
        for obj in sorted(self._rules.rendered - self._listed, key=lambda obj: obj.name):
            evaluated = obj.evaluated_get(self._depsgraph)
            has_instances = obj.instance_type != "NONE" or evaluated.is_instancer
            if obj.type not in SURFACE_TYPES and not has_instances:
                self._doubts.add_if_not_surface(obj.type, obj)
            elif obj.hide_viewport or not evaluated.is_evaluated or not (obj.hide_get() or obj.visible_get()):
                self._doubts.add(DISABLED, obj)
            else:
                if has_instances and obj not in placers:
                    self._doubts.add(HIDDEN_INSTANCES, obj)
                if obj.type in SURFACE_TYPES:
                    self._add(Entry(obj, None, ()), shape_of_object(evaluated), evaluated, evaluated.matrix_world)

    def _shape(self, mesh: Any) -> Shape | None:
        address = mesh.as_pointer()
        if address not in self._by_mesh:
            self._by_mesh[address] = shape_of_mesh(mesh)
        return self._by_mesh[address]

    def _add(self, entry: Entry, shape: Shape | None, evaluated: Any, matrix: Any) -> None:
        flags = self._by_pair.get(entry[:2])
        if flags is None:
            flags = self._by_pair[entry[:2]] = self._judge(entry, evaluated)
        if shape is not None:
            self._entries.append(entry)
            self._shapes.append(shape)
            self._flags.append(flags)
            for row in matrix:
                self._columns += row[:]

    def _judge(self, entry: Entry, evaluated: Any) -> tuple[bool, ...]:
        obj, placer, rules = entry.object, entry.placer, self._rules
        role = placer.sightline_role
        renders = rules.meets_camera_rays(placer) and role != "RESULT"
        if renders and obj.modifiers:
            self._doubts.check_modifiers(obj)
        if entry.instancer is None:
            renders = renders and rules.shows_itself(obj, evaluated.is_instancer)
        else:
            renders = renders and rules.instance_renders(obj, placer)
        is_holdout = rules.is_holdout(placer) or obj.is_holdout
        return renders, renders and not is_holdout, role == "MARKER", role == "RESULT"

    def snapshot(self) -> Snapshot:
        matrices = np.array(self._columns).reshape(-1, 4, 4)
        flags = np.array(self._flags, dtype=bool).reshape(-1, 4)
        is_broken = ~np.isfinite(matrices).all(axis=(1, 2))
        matrices[is_broken], flags[is_broken] = np.eye(4), (False, False, False, True)
        origins, shapes = matrices[:, :3, 3].copy(), self._shapes
        # A flattened instance has no inverse to take rays into it, so its transform is baked into a shape of its own.
        volumes = length(matrices[:, :3, :3].transpose(0, 2, 1)).max(axis=1, initial=0) ** 3
        for index in np.flatnonzero(np.abs(np.linalg.det(matrices[:, :3, :3])) <= 1e-12 * volumes):
            shape = shapes[index]
            shapes[index] = Shape.of((shape.vertices + shape.middle) @ matrices[index, :3, :3].T, shape.triangles)
            matrices[index, :3, :3] = np.eye(3)
        numbers: dict[Shape, int] = {}
        shape_of = np.array([numbers.setdefault(shape, len(numbers)) for shape in shapes], dtype=int)
        middles = np.array([shape.middle for shape in numbers]).reshape(-1, 3)[shape_of]
        matrices[:, :3, 3] += np.einsum("nij,nj->ni", matrices[:, :3, :3], middles)
        caster = Caster(Geometry(list(numbers), shape_of, matrices))
        blocks, shows, is_marker, is_result = flags.T
        return Snapshot(self._entries, origins, caster, blocks, shows, is_marker, is_result, self._doubts.warnings())
