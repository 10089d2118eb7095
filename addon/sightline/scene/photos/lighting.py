"""Light that suits a photo.

As a light meter does, it takes the photo to show things that are 18% gray on average. The light on its ground is
then the photo's mean color over 0.18, but never so much that white paint would burn out: a bright photo mostly shows
pale things. With a sun, half of that light comes from the world and half from the sun.
"""

import math
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Object, SunLight, World

from ...core.calibration.sun import toward_sun
from ...core.jobs.notices import Code, Notice, some_of
from ...core.numerics.arrays import Array
from ..cameras import read_camera
from ..ground import read_ground
from ..images import as_linear
from ..objects import check_editable, current_scene, is_editable
from ..surfaces.layer_flags import LayerFlags
from . import sun as suns
from .editing import bring_up_to_date
from .match import Match
from .source import stored_photo

MIDDLE_GRAY = 0.18
_WHITE_PAINT = 0.9
_SUNS_SHARE = 0.5
_LEAST_RISE = 0.35  # of the sun. A lower one would have to be blinding to give the ground its share
_SAMPLED_ROWS = 300


def add_sun(camera: Object, pixels: Array) -> Object:
    """A photo's own sun is aimed anew. Any other camera gets a new one, for the scene's ground."""
    check_editable(current_scene())
    match = Match.solved(camera)
    if match is None:
        ground = read_ground().plane
        direction = toward_sun(read_camera(camera), ground, ground.normal, pixels)
    else:
        direction = suns.direction_in(match, pixels)
        bring_up_to_date(match)
    own = None if match is None else suns.own_sun(match)
    sun = own or suns.new_sun(direction)
    suns.aim(sun, direction)
    suns.sharpen(sun)
    if match is not None and is_editable(camera):
        is_new = sun != match.record.sun
        suns.keep_aimed(match, sun, pixels)
        if is_new and match.record.world is not None and current_scene().world == match.record.world:
            light_as_photo(match)
    return sun


def light_as_photo(match: Match) -> None:
    """Gives the scene a world of the photo's own. The one that it had stays in the file."""
    photo = stored_photo(match)
    step = max(photo.size[1] // _SAMPLED_ROWS, 1)
    light = as_linear(photo.pixels()[::step, ::step], photo.check()).mean(axis=(0, 1)) / MIDDLE_GRAY
    strength = max(float(light.max()), 1e-6)
    color = (light / strength).tolist()
    if not photo.check().is_float:  # which can hold more than white
        strength = min(strength, 1 / _WHITE_PAINT)
    if sun := suns.own_sun(match):
        up = match.ground_frame()[:3, 2]
        lamp = cast(SunLight, sun.data)
        lamp.color = color
        lamp.energy = math.pi * strength * _SUNS_SHARE / max(float(suns.direction_of(sun) @ up), _LEAST_RISE)
        strength *= 1 - _SUNS_SHARE

    scene = current_scene()
    world = match.record.world = _own_world(match)
    background = _background_of(world)
    background.inputs["Color"].default_value = (*color, 1)
    background.inputs["Strength"].default_value = strength
    world.color = np.multiply(color, min(strength, 1)).tolist()
    if scene.world not in (None, world) and is_editable(scene.world):
        scene.world.use_fake_user = True
    scene.world = world


def _own_world(match: Match) -> World:
    world = match.record.world
    if world is not None and is_editable(world) and _background_of(world) is not None:
        return world
    world = bpy.data.worlds.new(f"{match.object.name} Light")
    if bpy.app.version < (5, 0):  # later worlds always have nodes
        world.use_nodes = True
    return world


def _background_of(world: World) -> Any:
    nodes = () if world.node_tree is None else world.node_tree.nodes
    return next((node for node in nodes if node.type == "BACKGROUND"), None)


def rival_lamps(match: Match) -> list[Object]:
    """Those that would cast shadows of their own beside the photo's sun. It updates nothing, so a panel can ask."""
    sun = suns.own_sun(match)
    if sun is None or sun.hide_render or sum(light.users for light in bpy.data.lights) == 1:
        return []
    scene = current_scene()
    lamps = [obj for obj in scene.objects if obj.type == "LIGHT" and obj != sun and not obj.hide_render]
    shining = [lamp for lamp in lamps if getattr(lamp.data, "energy", 0)]
    if not shining:
        return []
    layers = [LayerFlags(layer) for layer in scene.view_layers if layer.use]
    return [lamp for lamp in shining if any(lamp in layer.switched_on for layer in layers)]


def lamp_warnings(match: Match) -> tuple[Notice, ...]:
    names = [lamp.name_full for lamp in rival_lamps(match)]
    if not names:
        return ()
    text = (
        f"These lamps would fight the photo's sun with shadows of their own: {some_of(names)}. Use Turn Off Other Lamps"
    )
    return (Notice(text, Code.OTHER_LAMPS, names),)


def turn_off_rivals(match: Match) -> list[Object]:
    """In renders alone."""
    lamps = rival_lamps(match)
    for lamp in lamps:
        check_editable(lamp)
    for lamp in lamps:
        lamp.hide_render = True
    return lamps
