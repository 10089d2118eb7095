import json
import math
import subprocess
import sys

import bpy
import numpy as np
import pytest
from mathutils import Vector

from blender_tests.truth.data import ROOT
from blender_tests.truth.scenes import add, add_box, add_camera, add_mesh, aim, blender_pixels, census
from sightline import api
from sightline.api.markers import ImportMarkersRequest, run_import_markers
from sightline.core.camera.overlay_depth import reference_depth
from sightline.scene.cameras import read_camera
from sightline.scene.ground import read_ground
from sightline.scene.markers.style import MarkerStyle

RENDER_ALONE = """
import json, sys
import bpy
from blender_tests.truth.render import render
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
scene = bpy.context.scene
scene.render.film_transparent = True
sides = []
for frame in (2, 3, 4):
    scene.frame_set(frame)
    alpha = render(scene, samples=24)[..., 3]
    half = alpha.shape[1] // 2
    sides.append([float(part.sum()) ** 0.5 for part in (alpha[:, :half], alpha[:, half:])])
assert "sightline" not in sys.modules and not bpy.app.autoexec_fail
print("SIDES", json.dumps(sides))
"""


def square():
    model = add_mesh("Square", [(-0.5, 0, -0.5), (0.5, 0, -0.5), (0.5, 0, 0.5), (-0.5, 0, 0.5)], [range(4)])
    model.hide_render = True
    return model


def matrix_of(marker):
    return marker.object.evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world


def height_px(marker):
    """For a marker that faces the camera."""
    ends = [matrix_of(marker) @ Vector((0, 0, z)) for z in (0, 1)]
    return math.dist(*blender_pixels(bpy.context.scene.camera, ends))


def depth_of(camera, point):
    bpy.context.view_layer.update()
    return -(camera.matrix_world.inverted() @ Vector(point)).z


@pytest.mark.parametrize("sizing", ["screen", "perspective"])
def test_sizes_in_renders_without_sightline_as_the_camera_moves_zooms_and_switches(scene, tmp_path, sizing):
    scene.render.resolution_x, scene.render.resolution_y = 320, 180
    ground = add("Map", rotation_euler=(0.3, 0, 0))
    bpy.context.view_layer.update()
    places = [ground.matrix_world @ Vector(local) for local in ((-1.5, -2, 0), (2, 4, 0))]
    flying, flat = (add_camera(name="Flying"), add_camera((0, -9, 7), name="Flat", type="ORTHO", ortho_scale=14))
    for frame, eye, flying.data.lens in ((1, (0, -30, 9), 50), (2, (0, -12, 7), 35), (3, (0, -20, 15), 60)):
        aim(flying, eye, (0, 0, 0))
        for owner, path in ((flying, "location"), (flying, "rotation_euler"), (flying.data, "lens")):
            owner.keyframe_insert(path, frame=frame)
    for frame, camera in ((1, flying), (4, flat)):
        scene.timeline_markers.new("Cut", frame=frame).camera = camera
    scene.frame_set(1)
    for place in places:
        api.add_marker(place, size=24, sizing=sizing, model=square(), ground=ground, orientation="camera")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "farm.blend"))
    expected = []
    for frame in (2, 3, 4):
        scene.frame_set(frame)
        center = depth_of(scene.camera, (0, 0, 0))
        expected.append([24 * (center / depth_of(scene.camera, at) if sizing == "perspective" else 1) for at in places])
    done = subprocess.run(
        [sys.executable, "-c", RENDER_ALONE, tmp_path / "farm.blend"], capture_output=True, text=True, cwd=ROOT
    )
    assert "SIDES" in done.stdout and "cycle" not in done.stdout, done.stderr
    assert np.array(json.loads(done.stdout.split("SIDES")[1].splitlines()[0])) == pytest.approx(
        np.array(expected), abs=0.05
    )


