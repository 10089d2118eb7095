"""Every surface in the scene at one moment: one instance for each object, and for each copy that one places."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...core.jobs.notices import Notice
from ...core.numerics.arrays import Array
from ...core.rays.geometry import Geometry
from ..objects import world_matrix
from .caster import Caster
from .finishes import Finish

SHAPELESS_TYPES = frozenset({"CAMERA", "LIGHT", "EMPTY"})
UNUSED_LEVEL = 2**31 - 1  # fills a persistent id beyond the instance's depth of nesting


class Instance(NamedTuple):
    """An object itself, or one copy of it that an instancer places."""

    object: Object
    instancer: Object | None = None
    persistent_id: tuple[int, ...] = ()  # Blender's, from the innermost level out
    point_name: str = ""  # if it is a marker of a set

    @property
    def placer(self) -> Object:
        """The object in the scene that puts it there."""
        return self.instancer or self.object

    @property
    def path(self) -> list[int]:
        """Its number at each level of nesting, from the outermost in."""
        return [level for level in reversed(self.persistent_id) if level != UNUSED_LEVEL]

    @property
    def name(self) -> str:
        if self.instancer is None:
            return self.object.name_full
        if self.point_name:
            return self.point_name
        number = ".".join(map(str, self.path))
        return f"{self.instancer.name_full} / {self.object.name_full} #{number}"


@dataclass(frozen=True, eq=False)
class Snapshot:
    """`entries`, `origins` and the masks have one entry for each instance of the geometry."""

    entries: list[Instance]
    origins: Array
    caster: Caster
    blocks: Array  # meets camera rays in a render
    shows: Array  # and is no holdout
    is_marker: Array
    is_result: Array
    warnings: tuple[Notice, ...]
    finishes: dict[int, Finish]  # of the instances that may be seen through
    places: dict[Object, Array]  # of the objects that are no meshes

    @property
    def geometry(self) -> Geometry:
        return self.caster.geometry

    @property
    def is_solid(self) -> Array:
        """Blocks, and is part of the site rather than a marker on it."""
        return np.asarray(self.blocks & ~self.is_marker)

    @cached_property
    def placers(self) -> set[int]:
        """Their session ids."""
        return set(self._placer_uids.tolist())

    def of(self, objects: Iterable[Object]) -> Array:
        """The objects, their copies, and the copies that they place."""
        uids = [obj.session_uid for obj in objects]
        return np.asarray(np.isin(self._object_uids, uids) | np.isin(self._placer_uids, uids))

    def placed_by(self, objects: Iterable[Object]) -> Array:
        return np.isin(self._placer_uids, [obj.session_uid for obj in objects])

    def place_of(self, obj: Object) -> Array:
        return self.places[obj] if obj in self.places else world_matrix(obj)[:3, 3]

    def names(self, which: Array) -> list[str]:
        """Of the objects that a mask or a list of instances holds, each once."""
        indices = np.arange(len(self.entries))[which].tolist()
        return list(dict.fromkeys(self.entries[index].object.name for index in indices))

    @cached_property
    def _object_uids(self) -> Array:
        return np.array([instance.object.session_uid for instance in self.entries], dtype=int)

    @cached_property
    def _placer_uids(self) -> Array:
        return np.array([instance.placer.session_uid for instance in self.entries], dtype=int)
