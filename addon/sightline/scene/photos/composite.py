"""Makes a render stand in its photo: a shadow catcher below, and the photo behind."""

from typing import cast

from bpy.types import Mesh, Object

from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice
from ..meshes import color_material
from ..objects import check_editable, current_scene
from . import backdrop, compositor, followers, lighting, redistortion, sun
from .display import plain_display, use_display
from .editing import begin_edit
from .match import Match
from .shots import show_in_composite
from .source import stored_photo


def set_up_composite(match: Match, *, board_only: bool, match_light: bool, distort: bool) -> Object:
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
    # A movie has no undistorted copy to lay the render on.
    distort = distort or (match.is_footage and match.solved_lens.is_distorted)
    if distort:
        redistortion.check(match.solved_lens, match.size)
    record = match.record
    if distort or record.lens_map is not None:
        begin_edit(match)  # as it changes the camera's sensor
    display = plain_display(scene, match.record.backdrop or photo)

    catcher = followers.ground_mesh(match, match.record.catcher, "Shadow Catcher", outline, role="RESULT")
    catcher.is_shadow_catcher = True
    catcher.display_type = "WIRE"
    catcher.hide_render = False
    record.catcher = catcher
    lamps = {getattr(obj.data, "type", "") for obj in scene.objects if obj.type == "LIGHT"}
    if not lamps or (match_light and "SUN" not in lamps):
        record.sun = sun.new_sun(sun.likely_direction(match))
    if match_light:
        # What it throws back up at things must be as dim as the photo's ground.
        cast(Mesh, catcher.data).materials.append(color_material((lighting.MIDDLE_GRAY,) * 3, glow=0))
        lighting.light_as_photo(match)
    outdated = (record.lens_map, record.plate)
    redistortion.set_redistortion(match, distort)
    record.board_only = board_only
    record.match_light = match_light
    record.distort = distort
    scene.render.engine = "CYCLES"  # type: ignore[assignment]
    scene.render.film_transparent = True
    scene.render.use_compositing = True
    use_display(scene, display)
    compositor.put_photo_behind(scene)
    show_in_composite(scene, match)
    backdrop.discard_if_unused(*outdated)
    return catcher


def composite_warnings(match: Match) -> tuple[Notice, ...]:
    warnings = lighting.lamp_warnings(match)
    render = current_scene().render
    width, height = match.size
    shape = render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)
    if match.record.lens_map is not None and abs(shape * height - width) > 1:
        text = "A distorted render lies on its photo only if it has the photo's shape: use Look Through Photo"
        warnings += (Notice(text, Code.RENDER_RESHAPED, [match.object.name_full]),)
    return warnings
