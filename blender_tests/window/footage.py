"""From a dropped movie to a composite, in Blender's default file."""

from pathlib import Path

import bpy
import numpy as np

from blender_tests.truth.data import mire

from .hands import installed, near
from .photo import on_photo, stored


def is_busy():
    return installed("ui.interaction").running()


def steps(hands):
    path, corners, dots = mire()
    scene = bpy.context.scene
    hands.space.show_region_ui = True
    yield from hands.settle(8)
    hands.regions("UI")[0].active_panel_category = "Sightline"
    yield from hands.move((600, 550))
    with hands.in_view():
        bpy.ops.sightline.track_board("INVOKE_DEFAULT", True, filepath=str(path))
    yield from hands.until(is_busy)
    for key, frame in (("UP_ARROW", 11), ("LEFT_ARROW", 10), ("DOWN_ARROW", 1)):
        yield from hands.press(key)
        assert scene.frame_current == frame
    corners = corners[::-1]
    for corner in corners[:3]:
        yield from hands.click(on_photo(hands, corner))
    yield from hands.move(on_photo(hands, corners[3]))
    yield from hands.shot("footage-clicking")
    yield from hands.press("LEFTMOUSE")
    yield from hands.shot("footage-size")
    yield from hands.press("RET")
    yield from hands.shot("footage-tracking")
    yield from hands.press("ESC")
    assert not stored().is_solved
    yield from hands.shot("footage-cancelled")
    yield from hands.search("Track Again")
    yield from hands.until(lambda: stored().is_solved, 90)
    yield from hands.shot("footage-tracked")

    api = installed("api")
    points = [api.pick(scene.camera, dot).location for dot in dots[0]]
    scene.frame_set(300)
    shot = yield from hands.shot("footage-later")
    for point, dot in zip(points, dots[299]):
        near(hands.spot(point), on_photo(hands, dot), 2)
        x, y = np.rint(hands.spot(point)).astype(int)
        assert shot[y, x].min() > 0.4, "the viewport does not show this frame's dot"

    cube = bpy.data.objects["Cube"]
    cube.scale = (0.12,) * 3
    yield from hands.search("Pick Ground")
    yield from hands.click(on_photo(hands, dots[299].mean(axis=0)))
    near(cube.location.z, 0.12, 1e-4)
    yield from hands.search("Set Up Composite")
    yield from hands.shot("footage-composite")
    yield from hands.press("ESC")
    scene.cycles.samples, scene.cycles.use_denoising = 16, False
    for frame in (1, 150, 300, 450):
        scene.frame_set(frame)
        scene.render.filepath = str(hands.shots / f"footage-render-{frame}.png")
        bpy.ops.render.render(write_still=True)

    board = installed("scene.photos.match").Match(scene.camera).board_corners
    yield from hands.search("Correct Corners")
    for corner in board:
        yield from hands.click(on_photo(hands, api.project(scene.camera, corner)))
    before = stored().footage.tracked_from
    yield from hands.until(lambda: stored().footage.tracked_from != before, 90)
    assert [one.frame for one in stored().footage.corrections] == [450]
    yield from hands.shot("footage-corrected")
    yield from lost_frames(hands)


def lost_frames(hands):
    """In a taller Timeline, and in a file whose footage is missing."""
    edge = (600, hands.area.y - 2)
    yield from hands.drag(edge, np.add(edge, (0, 110)))
    yield from hands.shot("footage-timeline")
    with hands.in_view():
        bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "stored" / "fifth.blend"), load_ui=False)
    yield from hands.settle(5)
    installed("api").use_photo(bpy.data.objects["Shot"])
    stored().footage.show_errors = True
    with hands.in_view():
        installed("ui.footage.timeline").show_whole_shot(bpy.context)
    yield from hands.move((600, 550))
    yield from hands.search("Next Lost or Marked Frame")
    yield from hands.search("Next Lost or Marked Frame")
    assert bpy.context.scene.frame_current == 5
    red, green, _ = (yield from hands.shot("footage-lost"))[: hands.area.y].reshape(-1, 3).T
    assert np.count_nonzero(red > green + 0.4) > 1000
