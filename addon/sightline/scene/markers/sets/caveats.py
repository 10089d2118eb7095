"""Says when a set is not drawn as its settings ask."""

import numpy as np
from bpy.types import Depsgraph, Object

from ....core.jobs.notices import Code, Notice
from ...objects import drawn_matrix
from ..caveats import camera_warnings, label_warnings
from .freshness import bake_warnings
from .letters import spelled_in
from .nodes import modifier_of
from .points import LABEL, mesh_of, read_column
from .styling import is_rigged
from .texts import count_lost

_FLAT = 1e-9  # its volume, as a share of its longest axis cubed


def set_warnings(obj: Object, graph: Depsgraph) -> tuple[Notice, ...]:
    """As last drawn."""
    name = obj.name
    modifier = modifier_of(obj)
    if modifier is None or not is_rigged(obj, modifier):
        text = f'"{name}" has lost the modifier or the drivers that draw its markers: choose its sizing again'
        return (Notice(text, Code.SIZE_NOT_KEPT, [name]),)
    warnings = list(camera_warnings([obj]))
    axes = drawn_matrix(obj)[:3, :3]
    if abs(np.linalg.det(axes)) <= _FLAT * np.abs(axes).max() ** 3:
        text = f'"{name}" or its ground has a scale of zero, which flattens its markers: give it a size'
        warnings.append(Notice(text, Code.SIZE_NOT_KEPT, [name]))
    mesh = mesh_of(obj)
    if not mesh.is_editmode and (lost := count_lost(mesh, read_column(mesh, LABEL))):
        text = f'{lost:,} label(s) of "{name}" were lost in a Join without Sightline: import those markers again'
        warnings.append(Notice(text, Code.LABEL_MISDRAWN, [name]))
    if spelled := spelled_in(modifier):
        warnings += label_warnings(spelled.texts, spelled.missing)
    return (*warnings, *bake_warnings(obj, graph))
