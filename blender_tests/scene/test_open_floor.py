"""The open floor, storeys and zones, and a map that follows one camera."""

import json
import math
from dataclasses import replace

import bpy
import numpy as np
import pytest

from blender_tests.truth.plans import OFFICE, SHOP_FLOOR, build_two_storeys, poses_of
from blender_tests.truth.scenes import add, add_box, add_collection, add_floor, add_mesh
from sightline import api
from sightline.core.visibility.occluders import Occluders
from sightline.scene.sight.heat_map import read_heat_map


def hang(eye, target=None):
    return api.add_camera(eye, target or (*eye[:2], eye[2] - 1), resolution=(1920, 1080), fov_deg=90)


def test_the_shares_are_those_of_exact_geometry(scene):
    floor = OFFICE.build()
    cameras = [hang((0.2, 0.2, 2.7), (6, 5, 0)), hang((17.7, 8, 2.7), (11, 5, 0)), hang((9, 0.2, 2.7), (9, 6, 0))]
    found = api.coverage(cameras, floor, cell=0.1, required_density=125, required_count=2)
    points = OFFICE.open_cells(0.1)
    assert found.area == pytest.approx(24 * 14) and found.open_area == pytest.approx(len(points) / 100)
    assert found.share_at_density == pytest.approx(OFFICE.share(poses_of(cameras)), abs=1e-4)
    anyhow = replace(OFFICE, density=0)
    counts = sum(anyhow.in_picture(*pose, points) & OFFICE.in_sight(pose[0], points) for pose in poses_of(cameras))
    assert found.share_at_count == pytest.approx(np.mean(counts >= 2), abs=1e-4)


def sheet_walls(side):
    ring = [(-side, -side), (side, -side), (side, side), (-side, side)]
    corners = [(x, y, z) for z in (0, 3) for x, y in ring]
    return add_mesh("House", corners, [*((k, (k + 1) % 4, (k + 1) % 4 + 4, k + 4) for k in range(4)), (4, 5, 6, 7)])


def instanced_box():
    held = add_collection("Held", add_box("Crate", (0, 0, 1.5), (2, 2, 3)), linked=False)
    return add("Crates", instance_type="COLLECTION", instance_collection=held)


@pytest.mark.parametrize(
    ("build", "closed_area"),
    [
        pytest.param(lambda: add_box("Desk", (0, 0, 0.7), (2, 2, 0.1)), 4, id="under a desk"),
        pytest.param(lambda: add_box("Canopy", (0, 0, 2.5), (2, 2, 0.1)), 0, id="under a canopy"),
        pytest.param(lambda: add_box("Block", (0, 0, 1.5), (2, 2, 3)), 4, id="standing on it"),
        pytest.param(lambda: add_box("Block", (0, 0, 1), (2, 2, 4)), 4, id="sunk into it"),
        pytest.param(lambda: add_box("Block", (0, 0, 1.5), (-2, 2, 3)), 4, id="mirrored"),
        pytest.param(lambda: sheet_walls(1), 4, id="with no bottom"),
        pytest.param(instanced_box, 4, id="instanced"),
        pytest.param(lambda: add_box("Block", (0, 0, 1.5), (2, 2, 3), hide_render=True), 0, id="not rendered"),
        pytest.param(lambda: add_box("Room", (0, 0, 2), (10.2, 10.2, 4.2)), 0, id="the room itself"),
    ],
)
def test_what_closes_the_floor(scene, build, closed_area):
    floor = add_floor(10)
    build()
    found = api.coverage(hang((4, 4, 2.7), (0, 0, 0)), floor)
    assert (found.area, found.open_area) == pytest.approx((100, 100 - closed_area))


@pytest.fixture
def building(scene):
    floors = build_two_storeys()
    return floors, [hang((5, 3, 2.7)), hang((15, 5, 5.2))]


def test_each_storey_alone_is_the_same_however_it_is_asked_for(building, tmp_path):
    floors, cameras = building
    whole = api.coverage(cameras, floors, cell=0.1)
    assert [storey.elevation for storey in whole.storeys] == pytest.approx((0, 3.2))
    for number, plan, levels, height in ((1, SHOP_FLOOR, (-1, 1), 2.7), (2, OFFICE, (3, 4), 2)):
        part, alone = whole.on_storey(number), api.coverage(cameras, floors, cell=0.1, levels=levels)
        assert part.open_area == alone.open_area == pytest.approx(len(plan.open_cells(0.1)) / 100)
        assert part.cameras[number - 1].area == pytest.approx((2 * height) ** 2 * 9 / 16, rel=0.03)
        assert part.cameras[2 - number].area == 0 and np.array_equal(part.density, alone.density)
        assert whole.installations[number - 1].mount_height == pytest.approx(height)
        api.export_coverage(whole, tmp_path / "map.json", storey=number)
        assert json.loads((tmp_path / "map.json").read_text())["open_area"] == pytest.approx(part.open_area)
    with pytest.raises(api.SightlineError, match="no storey 3, only 1, 2"):
        whole.on_storey(3)
    with pytest.raises(api.SightlineError, match="between"):
        api.coverage(cameras, floors, levels=(1, 2))


