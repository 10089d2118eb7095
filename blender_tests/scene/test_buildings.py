"""A whole building as a planner meets it: roof, furniture and walls to click on, and the sidebar's settings."""

import json

import bpy
import numpy as np
import pytest

from blender_tests.truth.plans import Plan, shell
from blender_tests.truth.scenes import add_box, add_collection, add_floor, add_mesh
from sightline import api
from sightline.api.coverage_maps import differs_from_settings
from sightline.scene.objects import select_only
from sightline.scene.picking import Hit, Surfaces
from sightline.scene.sight.hanging import hanging_place
from sightline.scene.sight.heat_map import heat_map, read_heat_map
from sightline.scene.surfaces.cache import snapshot

SHOP = Plan("shop", 8, 6, (*shell(8, 6), (2, 2, 2.5, 5, 1.9), (5, 1, 7, 1.5, 1)))
OPEN_AREA = 48 - 1.5 - 1
ops = bpy.ops.sightline


def hang(eye=(0.2, 0.2, 2.7), target=(4, 3, 0)):
    return api.add_camera(eye, target, resolution=(1920, 1080), fov_deg=90)


def joined():
    meshes = [obj for obj in bpy.data.objects if obj.type == "MESH"]
    select_only(meshes)
    bpy.ops.object.join()
    return bpy.context.active_object


def flat_roof():
    return add_box("Roof", (4, 3, 3.1), (9, 7, 0.2))


def pitched_roof():
    corners = [(x, y, z) for x in (-0.5, 8.5) for y, z in ((-0.5, 2.9), (3, 4.5), (6.5, 2.9))]
    return add_mesh("Roof", corners, [(0, 3, 4, 1), (1, 4, 5, 2)])


def codes(result):
    return [warning.code for warning in result.warnings]


@pytest.mark.parametrize("roof", [flat_roof, pitched_roof])
def test_a_joined_building_is_mapped_on_its_floor(scene, roof):
    floor = SHOP.build()
    roof()
    camera = hang()
    apart = api.coverage(camera, floor)
    found = api.coverage(camera, joined())
    assert codes(found) == ["roof_as_floor"] and len(found.storeys) == 1
    assert found.open_area == apart.open_area == OPEN_AREA
    assert found.share_at_density == pytest.approx(apart.share_at_density)


def test_a_roof_counts_with_a_camera_over_it_or_between_levels(scene):
    SHOP.build()
    flat_roof()
    building = joined()
    inside = hang()
    assert "roof_as_floor" in codes(api.coverage([inside, hang((-9, 3, 6))], building))
    for found in (api.coverage([inside, hang((1, 1, 6))], building), api.coverage(inside, building, levels=(0, 4))):
        assert found.open_area == OPEN_AREA + 63 and not found.warnings
    proposal = api.suggest_cameras(building, inside, share=0.8, cell=0.25)
    assert proposal.share >= 0.8 and codes(proposal) == ["roof_as_floor"]


def test_an_upper_storey_with_walls_is_no_roof(scene):
    found = api.coverage(hang(), [SHOP.build(), SHOP.build(level=3.2)])
    assert len(found.storeys) == 2 and not found.warnings


def test_a_stage_and_a_landing_with_stairs_are_floor_and_a_till_is_not(scene):
    add_floor(12)
    add_box("Stage", (-3, -3, 0.4), (3, 3, 0.8))
    add_box("Till", (3, -3, 0.5), (2, 0.5, 1))
    for step in range(1, 5):
        add_box("Stair", (step / 2, 3, step / 10), (0.5, 1, step / 5))
    found = api.coverage(hang(), joined())
    assert found.open_area == 144 - 1 and found.points[:, 2].max() == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("click", "place"),
    [
        pytest.param((4, -0.1, 3), (4, 0.12, 2.7), id="a wall's top"),
        pytest.param((-0.1, -0.1, 3), (0.12, 0.12, 2.7), id="a corner's top"),
        pytest.param((4, -0.1, 0), (4, 0.12, 2.7), id="the floor inside a clipped wall"),
        pytest.param((1, 1, 0), (1, 1, 2.7), id="the floor"),
        pytest.param((4, 3, 3.2), (4, 3, 3.32), id="the roof"),
    ],
)
def test_a_click_from_above_hangs_a_camera_in_the_open(scene, click, place):
    SHOP.build()
    flat_roof()
    hits = [Hit(location, (0, 0, 1), 1, None) for location in (click, (4.5, 2, 0))]
    assert hanging_place(*hits) == pytest.approx(place, abs=1e-5)


def test_a_click_passes_what_is_clipped_away(scene):
    SHOP.build()
    flat_roof()
    planes = [(0, 0, -1, 2.8), (0, 0, 1, 1), (1, 0, 0, 1), (-1, 0, 0, 6), (0, 0, 0, 0), (0, 0, 0, 0)]
    viewport = next(area.spaces.active for area in bpy.context.screen.areas if area.type == "VIEW_3D")
    viewport.region_3d.clip_planes = planes
    viewport.region_3d.use_clip_planes = True
    surfaces = Surfaces.shown_in(snapshot(), viewport, snapshot().is_solid)
    down = np.array([0.0, 0, -1])
    assert surfaces.hit(np.array([4.0, 3, 9]), down).location == pytest.approx((4, 3, 0))
    assert surfaces.hit(np.array([7.0, 3, 9]), down) is None


def test_map_coverage_takes_the_selected_mesh_and_follows_every_setting(extension, tmp_path):
    stored = extension.sightline.coverage
    floor = SHOP.build()
    other = add_floor(2, location=(20, 0, 0))
    hang()
    select_only([floor])
    ops.coverage()
    floor.name = "Renamed"
    assert stored.floor == floor and not differs_from_settings(heat_map())
    changes = {
        "height": 1.6,
        "cell": 0.3,
        "see_through": True,
        "use_levels": True,
        "levels": (-1, 0.7),
        "obstacles": add_collection("Nothing"),
        "cameras": add_collection("Others", hang((7, 5, 2.7))),
        "floor": other,
    }
    path = tmp_path / "map.json"
    for name, value in changes.items():
        setattr(stored, name, value)
        for is_out_of_date in (True, False):
            ops.export_coverage(filepath=str(path), format="JSON")
            warnings = json.loads(path.read_text())["warnings"]
            assert sum("out of date" in text for text in warnings) == is_out_of_date, name
            ops.coverage()


def test_suggest_cameras_plans_for_the_shown_storey(extension):
    stored = extension.sightline.coverage
    stored.floors = add_collection("Floors", SHOP.build(), SHOP.build(level=3.2))
    hang()
    ops.coverage()
    stored.storey = 2
    ops.suggest_cameras(share=60, keep=False)
    assert bpy.context.selected_objects and all(obj.location.z > 3.2 for obj in bpy.context.selected_objects)
    assert read_heat_map().on_storey(2).share_at_density > 0.58


def test_the_report_is_for_the_client(scene, tmp_path):
    floor = SHOP.build()
    api.add_zone((5, 1, 1), (7, 1.5, 1), name="Till")
    found = api.coverage(hang(target=(-0.59, 1.2, 2)), floor, height=1.6)
    api.export_coverage(found, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert codes(found) == ["empty_zone"] and found.warnings[0] not in page
    assert "where people stand" in found.warnings[0]
    assert ">No floor<" in page and ">Fail<" not in page and ">Plan</td>" not in page
    assert "measured 1.6 m above the floor" in page
    assert found.installations[0].pan_deg == round(found.installations[0].pan_deg, 3)
