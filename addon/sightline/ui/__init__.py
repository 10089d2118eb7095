"""Operators, tools, panels, menus and overlays, in one package for each section of the sidebar.

Such a package lists its `CLASSES` and `PAINTERS`, and builds on the modules here:

- operators on `operating`, with `interaction` for the mouse and for long work, and `files` for the file browser;
- panels on `sidebar`, `entries`, `lists` and `units`;
- the 3D View on `viewport`, `overlay`, `drawing` and `handles`, with `follower` to keep up with the scene;
- all of them on `context`, for typed access to Blender's context.
"""

import atexit

import bpy

from ..scene import lifetime
from . import coverage, datasets, footage, ground, guards, interaction, markers, menus, overlay, photo, sight, together
from .newer_data import SIGHTLINE_PT_newer_data
from .site import SIGHTLINE_PT_site

# In the order of their panels in the sidebar.
_FEATURES = (photo, together, footage, ground, markers, sight, guards, datasets, coverage)
CLASSES = (
    SIGHTLINE_PT_newer_data,
    *(cls for feature in _FEATURES for cls in feature.CLASSES),
    SIGHTLINE_PT_site,
    *menus.CLASSES,
)
# Modules with a `register` of their own, for handlers, tools and menu entries.
_SERVICES = (
    interaction,
    photo.deleting,
    footage.timeline,
    ground.tool,
    markers.overlay,
    sight.listing,
    sight.results,
    sight.live,
    guards.areas,
    coverage.freshness,
    coverage.following,
    menus,
)


def register() -> None:
    lifetime.register()
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    for service in _SERVICES:
        service.register()
    overlay.register([painter for feature in _FEATURES for painter in feature.PAINTERS])
    atexit.register(unregister)  # the bpy wheel hangs or crashes on classes left registered


def unregister() -> None:
    atexit.unregister(unregister)
    overlay.unregister()
    for service in reversed(_SERVICES):
        service.unregister()
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
    lifetime.unregister()
