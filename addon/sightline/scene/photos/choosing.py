"""Several photos share a file, so the render takes the shape of the one that is chosen."""

import bpy
from bpy.types import Depsgraph, Object, Scene

from ..handlers import Handlers
from ..objects import check_editable, current_scene, if_in_scene, is_editable
from ..settings.versions import is_newer
from .match import Match
from .refreshing import refresh_backdrop
from .shots import show_in_composite

# Blender does not say that a scene's camera has changed, so each scene's last one is noted, by session id.
_last_cameras: dict[int, int] = {}


def use_photo(camera: Object) -> None:
    scene = current_scene()
    check_editable(scene)
    _keep_percentage(scene, _with_id(_last_cameras.get(scene.session_uid, _camera_id(scene))))
    if match := Match.of(camera):
        refresh_backdrop(match)
    scene.camera = camera
    _fit_render(scene)
    _remember()


def active_match() -> Match | None:
    """The match of the scene's camera."""
    match = Match.of(current_scene().camera)
    return match if match is not None and if_in_scene(match.object) else None


def _keep_percentage(scene: Scene, camera: Object | None) -> None:
    """The scene holds that of the photo that it looks through, and hands it back when another is chosen."""
    match = Match.of(camera)
    if match is not None and is_editable(match.object):
        match.record.render_percentage = scene.render.resolution_percentage


def _fit_render(scene: Scene) -> None:
    match = Match.of(scene.camera)
    if match is None:
        return
    render = scene.render
    render.resolution_x, render.resolution_y = match.size
    render.resolution_percentage = match.record.render_percentage
    render.pixel_aspect_x = render.pixel_aspect_y = 1
    show_in_composite(scene, match)


def _camera_id(scene: Scene) -> int:
    return 0 if scene.camera is None else scene.camera.session_uid


def _with_id(camera_id: int) -> Object | None:
    return next((obj for obj in bpy.data.objects if obj.session_uid == camera_id), None) if camera_id else None


def _remember(*_: object) -> None:
    _last_cameras.update({scene.session_uid: _camera_id(scene) for scene in bpy.data.scenes})


def _follow_choice(scene: Scene, _depsgraph: Depsgraph) -> None:
    """A camera that is made active in any of Blender's own ways counts as chosen; a timeline marker does not."""
    chosen = _camera_id(scene)
    before = _last_cameras.get(scene.session_uid, chosen)
    _last_cameras[scene.session_uid] = chosen
    if chosen != before and scene.library is None and not is_newer(scene):
        _keep_percentage(scene, _with_id(before))
        if match := Match.of(scene.camera):
            refresh_backdrop(match, may_delete=False)
        _fit_render(scene)


HANDLERS = Handlers(
    depsgraph_update_post=_follow_choice,
    frame_change_post=_remember,
    load_post=_remember,
    undo_post=_remember,
    redo_post=_remember,
)