def test_a_slope_is_one_storey(scene):
    found = api.coverage(hang((0, 0, 9)), add_floor(20, rotation_euler=(0.5, 0, 0)))
    assert len(found.storeys) == 1


def test_a_zone_passes_only_if_all_of_it_has_its_density(building):
    floors, cameras = building
    api.add_zone((4, 2, 0), (6, 4, 0), density=355, name="Till")
    api.add_zone((4, 2, 0), (6, 4, 0), density=356, name="Too Fine")
    api.add_zone((6.7, 2, 0), (8.7, 4, 0), density=100, name="Half Seen")
    api.add_zone((4, 2, 3.2), (6, 4, 3.2), density=1, name="Upstairs")
    found = api.coverage(cameras, floors, cell=0.1)
    judged = {zone.name: (zone.passes, round(zone.share, 3), round(zone.area, 3)) for zone in found.zones}
    assert judged == {
        "Till": (True, 1, 4),
        "Too Fine": (False, 0, 4),
        "Half Seen": (False, 0.5, 4),
        "Upstairs": (False, 0, 4),
    }
    assert [zone.name for zone in found.on_storey(2).zones] == ["Upstairs"] and not found.warnings


def test_a_zone_follows_its_object_and_says_when_it_holds_no_floor(scene):
    floor, camera = add_floor(10), hang((0, 0, 2))
    zone = api.add_zone((-1.5, -0.5, 0), (1.5, 0.5, 0), density=100, name="Door")
    assert api.coverage(camera, floor, cell=0.05).zones[0].passes
    zone.rotation_euler.z = math.pi / 2
    assert api.coverage(camera, floor, cell=0.05).zones[0].share == pytest.approx(2.25 / 3, abs=0.02)
    zone.location.x = 20
    found = api.coverage(camera, floor)
    assert not found.zones[0].passes
    assert [(each.code, each.objects) for each in found.warnings] == [("empty_zone", ("Door",))]


def test_the_seven_levels(scene):
    floor = add_floor(2)
    names = []
    for density in (19, 21, 41, 81, 126, 251, 501, 1501):
        found = api.coverage(hang((0, 0, 960 / density)), floor)
        names += [band.name for band in found.bands(thresholds="2025")[1:] if band.area]
    assert names == [
        *("Under 20 px/m", "Overview 20 px/m", "Outline 40 px/m", "Discern 80 px/m", "Perceive 125 px/m"),
        *("Characterize 250 px/m", "Validate 500 px/m", "Scrutinize 1500 px/m"),
    ]


def test_a_saved_map_keeps_its_plan(building, tmp_path):
    floors, cameras = building
    api.add_zone((4, 2, 0), (6, 4, 0), name="Till")
    found = api.coverage(cameras, floors)
    api.add_heat_map(found)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "plan.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "plan.blend"))
    again = read_heat_map()
    assert (again.open_area, again.installations) == (found.open_area, found.installations)
    assert again.on_storey(2).cameras == found.on_storey(2).cameras and again.zones[0].passes


def test_only_a_moved_camera_is_worked_out_again_until_a_wall_moves(scene, monkeypatch):
    floor = OFFICE.build()
    cameras = [hang((x, 0.2, 2.7), (x, 6, 0)) for x in (3, 9, 15)]
    api.coverage(cameras, floor, cell=0.1)
    eyes = set()
    blockers = Occluders.blockers

    def noting(self, view, *more, **options):
        eyes.add(round(view.eye[0]))
        return blockers(self, view, *more, **options)

    monkeypatch.setattr(Occluders, "blockers", noting)
    cameras[1].location.x = 11
    found = api.coverage(cameras, floor, cell=0.1, required_density=125)
    assert eyes == {11} and found.share_at_density == pytest.approx(OFFICE.share(poses_of(cameras)), abs=1e-4)
    add_box("Screen", (12, 0.45, 1.5), (24, 0.1, 3))
    assert api.coverage(cameras, floor, cell=0.1).covered_area == 0 and eyes >= {3, 11, 15}
