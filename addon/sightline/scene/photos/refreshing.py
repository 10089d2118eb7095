"""Makes a match's backdrop again for a new lens, with all that shows it.

That takes seconds for a large photo, and one edit can change the lenses of a whole group. So a group's photos wait
until they are chosen, rendered or saved.
"""

import contextlib

from ...core.camera.lenses import Perspective
from ...core.jobs.errors import SightlineError
from ..handlers import Handlers
from ..objects import current_scene, is_editable, rendering_cameras
from ..rendering import has_render_job
from . import backdrop, redistortion
from .match import Match, scene_matches
from .projection import show_in_projection
from .shots import show_in_composite
from .source import stored_photo


def make_for(match: Match, lens: Perspective) -> bool:
    """The part that can be refused, and so comes before a new lens is stored. Returns whether it was needed."""
    if not backdrop.is_outdated(match, lens):
        return False
    if match.record.lens_map is not None:
        redistortion.check(lens, match.size)
    backdrop.show_backdrop(match, backdrop.make_backdrop(stored_photo(match), lens), lens)
    show_in_projection(match)
    return True


def show_new_lens(match: Match) -> None:
    """The rest, once it is stored."""
    if match.record.lens_map is not None:
        redistortion.set_redistortion(match, is_wanted=True)
    if current_scene().camera == match.object:
        show_in_composite(current_scene(), match)


def refresh_backdrop(match: Match, *, may_delete: bool = True) -> None:
    """For a photo of a group. One that is missing keeps its old backdrop, and says so when it is next read."""
    record = match.record
    if not (record.group.key and is_editable(match.object)):
        return
    outdated = (record.backdrop, record.lens_map, record.plate)
    with contextlib.suppress(SightlineError):
        if make_for(match, match.solved_lens):
            show_new_lens(match)
    if may_delete:
        backdrop.discard_if_unused(*outdated)


def is_in_use(match: Match) -> bool:
    record = match.record
    is_rendered_from = match.object in rendering_cameras(current_scene())
    return is_rendered_from or record.material is not None or record.lens_map is not None


def _refresh_all(*_: object) -> None:
    for match in scene_matches(current_scene()):
        refresh_backdrop(match)


def _refresh_used(*_: object) -> None:
    if not has_render_job():
        for match in filter(is_in_use, scene_matches(current_scene())):
            refresh_backdrop(match, may_delete=False)


HANDLERS = Handlers(save_pre=_refresh_all, render_init=_refresh_used)