@pytest.mark.parametrize(("size", "percentage"), [((640, 360), 100), ((1080, 1920), 50)])
@pytest.mark.parametrize(
    "lens", [{}, {"sensor_fit": "VERTICAL", "shift_y": 0.1}, {"sensor_fit": "HORIZONTAL"}, {"type": "ORTHO"}], ids=str
)
def test_24_px_at_5_m_and_50_m_at_two_render_sizes(scene, size, percentage, lens):
    markers = [api.add_marker((0, y, 0), size=24) for y in (5, 50)]
    camera = add_camera((0, 0, 0.5), (0, 9, 0.5), **lens)
    camera.scale = (1, 2, 3)
    camera.rotation_euler.rotate_axis("Z", math.pi / 2)
    scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = (*size, percentage)
    assert [height_px(marker) for marker in markers] == pytest.approx([24, 24], abs=0.01)
    drivers = [curve.driver for obj in bpy.data.objects if obj.animation_data for curve in obj.animation_data.drivers]
    assert all(driver.is_valid and driver.is_simple_expression for driver in drivers)


@pytest.mark.parametrize("lens", [{"shift_x": 0.2, "shift_y": -0.1}, {"type": "ORTHO", "shift_y": 0.2}], ids=str)
@pytest.mark.parametrize(("target", "is_capped"), [((0, 0, 0), False), ((0, 0, 7), True)])
def test_a_perspective_marker_follows_the_capped_depth_of_the_ground_at_the_center(scene, lens, target, is_capped):
    camera, ground = (
        add_camera((1, -9, 5), target, **lens),
        add("Map", location=(0, 0, 1), rotation_euler=(0, 0.2, 0.4)),
    )
    view = read_camera(camera)
    origin, direction = view.rays(np.array([300.0, 200]))
    place = origin + 8 * direction
    marker = api.add_marker(place, size=20, sizing="perspective", ground=ground)
    if is_capped:
        normal = ground.matrix_basis.to_3x3().col[2]
        reference = 10 * (Vector(view.rays(np.array([320.0, 180]))[0]) - ground.location).dot(normal)
    else:
        reference = depth_of(camera, api.pick(camera, (320, 180), ground=ground).location)
    assert reference_depth(view, read_ground(ground).plane) == pytest.approx(reference)
    assert height_px(marker) == pytest.approx(20 * reference / depth_of(camera, place), rel=1e-3)


def test_world_size_and_no_camera(scene):
    world, screen = api.add_marker((0, 0, 0), size=2.5, sizing="world"), api.add_marker((1, 0, 0))
    assert matrix_of(world).to_scale()[:] == pytest.approx((2.5,) * 3) and 0.1 < matrix_of(screen).to_scale().x < 2
    add_camera()
    assert matrix_of(world).to_scale()[:] == pytest.approx((2.5,) * 3) and height_px(screen) == pytest.approx(
        32, abs=0.01
    )


@pytest.mark.parametrize("sizing", ["screen", "perspective"])
@pytest.mark.parametrize("y", [-10, -10.0001, -12, -500])
def test_a_marker_behind_the_camera_neither_blows_up_nor_flips(scene, sizing, y):
    add_camera()
    matrix = matrix_of(api.add_marker((0, y, 0), sizing=sizing))
    assert 0 < matrix.to_scale().x < 1e-6 and not matrix.is_negative


def test_the_margin_is_widened_by_the_models_bounds_and_can_be_overridden(scene):
    camera = add_camera((0, 0, 10), (0, 0, 0))
    tall = add_mesh("Tall", [(0, 0, 0), (0, 0, 4), (0.001, 0, 4)], [range(3)])

    def is_shown(below, **options):
        marker = api.add_marker(api.pick(camera, (320, 360 + below)).location, size=20, model=tall, **options)
        return matrix_of(marker).to_scale().x > 1e-6

    scene.sightline.marker_margin = 10
    assert is_shown(89) and not is_shown(91)
    assert is_shown(129, margin=50) and not is_shown(131, margin=50)
    scene.sightline.marker_margin = 30
    assert is_shown(109) and not is_shown(111)


