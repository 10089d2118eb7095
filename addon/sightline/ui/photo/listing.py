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
            layout.operator(
                "sightline.use_photo", text=obj.name, icon="IMAGE_DATA", translate=False
            ).camera = obj.name


class SIGHTLINE_UL_marks(bpy.types.UIList):
    def draw_item(
        self, context: Any, layout: Any, photo: Any, mark: Any, icon: Any, active: Any, name: Any, index: Any
    ) -> None:  # type: ignore[override]
        number = sum(other.kind == mark.kind for other in photo.marks[: index + 1])
        split = layout.split(factor=0.65)
        split.label(text=mark_name(mark.kind, number), icon=_ICONS.get(mark.kind, "IPO_LINEAR"))
        right = split.row()
        right.alignment = "RIGHT"
        if photo.is_solved and not photo.problem and mark.kind != "LENGTH":
            right.label(text=f"{mark.error:.1f} px")


class SIGHTLINE_UL_measurements(bpy.types.UIList):
    def draw_item(
        self, context: Any, layout: Any, photo: Any, kept: Any, icon: Any, active: Any, name: Any, index: Any
    ) -> None:  # type: ignore[override]
        split = layout.split(factor=0.36)
        split.prop(kept, "name", text="", emboss=False)
        split.label(text=measurement_text(kept))


CLASSES = (SIGHTLINE_MT_photos, SIGHTLINE_UL_marks, SIGHTLINE_UL_measurements)
