"""A scene with some of everything in it, for tests of the interface."""

import bpy

from sightline import api

from .scenes import add, add_box, add_floor
from .views import table_view

VIEW = table_view(size=(320, 180))


def furnish(photo):
    """A solved photo with a measurement, a floor, a selected box, a guard, a marker and a coverage map."""
    camera = api.solve_camera(photo, VIEW.corners, VIEW.board).camera
    bpy.ops.sightline.measure(a=VIEW.corners[0], b=VIEW.corners[1])
    bpy.context.scene.sightline.coverage.floor = add_floor(6)
    box = bpy.context.view_layer.objects.active = add_box("Box", (1, 1, 0.5))
    add_box("Hidden", (1.7, 1.9, 0.1), (0.1,) * 3)
    box.select_set(True)
    add("Guard", location=(1, -2, 0.5))
    api.add_marker((2, 0, 0), label="Here")
    bpy.ops.sightline.coverage()
    bpy.ops.sightline.check_visibility()
    bpy.context.scene.frame_end = 2
    return camera