def test_markers_ride_on_a_stretched_ground_and_stand_as_asked(scene):
    add_camera((0, -14, 9))
    ground = add("Map", scale=(5, 2, 3))
    markers = {
        way: api.add_marker((1, 1, 0.6), size=1, sizing="world", ground=ground, orientation=way)
        for way in ("upright", "normal", "flat", "camera")
    }
    assert markers["flat"].object.sightline_marker.ground == ground
    ground.location, ground.rotation_euler = (0, 0, 1), (0.5, 0.2, 0)
    markers["normal"].object.rotation_euler.z = 0.7
    bpy.context.view_layer.update()
    turn, view = ground.matrix_world.to_quaternion(), scene.camera.matrix_world.to_quaternion()
    ups = {
        "upright": Vector((0, 0, 1)),
        "normal": turn @ Vector((0, 0, 1)),
        "flat": turn @ Vector((0, 1, 0)),
        "camera": view @ Vector((0, 1, 0)),
    }
    for way, marker in markers.items():
        axes = np.array(matrix_of(marker).to_3x3())
        assert matrix_of(marker).translation[:] == pytest.approx(
            (turn @ Vector((1, 1, 0.6)) + ground.location)[:], abs=1e-5
        )
        assert axes[:, 2] == pytest.approx(ups[way][:], abs=1e-4) and axes.T @ axes == pytest.approx(
            np.eye(3), abs=1e-4
        )
        assert marker.object.sightline_marker.altitude == pytest.approx(0.6)


def test_keyframed_duplicated_and_regrounded_markers_keep_their_size(scene):
    add_camera((0, -10, 3))
    ground = add("Map", location=(0, 2, 0), rotation_euler=(0.2, 0, 0))
    marker = api.add_marker((0, 0, 0), size=20)
    marker.object.sightline_marker.ground = ground
    assert marker.object.parent == ground and matrix_of(marker).translation.length < 1e-6
    twin = api.Marker("", (), marker.object.copy())
    scene.collection.objects.link(twin.object)
    twin.object.location.y = 4
    for frame, marker.object.location.y, marker.object["size"] in ((1, -2, 20.0), (9, 4.5, 40.0)):
        marker.object.keyframe_insert("location", frame=frame)
        marker.object.keyframe_insert('["size"]', frame=frame)
    ground.name = "Renamed"
    for frame, size in ((1, 20), (9, 40)):
        scene.frame_set(frame)
        assert (height_px(marker), height_px(twin)) == pytest.approx((size, 20), abs=0.01)
    bpy.data.objects.remove(ground)
    assert height_px(marker) == pytest.approx(40, abs=0.01)


@pytest.mark.parametrize("shape", ["pin", "flag", "disc"])
def test_built_in_shapes_are_as_tall_as_their_size_and_labels_render_above_them(scene, shape):
    camera = add_camera()
    marker = api.add_marker((0, 0, 0), size=60, shape=shape, orientation="camera", label="Gate 4")
    _, top, _, bottom = api.visible(camera).visible[0].box
    assert bottom - top == pytest.approx(60, abs=2)
    marker.object.sightline_marker.render_label = True
    assert api.visible(camera).visible[0].box[1] < top - 25


def test_changing_the_look_leaves_nothing_unused_behind(scene):
    add_camera()
    stored = api.add_marker((0, 0, 0), render_label=True, label="A").object.sightline_marker
    stored.label = "B"
    before = {kind: len(names) for kind, names in census()[0].items()}
    for step in range(1, 6):
        stored.color, stored.label = (0, step / 6, 1), f"Step {step}"
    assert {kind: len(names) for kind, names in census()[0].items()} == before
    stored.sizing = "WORLD"
    assert stored.id_data["size"] == 1


def test_a_model_keeps_its_materials_and_may_be_deleted(scene):
    add_camera()
    model = add_box("Model", (9, 9, 9), (5, 5, 5))
    model.data.materials.append(bpy.data.materials.new("Gold"))
    first, second = (api.add_marker((x, 0, 0), model=model).object for x in (0, 1))
    bpy.data.objects.remove(model)
    assert first.data == second.data and first.material_slots[0].material.name == "Gold"
    assert [one.box[3] - one.box[1] for one in api.visible(scene.camera).visible] == pytest.approx([32, 32], abs=1.5)


def test_import_lands_rows_on_the_ground_and_under_pixels(scene, tmp_path):
    camera, ground = add_camera((0, -10, 5)), add("Ramp", rotation_euler=(math.pi / 4, 0, 0))
    (tmp_path / "map.csv").write_text("label,x,y,z\nOn,1,2,\nAbove,1,2,7\n")
    assert np.array([one.location for one in api.import_markers(tmp_path / "map.csv", ground=ground)]) == pytest.approx(
        np.array([(1, 2, 2), (1, 2, 7)])
    )
    (tmp_path / "pixels.csv").write_text("label,pixel_x,pixel_y\nSpot,200,250\n")
    assert blender_pixels(camera, api.import_markers(tmp_path / "pixels.csv")[0].location)[0] == pytest.approx(
        (200, 250), abs=0.01
    )
    (tmp_path / "sky.csv").write_text("label,pixel_x,pixel_y\nSpot,200,250\nSky,200,-900\n")
    before = census()
    with pytest.raises(api.SightlineError, match=r"Row 3.*horizon"):
        api.import_markers(tmp_path / "sky.csv")
    assert census() == before


