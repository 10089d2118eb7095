"""The hidden objects that work out, once for all markers, how the scene's camera sees each ground.

A scene has one view rig, and under it one ground rig for each way in which markers are parented. Saved markers read the
rigs' custom properties by name, and new markers read the rigs in saved files, so no name or meaning may change.
"""

import bpy
from bpy.types import Object, Scene

from .. import settings
from ..settings.changes import Topic, reacts_to
from .ground_rig import SPACE, new_ground_rig, serves
from .sizing import add_patterns
from .view_rig import MARGIN, drive_view_rig, is_current


def rig_for(marker: Object, *, may_delete: bool) -> Object:
    """The rig for the space that a marker's location is given in. Rigs that the search finds unused are deleted.

    An update's handler may not delete: the next handler would read a freed object from the list of changes.
    """
    entries = settings.scene().ground_rigs
    view = view_rig()
    for index in reversed(range(len(entries))):
        rig = entries[index].rig
        if rig is None:
            entries.remove(index)
        elif rig.parent == view and serves(rig, marker):
            return rig
        elif may_delete and rig.users == 1:  # only this list holds it
            entries.remove(index)
            bpy.data.batch_remove([rig, rig[SPACE]] if rig.get(SPACE) else [rig])
    rig = new_ground_rig(marker, view)
    entries.add().rig = rig
    return rig


def view_rig() -> Object:
    """One that an earlier release saved gets today's drivers."""
    stored = settings.scene()
    if stored.view_rig is None:
        stored.view_rig = bpy.data.objects.new(".Sightline View", None)
        stored.view_rig[MARGIN] = stored.marker_margin
    if not is_current(stored.view_rig):
        drive_view_rig(stored.view_rig)
        add_patterns(stored.view_rig)
    return stored.view_rig


@reacts_to(Topic.MARKER_MARGIN)
def _copy_margin(scene: Scene) -> None:
    stored = settings.scene(scene)
    if stored.view_rig is not None:
        stored.view_rig[MARGIN] = stored.marker_margin
        stored.view_rig.update_tag()
