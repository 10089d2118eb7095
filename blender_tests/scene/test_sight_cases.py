"""Small scenes whose one right answer follows from their measurements."""

import json
import math

import bpy
import numpy as np
import pytest
from PIL import Image

from blender_tests.scene.test_visibility import assert_as_rendered
from blender_tests.truth.scenes import add, add_box, add_camera, add_collection, add_floor, add_mesh
from sightline import api
from sightline.api.walking import WalkRequest, run_walk
from sightline.core.coverage.bands import COLORS
from sightline.core.numerics.runs import frame_runs


def add_wall(name, left, right, y, bottom=-1.0, top=1.0):
    return add_mesh(name, [(left, y, bottom), (right, y, bottom), (right, y, top), (left, y, top)], [range(4)])


def add_overhead(height=20, name="Camera", **lens):
    """Orthographic, at 16 px/m."""
    return add_camera((0, 0, height), (0, 0, 0), name, type="ORTHO", ortho_scale=40, **lens)


def only_sighting(observer, target, **options):
    (sighting,) = api.visible(observer, targets=[target], **options).sightings
    return sighting


def test_a_pixel_counts_if_its_center_is_covered(scene):
    """The square runs from 0.3 to 10.7 px right of the picture's middle, and as far below it."""
    square = add_floor(10.4 / 16, location=(5.5 / 16, -5.5 / 16, 0))
    sighting = only_sighting(add_overhead(), square)
    assert (sighting.box, sighting.pixels) == ((320, 180, 331, 191), 121)


def test_a_picture_too_large_to_trace_whole_still_counts_its_own_pixels(scene):
    scene.render.resolution_x, scene.render.resolution_y = 8000, 4000
    assert only_sighting(add_overhead(), add_floor(2)).pixels == pytest.approx(400**2, rel=0.01)


def test_a_cones_fraction_is_of_solid_angle(scene):
    def solid_angle(width):
        """Of a rectangle 1 ahead, from the axis to `width` aside and 0.2 up."""
        return math.atan(0.2 * width / math.sqrt(1.04 + width**2))

    target = add_wall("Target", 0, 4, 4, 0, 0.8)
    add_wall("Screen", -1, 1, 2)
    sighting = only_sighting(add("Guard"), target, cone=api.Cone(120, 20))
    assert sighting.fraction == pytest.approx(1 - solid_angle(0.5) / solid_angle(1), abs=0.003)


def test_the_blocker_is_the_one_that_hides_most_across_a_cones_faces(scene):
    target = add_wall("Target", 0, 12, 4)
    wide = add_wall("Wide", -1, 2, 2)
    add_wall("Narrow", 2, 7, 2)
    assert only_sighting(add("Guard"), target, cone=api.Cone(360, 20)).blocker == wide


def test_a_target_that_is_no_obstacle_can_still_be_blocked(scene):
    target, wall = add_wall("Target", -1, 1, 0), add_wall("Wall", 0, 3, -2, -2, 2)
    assert only_sighting(add_camera(), target, obstacles=[wall]).fraction == pytest.approx(0.5)


def test_a_camera_does_not_see_what_covers_no_pixel_center(scene):
    sighting = only_sighting(add_overhead(), add_box("Speck", (0, 0, 0), (0.001,) * 3))
    assert (sighting.reason, sighting.pixels) == ("out_of_view", 0)


def test_the_blocker_is_the_first_surface_and_not_the_first_box(scene):
    add_mesh("Slanted", [(-1, -8, -1), (-1, -8, 1), (0.2, -1, 1), (0.2, -1, -1)], [range(4)])
    nearer = add_wall("Nearer", -1, 1, -5)
    assert only_sighting(add_camera(), add("Target"), test="origin").blocker == nearer


@pytest.mark.parametrize(("y", "reason"), [(-0.01, "blocked"), (0.01, "visible")])
def test_a_line_of_sight_ends_at_its_target(scene, y, reason):
    add_wall("Wall", -1, 1, y)
    assert only_sighting(add_camera(), add("Target"), test="origin").reason == reason


def test_meshes_with_the_same_vertices_and_other_faces_stay_apart(scene):
    corners = [(0, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4, 0)]
    whole = add_mesh("Whole", corners, [range(4)], (-5, 0, 0))
    half = add_mesh("Half", corners, [range(3)])
    camera = add_overhead()
    assert only_sighting(camera, whole).pixels == 64**2
    assert only_sighting(camera, half).pixels == pytest.approx(64**2 / 2, abs=33)


def test_a_modifier_that_is_off_only_in_renders_is_left_out(scene):
    add_box("Box", (0, 0, 0)).modifiers.new("Array", "ARRAY").show_render = False
    add_camera()
    assert assert_as_rendered(scene).warnings == ()


