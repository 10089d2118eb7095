"""Warnings about the objects that an answer cannot account for."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import bpy
from bpy.types import FluidModifier, Material, Object, ParticleSystemModifier, Scene

from ...core.jobs.notices import Code, Notice, some_of
from ..objects import current_scene

# What users call the kinds of object that render, but have no triangles.
_NOT_SURFACES = {
    "CURVES": "Hair",
    "VOLUME": "Volumes",
    "POINTCLOUD": "Point clouds",
    "GPENCIL": "Drawings",
    "GREASEPENCIL": "Drawings",
}


class Cause(NamedTuple):
    code: Code
    text: str

    def notice(self, names: Iterable[str]) -> Notice:
        objects = list(names)
        return Notice(f"{self.text}: {some_of(objects)}", self.code, objects)


_DISPLACED = Cause(
    Code.DIFFERS_IN_RENDER, "Displaced by a material, and taken without that (use a Displace modifier instead)"
)
# `render_graph` must read rigid bodies through a background scene, whose metaballs Blender does not build.
METABALL_LEFT_OUT = Cause(
    Code.DIFFERS_IN_RENDER, "Instanced metaballs are left out in a scene with rigid bodies (convert them to meshes)"
)
_RESET_BY_RENDER = Cause(
    Code.DIFFERS_IN_RENDER, "A render of this frame resets rigid bodies that are not baked (bake their cache)"
)
SAME_SURFACE = Cause(
    Code.SAME_SURFACE, "These have the same surface, so each counts as seen, though a render shows one"
)
TARGET_NOT_RENDERED = Cause(Code.TARGET_NOT_RENDERED, "Targets with no surface that renders were left out")


class Caveats:
    """Collects objects by cause, for one warning each."""

    def __init__(self) -> None:
        self._names: defaultdict[Cause, list[str]] = defaultdict(list)
        self._displacing = set(filter(_displaces, bpy.data.materials))
        self._resets_bodies = _resets_rigid_bodies(current_scene())

    def add(self, cause: Cause, obj: Object) -> None:
        self._names[cause].append(obj.name)

    def add_if_not_surface(self, kind: str, obj: Object) -> None:
        """`kind` is the type of object that `obj` is, or makes."""
        if kind in _NOT_SURFACES:
            text = f"{_NOT_SURFACES[kind]} are not surfaces, and neither show nor block"
            self.add(Cause(Code.NOT_A_SURFACE, text), obj)

    def check(self, obj: Object, evaluated: Object) -> None:
        """For what the render engine makes itself, and so is in no depsgraph."""
        for modifier in obj.modifiers[:]:  # a slice is quicker than Blender's iterator
            if isinstance(modifier, ParticleSystemModifier) and modifier.show_render:
                system: Any = modifier.particle_system  # the stubs allow None for it and for its settings
                if system.settings.render_type == "PATH":
                    self.add_if_not_surface("CURVES", obj)
            elif isinstance(modifier, FluidModifier) and _is_gas_domain(modifier):
                self.add_if_not_surface("VOLUME", obj)
        if self._resets_bodies and obj.rigid_body is not None and obj.rigid_body.type == "ACTIVE":
            self.add(_RESET_BY_RENDER, obj)
        if self._displacing and any(
            slot.material.original in self._displacing for slot in evaluated.material_slots if slot.material
        ):
            self.add(_DISPLACED, obj)

    def warnings(self) -> tuple[Notice, ...]:
        return tuple(cause.notice(dict.fromkeys(names)) for cause, names in self._names.items())


def _displaces(material: Material) -> bool:
    if material.displacement_method == "BUMP" or material.node_tree is None:
        return False
    output = material.node_tree.get_output_node("CYCLES")
    return output is not None and output.inputs["Displacement"].is_linked


def _resets_rigid_bodies(scene: Scene) -> bool:
    cache = None if scene.rigidbody_world is None else scene.rigidbody_world.point_cache
    return cache is not None and not cache.is_baked and scene.frame_current_final == cache.frame_start + 1


def _is_gas_domain(modifier: FluidModifier) -> bool:
    domain = modifier.domain_settings
    return modifier.fluid_type == "DOMAIN" and domain is not None and domain.domain_type == "GAS"
