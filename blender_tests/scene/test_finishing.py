"""The sun, the light and the distortion of a composite, judged by what Cycles renders."""

import json
import math

import bpy
import numpy as np
import pytest
from PIL import Image

import sightline
from blender_tests.truth.drawings import RUG, room_view, turned
from blender_tests.truth.lenses import Calibrated
from blender_tests.truth.render import render
from blender_tests.truth.scenes import add, add_box, add_camera, blender_pixels, census, primitive
from sightline import api
from sightline.scene.meshes import color_material

ops = bpy.ops.sightline
VIEW = room_view((320, 240))
FOOT, TOP = np.array([(0.2, 0.1, 0), (0.2, 0.1, 0.9)])
SUN = np.array([0.5, 0.4, 0.77]) / np.linalg.norm([0.5, 0.4, 0.77])
TIP = TOP - SUN * TOP[2] / SUN[2]
CLICKS = VIEW.project([FOOT, TOP, TIP])


@pytest.fixture
def camera(extension, photo):
    return api.solve_camera(photo(VIEW.size), VIEW.project(RUG), (2, 1.2)).camera


def degrees_from(sun, direction):
    bpy.context.view_layer.update()
    return math.degrees(np.linalg.norm(np.array(sun.matrix_world.normalized())[:3, 2] - direction))


def picture(samples=16):
    return render(bpy.context.scene, samples)[..., :3]


def test_the_sun_throws_the_top_onto_the_shadows_tip(camera):
    sun = api.add_sun(camera, *CLICKS)
    assert sun.data.type == "SUN" and degrees_from(sun, SUN) < 0.01
    api.set_up_composite(camera)
    lit = picture()
    add_box("Knob", TOP - RUG[0], (0.25,) * 3)
    x, y = CLICKS[2].astype(int)
    assert picture()[y, x].sum() < 0.2 * lit[y, x].sum()


def test_any_camera_gets_a_sun_for_the_scenes_ground(scene):
    camera = add_camera(VIEW.eye)
    assert degrees_from(api.add_sun(camera, *blender_pixels(camera, [FOOT, TOP, TIP])), SUN) < 0.01


def test_the_sun_stays_aimed_until_it_is_turned_by_hand(camera):
    api.set_up_composite(camera)
    sun = api.add_sun(camera, *CLICKS)
    assert [obj for obj in bpy.data.objects if obj.type == "LIGHT"] == [sun]
    ops.turn_axes(quarters=1)
    assert degrees_from(sun, turned(SUN, -math.pi / 2)) < 0.01
    copy = camera.copy()
    bpy.context.scene.collection.objects.link(copy)
    copy.rotation_euler.z += 1
    bpy.context.view_layer.update()
    camera.rotation_euler.z += math.pi / 2
    assert degrees_from(sun, SUN) < 0.01
    sun.rotation_euler = (0, 0, 0)
    ops.move_match_back()
    assert degrees_from(sun, (0, 0, 1)) == 0


@pytest.mark.parametrize(
    ("clicks", "cause"),
    [
        (CLICKS[[1, 0, 2]], "not above the foot"),
        (CLICKS[[0, 0, 2]], "one place"),
        ([*CLICKS[:2], (160, 0)], "tip is above the horizon"),
        ([(160, 5), (160, 0), CLICKS[2]], "foot is above the horizon"),
    ],
)
def test_clicks_that_give_no_sun_are_refused(camera, clicks, cause):
    before = census()
    with pytest.raises(api.SightlineError, match=cause):
        api.add_sun(camera, *clicks)
    assert census() == before


