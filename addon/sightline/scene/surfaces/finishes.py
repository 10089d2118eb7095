"""The materials of an instance that may be seen through, and what they read of its mesh."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Material, Mesh, Object, ViewLayer

from ...core.jobs.notices import Code
from ...core.numerics.arrays import Array
from ...core.rays.opacity import Attribute, attributes_in
from ..materials.node_paths import UnreadableError
from ..materials.shaders import CLEAR, OPAQUE, Opacity, read_opacity
from ..meshes import read_attribute, read_triangles, triangle_loops
from ..settings.opacity import forced_opacity
from .caveats import Cause, Caveats
from .shapes import finite_triangles


@dataclass(frozen=True, eq=False)
class Finish:
    opacities: tuple[Opacity, ...]  # of the materials that its faces use
    opacity_of: Array  # an index into those for each triangle of its shape, or one for all
    attributes: dict[Attribute, Array]  # each as (triangles, 3)

    @cached_property
    def digest(self) -> bytes:
        """Of what was read of the mesh."""
        content = hashlib.sha1(self.opacity_of.data, usedforsecurity=False)
        for values in self.attributes.values():
            content.update(values.data)
        return content.digest()


_SOLID = Opacity(OPAQUE)
_SHARES_MATERIALS = Cause(
    Code.DIFFERS_IN_RENDER,
    "These instance one mesh with other materials, of which Cycles may show one for all (link them to the data)",
)
_FORCED_CLEAR = Finish((Opacity(CLEAR),), np.zeros(1, dtype=int), {})


class FinishReader:
    def __init__(self, graph: Depsgraph, layer: ViewLayer, caveats: Caveats) -> None:
        self._caveats = caveats
        self._override = layer.material_override
        opacities = {each: read_opacity(each.evaluated_get(graph)) for each in bpy.data.materials}
        self._opacities: dict[Material | None, Opacity] = {each: found for each, found in opacities.items() if found}
        self._by_mesh: dict[tuple[int, tuple[Material | None, ...]], Finish | None] = {}
        self._first_users: dict[int, tuple[Object, list[Opacity]]] = {}  # of the meshes that objects make

    def read(self, obj: Object, instancer: Object | None, evaluated: Object) -> Finish | None:
        """None for one that is plainly opaque."""
        forced = forced_opacity(obj)
        if forced is None and instancer is not None:
            forced = forced_opacity(instancer)
        if forced is not None:
            return _FORCED_CLEAR if forced == CLEAR else None
        if not self._opacities:
            return None
        materials: tuple[Any, ...] = (self._override,)
        if self._override is None:
            materials = tuple(slot.material and slot.material.original for slot in evaluated.material_slots[:])
        assert evaluated.data is not None
        key = (evaluated.data.as_pointer(), materials)
        if key not in self._by_mesh:
            by_slot = [self._opacities.get(each, _SOLID) for each in materials] or [_SOLID]
            is_solid = all(opacity is _SOLID for opacity in by_slot)
            self._by_mesh[key] = None if is_solid else _read_finish(evaluated, by_slot)
            if obj.type != "MESH" or any(modifier.type == "NODES" for modifier in obj.modifiers):
                self._check_sharing(key[0], obj, [] if is_solid else by_slot)
        return self._by_mesh[key]

    def _check_sharing(self, mesh_address: int, obj: Object, by_slot: list[Opacity]) -> None:
        """Cycles gives all copies of a mesh that a curve or Geometry Nodes made the materials of one of them."""
        first, its_slots = self._first_users.setdefault(mesh_address, (obj, by_slot))
        if its_slots != by_slot:
            self._caveats.add(_SHARES_MATERIALS, first)
            self._caveats.add(_SHARES_MATERIALS, obj)


def _read_finish(evaluated: Object, by_slot: list[Opacity]) -> Finish | None:
    mesh = evaluated.data
    if isinstance(mesh, Mesh) and not mesh.is_editmode:
        return _finish_of_mesh(mesh, by_slot)
    try:
        return _finish_of_mesh(evaluated.to_mesh(), by_slot)
    finally:
        evaluated.to_mesh_clear()


def _finish_of_mesh(mesh: Any, by_slot: list[Opacity]) -> Finish | None:
    vertices, triangles = read_triangles(mesh)
    is_kept = finite_triangles(vertices, triangles)
    slots = np.zeros(len(triangles), dtype=np.int32)
    if len(by_slot) > 1 and "material_index" in mesh.attributes:
        mesh.loop_triangle_polygons.foreach_get("value", slots)
        slots = read_attribute(mesh, "material_index", np.int32)[slots].clip(0, len(by_slot) - 1)
    used, opacity_of = np.unique(slots[is_kept], return_inverse=True)
    opacities = [by_slot[slot] for slot in used.tolist()]
    if all(opacity is _SOLID for opacity in opacities):
        return None

    attributes: dict[Attribute, Array] = {}
    for index, opacity in enumerate(opacities):
        try:
            for term in attributes_in(opacity.formula):
                if term not in attributes:
                    attributes[term] = _corner_values(mesh, term, triangles)[is_kept]
        except UnreadableError as error:
            opacities[index] = Opacity(OPAQUE, opacity.material, str(error))
    return Finish(tuple(opacities), opacity_of, attributes)


def _corner_values(mesh: Any, attribute: Attribute, triangles: Array) -> Array:
    if attribute.kind == "UV":
        name = attribute.name or next((layer.name for layer in mesh.uv_layers if layer.active_render), "")
    else:
        name = attribute.name or mesh.attributes.default_color_name
    stored = mesh.attributes.get(name) if name else None
    if stored is None and attribute.kind == "UV":
        return np.zeros(triangles.shape, dtype=np.float32)  # as Cycles has it
    if stored is None or stored.data_type not in _FIELDS or stored.domain not in ("POINT", "CORNER"):
        raise UnreadableError(f'its attribute "{name or "Color"}", which the mesh lacks')
    field, width = _FIELDS[stored.data_type]
    values = read_attribute(mesh, name, np.float32, field=field, width=width)[:, min(attribute.component, width - 1)]
    return np.asarray(values[triangles if stored.domain == "POINT" else triangle_loops(mesh)])


_FIELDS = {
    "FLOAT2": ("vector", 2),
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
}
