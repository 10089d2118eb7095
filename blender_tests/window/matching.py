"""From a dropped photo to a finished render, and the tools on the way."""

import bpy
import numpy as np

from blender_tests.truth.data import DATA

from .hands import installed, near
from .photo import on_photo, photograph, stored

TABLE = np.array([(0, 0, 0), (2.74, 0, 0), (2.74, 1.525, 0), (0, 1.525, 0)])


def drop(hands, path):
    """As Blender passes on a file that is dropped. It then asks what the picture is for."""
    yield from hands.move((700, 500))
    with hands.in_view():
        bpy.ops.sightline.match_photo("INVOKE_DEFAULT", True, filepath=str(path))
    hands.clicks += 2
    yield from hands.settle()


def type_in_dialog(hands, text):
    yield from hands.settle(5)
    yield from hands.type(text)
    for _ in range(2):  # the field, and then the dialog
        yield from hands.press("RET")


def finished_shot(hands):
    """In Blender's default file, with a corridor whose door is taken to be 2.1 m high."""
    yield from drop(hands, DATA / "york" / "P1040826.jpg")
    yield from hands.open_sidebar()
    hands.clicks += 1  # its tab
    with hands.in_view():
        bpy.ops.sightline.use_photo()
    yield from hands.shot("shot-matched")

    door = np.array([(347, 325), (347, 189)])
    yield from hands.search("Add Known Height")
    yield from hands.drag(*(on_photo(hands, end) for end in door))
    yield from hands.shot("shot-height")
    yield from type_in_dialog(hands, "2.1")
    camera = bpy.context.scene.camera
    near(installed("api").measure(camera, *door, vertical=True).value, 2.1, 0.02)
    near(camera.location.z, 1.6, 0.35)

    cube = bpy.data.objects["Cube"]
    yield from hands.press("S")
    for key, letter in (("ZERO", "0"), ("PERIOD", "."), ("THREE", "3")):
        hands.window.event_simulate(key, "PRESS", unicode=letter, x=hands.at[0], y=hands.at[1])
    yield from hands.press("RET")
    yield from hands.search("Pick Ground")
    yield from hands.click(on_photo(hands, (300, 430)))
    near((cube.dimensions.z, cube.location.z), (0.6, 0.3), 1e-4)

    stored().match_light = True
    hands.clicks += 2  # its subpanel, and the switch
    yield from hands.search("Set Up Composite")
    yield from hands.shot("shot-lamps")
    yield from hands.press("ESC")
    yield from hands.search("Turn Off Other Lamps")
    assert hands.clicks <= 12, hands.clicks

    scene = bpy.context.scene
    scene.cycles.samples, scene.cycles.use_denoising = 32, False
    scene.render.filepath = str(hands.shots / "shot-render.png")
    bpy.ops.render.render(write_still=True)
    rendered, photo = (
        np.reshape(image.pixels[:], (480, 640, 4))[::-1, :, :3].mean(axis=2)
        for image in (bpy.data.images.load(scene.render.filepath), stored().image)
    )
    near(rendered[:250], photo[:250], 0.02)
    shadow = (rendered < 0.85 * photo)[380:, 365:]
    assert shadow.sum() > 200, "the box has no shadow"


def steps(hands):
    true = photograph(hands)
    yield from hands.open_sidebar()
    yield from drop(hands, hands.shots / "table.png")
    found = len(stored().marks)
    yield from hands.shot("matching-found")
    yield from deleting(hands, found)
    yield from drawing(hands, true, found - 1)

    yield from hands.search("Pick Board")
    yield from hands.move(on_photo(hands, true.project(np.array([0.7, 1.15, 0]))))
    yield from hands.shot("matching-offer")
    yield from hands.press("LEFTMOUSE")
    yield from hands.settle(5)
    yield from hands.press("RET")
    assert stored().use_snap
    near(sorted(mark.start[:] for mark in stored().marks[-4:]), sorted(true.project(TABLE).tolist()), 3)
    yield from hands.shot("matching-board")
    yield from hands.undo()
    yield from hands.undo()
    yield from pairing(hands, true)

    yield from hands.search("Add Sun from Shadow")
    for point in ((2.15, 0.25, 0), (2.15, 0.25, 0.22), (2.248, 0.31, 0)):
        yield from hands.click(on_photo(hands, true.project(np.array(point))))
    near(stored().sun.matrix_world.col[2][:3], (-0.395, -0.242, 0.886), 0.05)

    yield from on_a_wall(hands, true)
    yield from with_no_edges(hands)


