"""Finds the empties that only gather several things, as imported files have them, and would make one label of all."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...core.jobs.notices import Code, Notice
from ...core.numerics.arrays import length
from ..sight.visibility import Observation
from ..surfaces.caveats import Cause
from ..surfaces.snapshot import Snapshot

_GATHERS = Cause(
    Code.SEVERAL_IN_ONE,
    "One label holds things that stand apart (if they are several, take their parent out of the class)",
)
# As shares of the largest child's size: parts may leave this gap to it, and another thing is at least this large.
_GAP = 0.05
_PEER = 0.5


def gathering_warnings(observation: Observation, labeled: Sequence[int]) -> tuple[Notice, ...]:
    """`labeled` are places among the targets."""
    chosen = observation.chosen
    targets = chosen.targets
    names = []
    for index in labeled:
        head = chosen.heads[index]
        if head.instancer is None and head.object.type == "EMPTY" and head.object.instance_type == "NONE":
            parts = targets.parts_of(targets.leaders[index])
            if _stand_apart(observation.outlook.surfaces, parts, head.object):
                names.append(head.object.name)
    return (_GATHERS.notice(names),) if names else ()


def _stand_apart(surfaces: Snapshot, parts: list[int], head: Object) -> bool:
    """Whether its largest child, with that one's own children, touches no other, and has a peer."""
    lineages = [_lineage(surfaces.entries[part].placer, head) for part in parts]
    # An importer may put several empties above the one that branches.
    shared = sum(len(set(level)) == 1 for level in zip(*lineages))
    by_child: defaultdict[tuple[Object, ...], list[int]] = defaultdict(list)
    for part, lineage in zip(parts, lineages):
        by_child[tuple(lineage[shared : shared + 1])].append(part)
    if () in by_child:  # the one that branches has a surface itself
        return False
    low, high = np.swapaxes([surfaces.geometry.bounds(each) for each in by_child.values()], 0, 1)
    sizes = length(high - low)
    largest = sizes.argmax()
    gaps = np.maximum(low - high[largest], low[largest] - high).max(axis=1)
    # Both counts take in the largest itself.
    touching = np.count_nonzero(gaps <= _GAP * sizes.max())
    peers = np.count_nonzero(sizes >= _PEER * sizes.max())
    return bool(touching == 1 and peers > 1)


def _lineage(obj: Object, head: Object) -> list[Object]:
    """From the head down to it."""
    return [obj] if obj == head or obj.parent is None else [*_lineage(obj.parent, head), obj]
