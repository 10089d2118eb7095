"""Which of the scene's instances and objects an observer looks for."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import filterfalse
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...core.jobs.notices import Notice
from ...core.numerics.arrays import Array
from ...core.visibility.targets import Targets
from ..settings.roles import SURFACE_TYPES
from ..surfaces.caveats import TARGET_NOT_RENDERED
from ..surfaces.snapshot import Instance
from .grouping import Families, Head, grouped
from .outlook import Outlook


class Chosen(NamedTuple):
    targets: Targets
    heads: Sequence[Head | Instance]  # one for each of those
    origins: Array
    points: list[Instance]  # the empties and lights
    warnings: tuple[Notice, ...]


def is_only_a_point(obj: Object) -> bool:
    """An empty or a light, which is tested at its origin."""
    return obj.type not in SURFACE_TYPES and obj.instance_type == "NONE"


def choose(outlook: Outlook, observer: Object, kinds: Mapping[Object, Hashable] | None, *, group: bool) -> Chosen:
    """`kinds` holds the objects that were asked for; those of different kinds are never one group."""
    surfaces = outlook.surfaces
    is_own = outlook.is_own if kinds is None else surfaces.placed_by([observer])
    may_count = surfaces.shows & ~is_own & ~outlook.is_ignored
    heads: Sequence[Head | Instance]
    asked = [obj for obj in kinds or () if obj != observer and obj not in outlook.ignored]
    if group:
        families = Families(kinds)
        targets, heads, origins = grouped(surfaces, families, may_count, outlook.is_clear)
        asked = [obj for obj in asked if (head := families.head(obj)) and head.object == obj]
    else:
        targets = Targets.separate(may_count if kinds is None else may_count & surfaces.of(kinds))
        heads = [surfaces.entries[index] for index in targets.leaders.tolist()]
        origins = surfaces.origins[targets.leaders]

    parts = [surfaces.entries[index] for index in np.flatnonzero(targets.is_part).tolist()] if asked else []
    found = {obj for part in parts for obj in (part.object, part.placer)}
    if group:
        found = {head.object for head in map(families.head, found) if head}
    missing = [obj for obj in asked if obj not in found]
    points = dict.fromkeys(filter(is_only_a_point, missing))
    if group and points:  # the head of surfaces that do not render is no point either
        for head in filter(None, map(families.head, filterfalse(is_only_a_point, bpy.data.objects))):
            points.pop(head.object, None)
    unrendered = [obj.name for obj in missing if obj not in points]
    warnings = (TARGET_NOT_RENDERED.notice(unrendered),) if unrendered else ()
    return Chosen(targets, heads=heads, origins=origins, points=list(map(Instance, points)), warnings=warnings)
