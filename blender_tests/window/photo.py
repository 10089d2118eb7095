"""Match a photo with the mouse, drag its marks, and measure in it."""

import bpy
import numpy as np

from .hands import installed, near


def photograph(hands):
    """The demo's room. Returns its true camera."""
    demo = installed("cli.demo_set")
    hands.empty_scene()
    true = installed("scene.cameras").read_camera(demo.build_room())
    bpy.context.scene.render.engine = "CYCLES"
    if not (hands.shots / "table.png").exists():
        demo.render_to(hands.shots / "table.png")
    hands.empty_scene()
    return true


def on_photo(hands, pixel):
    """By Blender's own drawing of the camera's frame."""
    camera = bpy.context.scene.camera
    corners = np.array(
        [hands.spot(camera.matrix_world @ corner) for corner in camera.data.view_frame(scene=bpy.context.scene)]
    )
    (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0)
    return np.array([left, top]) + np.divide(pixel, stored().size) * (right - left, bottom - top)


def stored():
    return bpy.context.scene.camera.sightline_photo


def open_file(hands, operator, name):
    browser = yield from hands.browse(operator)
    browser.directory, browser.filename = bytes(hands.shots), name
    yield from hands.move((800, 500))
    yield from hands.press("RET")
    yield from hands.until(lambda: not hands.file_browser())


def steps(hands):
    true = photograph(hands)
    corners = true.project(np.array([(0, 0, 0), (2.74, 0, 0), (2.74, 1.525, 0), (0, 1.525, 0)]))
    yield from hands.open_sidebar()
    yield from hands.shot("photo-empty")

    yield from open_file(hands, "Solve Camera", "table.png")
    yield from hands.until(lambda: installed("ui.interaction").running())
    yield from magnifier_colors(hands, on_photo(hands, true.project(np.array([0.7, 1.15, 0]))))
    for corner in corners[:3]:
        yield from hands.click(on_photo(hands, corner))
    yield from hands.press("WHEELUPMOUSE")
    yield from hands.move(on_photo(hands, corners[3]))
    yield from hands.shot("photo-clicking")
    yield from hands.press("LEFTMOUSE")
    near([mark.start for mark in stored().marks], corners, 0.6)
    yield from hands.shot("photo-size")
    yield from hands.press("RET")
    yield from hands.press("WHEELDOWNMOUSE")
    stored().width, stored().length = 2.74, 1.525
    hands.checkpoint()
    near(bpy.context.scene.camera.location, true.eye, 0.08)
    yield from hands.shot("photo-solved")

    before, start = bpy.context.scene.camera.location[:], on_photo(hands, corners[1])
    yield from hands.drag(start, start + np.array([-60, 20]), release=False)
    assert bpy.context.scene.camera.location[:] != before
    near(on_photo(hands, np.array(stored().marks[1].start)), start + np.array([-60, 20]), 1.5)
    yield from hands.shot("photo-dragging")
    yield from hands.press("ESC")
    yield from hands.event("LEFTMOUSE", "RELEASE")
    assert bpy.context.scene.camera.location[:] == before
    yield from hands.drag(start, start + np.array([100, 0]), shift=True)
    near(on_photo(hands, np.array(stored().marks[1].start)), start + np.array([10, 0]), 1.5)
    yield from hands.undo()
    assert bpy.context.scene.camera.location[:] == before

    yield from hands.search("Add Z Line")
    for end in true.project(np.array([(0.24, 0.1325, -0.76), (0.24, 0.1325, -0.3)])):
        yield from hands.click(on_photo(hands, end))
    yield from hands.press("ESC")
    assert stored().marks[4].kind == "Z" and stored().marks[4].error < 1
    for name, ends, value in (
        ("Measure Length", [(0, 0.7625, 0), (1.37, 0.7625, 0)], 1.37),
        ("Measure Height", [(2.15, 0.25, 0), (2.15, 0.25, 0.22)], 0.22),
    ):
        yield from hands.search(name)
        for end in true.project(np.array(ends)):
            yield from hands.click(on_photo(hands, end))
        near(stored().measurements[-1].value, value, 0.015)
    yield from hands.shot("photo-measured")

    yield from hands.search("Pick Ground")
    yield from hands.click(on_photo(hands, true.project(np.array([1.0, 1, 0]))))
    near(bpy.context.scene.cursor.location, (1, 1, 0), 0.015)
    yield from editing_by_hand(hands)


