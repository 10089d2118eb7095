"""The ground tool in every kind of view."""

import bpy
import numpy as np

from blender_tests.truth.scenes import add, add_box, add_camera

from .hands import installed, near


def box():
    return bpy.data.objects["Box"]


def cursor():
    return bpy.context.scene.cursor.location


def options():
    return bpy.context.scene.sightline.ground


def steps(hands):
    hands.empty_scene()
    yield from hands.open_sidebar()
    yield from cursor_in_every_view(hands)
    with hands.in_view():
        bpy.ops.wm.tool_set_by_id(name="sightline.ground")
    yield from moving_objects(hands)
    yield from surfaces(hands)


def cursor_in_every_view(hands):
    ramp = add("Ramp", location=(0, 0, 1), rotation_euler=(0.3, 0, 0))
    options().source, options().object = "OBJECT", ramp
    point = np.array([2, np.cos(0.3), 1 + np.sin(0.3)])
    camera = add_camera((0, 0, 10), (0, 0, 0), type="ORTHO", ortho_scale=12, shift_x=0.1)
    for perspective in ("PERSP", "ORTHO", "CAMERA"):
        yield from hands.look((6, -9, 7), perspective=perspective)
        cursor().zero()
        yield from hands.search("Pick Ground")
        yield from hands.click(hands.spot(point))
        near(cursor(), point, 0.03)
    bpy.data.batch_remove([ramp, camera])

    far = np.array([10_000, 10_000, 0])
    yield from hands.look(far + np.array([0, -12, 2]), far + np.array([0, 0, 2]))
    yield from hands.search("Pick Ground")
    yield from hands.click((700, 800))
    near(cursor(), point, 0.03)
    yield from hands.shot("ground-sky")
    yield from hands.click(hands.spot(far + np.array([1, -4, 0])))
    near(cursor(), far + np.array([1, -4, 0]), 0.04)

    yield from hands.look((6, -9, 7))
    yield from hands.press("Q", ctrl=True, alt=True)
    yield from hands.settle(5)
    top = next(region for region in hands.regions() if region.data.view_rotation.angle < 1e-3)
    yield from hands.search("Pick Ground")
    yield from hands.click(hands.spot((-1, 0.5, 0), top))
    near(cursor(), (-1, 0.5, 0), 0.04)
    yield from hands.press("Q", ctrl=True, alt=True)


def moving_objects(hands):
    parent = add("Parent", rotation_euler=(0, 0, 0.6))
    add_box("Box", (0, 0, 3), (1, 1, -1), parent=parent).select_set(True)
    hands.checkpoint()
    yield from hands.look((6, -9, 7))
    yield from hands.click(hands.spot((2.2, 0.9, 0)), ctrl=True)
    near(box().matrix_world.translation, (2, 1, 0.5), 1e-4)
    yield from hands.move(hands.spot((-1, -2, 0)))
    yield from hands.shot("ground-tool")

    yield from hands.drag(hands.spot((2.2, 1.1, 1)), hands.spot((-0.8, 1.1, 1)), release=False)
    near(box().matrix_world.translation, (-1, 1, 0.5), 0.04)
    yield from hands.press("ESC")
    yield from hands.event("LEFTMOUSE", "RELEASE")
    near(box().matrix_world.translation, (2, 1, 0.5), 1e-4)
    yield from hands.drag(hands.spot((2.2, 1.1, 1)), hands.spot((2.2, -1.9, 1)))
    near(box().matrix_world.translation, (2, -2, 0.5), 0.04)
    assert box().scale[:] == (1, 1, -1) and box().parent.name == "Parent"
    yield from hands.undo()
    near(box().matrix_world.translation, (2, 1, 0.5), 1e-4)

    options().copy = True
    yield from hands.click(hands.spot((-2, -2, 0)))
    assert bpy.data.objects["Box.001"].data == box().data
    near(box().matrix_world.translation, (2, 1, 0.5), 1e-4)
    options().copy = False


def surfaces(hands):
    options().use_surfaces = True
    slab = add_box("Slab", (-2, 2, 0.5), (3, 3, 1))
    yield from hands.drag(hands.spot((2, 1, 1)), hands.spot((-2, 2, 2)))
    near(box().matrix_world.translation, (-2, 2, 1.5), 0.04)
    yield from hands.click(hands.spot((-2.3, 2.3, 1)))  # through the box, which must not land on itself
    near(box().matrix_world.translation, (-2.3, 2.3, 1.5), 0.04)

    add_box("Hall", (0, 0, 0), (12, 12, 8))
    options().move = "CURSOR"
    installed("scene.objects").select_only([slab])
    yield from hands.press("NUMPAD_SLASH")
    yield from hands.look((6, -9, 7))
    yield from hands.click(hands.spot((-1, 1, 1)))
    near(cursor(), (-1, 1, 1), 0.03)

    yield from hands.search("Set Ground from Face")
    yield from hands.click(hands.spot((-2, 0.5, 0.5)))
    near(options().object.matrix_world.col[2][:3], (0, -1, 0), 1e-5)
    yield from hands.search("Set Ground from Points")
    for point in ((-3, 1, 1), (-1, 1, 1), (-2, 3, 1)):
        yield from hands.click(hands.spot(point))
    near(options().object.matrix_world, [(1, 0, 0, -3), (0, 1, 0, 1), (0, 0, 1, 1), (0, 0, 0, 1)], 0.04)
