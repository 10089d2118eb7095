"""Makes a render stand in its photo: a shadow catcher below, and the photo behind."""

from typing import cast

import numpy as np
from bpy.types import Mesh, Object

from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Code, Notice, some_of
from ...core.numerics.arrays import Array, transform
from ..cameras import read_camera
from ..meshes import color_material
from ..objects import as_array, check_editable, current_scene, view_layer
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


def enclosure_warnings(match: Match) -> tuple[Notice, ...]:
    """As when a table top is matched in Blender's default file, within its cube. Too slow for a panel."""
    view_layer().update()
    camera = read_camera(match.object)
    _, directions = camera.rays(np.mgrid[0.1:0.9:3j, 0.1:0.9:3j].reshape(2, -1).T * camera.size)
    names = [
        obj.name_full
        for obj in view_layer().objects
        if _hides_photo(obj, match) and _is_seen_from_inside(obj, camera.eye, directions)
    ]
    if not names:
        return ()
    text = f"The camera is inside {some_of(names)}, which fills the render: move it, shrink it or disable it in renders"
    return (Notice(text, Code.OBSERVER_INSIDE, [match.object.name_full, *names]),)


def _hides_photo(obj: Object, match: Match) -> bool:
    if obj.type != "MESH" or obj.hide_render or not obj.visible_get():
        return False
    shows_photo = match.record.material is not None and obj.active_material == match.record.material
    return obj.visible_camera and not (obj.is_shadow_catcher or obj.is_holdout or shows_photo)


def _is_seen_from_inside(obj: Object, eye: Array, directions: Array) -> bool:
    to_local = as_array(obj.matrix_world.inverted_safe())
    start = transform(to_local, eye)
    corners = as_array(obj.bound_box)
    if (start <= corners.min(axis=0)).any() or (start >= corners.max(axis=0)).any():
        return False
    for direction in directions @ to_local[:3, :3].T:
        is_hit, _, normal, _ = obj.ray_cast(start.tolist(), direction.tolist())
        if not is_hit or direction @ as_array(normal) <= 0:
            return False
    return True
