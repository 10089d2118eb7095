"""Several photos share a file, so the render takes the shape of the one that is chosen."""

from typing import Any

import bpy
from bpy.types import Object

from .. import settings
from ..cameras import checked_camera
from ..handlers import Handlers
from ..objects import check_editable, current_scene, if_in_scene
from .composite import show_in_composite

_last_cameras: dict[int, int] = {}  # by session id, for each scene


def use_photo(camera: Any) -> None:
    obj, scene = checked_camera(camera), current_scene()
    check_editable(scene)
    scene.camera = obj
    _fit_render(scene, obj)
    _handlers.install()
    _remember()


def active_photo() -> Object | None:
    camera = current_scene().camera
    is_photo = camera is not None and camera.type == "CAMERA" and settings.role(camera) == "PHOTO"
    return if_in_scene(camera) if is_photo else None


def _fit_render(scene: Any, obj: Object) -> None:
    if settings.role(obj) == "PHOTO":
        render = scene.render
        render.resolution_x, render.resolution_y = settings.photo(obj).size
        render.resolution_percentage, render.pixel_aspect_x, render.pixel_aspect_y = 100, 1, 1
        show_in_composite(scene, obj)


def _remember(*_: Any) -> None:
    _last_cameras.update(
        {scene.session_uid: scene.camera.session_uid if scene.camera else 0 for scene in bpy.data.scenes}
    )


def _follow_choice(scene: Any, _depsgraph: Any) -> None:
    """A camera that is made active in any of Blender's own ways counts as chosen; a timeline marker does not."""
    chosen = scene.camera.session_uid if scene.camera else 0
    before, _last_cameras[scene.session_uid] = _last_cameras.get(scene.session_uid, chosen), chosen
    if chosen and chosen != before and scene.library is None:
        _fit_render(scene, scene.camera)


_handlers = Handlers(
    depsgraph_update_post=_follow_choice,
    frame_change_post=_remember,
    load_post=_remember,
    undo_post=_remember,
    redo_post=_remember,
)
register, unregister = _handlers.install, _handlers.remove