@pytest.mark.parametrize("as_pixels", [False, True])
def test_export_and_import_give_the_same_markers(scene, tmp_path, as_pixels):
    camera = add_camera((0, -10, 5))
    labels = ["=SUM(A1)", "'quoted", " padded ", 'a,"b";c\nd', "Café 東京", "", "-1", "x" * 300, "__import__('os')"]
    made = [api.add_marker((index / 3, 1.234, 0), label=label) for index, label in enumerate(labels)]
    assert api.export_markers(tmp_path / "out.csv", camera=camera if as_pixels else None) == len(labels)
    back = api.import_markers(tmp_path / "out.csv")
    assert [one.label for one in back] == labels == [one.object.sightline_marker.label for one in back]
    assert np.array([one.location for one in back]) == pytest.approx(np.array([one.location for one in made]), abs=1e-5)


@pytest.mark.parametrize("with_model", [False, True])
def test_rendered_labels_import_into_a_new_file(scene, tmp_path, with_model):
    (tmp_path / "map.csv").write_text("label,x,y\nGate,-2,0\n,0,0\nLong Tower,2,0\n")
    markers = api.import_markers(tmp_path / "map.csv", render_label=True, model=square() if with_model else None)
    assert [marker.label for marker in markers] == ["Gate", "", "Long Tower"]
    boxes = {one.object: one.box for one in api.visible(add_camera()).visible}
    gate, bare, tower = (boxes[marker.object][2] - boxes[marker.object][0] for marker in markers)
    assert bare < gate < tower


def test_the_margin_counts_the_rows_of_a_picture_with_tall_pixels(scene):
    scene.render.pixel_aspect_y = 2
    scene.sightline.marker_margin = 0
    camera = add_camera((0, 0, 10), (0, 0, 0))
    inside, outside = (api.add_marker(api.pick(camera, (320, row)).location, size=4) for row in (355, 370))
    assert matrix_of(inside).to_scale().x > 1e-6 > matrix_of(outside).to_scale().x


def test_a_perspective_marker_at_the_center_has_its_size_from_below_the_ground_too(scene):
    add_camera((0, -9, -5))
    assert height_px(api.add_marker((0, 0, 0), size=20, sizing="perspective")) == pytest.approx(20, abs=0.01)


def test_a_disc_lies_flat_unless_told_otherwise(scene):
    add_camera((3, -9, 5))
    front = matrix_of(api.add_marker((0, 0, 0), shape="disc")).to_quaternion() @ Vector((0, -1, 0))
    assert front[:] == pytest.approx((0, 0, 1), abs=1e-6)


def test_each_imported_marker_has_the_color_and_a_size_for_its_own_place(scene, tmp_path):
    add_camera((0, -10, 2))
    (tmp_path / "map.csv").write_text("label,x,y\nNear,0,0\nFar,0,30\n")
    markers = api.import_markers(tmp_path / "map.csv", size=20, color=(0, 1, 0))
    assert [height_px(marker) for marker in markers] == pytest.approx([20, 20], abs=0.01)
    assert [marker.object.active_material.diffuse_color[:] for marker in markers] == [(0, 1, 0, 1)] * 2


def test_an_import_that_is_dropped_halfway_leaves_no_marker(scene, tmp_path):
    (tmp_path / "map.csv").write_text("x,y\n" + "1,2\n" * 200)
    work = run_import_markers(ImportMarkersRequest(path=tmp_path / "map.csv", style=MarkerStyle()))
    assert next(work) == 0.75
    work.close()
    assert [obj for obj in bpy.data.objects if obj.sightline_role == "MARKER"] == []


def test_the_rig_of_a_ground_goes_after_its_last_marker(scene):
    bpy.data.objects.remove(api.add_marker((0, 0, 0), ground=add("Old")).object)
    marker = api.add_marker((0, 0, 0), ground=add("New"))
    assert [entry.rig for entry in scene.sightline.ground_rigs] == [marker.object.sightline_marker.rig]
