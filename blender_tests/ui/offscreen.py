"""Calls each painter on an offscreen buffer, and checks that it left a mark."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import bpy
import gpu
import numpy as np
from mathutils import Matrix
from PIL import Image

import sightline
from blender_tests.truth.scenes import add_collection
from blender_tests.truth.workspace import VIEW, furnish
from sightline import api
from sightline.scene.objects import select_only
from sightline.ui import coverage, drawing, guards, markers, photo, sight

SIZE = (640, 360)


def start_graphics():
    if hasattr(gpu, "init"):
        gpu.init()
    else:  # Blender 4 starts them for its first Workbench render
        render = bpy.context.scene.render
        render.engine, render.resolution_percentage = "BLENDER_WORKBENCH", 1
        bpy.ops.render.render()
    return gpu.types.GPUOffScreen(*SIZE)


def context_for(camera, perspective):
    """The wheel cannot update a region, so this stands in for one with the camera's own matrices."""
    bpy.context.view_layer.update()
    projection = camera.calc_matrix_camera(bpy.context.evaluated_depsgraph_get(), x=SIZE[0], y=SIZE[1])
    view = SimpleNamespace(
        view_matrix=camera.matrix_world.inverted(), window_matrix=projection, view_perspective=perspective
    )
    area = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D")
    area.spaces.active.camera = camera
    region = SimpleNamespace(data=view, width=SIZE[0], height=SIZE[1], as_pointer=lambda: 1)
    real = {"scene": bpy.context.scene, "preferences": bpy.context.preferences, "area": area}
    return SimpleNamespace(region=region, region_data=view, space_data=area.spaces.active, **real)


def drawn(buffer, context, paint, is_on_top):
    with buffer.bind():
        target = gpu.state.active_framebuffer_get()
        target.clear(color=(0, 0, 0, 0), depth=1)
        gpu.state.depth_test_set("NONE")
        with drawing.in_pixels(SIZE):
            if not is_on_top:
                gpu.matrix.load_matrix(Matrix(context.region_data.view_matrix))
                gpu.matrix.load_projection_matrix(context.region_data.window_matrix)
            paint(context)
        pixels = target.read_color(0, 0, *SIZE, 4, 0, "UBYTE")
    pixels.dimensions = SIZE[0] * SIZE[1] * 4
    return np.count_nonzero(np.array(pixels).reshape(-1, 4)[:, :3].any(axis=1))


def main(folder):
    buffer = start_graphics()
    print("CAN DRAW", flush=True)
    bpy.data.batch_remove(list(bpy.data.objects))
    sightline.register()
    Image.new("RGB", VIEW.size, "teal").save(folder / "photo.png")
    camera = furnish(folder / "photo.png")
    api.add_marker((0, 0, 0), shape="overlay")
    guard = bpy.context.scene.sightline.observer = bpy.data.objects["Guard"]
    guard.sightline_observer.show_area, guard.sightline_observer.radius = True, 4
    context = context_for(camera, "CAMERA")
    photo.frame.note_frame(context)
    stored = bpy.context.scene.sightline
    stored.guards.collection, stored.guards.floor = add_collection("Guards", guard), bpy.data.objects["Floor"]
    bpy.ops.sightline.check_guards()
    planned = api.add_camera((0, -2, 2), (1, 1, 0), resolution=(640, 360), fov_deg=90)
    select_only([planned])
    coverage.following.update()
    for painter in (*photo.PAINTERS[1:], *markers.PAINTERS, *guards.PAINTERS, *sight.PAINTERS, *coverage.PAINTERS):
        stored.show_masks = painter.paint is sight.overlay.draw_masks
        bpy.ops.sightline.check_visibility(observer=camera.name if stored.show_masks else guard.name)
        assert drawn(buffer, context, painter.paint, painter.is_on_top) > 20, painter.paint.__name__
    bpy.data.batch_remove(bpy.data.collections["Markers"].objects[:])
    for look, least in (({"color": np.eye(3)[:2]}, 50), ({"shape": "overlay"}, 200), ({"labels": ["Mill", ""]}, 50)):
        obj = api.add_marker_set([(1, 1, 0), (2, 1, 0)], **look).object
        bpy.context.view_layer.update()
        assert drawn(buffer, context, markers.overlay.draw_markers, False) > least, look
        bpy.data.objects.remove(obj)
    corners = np.array([(0, 0), (10, 10), (0, 0), (1, 1)])
    assert (
        drawn(
            buffer,
            context,
            lambda _: drawing.picture(drawing.texture_of(camera.sightline_photo.backdrop), *corners),
            True,
        )
        == 100
    )
    print("ALL DRAWN", flush=True)
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
