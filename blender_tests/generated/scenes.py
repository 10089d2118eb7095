"""Scenes that mix whatever decides what renders, each compared with a Cycles render."""

import math

import bpy
import numpy as np

from blender_tests.generated.scene_parts import LAST_FRAME, SWITCHES, THINGS, Stage
from blender_tests.truth.render import index_image
from blender_tests.truth.scenes import add, add_camera, census
from sightline import api
from sightline.scene import lifetime

# An edge pixel may fall either way in float32, and Cycles samples up to a hundredth of a pixel off its center.
_PIXELS_OFF = 4
_SHARE_OFF = 0.03


def trial(seed, folder):
    """Returns "right", or "warned" for an answer that carries a warning. Raises for a silent wrong one."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    lifetime.register()
    stage = Stage(np.random.default_rng(seed), folder)
    build(stage)
    if stage.chance(0.5):  # what is remembered of a first answer must not show in the second
        api.visible(bpy.context.scene.camera)
        for _ in range(stage.rng.integers(1, 3)):
            stage.pick(SWITCHES)(stage)
    if stage.chance(0.1):
        _start_editing(stage)

    before = state()
    report = api.visible(bpy.context.scene.camera, exact=True)
    assert state() == before, "asking left a trace"
    if report.warnings:
        return "warned " + "; ".join(report.warnings)
    _compare(report)
    return "right"


def build(stage, finish=None):
    if stage.chance(0.1):
        stage.middle = stage.rng.uniform(-300, 300, 3)
    for _ in range(stage.rng.integers(2, 7)):
        stage.pick(THINGS)(stage)
    _add_camera(stage)
    for _ in range(stage.rng.integers(0, 6)):
        stage.pick(SWITCHES)(stage)
    if finish:
        finish(stage)
    if stage.chance(0.15):
        path = str(stage.folder / "scene.blend")
        bpy.ops.wm.save_as_mainfile(filepath=path)
        bpy.ops.wm.open_mainfile(filepath=path)
    for index, obj in enumerate(bpy.data.objects, start=1):  # now, since it would reset the simulations
        obj.pass_index = index
    for frame in range(1, stage.rng.integers(1, LAST_FRAME) + 1):
        bpy.context.scene.frame_set(frame)


def _add_camera(stage):
    rng = stage.rng
    render = bpy.context.scene.render
    render.resolution_x, render.resolution_y = stage.one_of([(160, 90), (96, 128), (251, 141)])
    render.resolution_percentage = stage.one_of([100, 100, 67])
    render.pixel_aspect_y = stage.one_of([1, 1, 1, 1.4])
    if stage.chance(0.2):
        render.use_border, render.use_crop_to_border = True, stage.chance(0.5)
        render.border_min_x, render.border_min_y = rng.uniform(0, 0.45, 2)
        render.border_max_x, render.border_max_y = rng.uniform(0.55, 1, 2)

    eye = np.add(stage.middle, (rng.uniform(-4, 4), -13, rng.uniform(-3, 5)))
    camera = add_camera(eye, stage.middle, lens=rng.uniform(28, 60), sensor_fit=stage.one_of(["AUTO", "VERTICAL"]))
    lens = camera.data
    lens.type = stage.one_of(["PERSP"] * 6 + ["ORTHO", "PANO"])
    if lens.type == "PANO":
        lens.sensor_fit = "AUTO"
        lens.panorama_type = stage.one_of(["EQUIRECTANGULAR", "FISHEYE_EQUIDISTANT"])
        lens.fisheye_fov = math.radians(70)
        lens.longitude_min, lens.longitude_max, lens.latitude_min, lens.latitude_max = -0.6, 0.7, -0.4, 0.3
    elif stage.chance(0.3):
        lens.shift_x, lens.shift_y = rng.uniform(-0.2, 0.2, 2)
    lens.ortho_scale = 10
    if stage.chance(0.15):
        lens.clip_start, lens.clip_end = rng.uniform(11, 13), rng.uniform(14, 17)
    if stage.chance(0.2):
        camera.rotation_euler = (0, 0, 0)
        camera.constraints.new("TRACK_TO").target = add("Aim", location=stage.middle, hide_viewport=stage.chance(0.5))
    if stage.chance(0.2):
        for frame in (1, LAST_FRAME):
            camera.keyframe_insert("location", frame=frame)
            lens.keyframe_insert("lens", frame=frame)
            camera.location.x += 2
            lens.lens *= 0.8
    camera.hide_viewport = not stage.is_plain and stage.chance(0.15)


def _start_editing(stage):
    layer = bpy.context.view_layer
    layer.update()
    meshes = [obj for obj in stage.local_objects() if obj.type == "MESH" and obj.data.library is None]
    if obj := stage.one_of(obj for obj in meshes if obj.visible_get() and obj.override_library is None):
        layer.objects.active = obj
        bpy.ops.object.mode_set(mode="EDIT")


def state():
    bpy.context.view_layer.update()
    scene = bpy.context.scene
    objects = [(obj.mode, obj.matrix_basis.copy(), obj.hide_render, obj.hide_viewport) for obj in bpy.data.objects]
    return census(), objects, bpy.data.scenes.keys(), scene.render.engine, scene.frame_current


def render_active_layer():
    active = bpy.context.view_layer
    if active.use:  # a saved picture holds the first layer that renders
        for layer in bpy.context.scene.view_layers:
            layer.use = layer == active


def _compare(report):
    render_active_layer()
    picture = index_image(bpy.context.scene)
    assert report.size == picture.shape[::-1]

    for obj in bpy.data.objects:
        seen = [sighting for sighting in report.visible if sighting.object == obj]
        is_rendered = picture == obj.pass_index
        rendered = int(is_rendered.sum())
        reported = sum(sighting.pixels for sighting in seen)
        message = f"{obj.name_full}: {reported} px reported, {rendered} rendered"
        assert abs(reported - rendered) <= max(_PIXELS_OFF, _SHARE_OFF * rendered), message
        for sighting in seen:
            left, top, right, bottom = map(round, sighting.box)
            is_rendered[top:bottom, left:right] = False
        assert is_rendered.sum() <= _PIXELS_OFF, f"{obj.name_full} renders outside its box"
