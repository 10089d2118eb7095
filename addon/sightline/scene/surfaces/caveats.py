"""Warnings about the objects that an answer cannot account for."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from bpy.types import FluidModifier, Modifier, Object, ParticleSettings, ParticleSystemModifier

from ...core.jobs.notices import Code, Notice

_MOST_NAMED = 5
# What users call the kinds of object that render, but have no triangles.
_NOT_SURFACES = {
    "CURVES": "Hair",
    "VOLUME": "Volumes",
    "POINTCLOUD": "Point clouds",
    "GPENCIL": "Drawings",
    "GREASEPENCIL": "Drawings",
}
# For each kind of modifier that has them, its viewport's and its render's resolution.
_RESOLUTIONS = {
    "SUBSURF": ("levels", "render_levels"),
    "MULTIRES": ("levels", "render_levels"),
    "SCREW": ("steps", "render_steps"),
    "OCEAN": ("viewport_resolution", "resolution"),
}


class Cause(NamedTuple):
    code: Code
    text: str

    def notice(self, names: Iterable[str]) -> Notice:
        objects = list(names)
        return Notice(f"{self.text}: {some_of(objects)}", self.code, objects)


DISABLED_IN_VIEWPORTS = Cause(
    Code.DISABLED_IN_VIEWPORTS, "Disabled in viewports but not in renders, so left out (enable them in viewports)"
)
HIDDEN_INSTANCES = Cause(Code.HIDDEN_INSTANCES, "Hidden in the viewport, so their instances are left out (unhide them)")
DIFFERS_IN_RENDER = Cause(
    Code.DIFFERS_IN_RENDER,
    "Set differently for render, and taken as in the viewport (match the modifier or particle settings)",
)
TARGET_NOT_RENDERED = Cause(Code.TARGET_NOT_RENDERED, "Targets with no surface that renders were left out")


def some_of(names: list[str]) -> str:
    named = ", ".join(names[:_MOST_NAMED])
    if len(names) <= _MOST_NAMED:
        return named
    return f"{named} and {len(names) - _MOST_NAMED} more"


class Caveats:
    """Collects objects by cause, for one warning each."""

    def __init__(self) -> None:
        self._names: defaultdict[Cause, list[str]] = defaultdict(list)

    def add(self, cause: Cause, obj: Object) -> None:
        self._names[cause].append(obj.name)

    def add_if_not_surface(self, kind: str, obj: Object) -> None:
        """`kind` is the type of object that `obj` is, or makes."""
        if kind in _NOT_SURFACES:
            text = f"{_NOT_SURFACES[kind]} are not surfaces, and neither show nor block"
            self.add(Cause(Code.NOT_A_SURFACE, text), obj)

    def check_modifiers(self, obj: Object) -> None:
        for modifier in obj.modifiers:
            if _differs_in_render(modifier):
                self.add(DIFFERS_IN_RENDER, obj)
            elif isinstance(modifier, ParticleSystemModifier) and modifier.show_render:
                system: Any = modifier.particle_system  # the stubs allow None for it and for its settings
                self._check_particles(obj, system.settings)
            elif isinstance(modifier, FluidModifier) and _is_gas_domain(modifier):
                self.add_if_not_surface("VOLUME", obj)

    def _check_particles(self, obj: Object, particles: ParticleSettings) -> None:
        if particles.render_type == "PATH":
            self.add_if_not_surface("CURVES", obj)
        elif particles.render_type in ("OBJECT", "COLLECTION") and not _all_are_displayed(particles):
            self.add(DIFFERS_IN_RENDER, obj)

    def warnings(self) -> tuple[Notice, ...]:
        return tuple(cause.notice(dict.fromkeys(names)) for cause, names in self._names.items())


def _differs_in_render(modifier: Modifier) -> bool:
    if modifier.show_viewport != modifier.show_render:
        return True
    if not modifier.show_render or modifier.type not in _RESOLUTIONS:
        return False
    in_viewport, in_render = _RESOLUTIONS[modifier.type]
    return bool(getattr(modifier, in_viewport) != getattr(modifier, in_render))


def _is_gas_domain(modifier: FluidModifier) -> bool:
    domain = modifier.domain_settings
    return modifier.fluid_type == "DOMAIN" and domain is not None and domain.domain_type == "GAS"


def _all_are_displayed(particles: ParticleSettings) -> bool:
    has_same_children = particles.child_type == "NONE" or particles.child_percent == particles.rendered_child_count
    return particles.display_method == "RENDER" and particles.display_percentage == 100 and has_same_children
