"""Makes a render stand in its photo: a shadow catcher below, and the photo behind."""

import math
from typing import cast

import bpy
from bpy.types import Object, SunLight

from ...core.jobs.errors import SightlineError
from ..objects import add_object, check_editable, current_scene
from . import compositor, followers
from .display import plain_display, use_display
from .match import Match
from .shots import show_in_composite
from .source import stored_photo


def set_up_composite(match: Match, *, board_only: bool) -> Object:
    """Returns the shadow catcher. Running it again changes only what has come undone."""
    scene = current_scene()
    for data in (scene, match.object, compositor.tree_of(scene) or scene):
        check_editable(data)
    photo = stored_photo(match).check()
    outline = followers.board_outline(match) if board_only else followers.ground_outline(match)
    if outline is None:
        raise SightlineError("The photo has no board to catch shadows: mark its corners, or use the whole ground")
    if not hasattr(scene, "cycles"):
        raise SightlineError("Shadow catchers need Cycles: enable it under Preferences > Add-ons")
    display = plain_display(scene, match.record.backdrop or photo)

    catcher = followers.ground_mesh(match, match.record.catcher, "Shadow Catcher", outline, role="RESULT")
    catcher.is_shadow_catcher = True
    catcher.display_type = "WIRE"
    catcher.hide_render = False
    match.record.catcher = catcher
    if not any(obj.type == "LIGHT" for obj in scene.objects):
        _add_sun()
    scene.render.engine = "CYCLES"  # type: ignore[assignment]
    scene.render.film_transparent = True
    scene.render.use_compositing = True
    use_display(scene, display)
    compositor.put_photo_behind(scene)
    show_in_composite(scene, match)
    return catcher


def _add_sun() -> None:
    light = cast(SunLight, bpy.data.lights.new("Sun", "SUN"))
    light.energy = 3
    light.angle = math.radians(8)  # soft shadows, which look less wrong until it is aimed
    sun = add_object("Sun", light)
    sun.location = (0, 0, 5)
    sun.rotation_euler = (math.radians(30), math.radians(20), 0)
