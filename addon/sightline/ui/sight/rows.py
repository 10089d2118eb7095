"""The state that Blender's list widgets need. It lives on the window manager, so it is never saved."""

from typing import cast

from bpy.types import PropertyGroup

from ...scene.settings import properties as props
from ...scene.settings.changes import Topic, announce
from ..context import window_manager

STATE = "sightline"  # the window manager's property


class SightRow(PropertyGroup):
    """A list needs an item for each row. They stay blank, and the row's number finds its record."""


class SightState(props.Declares, PropertyGroup):
    rows: props.Items[SightRow] = props.Collection(type=SightRow)
    row: int = props.Int(
        name="Target", description="Click to select it", default=-1, update=announce(Topic.SIGHTING_ROW)
    )
    frame_rows: props.Items[SightRow] = props.Collection(type=SightRow)
    frame_row: int = props.Int(
        name="Target", description="Click to select it", default=-1, update=announce(Topic.FRAME_ROW)
    )
    guard_rows: props.Items[SightRow] = props.Collection(type=SightRow)
    guard_row: int = props.Int(
        name="Target", description="Click to select it", default=-1, update=announce(Topic.GUARD_ROW)
    )


def state() -> SightState:
    return cast(SightState, getattr(window_manager(), STATE))


def resize(rows: props.Items[SightRow], count: int) -> None:
    while len(rows) > count:
        rows.remove(len(rows) - 1)
    for _ in range(count - len(rows)):
        rows.add()
