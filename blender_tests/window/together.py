"""Tie two photos of the demo's room together with the mouse, and locate what stands above its table."""

import bpy
import numpy as np
from mathutils import Vector

from .hands import installed, near
from .matching import TABLE
from .photo import on_photo, stored

PARCEL_TOP = np.array([(2.15, 0.25, 0.22), (2.45, 0.25, 0.22), (2.45, 0.65, 0.22), (2.15, 0.65, 0.22)])
POSTS = np.array([(1.37, -0.0675, 0.16), (1.37, 1.5925, 0.16)])


def photographs(hands):
    """From two sides. Returns their true cameras."""
    demo = installed("cli.demo_set")
    hands.empty_scene()
    camera = demo.build_room()
    true = []
    for name, eye in (("Left", camera.location.copy()), ("Right", Vector((3.6, -2.6, 1.9)))):
        camera.location = eye
        camera.rotation_euler = (Vector((1.3, 0.62, -0.1)) - eye).to_track_quat("-Z", "Y").to_euler()
        true.append(installed("scene.cameras").read_camera(camera))
        if not (hands.shots / f"{name}.png").exists():
            demo.render_to(hands.shots / f"{name}.png")
    hands.empty_scene()
    return true


def steps(hands):
    """The second photo's corner A is the first's C, so the two start in different coordinates."""
    left, right = photographs(hands)
    api = installed("api")
    second = api.solve_camera(hands.shots / "Right.png", right.project(np.roll(TABLE, 2, axis=0)), (2.74, 1.525)).camera
    first = api.solve_camera(hands.shots / "Left.png", left.project(TABLE), (2.74, 1.525)).camera
    hands.unfold("SIGHTLINE_PT_photo_together")
    yield from hands.open_sidebar()
    hands.checkpoint()

    yield from hands.search("Add Tie")
    for shown in (second, first):
        yield from hands.press("TAB")
        assert bpy.context.scene.camera == shown
    for point in (*PARCEL_TOP[:3], *POSTS, TABLE[0]):
        yield from hands.until(lambda: installed("ui.interaction").running())
        yield from hands.click(on_photo(hands, left.project(point)))
        assert bpy.context.scene.camera == second
        yield from hands.move(on_photo(hands, right.project(point)))
        if len(stored().group.ties) == 5:
            on_its_ray = on_photo(hands, right.project(left.eye + 1.15 * (point - left.eye)))
            assert cyan_around((yield from hands.shot("together-guided")), on_its_ray) > 5
        yield from hands.press("LEFTMOUSE")
    yield from hands.press("ESC")
    assert bpy.context.scene.camera == first and len(stored().group.ties) == 6
    near(apart(first, second), np.linalg.norm(left.eye - right.eye), 0.1)

    yield from hands.search("Solve Together")
    yield from hands.shot("together-dialog")
    yield from hands.press("RET")
    yield from hands.settle(5)
    stored().group.active_tie, stored().group.other_tie = 3, 5
    yield from hands.shot("together")
    yield from hands.search("Add Marker at Tie")
    near(api.project(second, bpy.data.objects["Tie 4"].location), right.project(POSTS[0]), 1.5)
    near(bpy.data.objects["Tie 4"].location.z, 0.16, 0.01)

    start = on_photo(hands, left.project(PARCEL_TOP[0]))
    yield from hands.drag(start, np.add(start, (0, 70)))
    assert [tie.number for tie in stored().group.ties if tie.is_outlier] == [1]
    yield from hands.shot("together-wrong")
    yield from hands.search("Delete Wrong Ties")
    assert [tie.number for tie in stored().group.ties] == [2, 3, 4, 5, 6]
    for _ in range(2):
        yield from hands.undo()
    assert [tie.is_outlier for tie in stored().group.ties] == [False] * 6
    yield from hands.search("Next Photo")
    assert bpy.context.scene.camera.name == "Right"
    yield from hands.shot("together-next")


def apart(first, second):
    return (first.matrix_world.translation - second.matrix_world.translation).length


def cyan_around(shot, spot):
    x, y = np.rint(spot).astype(int)
    red, green, blue = shot[y - 4 : y + 5, x - 4 : x + 5].reshape(-1, 3).T
    return np.count_nonzero((green > red + 0.3) & (blue > red + 0.3))