@pytest.mark.parametrize("color", [(120, 100, 70), (40, 50, 70)])
@pytest.mark.parametrize("has_sun", [False, True])
def test_a_gray_card_on_the_ground_takes_the_photos_color(scene, tmp_path, color, has_sun):
    Image.new("RGB", VIEW.size, color).save(tmp_path / "plain.png")
    own_world = scene.world = bpy.data.worlds.new("Own")
    add("Lamp", bpy.data.lights.new("Lamp", "POINT"), hide_render=True)
    camera = api.solve_camera(tmp_path / "plain.png", VIEW.project(RUG), (2, 1.2)).camera
    api.set_up_composite(camera, match_light=True)
    if has_sun:
        api.add_sun(camera, *CLICKS)
    card = add_box("Card", (1, 0.6, 0), (2, 1.2, 0.01))
    card.data.materials.append(color_material((0.18,) * 3, glow=0))
    card.active_material.node_tree.nodes["Principled BSDF"].inputs["Specular IOR Level"].default_value = 0
    found = picture()
    x, y = VIEW.project((0, 0, 0)).astype(int)
    assert found[y - 3 : y + 3, x - 9 : x + 9].mean(axis=(0, 1)) == pytest.approx(found[0, 0], rel=0.1)
    assert scene.world != own_world and own_world.users == 1


def test_a_bright_photo_does_not_burn_out_white_things(scene, tmp_path):
    Image.new("RGB", VIEW.size, (220, 220, 210)).save(tmp_path / "pale.png")
    api.set_up_composite(api.solve_camera(tmp_path / "pale.png", VIEW.project(RUG), (2, 1.2)).camera, match_light=True)
    add_box("Card", (1, 0.6, 0), (2, 1.2, 0.01))
    x, y = VIEW.project((0, 0, 0)).astype(int)
    assert 0.75 < picture()[y - 3 : y + 3, x - 9 : x + 9].mean() < 1


