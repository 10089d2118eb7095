"""Which instances are one target: an object with its children, or one copy of a collection."""

from collections.abc import Hashable, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...core.numerics.arrays import Array
from ...core.visibility.targets import Targets
from ..settings.roles import SURFACE_TYPES
from ..surfaces.snapshot import Instance, Snapshot


class Head(NamedTuple):
    """What a group goes by."""

    object: Object
    instancer: Object | None
    name: str
    kind: Hashable


class Families:
    """Objects of a chosen kind, such as a class. A child that has none takes its parent's."""

    def __init__(self, kinds: Mapping[Object, Hashable] | None) -> None:
        """None chooses everything."""
        self._kinds = kinds
        self.head = cache(self._head)
        self._is_one_thing = cache(self._holds_one_thing)

    def _head(self, obj: Object) -> Head | None:
        """Its highest ancestor of its own kind, with none of another between them."""
        above = None if obj.parent is None else self.head(obj.parent)
        kind = True if self._kinds is None else self._kinds.get(obj)
        if kind is None or (above is not None and above.kind == kind):
            return above
        return Head(obj, None, obj.name_full, kind)

    def group_of(self, instance: Instance) -> Head | None:
        """None for one that is not chosen."""
        source = self.head(instance.object)
        instancer = instance.instancer
        if instancer is None:
            return source
        placer = self.head(instancer)
        chosen = source or placer
        if chosen is None:
            return None
        if instance.point_name:
            return Head(instance.object, instancer, instance.name, chosen.kind)
        path = instance.path
        if instance.object.type != "MESH":  # the last level is the mesh that a curve or a text instances
            path = path[:-1]
        if instancer.instance_type != "COLLECTION" or instancer.instance_collection is None:
            levels = 2 if _has_particles_alone(instancer) else 1  # particles are numbered within their system
            return _copy(chosen, instance, f"#{_number(path[:levels])}")
        if placer is not None and placer.kind == chosen.kind:
            return placer
        if self._is_one_thing(instancer, chosen.kind):
            return Head(instancer, None, instancer.name_full, chosen.kind)
        if len(path) > 1:  # a collection within the collection
            return _copy(chosen, instance, f"#{_number(path[:-1])}")
        return _copy(chosen, instance, f"/ {chosen.name}")

    def _holds_one_thing(self, instancer: Object, kind: Hashable) -> bool:
        """Whether all of its collection is of that kind, and instances no other."""
        assert instancer.instance_collection is not None
        members = instancer.instance_collection.all_objects
        heads = [self.head(obj) for obj in members if obj.type in SURFACE_TYPES]
        return all(obj.instance_type == "NONE" for obj in members) and all(each and each.kind == kind for each in heads)


def _has_particles_alone(obj: Object) -> bool:
    return bool(obj.particle_systems) and all(modifier.type != "NODES" for modifier in obj.modifiers)


def _number(path: list[int]) -> str:
    return ".".join(map(str, path))


def _copy(chosen: Head, instance: Instance, which: str) -> Head:
    return Head(instance.object, instance.instancer, f"{instance.placer.name_full} {which}", chosen.kind)


def grouped(
    surfaces: Snapshot, families: Families, may_count: Array, is_clear: Array
) -> tuple[Targets, list[Head], Array]:
    """The targets among the instances that may count, the head of each, and where that stands.

    A group's clear parts are left out, unless it has no others.
    """
    is_part = np.zeros(len(may_count), dtype=bool)
    leader_of = np.arange(len(may_count))
    leaders: dict[tuple[str, Hashable], int] = {}
    heads: dict[int, Head] = {}
    origins = surfaces.origins.copy()
    for index in [*np.flatnonzero(may_count & ~is_clear).tolist(), *np.flatnonzero(may_count & is_clear).tolist()]:
        head = families.group_of(surfaces.entries[index])
        if head is None:
            continue
        leader = leaders.setdefault((head.name, head.kind), index)
        if leader == index:
            heads[index] = head
            if head.instancer is None and surfaces.entries[index] != Instance(head.object):
                origins[index] = surfaces.place_of(head.object)
        if is_clear[leader] or not is_clear[index]:
            is_part[index] = True
            leader_of[index] = leader
    targets = Targets(is_part, leader_of)
    return targets, [heads[leader] for leader in targets.leaders.tolist()], origins[targets.leaders]
