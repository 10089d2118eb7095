"""Observers, floors and sites as people build them, against exact geometry."""

import json
import math

import bpy
import numpy as np
import pytest

from blender_tests.generated.shots import SITES
from blender_tests.scene.test_visibility import add_square, by_name
from blender_tests.truth.scenes import add, add_box, add_camera, add_collection, add_floor
from sightline import api

ops = bpy.ops.sightline
ALL_AROUND = api.Cone(360, 5)
UTM = SITES[3]


def add_overhead(name="Camera", x=0, **lens):
    """It sees 10 × 5.625 m of z = 0."""
    return add_camera((x, 0, 10), (x, 0, 0), name, lens=36, **lens)


@pytest.mark.parametrize("body_is_parent", [False, True])
def test_a_guards_body_does_not_block_it(scene, body_is_parent):
    add_box("Target", (0, 3, 0))
    guard, body = add("Guard"), add_box("Body", (0, 0, 0))
    child, parent = (guard, body) if body_is_parent else (body, guard)
    child.parent = parent
    assert by_name(api.visible(guard, cone=ALL_AROUND))["Target"].fraction == 1
    bpy.data.objects.remove(bpy.data.objects["Target"])
    assert api.view_area(guard, cone=ALL_AROUND).area == pytest.approx(25 * math.pi, rel=0.002)


@pytest.mark.parametrize("dome_is_parent", [False, True])
def test_a_cameras_dome_does_not_block_it_and_is_named(scene, dome_is_parent):
    floor, camera = add_floor(4), add_overhead()
    dome = add_box("Dome", (0, 0, 10), (0.4, 0.4, 0.4))
    child, parent = (camera, dome) if dome_is_parent else (dome, camera)
    bpy.context.view_layer.update()
    child.parent, child.matrix_parent_inverse = parent, parent.matrix_world.inverted()
    found = api.coverage([camera], floor, height=0)
    assert found.covered_area == pytest.approx(16)
    assert [(warning.code, warning.objects) for warning in found.warnings] == [("own_parts_left_out", ("Dome",))]


def test_the_building_that_a_camera_hangs_on_still_blocks_it(scene):
    add_box("Target", (0, 6, 0))
    building = add_square("Building", -9, 9, 0, 9)
    camera = add_camera((0, -0.3, 0), (0, 6, 0))
    camera.parent = building
    assert by_name(api.visible(camera))["Target"].reason == "blocked"


def test_a_camera_inside_a_wall_is_named(scene):
    floor, camera = add_floor(4), add_overhead()
    add_box("Wall", (0, 0, 10), (8, 0.3, 3))
    found = api.coverage([camera], floor)
    assert found.covered_area == 0
    assert [(warning.code, warning.objects) for warning in found.warnings] == [("observer_inside", ("Camera", "Wall"))]


def test_a_room_made_of_one_cube_is_mapped_on_its_floor(scene):
    room = add_box("Room", (0, 0, 1.5), (6, 4, 3))
    camera = add_camera((0, 0, 2.9), (0, 0, 0), lens=8)
    found = api.coverage([camera], room, height=0.5)
    assert (found.area, found.covered_area) == pytest.approx((24, 24))
    assert found.points[:, 2] == pytest.approx(0.5, abs=1e-5) and found.warnings == ()


def test_spare_cameras_in_an_excluded_collection_count_only_if_chosen(extension):
    floor = extension.sightline.coverage.floor = add_floor(20, 4)
    extension.sightline.coverage.height = 0
    spares = add_collection("Spares", add_overhead("Spare", x=5))
    add_overhead(x=-5)
    bpy.context.view_layer.layer_collection.children["Spares"].exclude = True
    ops.coverage()
    [heat_map] = (obj for obj in extension.objects if "count" in getattr(obj.data, "attributes", ()))
    assert np.mean([cell.value for cell in heat_map.data.attributes["count"].data]) == 0.5
    assert api.coverage([extension.camera, spares], floor, height=0).covered_area == pytest.approx(80)


def test_the_view_area_of_a_rolled_camera_has_its_narrow_angle(scene):
    camera = add_camera((0, 0, 0), (0, 1, 0), lens=30, clip_end=10)
    camera.rotation_euler.rotate_axis("Z", math.pi / 2)
    x, y = np.array(api.view_area(camera).polygon)[:, :2].T
    assert np.degrees(np.abs(np.arctan2(x, y))[y > 1]).max() == pytest.approx(math.degrees(math.atan(10.125 / 30)))