def test_lamps_that_would_fight_the_sun_are_named_and_can_be_turned_off(camera):
    lamp = add("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    api.set_up_composite(camera)
    assert api.check_composite(camera) == ()
    sun = api.add_sun(camera, *CLICKS)
    assert [(warning.code, warning.objects) for warning in api.check_composite(camera)] == [("other_lamps", ("Lamp",))]
    ops.turn_off_lamps()
    assert (lamp.hide_render, sun.hide_render, api.check_composite(camera)) == (True, False, ())


def test_a_lamp_in_an_included_child_of_an_excluded_collection_fights_the_sun(camera):
    outer = bpy.data.collections.new("Outer")
    inner = bpy.data.collections.new("Inner")
    bpy.context.scene.collection.children.link(outer)
    outer.children.link(inner)
    add("Lamp", bpy.data.lights.new("Lamp", "POINT"), collection=inner)
    api.set_up_composite(camera)
    api.add_sun(camera, *CLICKS)
    layer = bpy.context.view_layer.layer_collection.children["Outer"]
    layer.exclude = True
    assert api.check_composite(camera) == ()
    layer.children["Inner"].exclude = False
    assert "Lamp" in bpy.context.evaluated_depsgraph_get().objects
    assert [warning.objects for warning in api.check_composite(camera)] == [("Lamp",)]


def through(lens, folder, name="bent"):
    """A match of a photo that is dark, and has a red pixel in a corner, which a straightened copy would move."""
    pixels = np.zeros((*lens.size[::-1], 3), np.uint8)
    pixels[2, 2, 0] = 255
    Image.fromarray(pixels).save(folder / f"{name}.png")
    matrix = [[lens.focal[0], 0, lens.center[0] - 0.5], [0, lens.focal[1], lens.center[1] - 0.5], [0, 0, 1]]
    content = {"image_size": lens.size, "camera_matrix": matrix, "dist_coeffs": lens.coefficients}
    (folder / "lens.json").write_text(json.dumps(content))
    corners = lens.photograph(VIEW, RUG)
    return api.solve_camera(folder / f"{name}.png", corners, (2, 1.2), known_lens=folder / "lens.json").camera


def add_dots(lens):
    """Green ones that glow, near the photo's corners and in its middle. Gives their pixels, by OpenCV."""
    grid = np.mgrid[-1:1:401j, -1:1:401j].reshape(2, -1).T * (0.8, 0.6)
    in_view = np.column_stack([grid, np.ones(len(grid))])
    wanted = np.array([(9, 9), (311, 9), (9, 231), (311, 231), (160, 120)])
    chosen = in_view[np.linalg.norm(lens.project(in_view) - wanted[:, None], axis=-1).argmin(axis=1)]
    for point in chosen @ VIEW.rotation + VIEW.eye - RUG[0]:
        dot = add("Dot", primitive("icosphere", subdivisions=2, radius=0.008), point)
        dot.data.materials.append(color_material((0, 1, 0), glow=1))
    return lens.project(chosen)


def dot_errors(found, pixels):
    places = np.stack(np.meshgrid(*(np.arange(side) + 0.5 for side in found.shape[1::-1])), axis=-1)
    errors = []
    for pixel in pixels:
        weights = found[..., 1] * (np.abs(places - pixel).max(axis=-1) < 7)
        errors.append(math.dist(np.average(places, axis=(0, 1), weights=np.dstack([weights] * 2)), pixel))
    return errors


BARREL = Calibrated(VIEW.size, (270, 270), (165, 117), (-0.2, 0.03, 0.001, 0, 0))
PINCUSHION = Calibrated(VIEW.size, (270, 272), (160, 120), (0.15, 0, 0, 0, 0))


@pytest.mark.parametrize("lens", [BARREL, PINCUSHION])
def test_a_distorted_render_lies_on_the_original_without_sightline(extension, tmp_path, lens):
    camera = through(lens, tmp_path)
    api.set_up_composite(camera, distort=True)
    pixels = add_dots(lens)
    assert api.project(camera, (2, 1.2, 0)) == pytest.approx(lens.photograph(VIEW, RUG[2]), abs=0.01)
    assert api.measure(camera, *lens.photograph(VIEW, RUG[:2])).warnings == ()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    sightline.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    found = picture()
    bpy.context.scene.render.resolution_percentage = 50
    halved = picture()
    sightline.register()
    assert max(dot_errors(found, pixels)) < 0.3 and found[2, 2, 0] > 0.95
    assert max(dot_errors(halved, pixels / 2)) < 0.5


def test_distortion_follows_a_new_lens_and_can_be_turned_off(extension, tmp_path):
    through(BARREL, tmp_path, "other")
    (tmp_path / "lens.json").rename(tmp_path / "barrel.json")
    camera = through(PINCUSHION, tmp_path)
    api.set_up_composite(camera, distort=True)
    for index, pixel in enumerate(BARREL.photograph(VIEW, RUG)):
        camera.sightline_photo.marks[index].start = pixel
    ops.import_lens(filepath=str(tmp_path / "barrel.json"))
    pixels = add_dots(BARREL)
    assert max(dot_errors(picture(), pixels)) < 0.3
    extension.render.resolution_x = 500
    assert [warning.code for warning in api.check_composite(camera)] == ["render_reshaped"]

    api.use_photo(camera)
    api.set_up_composite(camera)
    assert camera.data.sensor_width == pytest.approx(36) and not [one for one in bpy.data.images if "Map" in one.name]
    middle = bpy.data.objects["Dot.004"].location
    assert max(dot_errors(picture(), blender_pixels(camera, middle))) < 0.3


def test_each_bound_camera_is_distorted_by_its_own_lens(extension, tmp_path):
    cameras = [through(BARREL, tmp_path, "first"), through(PINCUSHION, tmp_path, "second")]
    for frame, camera in enumerate(cameras, start=1):
        api.set_up_composite(camera, distort=True)
        extension.timeline_markers.new("Cut", frame=frame).camera = camera
    for frame, lens in enumerate((BARREL, PINCUSHION), start=1):
        bpy.data.batch_remove([obj for obj in bpy.data.objects if obj.name.startswith("Dot")])
        pixels = add_dots(lens)
        extension.frame_set(frame)
        assert max(dot_errors(picture(), pixels)) < 0.3


def test_each_photo_keeps_its_render_percentage(camera, photo):
    scene = bpy.context.scene
    scene.render.resolution_percentage = 25
    second = api.solve_camera(photo(VIEW.size), VIEW.project(RUG)).camera
    assert scene.render.resolution_percentage == 100
    scene.render.resolution_percentage = 60
    api.use_photo(second)
    scene.camera = camera
    bpy.context.view_layer.update()
    assert scene.render.resolution_percentage == 25
    api.use_photo(second)
    assert scene.render.resolution_percentage == 60
