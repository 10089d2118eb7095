"""Keeps the objects and the material that were made for a match in step when its camera is edited by hand.

Answers need none of this, since they are derived when asked for.
"""

import contextlib
import itertools

import bpy
from bpy.types import Depsgraph, Object, Scene

from ...core.jobs.errors import SightlineError
from ..handlers import Handlers
from ..markers.hand_edits import catch_up_markers
from ..objects import is_editable
from .followers import catch_up
from .match import Match
from .projection import update_projection

# A camera move can update a hundred thousand markers. A match past this many catches up when it is next used.
_MOST_UPDATES = 500


def _follow_edits(scene: Scene, depsgraph: Depsgraph) -> None:
    # This spares most files the search. A camera from fSpy's JSON has no image.
    may_have_matches = bpy.data.images or Match.of(scene.camera)
    if depsgraph.mode == "RENDER" or not may_have_matches:
        return
    updated = [update.id.original for update in itertools.islice(depsgraph.updates, _MOST_UPDATES) if update.id]
    cameras = {data for data in updated if isinstance(data, Object)}
    if len(updated) == _MOST_UPDATES and scene.camera is not None:
        cameras.add(scene.camera)
    for match in filter(None, map(Match.solved, cameras)):
        if is_editable(match.object):
            with contextlib.suppress(SightlineError):  # it is no longer a camera that can be read
                _follow(match)


def _follow(match: Match) -> None:
    anchor = match.record.anchor
    was_mirrored = anchor is not None and anchor.matrix_world.is_negative
    catch_up(match)
    if anchor is not None and anchor.matrix_world.is_negative != was_mirrored:
        catch_up_markers()  # Blender tells no handler of what a handler has changed
    update_projection(match)


HANDLERS = Handlers(depsgraph_update_post=_follow_edits)
