"""What a render would show, as told from the viewport's evaluation of the scene."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

SURFACE_TYPES = frozenset({"MESH", "CURVE", "SURFACE", "FONT", "META"})
_NOT_SURFACES = {
    "CURVES": "Hair",
    "VOLUME": "Volumes",
    "POINTCLOUD": "Point clouds",
    "GPENCIL": "Drawings",
    "GREASEPENCIL": "Drawings",
}
_RENDER_SETTINGS = {
    "SUBSURF": ("levels", "render_levels"),
    "MULTIRES": ("levels", "render_levels"),
    "SCREW": ("steps", "render_steps"),
    "OCEAN": ("viewport_resolution", "resolution"),
}
DISABLED = "Disabled in viewports but not in renders, so left out (enable them in viewports)"
HIDDEN_INSTANCES = "Hidden in the viewport, so their instances are left out (unhide them)"
_DIFFERENT = "Set differently for render, and taken as in the viewport (match the modifier or particle settings)"
_NAMED = 5


class Doubts:
    """Objects that the answer cannot account for, by cause."""

    def __init__(self) -> None:
        self._names: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def add(self, cause: str, obj: Any) -> None:
        self._names[cause][obj.name] = None

    def add_if_not_surface(self, kind: str, obj: Any) -> None:
        if kind in _NOT_SURFACES:
            self.add(f"{_NOT_SURFACES[kind]} are not surfaces, and neither show nor block", obj)

    def check_modifiers(self, obj: Any) -> None:
        for modifier in obj.modifiers:
            levels = [getattr(modifier, name) for name in _RENDER_SETTINGS.get(modifier.type, ())]
            if modifier.show_viewport != modifier.show_render or (modifier.show_render and len(set(levels)) > 1):
                self.add(_DIFFERENT, obj)
            elif modifier.type == "PARTICLE_SYSTEM" and modifier.show_render:
                self._check_particles(obj, modifier.particle_system.settings)
            elif modifier.type == "FLUID" and modifier.fluid_type == "DOMAIN":
                self.add_if_not_surface("VOLUME" if modifier.domain_settings.domain_type == "GAS" else "MESH", obj)

    def _check_particles(self, obj: Any, particles: Any) -> None:
        if particles.render_type == "PATH":
            self.add_if_not_surface("CURVES", obj)
        elif particles.render_type in ("OBJECT", "COLLECTION"):
            children_differ = (
                particles.child_type != "NONE" and particles.child_percent != particles.rendered_child_count
            )
            if particles.display_method != "RENDER" or particles.display_percentage < 100 or children_differ:
                self.add(_DIFFERENT, obj)

    def warnings(self) -> tuple[str, ...]:
        return tuple(f"{cause}: {some_of(names)}" for cause, names in self._names.items())


def some_of(names: Iterable[str]) -> str:
    listed = list(names)
    return ", ".join(listed[:_NAMED]) + (f" and {len(listed) - _NAMED} more" if len(listed) > _NAMED else "")


class RenderRules:
    def __init__(self, layer: Any, doubts: Doubts) -> None:
        self._layer, self._doubts = layer, doubts
        self.rendered: set[Any] = set()
        self._in_special_layers: set[Any] = set()
        self._members: dict[Any, set[Any]] = {}
        self._walk(layer.layer_collection, True)

    def _walk(self, layer_collection: Any, renders: bool) -> None:
        collection = layer_collection.collection
        renders = renders and not collection.hide_render
        if renders and not layer_collection.exclude:
            self.rendered.update(obj for obj in collection.objects if not obj.hide_render)
            if layer_collection.holdout or layer_collection.indirect_only:
                self._in_special_layers.update(collection.objects)
        for child in layer_collection.children:
            self._walk(child, renders)

    def meets_camera_rays(self, obj: Any) -> bool:
        is_indirect = obj in self._in_special_layers and obj.indirect_only_get(view_layer=self._layer)
        return obj in self.rendered and obj.visible_camera and not (is_indirect and not self.is_holdout(obj))

    def is_holdout(self, obj: Any) -> bool:
        return bool(obj.is_holdout or (obj in self._in_special_layers and obj.holdout_get(view_layer=self._layer)))

    def shows_itself(self, obj: Any, is_instancer: bool) -> bool:
        """The child of a vertex or face instancer renders only as its instances."""
        if obj.parent is not None and obj.parent.instance_type in ("VERTS", "FACES"):
            return False
        return obj.show_instancer_for_render or not (
            is_instancer and (obj.instance_type != "NONE" or obj.particle_systems)
        )

    def instance_renders(self, source: Any, instancer: Any) -> bool:
        if not source.visible_camera:
            return False
        if instancer.instance_type != "COLLECTION" or instancer.instance_collection is None:
            return True
        collection = instancer.instance_collection
        return source not in self._unrendered_members(collection)

    def _unrendered_members(self, collection: Any) -> set[Any]:
        if collection not in self._members:
            shown: set[Any] = set()
            unshown: set[Any] = set()
            self._sort_members(collection, True, True, shown, unshown)
            self._members[collection] = unshown - shown
        return self._members[collection]

    def _sort_members(
        self, collection: Any, renders: bool, is_enabled: bool, shown: set[Any], unshown: set[Any]
    ) -> None:
        renders, is_enabled = (renders and not collection.hide_render, is_enabled and not collection.hide_viewport)
        for obj in collection.objects:
            obj_renders, obj_is_enabled = (renders and not obj.hide_render, is_enabled and not obj.hide_viewport)
            (shown if obj_renders else unshown).add(obj)
            if obj_renders and not obj_is_enabled:
                self._doubts.add(DISABLED, obj)
            if obj.instance_type == "COLLECTION" and obj.instance_collection is not None:
                self._sort_members(obj.instance_collection, obj_renders, obj_is_enabled, shown, unshown)
        for child in collection.children:
            self._sort_members(child, renders, is_enabled, shown, unshown)