@pytest.mark.parametrize("storey", [-3, 3])
def test_a_walker_collides_on_its_own_storey(extension, storey):
    for level in (-3, 0, 3):
        add_floor(30, name=f"Floor {level}", location=(0, 0, level))
    add_box("Wall of the ground floor", (0, 2, 1.4), (20, 0.2, 2.8))
    add_box("Own wall", (0, 5, storey + 1.4), (20, 0.2, 2.8))
    guard = add("Guard", location=(0, 0, storey + 1.6))
    guard.sightline_observer.body_radius = 0.3
    ops.walk(observer="Guard", offset=(0, 9))
    assert guard.location[:] == pytest.approx((0, 4.6, storey + 1.6), abs=0.01)


def test_a_marker_blocks_a_guard_neither_in_its_list_nor_in_its_area(scene):
    add_camera((0, -10, 0))
    add_box("Target", (0, 4, 1), (0.1, 0.1, 0.1))
    guard = add("Guard", location=(0, 0, 1))
    before = api.view_area(guard, cone=ALL_AROUND).area
    api.add_marker((0, 2, 0), sizing="world", size=2, model=add_box("Model", (0, 0, -50)))
    assert by_name(api.visible(guard, cone=ALL_AROUND))["Target"].fraction == 1
    assert api.view_area(guard, cone=ALL_AROUND).area == before


def test_a_cameras_own_resolution_holds_in_every_job(extension, tmp_path):
    floor, camera = add_floor(4), add_overhead()
    camera.sightline_observer.use_resolution, camera.sightline_observer.resolution = True, (1000, 1000)
    assert api.project(camera, (1, 0, 0)) == pytest.approx((600, 500), abs=1e-3)
    assert api.pick(camera, (600, 500)).location == pytest.approx((1, 0, 0), abs=1e-5)
    assert api.visible(camera).sightings[0].pixels == 400**2
    assert api.coverage([camera], floor, height=0).density == pytest.approx(100)
    api.export_camera(camera, tmp_path / "camera.json")
    assert json.loads((tmp_path / "camera.json").read_text())["image_size"] == [1000, 1000]


def test_a_diagonal_road_has_only_its_own_cells(scene):
    road = add_floor(800, 4, rotation_euler=(0, 0, math.pi / 4))
    found = api.coverage([add_overhead()], road, cell=0.25)
    assert len(found.count) == pytest.approx(51_200, rel=0.03)


def test_a_report_is_exported_after_one_of_its_objects_is_deleted(scene, tmp_path):
    add_box("Behind", (0, 3, 0))
    wall = add_square("Wall", -3, 3, 0, 3)
    report = api.visible(add_camera())
    bpy.data.objects.remove(wall)
    api.export_visibility(report, tmp_path / "seen.json")
    [frame] = json.loads((tmp_path / "seen.json").read_text())["frames"]
    assert {one["name"]: one["blocker"] for one in frame["sightings"]} == {"Behind": "Wall", "Wall": None}


EDITS = {
    "a camera moved": lambda: setattr(bpy.data.objects["Camera"], "location", (1, 0, 10)),
    "a lens changed": lambda: setattr(bpy.data.cameras["Camera"], "lens", 50),
    "a camera deleted": lambda: bpy.data.objects.remove(bpy.data.objects["Camera"]),
    "a wall moved": lambda: setattr(bpy.data.objects["Wall"], "location", (1, 0, 1)),
    "a wall hidden": lambda: setattr(bpy.data.objects["Wall"], "hide_render", True),
    "a wall added": lambda: add_box("New", (0, 1, 1), hide_viewport=True),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_map_that_is_exported_after_an_edit_says_that_it_is_out_of_date(scene, tmp_path, edit):
    add_box("Wall", (0, 0, 1))
    found = api.coverage([add_overhead()], add_floor(4))
    api.add_heat_map(found)
    api.add_marker((0, 0, 0))
    bpy.data.objects["Wall"].select_set(True)
    assert api.export_coverage(found, tmp_path / "map.json") == ()
    EDITS[edit]()
    [warning] = api.export_coverage(found, tmp_path / "map.json")
    assert warning.code == "out_of_date" and json.loads((tmp_path / "map.json").read_text())["warnings"] == [warning]


def test_areas_and_maps_are_in_site_coordinates_and_their_objects_near_zero(scene):
    floor, camera = add_floor(4), add_overhead()
    near = api.coverage([camera], floor).points, api.view_area(add("Guard"), cone=ALL_AROUND).polygon
    api.set_site_origin(UTM)
    found = api.coverage([camera], floor)
    assert found.points - UTM == pytest.approx(near[0], abs=1e-6)
    assert found.cameras[0].location == pytest.approx(np.add(UTM, (0, 0, 10)), abs=1e-6, rel=0)
    outline = np.array(api.view_area(bpy.data.objects["Guard"], cone=ALL_AROUND).polygon)
    assert outline - UTM[: outline.shape[1]] == pytest.approx(np.array(near[1]), abs=1e-6)
    heat_map = api.add_heat_map(found)
    bpy.context.view_layer.update()
    assert max((heat_map.matrix_world @ vertex.co).length for vertex in heat_map.data.vertices) < 4
