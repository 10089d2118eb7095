"""What a scene's dataset holds, and where it goes."""

from typing import Any, Literal

from bpy.app import version
from bpy.types import Collection, PropertyGroup

from ...formats.datasets.frames import DEFAULT_MIN_PIXELS
from . import properties as props
from .observer import SEE_THROUGH

# From 4.5 on, Blender shows a path that starts with // in red unless it is told that it will do.
_FOLDER_OPTIONS: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"} if version >= (4, 5) else set()


class DatasetClass(props.Declares, PropertyGroup):
    collection: Collection | None = props.Pointer(
        name="Class", description="A collection whose objects are labeled with its name", type=Collection
    )


class DatasetSettings(props.Declares, PropertyGroup):
    classes: props.Items[DatasetClass] = props.Collection(type=DatasetClass)
    active_class: int = props.Int(name="Class", min=0, options=set())
    folder: str = props.String(
        name="Folder", description="Where to save it", subtype="DIR_PATH", options=_FOLDER_OPTIONS
    )
    format: Literal["COCO", "YOLO"] = props.Enum(
        name="Format", items=(("COCO", "COCO", "Boxes and masks", 0), ("YOLO", "YOLO", "Boxes", 1)), options=set()
    )
    render: bool = props.Bool(name="Renders", description="Render each frame too", default=True, options=set())
    index: bool = props.Bool(name="Index Images", description="Save each pixel's label as a PNG", options=set())
    depth: bool = props.Bool(name="Depth Images", description="Save each pixel's depth as an EXR", options=set())
    cameras: bool = props.Bool(name="Cameras", description="Save each frame's camera matrices", options=set())
    see_through: bool = props.Bool(name="See Through", description=SEE_THROUGH, default=True, options=set())
    min_pixels: int = props.Int(
        name="Min Pixels",
        description="What shows in fewer pixels gets no label",
        default=DEFAULT_MIN_PIXELS,
        min=1,
        subtype="PIXEL",
        options=set(),
    )
