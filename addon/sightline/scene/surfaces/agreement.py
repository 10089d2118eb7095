"""Whether the viewport's depsgraph is known to hold just what a render's would, so that no render need be asked.

It lists what is known to be alike. Anything else counts as different, which costs time and never truth.
"""

import bpy
import numpy as np
from bpy.types import ID, Collection, Curve, Depsgraph, FCurve, LayerCollection, Modifier, Object

from .. import settings
from ..keyframes import curves_of
from ..markers.sets.nodes import draws_markers
from ..objects import current_scene, view_layer
from ..settings.roles import MARKER_ROLES, SURFACE_TYPES
from .render_graph import rendered_layer
from .snapshot import SHAPELESS_TYPES

# They have no setting for renders, and no cache.
_PLAIN_MODIFIERS = frozenset(
    "ARMATURE ARRAY BEVEL BOOLEAN CAST CURVE DECIMATE DISPLACE EDGE_SPLIT HOOK LATTICE MASK MIRROR SHRINKWRAP "  # noqa: SIM905
    "SIMPLE_DEFORM SMOOTH SOLIDIFY TRIANGULATE UV_PROJECT WAVE WEIGHTED_NORMAL WELD WIREFRAME".split()
)


def viewport_agrees(graph: Depsgraph) -> bool:
    scene = current_scene()
    if scene.background_set or scene.rigidbody_world or scene.render.use_simplify or rendered_layer() != view_layer():
        return False
    # All of the file's, since an instancer or a modifier may draw on any.
    objects = bpy.data.objects[:]
    has_instancers = any(obj.instance_type != "NONE" for obj in objects)
    root = view_layer().layer_collection
    assert root is not None
    return (
        all(_is_switched_alike(collection, has_instancers) for collection in bpy.data.collections)
        and _none_is_hidden(root)
        and all(_is_alike(obj, has_instancers) for obj in objects)
        and all(_is_as_animated(data.original) for data in graph.ids if getattr(data, "animation_data", None))
    )


def _is_switched_alike(data: Object | Collection, has_instancers: bool) -> bool:
    """What is off for renders alone can be left out of the viewport's list, unless an instancer repeats it."""
    return data.hide_viewport == data.hide_render or (data.hide_render and not has_instancers)


def _none_is_hidden(layer_collection: LayerCollection) -> bool:
    return not layer_collection.hide_viewport and all(map(_none_is_hidden, layer_collection.children))


def _is_alike(obj: Object, has_instancers: bool) -> bool:
    # Each property is read once, since a town has thousands of objects.
    kind = obj.type
    is_instancer = has_instancers and obj.instance_type != "NONE"
    if kind in SHAPELESS_TYPES and not is_instancer:
        return True
    if not _is_switched_alike(obj, has_instancers) or obj.hide_get() or obj.mode not in ("OBJECT", "POSE"):
        return False
    if is_instancer and kind in SURFACE_TYPES and obj.show_instancer_for_viewport != obj.show_instancer_for_render:
        return False
    if kind == "META" or (kind != "MESH" and isinstance(obj.data, Curve) and _has_render_resolution(obj.data)):
        return False
    return all(map(_is_plain, obj.modifiers[:]))


def _is_plain(modifier: Modifier) -> bool:
    is_known = modifier.type in _PLAIN_MODIFIERS or draws_markers(modifier)
    return is_known and modifier.show_viewport == modifier.show_render


def _has_render_resolution(curve: Curve) -> bool:
    return bool(curve.render_resolution_u or curve.render_resolution_v)


def _is_as_animated(data: ID | None) -> bool:
    """A render drops edits that have not been keyed, and a driver may ask which graph it is in."""
    animation = getattr(data, "animation_data", None)
    if data is None or animation is None:
        return True
    if animation.nla_tracks or (animation.drivers and not _is_driven_by_sightline(data)):
        return False
    frame = current_scene().frame_current_final
    return all(_has_keyed_value(data, curve, frame) for curve in curves_of(animation))


def _is_driven_by_sightline(data: ID) -> bool:
    return isinstance(data, Object) and settings.role(data) in MARKER_ROLES


def _has_keyed_value(data: ID, curve: FCurve, frame: float) -> bool:
    try:
        values = np.ravel(np.array(data.path_resolve(curve.data_path), dtype=float))
    except (ValueError, TypeError):  # it keys an enum, or something that is gone
        return False
    value = values[curve.array_index % len(values)]
    return bool(value == np.float32(curve.evaluate(frame)))
