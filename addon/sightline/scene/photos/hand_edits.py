"""Keeps the Blender data that was made from a match in step when its camera is edited by hand.

Answers need none of this, since they are derived when asked for. Nor does a move, which children follow by themselves.
"""

import contextlib
from collections.abc import Iterable

from bpy.types import Depsgraph, Object, Scene

from ...core.jobs.errors import SightlineError
from ..handlers import Handlers
from .followers import cancel_camera_scale
from .match import Match
from .projection import update_projection


def _maybe_edited(scene: Scene, depsgraph: Depsgraph) -> Iterable[Object | None]:
    if depsgraph.id_type_updated("CAMERA"):
        return scene.objects
    if depsgraph.id_type_updated("OBJECT") and depsgraph.view_layer is not None:
        # Objects move all the time, and a scene may hold very many, so only the likely cameras are looked at.
        return {scene.camera, depsgraph.view_layer.objects.active}
    return ()


def _follow_edits(scene: Scene, depsgraph: Depsgraph) -> None:
    for match in filter(None, map(Match.solved, _maybe_edited(scene, depsgraph))):
        with contextlib.suppress(SightlineError):  # it is read-only, or no longer a camera that can be read
            match.check_editable()
            cancel_camera_scale(match)
            update_projection(match)


HANDLERS = Handlers(depsgraph_update_post=_follow_edits)
