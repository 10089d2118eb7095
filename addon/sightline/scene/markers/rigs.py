"""The hidden objects that work out, once for all markers, how the scene's camera sees each ground.

A scene has one view rig, and under it one ground rig for each ground with markers on it. Saved markers read the
rigs' custom properties by name, and new markers read the rigs in saved files, so no name or meaning may change.
"""

import bpy
from bpy.types import Object, Scene

from .. import settings
from ..settings.changes import Topic, reacts_to
from .ground_rig import GROUND, new_ground_rig
from .view_rig import MARGIN, new_view_rig


def rig_for(ground: Object | None) -> Object:
    """The rig of a ground, or of the world floor. Rigs that the search finds unused are deleted."""
    entries = settings.scene().ground_rigs
    view = _view_rig()
    for index in reversed(range(len(entries))):
        rig = entries[index].rig
        if rig is None:
            entries.remove(index)
        elif rig.get(GROUND) == ground and rig.parent == view:
            return rig
        elif rig.users == 1:  # only this list holds it
            entries.remove(index)
            bpy.data.objects.remove(rig)
    rig = new_ground_rig(ground, view)
    entries.add().rig = rig
    return rig


def _view_rig() -> Object:
    stored = settings.scene()
    if stored.view_rig is None:
        stored.view_rig = new_view_rig(stored.marker_margin)
    return stored.view_rig


@reacts_to(Topic.MARKER_MARGIN)
def _copy_margin(scene: Scene) -> None:
    stored = settings.scene(scene)
    if stored.view_rig is not None:
        stored.view_rig[MARGIN] = stored.marker_margin
        stored.view_rig.update_tag()