def magnifier_colors(hands, spot):
    """Over the table's plain blue. The magnifier stands above the mouse and to its right."""
    yield from hands.move(spot)
    pixels = yield from hands.shot("photo-magnified")
    x, y = spot.round().astype(int)
    near(pixels[y + 90 : y + 100, x + 130 : x + 140].mean(axis=(0, 1)), pixels[y - 6, x - 6], 0.04)


def editing_by_hand(hands):
    camera = bpy.context.scene.camera
    yield from hands.search("Project Photo")
    board, eye = stored().board_mesh, camera.location.copy()
    installed("scene.objects").select_only([camera])
    yield from hands.look((7, -9, 6))
    for key in ("G", "Z"):
        yield from hands.press(key)
    hands.window.event_simulate("ONE", "PRESS", unicode="1", x=hands.at[0], y=hands.at[1])
    yield from hands.settle()
    near(board.matrix_world.translation, (0, 0, 1), 1e-4)
    yield from hands.press("RET")
    camera.data.lens = 40
    yield from hands.search("Look Through Photo")
    yield from hands.shot("photo-edited-by-hand")
    yield from hands.search("Solve Again")
    near(camera.location, np.add(eye, (0, 0, 1)), 1e-3)
    yield from hands.search("Move Match Back")
    near([camera.location, board.matrix_world.translation], [eye, (0, 0, 0)], 1e-3)


def survey(hands):
    """From a surveyor's table of map coordinates."""
    true = photograph(hands)
    site = np.array((642735.807, 8304292.119, 1182.2))
    places = np.array([(0, 0, 0), (2.74, 0, 0), (2.74, 1.525, 0), (0, 1.525, 0), (2.15, 0.25, 0.22), (1.37, 0.76, 0)])
    rows = [",".join(map(str, (f"GCP{number}", *(place + site)))) for number, place in enumerate(places, start=1)]
    (hands.shots / "survey.csv").write_text("\n".join(["id,Easting,Northing,Elevation", *rows]))
    for panel in ("SIGHTLINE_PT_photo_marks", "SIGHTLINE_PT_photo_measure"):
        opened = getattr(installed("ui.photo.panel"), panel)
        bpy.utils.unregister_class(opened)
        opened.bl_options = set()
        bpy.utils.register_class(opened)
    yield from hands.open_sidebar()

    yield from open_file(hands, "Solve Camera", "table.png")
    yield from hands.until(lambda: installed("ui.interaction").running())
    yield from hands.press("ESC")
    yield from open_file(hands, "Import Known Points", "survey.csv")
    yield from hands.shot("survey-imported")
    yield from hands.press("ESC")  # which closes the warning that the points are still to be clicked
    yield from hands.search("Click in Photo")
    for pixel in true.project(places):
        yield from hands.until(lambda: installed("ui.interaction").running())
        yield from hands.click(on_photo(hands, pixel))
    yield from hands.shot("survey-solved")
    api = installed("api")
    near(np.add(bpy.context.scene.camera.location[:], api.site_origin()) - site, true.eye, 0.08)

    yield from hands.search("Measure Length")
    for pixel in true.project(places[[0, 2]]):
        yield from hands.click(on_photo(hands, pixel))
    near(stored().measurements[0].value, np.linalg.norm(places[2]), 0.02)
    installed("scene.objects").select_only([])
    yield from hands.search("Pick Ground")
    yield from hands.move(on_photo(hands, true.project(np.array([1.0, 1, 0]))))
    yield from hands.shot("survey-picking")
    yield from hands.press("LEFTMOUSE")
    near(np.add(bpy.context.scene.cursor.location[:], api.site_origin()) - site, (1, 1, 0), 0.02)