def test_frames_run_on_by_the_scenes_step():
    assert frame_runs([1, 3, 5, 9, 10], step=2) == "1-5, 9, 10"


def test_markers_are_not_in_a_view_areas_way(scene):
    guard = add("Guard", location=(0, 0, 0.3))
    add_camera()
    api.add_marker((0, 1, 0), model=add_box("Model", (50, 0, 0)), sizing="world", size=1)
    assert api.view_area(guard, cone=api.Cone(360, 3)).area == pytest.approx(9 * math.pi, rel=3e-5)


def test_a_walker_steps_over_a_curb(scene):
    add_box("Curb", (0, 1, 0.15), (9, 0.2, 0.3))
    guard = add("Guard", location=(0, 0, 1.7))
    run_walk(WalkRequest.from_settings(guard)).move(np.array([0, 2.0]))
    assert guard.location[:] == pytest.approx((0, 2, 1.7))


def test_a_walker_that_starts_too_near_a_wall_is_not_thrown_from_it(scene):
    add_wall("Wall", -9, 9, 0.1, 0, 2)
    guard = add("Guard", location=(0, 0, 1.7))
    run_walk(WalkRequest.from_settings(guard)).move(np.array([1.0, 0.5]))
    assert guard.location[:] == pytest.approx((1, 0, 1.7), abs=1e-5)


def test_a_density_on_a_threshold_reaches_its_band_and_the_best_camera_counts(scene):
    coarse = add_camera((0, 0, 20), (0, 0, 0), "Coarse", type="ORTHO", ortho_scale=80)
    found = api.coverage([add_overhead(), coarse], add_floor(2))
    assert [band.name for band in found.bands(thresholds=(8, 16, 32, 64)) if band.share] == ["Observe 16 px/m"]


@pytest.mark.parametrize(("cameras", "band"), [(3, "3 cameras"), (4, "4 or more"), (5, "4 or more")])
def test_bands_by_count(scene, tmp_path, cameras, band):
    found = api.coverage([add_overhead() for _ in range(cameras)], add_floor(2))
    api.export_coverage(found, tmp_path / "map.json")
    assert [row["name"] for row in json.loads((tmp_path / "map.json").read_text())["counts"] if row["share"]] == [band]


def test_bands_by_anything_else_are_refused(scene):
    with pytest.raises(api.SightlineError, match="density, count"):
        api.coverage([add_overhead()], add_floor(2)).bands("cameras")


def test_a_floor_beyond_the_clip_range_is_not_covered(scene):
    assert api.coverage([add_overhead(clip_end=19)], add_floor(2)).covered_area == 0


def test_blind_spots_on_opposite_edges_stay_apart(scene):
    for x, width in ((-3.5, 1), (3, 2)):
        add_box("Roof", (x, 0, 3), (width, 9, 0.1))
    assert [spot.area for spot in api.coverage([add_overhead()], add_floor(8, 4)).blind_spots] == [8, 4]


def test_storeys_have_their_own_blind_spots_and_block_whatever_the_obstacles_are(scene):
    floors = [add_floor(4), add_floor(2, location=(0, 0, 3))]
    assert api.coverage([add_overhead()], floors, obstacles=[]).covered_area == 16
    roof = add_floor(9, location=(0, 0, 6))
    assert [spot.area for spot in api.coverage([add_overhead()], floors, obstacles=[roof]).blind_spots] == [16, 4]


def test_a_mirrored_floor_still_faces_up(scene):
    assert api.coverage([add_overhead()], add_floor(2, scale=(-1, 1, 1))).covered_area == 4


def test_the_plan_has_y_up(scene, tmp_path):
    add_box("Roof", (0, 2, 3), (9, 4, 0.1))
    api.export_coverage(api.coverage([add_overhead()], add_floor(8)), tmp_path / "plan.png")
    with Image.open(tmp_path / "plan.png") as plan:
        colors = np.array(plan)[..., :3] / 255
    assert colors[[200, 1200], 200] == pytest.approx(COLORS[:2], abs=0.01)


def test_each_coco_box_has_its_own_objects_category(scene, tmp_path):
    add_collection("Things", add_box("Left", (-2, 0, 0)), add_box("Right", (2, 0, 0)))
    api.export_visibility(api.visible(add_camera(), targets=bpy.data.collections["Things"]), tmp_path / "a.coco.json")
    coco = json.loads((tmp_path / "a.coco.json").read_text())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    assert {names[box["category_id"]]: box["bbox"][0] < 320 for box in coco["annotations"]} == {
        "Left": True,
        "Right": False,
    }
