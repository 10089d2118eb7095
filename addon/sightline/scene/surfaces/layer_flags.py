"""What a view layer's collections say of the objects in them."""

from bpy.types import LayerCollection, Object, ViewLayer


class LayerFlags:
    def __init__(self, layer: ViewLayer) -> None:
        self._layer = layer
        self.switched_on: set[Object] = set()  # for renders, by their own switch and on some path of collections
        # Blender searches the whole view layer for an object's holdout and indirect flags, so only these are asked.
        self._maybe_holdout_or_indirect: set[Object] = set()
        assert layer.layer_collection is not None
        self._add(layer.layer_collection, is_on=True, is_flagged=False)

    def _add(self, layer_collection: LayerCollection, *, is_on: bool, is_flagged: bool) -> None:
        collection = layer_collection.collection
        is_on = is_on and not collection.hide_render
        is_flagged = is_flagged or layer_collection.holdout or layer_collection.indirect_only
        # Unlike hiding, excluding a collection does not reach its children.
        if is_on and not layer_collection.exclude:
            self.switched_on.update(obj for obj in collection.objects if not obj.hide_render)
        if is_flagged:
            self._maybe_holdout_or_indirect.update(collection.objects)
        for child in layer_collection.children:
            self._add(child, is_on=is_on, is_flagged=is_flagged)

    def is_holdout(self, obj: Object) -> bool:
        return obj in self._maybe_holdout_or_indirect and obj.holdout_get(view_layer=self._layer)

    def is_indirect_only(self, obj: Object) -> bool:
        return obj in self._maybe_holdout_or_indirect and obj.indirect_only_get(view_layer=self._layer)
