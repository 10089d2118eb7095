"""Keeps a composite in step with the cameras that it is rendered from: each gets its own photo and shadow catcher."""

from collections.abc import Iterable
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import CompositorNodeImage, Depsgraph, FCurve, NodeTree, Object, Scene

from ..footage.playing import play
from ..handlers import Handlers
from ..markers.drivers import drive
from ..objects import is_editable, rendering_cameras
from ..rendering import has_render_job
from ..settings.versions import is_newer
from . import followers
from .compositor import Part, find, put_in_group, tree_of
from .match import Match, scene_matches
from .plates import (
    Cut,
    Plate,
    camera_ids,
    fill_with_lenses,
    fill_with_photos,
    has_lost_switches,
    new_group,
    number_cameras,
)

# On the photo's node: the backdrop that it stands for, since the user may give it a retouched copy.
_STANDS_FOR = "sightline_backdrop"
# On the group of plates: what it was made from, in words.
_MADE_FROM = "sightline_made_from"
_OTHER_CAMERA = "shooting!=own"


def show_in_composite(scene: Scene, match: Match) -> None:
    """If the scene has been set up, its backdrop and its shadow catcher become this photo's."""
    tree = _editable_tree(scene)
    node = None if tree is None else find(tree, Part.PHOTO)
    if tree is None or node is None:
        return
    cast(CompositorNodeImage, node).image = node[_STANDS_FOR] = match.plate
    play(node, match.object)
    _rebuild(tree, _cameras_of(_scenes_with(tree)))
    _choose_catcher(scene, match)


def _editable_tree(scene: Scene) -> NodeTree | None:
    """The scene's tree, if it has been set up and may be changed."""
    tree = tree_of(scene)
    if tree is None or tree.library is not None or scene.library is not None or is_newer(scene):
        return None
    return tree if find(tree, Part.PHOTO) and find(tree, Part.OVER) else None


def _scenes_with(tree: NodeTree) -> list[Scene]:
    """From Blender 5 on, a copy of a scene can share its tree."""
    return [scene for scene in bpy.data.scenes if tree_of(scene) == tree]


def _cameras_of(scenes: Iterable[Scene]) -> list[Object]:
    """Those that the scenes render from at any frame. Other photos stay out, or each render would load them all."""
    cameras = {camera for scene in scenes for camera in rendering_cameras(scene)}
    return sorted(cameras, key=lambda camera: camera.name_full)


def _cuts(tree: NodeTree) -> list[Cut]:
    """As Blender takes them: the first of those on one frame, and no camera that is disabled in renders."""
    scene, *others = _scenes_with(tree)
    if others:
        return []
    bound = [marker for marker in scene.timeline_markers if marker.camera and not marker.camera.hide_render]
    by_frame = {marker.frame: marker.camera for marker in reversed(bound)}
    return [Cut(frame, cast(Object, by_frame[frame])) for frame in sorted(by_frame)]


def _plates(tree: NodeTree, cameras: list[Object]) -> list[Plate]:
    node: Any = find(tree, Part.PHOTO)
    at_input = node.get(_STANDS_FOR, node.image)
    return [
        Plate(match.object, match.size, None if match.plate == at_input else match.plate, match.record.lens_map)
        for match in filter(None, map(Match.of, cameras))
        if match.plate is not None
    ]


def _in_words(tree: NodeTree, cameras: list[Object]) -> str:
    """By names, as Blender's ids for data change when a file is opened."""
    plates = _plates(tree, cameras)
    photos = [(plate.camera.name_full, plate.image and plate.image.name_full) for plate in plates]
    everywhere = [camera.name_full for camera in _cameras_of(bpy.data.scenes)]  # scenes can share catchers
    cuts = [(cut.frame, cut.camera.name_full) for cut in _cuts(tree)]
    maps = [plate.lens_map.name_full for plate in plates if plate.lens_map is not None]
    return repr((photos, everywhere, cuts, *maps))


def _number_photos() -> None:
    number_cameras([camera for camera in _cameras_of(bpy.data.scenes) if Match.of(camera)])


def _rebuild(tree: NodeTree, cameras: list[Object]) -> None:
    _number_photos()
    plates = _plates(tree, cameras)
    group = _own_group(tree, Part.PLATES, "Photo by Camera")
    fill_with_photos(group, plates, _cuts(tree))
    group[_MADE_FROM] = _in_words(tree, cameras)
    put_in_group(tree, Part.PLATES, group)
    if find(tree, Part.LENSES) or any(plate.lens_map for plate in plates):
        group = _own_group(tree, Part.LENSES, "Lens by Camera")
        fill_with_lenses(group, plates, _cuts(tree))
        put_in_group(tree, Part.LENSES, group)
    followers.settle_owners()
    for scene in _scenes_with(tree):
        for match in scene_matches(scene):
            _switch_catcher(match)


def _own_group(tree: NodeTree, part: Part, name: str) -> NodeTree:
    """It is never deleted: Blender would crash in the next handler that reads the update's list of changes."""
    group: NodeTree | None = getattr(find(tree, part), "node_tree", None)
    return new_group(name) if group is None or group.users > 1 or group.library is not None else group


def _switch_catcher(match: Match) -> None:
    """Where several cameras render a catcher, a driver shows it to its own alone."""
    catcher = match.record.catcher
    if catcher is None or not is_editable(catcher):
        return
    curve = _hiding_curve(catcher)
    if curve is not None and (curve.driver is None or curve.driver.expression != _OTHER_CAMERA):
        return  # the user's own
    cameras = _cameras_of(catcher.users_scene)
    if curve is not None:
        catcher.driver_remove("hide_render")
        catcher.hide_render = cameras != [match.object]
    if len(cameras) > 1:
        drive(catcher, "hide_render", _OTHER_CAMERA, camera_ids(match.object))


def _hiding_curve(catcher: Object) -> FCurve | None:
    return None if catcher.animation_data is None else catcher.animation_data.drivers.find("hide_render")


def _choose_catcher(scene: Scene, match: Match) -> None:
    """A photo with no catcher of its own keeps using another's, if that lies on its ground."""
    own = match.record.catcher
    has_own = own is not None and scene in own.users_scene
    for other in scene_matches(scene):
        catcher = other.record.catcher
        if catcher is not None and is_editable(catcher) and (has_own or not _share_ground(match, other)):
            catcher.hide_render = catcher != own


def _share_ground(match: Match, other: Match) -> bool:
    if not (match.record.is_solved and other.record.is_solved):
        return True
    between = np.linalg.inv(match.ground_frame()) @ other.ground_frame()
    return bool(np.allclose(between[2], (0, 0, 1, 0), atol=1e-3))


def _keep_up(scene: Scene) -> None:
    tree = _editable_tree(scene)
    if tree is None:
        return
    cameras = _cameras_of(_scenes_with(tree))
    group: NodeTree | None = getattr(find(tree, Part.PLATES), "node_tree", None)
    if group is None:  # an earlier release set it up, which is right for as long as there is one camera
        if len(cameras) > 1:
            _rebuild(tree, cameras)
    elif group.get(_MADE_FROM) != _in_words(tree, cameras) or has_lost_switches(group):
        _rebuild(tree, cameras)
    else:
        _number_photos()


def _keep_all_up(*_: object) -> None:
    """A script can bind a camera and then render or save, with no update between the two."""
    if not has_render_job():
        for scene in bpy.data.scenes:
            _keep_up(scene)


def _follow_update(_scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.mode != "RENDER":
        _keep_all_up()


HANDLERS = Handlers(depsgraph_update_post=_follow_update, render_init=_keep_all_up, save_pre=_keep_all_up)
