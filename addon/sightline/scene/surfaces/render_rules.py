"""What a render would show, as told from the viewport's evaluation of the scene."""

from collections.abc import Iterator
from typing import NamedTuple

from bpy.types import Collection, LayerCollection, Object, ViewLayer

from .caveats import DISABLED_IN_VIEWPORTS, Caveats

SURFACE_TYPES = frozenset({"MESH", "CURVE", "SURFACE", "FONT", "META"})


class RenderRules:
    def __init__(self, layer: ViewLayer, caveats: Caveats) -> None:
        self._layer = layer
        self._caveats = caveats
        self.rendered: set[Object] = set()
        # Blender searches the whole view layer for an object's holdout and indirect flags, so only these are asked.
        self._maybe_holdout_or_indirect: set[Object] = set()
        self._unrendered_by_collection: dict[Collection, set[Object]] = {}
        assert layer.layer_collection is not None
        self._add_rendered(layer.layer_collection)

    def _add_rendered(self, layer_collection: LayerCollection) -> None:
        collection = layer_collection.collection
        if collection.hide_render:
            return
        # Unlike hiding, excluding a collection does not reach its children.
        if not layer_collection.exclude:
            self.rendered.update(obj for obj in collection.objects if not obj.hide_render)
            if layer_collection.holdout or layer_collection.indirect_only:
                self._maybe_holdout_or_indirect.update(collection.objects)
        for child in layer_collection.children:
            self._add_rendered(child)

    def meets_camera_rays(self, obj: Object) -> bool:
        if obj not in self.rendered or not obj.visible_camera:
            return False
        return not self._is_indirect_only(obj) or self.is_holdout(obj)

    def is_holdout(self, obj: Object) -> bool:
        return obj.is_holdout or (obj in self._maybe_holdout_or_indirect and obj.holdout_get(view_layer=self._layer))

    def _is_indirect_only(self, obj: Object) -> bool:
        return obj in self._maybe_holdout_or_indirect and obj.indirect_only_get(view_layer=self._layer)

    def shows_itself(self, obj: Object, is_instancer: bool) -> bool:
        """The child of a vertex or face instancer renders only as its instances."""
        if obj.parent is not None and obj.parent.instance_type in ("VERTS", "FACES"):
            return False
        # Show Instancer does not apply to an object whose instances come from geometry nodes.
        if is_instancer and (obj.instance_type != "NONE" or obj.particle_systems):
            return obj.show_instancer_for_render
        return True

    def instance_renders(self, source: Object, instancer: Object) -> bool:
        if not source.visible_camera:
            return False
        collection = _instanced_collection(instancer)
        return collection is None or source not in self._unrendered_members(collection)

    def _unrendered_members(self, collection: Collection) -> set[Object]:
        """Those that render by none of the paths that lead to them."""
        if collection not in self._unrendered_by_collection:
            members = list(_members(collection, renders=True, is_enabled=True))
            for member in members:
                if member.renders and not member.is_enabled:
                    self._caveats.add(DISABLED_IN_VIEWPORTS, member.object)
            rendered = {member.object for member in members if member.renders}
            self._unrendered_by_collection[collection] = {member.object for member in members} - rendered
        return self._unrendered_by_collection[collection]


class _Member(NamedTuple):
    """An object of an instanced collection, with the flags of everything on one path to it."""

    object: Object
    renders: bool
    is_enabled: bool  # in viewports


def _members(collection: Collection, *, renders: bool, is_enabled: bool) -> Iterator[_Member]:
    renders = renders and not collection.hide_render
    is_enabled = is_enabled and not collection.hide_viewport
    for obj in collection.objects:
        member = _Member(obj, renders=renders and not obj.hide_render, is_enabled=is_enabled and not obj.hide_viewport)
        yield member
        nested = _instanced_collection(obj)
        if nested is not None:
            yield from _members(nested, renders=member.renders, is_enabled=member.is_enabled)
    for child in collection.children:
        yield from _members(child, renders=renders, is_enabled=is_enabled)


def _instanced_collection(obj: Object) -> Collection | None:
    return obj.instance_collection if obj.instance_type == "COLLECTION" else None
