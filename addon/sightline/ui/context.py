"""Members of Blender's context that its stubs mark as optional, for code that runs only where they exist."""

from typing import cast

import bpy
from bpy.types import (
    Area,
    Context,
    Header,
    Menu,
    Operator,
    Panel,
    Preferences,
    Region,
    RegionView3D,
    SpaceView3D,
    UILayout,
    Window,
    WindowManager,
    WorkSpace,
)


def preferences() -> Preferences:
    assert bpy.context.preferences is not None
    return bpy.context.preferences


def window_manager() -> WindowManager:
    """There is only one, and it is there also while a file loads and the context is empty."""
    return bpy.data.window_managers[0]


def window_of(context: Context) -> Window:
    assert context.window is not None
    return context.window


def workspace_of(context: Context) -> WorkSpace:
    assert context.workspace is not None
    return context.workspace


def area_of(context: Context) -> Area:
    assert context.area is not None
    return context.area


def region_of(context: Context) -> Region:
    assert context.region is not None
    return context.region


def space_of(context: Context) -> SpaceView3D:
    return cast(SpaceView3D, context.space_data)


def view_of(region: Region) -> RegionView3D:
    return cast(RegionView3D, region.data)


def layout_of(drawn: Header | Menu | Operator | Panel) -> UILayout:
    assert drawn.layout is not None
    return drawn.layout