def on_a_wall(hands, true):
    """The parcel's side, in a match of its own."""
    hands.empty_scene()
    yield from drop(hands, hands.shots / "table.png")
    side = np.array([(2.15, 0.65, 0), (2.15, 0.25, 0), (2.15, 0.25, 0.22), (2.15, 0.65, 0.22)])
    yield from hands.search("Mark Wall Corners")
    for corner in true.project(side):
        yield from hands.click(on_photo(hands, corner))
    yield from hands.settle(5)
    yield from hands.press("RET")
    yield from hands.until(lambda: installed("ui.interaction").running())
    yield from hands.click(on_photo(hands, true.project(np.array([2.15, 1.4, 0]))))
    stored().camera_height = true.eye[2]
    yield from hands.search("Measure on Wall")
    yield from hands.drag(*(on_photo(hands, end) for end in true.project(side[::2])))
    near(stored().measurements[0].value, np.hypot(0.4, 0.22), 0.02)
    yield from hands.shot("matching-wall")


def with_no_edges(hands):
    blank = bpy.data.images.new("Blank", 320, 240)
    blank.save(filepath=str(hands.shots / "blank.png"))
    yield from drop(hands, hands.shots / "blank.png")
    assert not stored().is_solved and "too few straight edges" in stored().problem
    yield from hands.shot("matching-no-edges")
    yield from hands.search("Add X Line")
    yield from hands.drag(on_photo(hands, (40, 60)), on_photo(hands, (250, 90)))
    yield from hands.press("ESC")
    yield from hands.shot("matching-on-the-way")


def deleting(hands, count):
    with hands.in_view():
        bpy.ops.mesh.primitive_cube_add(size=0.2)
    yield from hands.move(on_photo(hands, stored().marks[0].start))
    yield from hands.press("DEL")
    assert len(stored().marks) == count - 1 and "Cube" in bpy.data.objects
    yield from hands.move(on_photo(hands, (60, 500)))
    yield from hands.press("DEL")
    assert len(stored().marks) == count - 1 and "Cube" not in bpy.data.objects


def drawing(hands, true, count):
    """One stroke for each line, and a key for its axis."""
    yield from hands.search("Add Z Line")
    for key, ends in (("Y", TABLE[:2]), ("X", TABLE[1:3])):
        yield from hands.press(key)
        yield from hands.drag(*(on_photo(hands, end) for end in true.project(ends)))
    yield from hands.shot("matching-drawing")
    yield from hands.press("ESC")
    assert [(mark.kind, mark.is_outlier) for mark in stored().marks[count:]] == [("Y", False), ("X", False)]
    yield from hands.undo()
    assert len(stored().marks) == count + 1
    yield from hands.undo()


def pairing(hands, true):
    """With a model of the table's top, which is clicked from another side."""
    mesh = bpy.data.meshes.new("Top")
    mesh.from_pydata(TABLE.tolist(), [], [range(4)])
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Top", mesh))
    for corner in TABLE[[0, 2]]:
        yield from hands.search("Add Known Point")
        yield from hands.click(on_photo(hands, true.project(corner)))
        yield from hands.look((3, -4, 5), TABLE.mean(axis=0))
        yield from hands.move(hands.spot(corner) + 5)
        yield from hands.shot("matching-vertex")
        yield from hands.press("LEFTMOUSE")
        yield from hands.settle()
    near(bpy.context.scene.camera.location, true.eye, 0.06)
    yield from hands.shot("matching-paired")
