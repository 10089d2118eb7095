"""What a menu lists, or a warning offers."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from bpy.types import UILayout

from ..core.calibration.marks.kind import MarkKind
from ..scene.photos.choosing import active_match

SEPARATOR = None


class Preset(NamedTuple):
    """An operator with some of its properties set."""

    name: str
    text: str
    properties: Mapping[str, object]


class PhotoSetting(NamedTuple):
    """Of the scene camera's photo: a switch, or one choice of several."""

    name: str
    text: str
    choice: str | None = None


Entry: TypeAlias = str | Preset | PhotoSetting | None  # operators go by their names, without "sightline."


def adding(kind: MarkKind) -> Preset:
    return Preset("add_mark", kind.menu_text, {"kind": kind.identifier})


def draw_entries(layout: UILayout, entries: Iterable[Entry]) -> None:
    for entry in entries:
        if isinstance(entry, str):
            layout.operator(f"sightline.{entry}")
        elif isinstance(entry, Preset):
            button = layout.operator(f"sightline.{entry.name}", text=entry.text)
            for name, value in entry.properties.items():
                setattr(button, name, value)
        elif isinstance(entry, PhotoSetting):
            _draw_setting(layout, entry)
        else:
            layout.separator()


def _draw_setting(layout: UILayout, setting: PhotoSetting) -> None:
    match = active_match()
    if match is None:
        return
    if setting.choice is None:
        layout.prop(match.record, setting.name, text=setting.text)
    else:
        layout.prop_enum(match.record, setting.name, setting.choice, text=setting.text)
