"""The lists of a photo's marks and measurements, and the menu of photos."""

from typing import Any

import bpy

from ...scene import settings
from ...scene.photos.marks import mark_name
from .overlay import measurement_text

_ICONS = {"CORNER": "MESH_PLANE", "POINT": "EMPTY_AXIS", "LENGTH": "DRIVER_DISTANCE"}


def photo_cameras(context: Any) -> list[Any]:
    return [obj for obj in context.scene.objects if obj.type == "CAMERA" and settings.role(obj) == "PHOTO"]


class SIGHTLINE_MT_photos(bpy.types.Menu):
    """Choose which photo to look through"""

    bl_label = "Photos"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        for obj in photo_cameras(context):
            layout.operator("sightline.use_photo", text=obj.name, icon="IMAGE_DATA", translate=False).camera = obj.name


class SIGHTLINE_UL_marks(bpy.types.UIList):
    def draw_item(
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
        index: Any,
        flt_flag: Any,
    ) -> None:
        number = sum(other.kind == item.kind for other in data.marks[: index + 1])
        split = layout.split(factor=0.65)
        split.label(text=mark_name(item.kind, number), icon=_ICONS.get(item.kind, "IPO_LINEAR"))
        right = split.row()
        right.alignment = "RIGHT"
        if data.is_solved and not data.problem and item.kind != "LENGTH":
            right.label(text=f"{item.error:.1f} px")


class SIGHTLINE_UL_measurements(bpy.types.UIList):
    def draw_item(
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
        index: Any,
        flt_flag: Any,
    ) -> None:
        split = layout.split(factor=0.36)
        split.prop(item, "name", text="", emboss=False)
        split.label(text=measurement_text(item))


CLASSES = (SIGHTLINE_MT_photos, SIGHTLINE_UL_marks, SIGHTLINE_UL_measurements)
