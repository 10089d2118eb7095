"""Keeps a marker's size right after edits by hand.

Parenting, Duplicate, Set Origin, Apply and Append change the space that a marker's location is given in. The marker
then gets the rig for that space. Its own location, rotation and keyframes are never touched.
"""

import itertools

import bpy
from bpy.types import Depsgraph, Mesh, Object, Scene

from ...core.jobs.errors import SightlineError
from .. import settings
from ..handlers import Handlers
from ..objects import current_scene, if_in_scene, is_editable
from ..settings.changes import silently
from ..settings.roles import MARKER_ROLES
from .ground_rig import serves
from .listing import is_set, marker_objects
from .rigs import view_rig
from .sets.letters import needs_spelling, spell_labels
from .sets.nodes import modifier_of
from .sets.points import LABEL, mesh_of, read_column
from .sets.styling import rig_set
from .sets.texts import adopt_texts
from .sizing import is_mirrored
from .styling import rig_marker
from .view_rig import is_current

# A camera move updates every marker. An edit that adds or parents nothing bears on a few, or on all of one ground's.
_UPDATES_SAMPLED = 100


def _follow_edits(scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.mode == "RENDER" or scene != bpy.context.scene:
        return
    most = None if depsgraph.id_type_updated("SCENE") else _UPDATES_SAMPLED
    updated = [update.id for update in itertools.islice(depsgraph.updates, most)]
    objects = (data.original for data in updated if isinstance(data, Object))
    markers = [obj for obj in objects if isinstance(obj, Object) and settings.role(obj) in MARKER_ROLES]
    if meshes := {data.original for data in updated if isinstance(data, Mesh)}:
        for obj in filter(is_set, markers):
            if obj.data in meshes:
                _catch_up_labels(obj)
    if any(_is_behind(marker) and if_in_scene(marker) for marker in markers):
        catch_up_markers()


@silently()
def catch_up_markers() -> None:
    for marker in filter(_is_behind, marker_objects()):
        view_rig()  # which tells the sidebar and the overlay that the scene has markers, if only linked ones
        if not is_editable(marker):
            continue
        if _is_upside_down(marker):
            marker.delta_scale.x *= -1
        if not _has_right_rig(marker):
            settings.marker(marker).ground = marker.parent
            if not is_set(marker):
                rig_marker(marker, may_delete=False)
            elif modifier := modifier_of(marker):
                rig_set(marker, modifier, may_delete=False)


def _catch_up_labels(obj: Object) -> None:
    """After its points were joined with another set's, or duplicated."""
    mesh = mesh_of(obj)
    modifier = modifier_of(obj)
    if modifier is None or mesh.is_editmode or not is_editable(obj) or not is_editable(mesh):
        return
    adopt_texts(mesh, read_column(mesh, LABEL))
    if needs_spelling(obj, modifier):
        try:
            spell_labels(obj, modifier, may_delete=False)
        except SightlineError as error:
            settings.marker(obj).problem = str(error)


def _is_upside_down(marker: Object) -> bool:
    """A set's nodes turn its models in the world, whatever its own axes are."""
    return not is_set(marker) and is_mirrored(marker)


def _is_behind(marker: Object) -> bool:
    if not is_editable(current_scene()):
        return False
    view = settings.scene().view_rig
    if view is None or not is_current(view):
        return True
    return is_editable(marker) and (_is_upside_down(marker) or not _has_right_rig(marker))


def _has_right_rig(marker: Object) -> bool:
    rig = settings.marker(marker).rig
    return rig is not None and rig.parent == settings.scene().view_rig and serves(rig, marker)


def _catch_up_all_scenes(*_: object) -> None:
    """Objects that are disabled in viewports get no updates, and neither does a new copy of a scene. Both render."""
    for scene in bpy.data.scenes:
        with bpy.context.temp_override(scene=scene):
            catch_up_markers()
            for obj in filter(is_set, marker_objects()):
                _catch_up_labels(obj)


HANDLERS = Handlers(depsgraph_update_post=_follow_edits, save_pre=_catch_up_all_scenes)
