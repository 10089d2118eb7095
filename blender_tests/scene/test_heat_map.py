"""What a heat map stores, and maps that other releases stored."""

import json

import bpy
import pytest

from blender_tests.truth.plans import build_two_storeys
from blender_tests.truth.scenes import add, add_box, add_camera, add_floor
from sightline import api
from sightline.scene.sight.heat_map import looks_out_of_date, read_heat_map, read_legend

SUMMARY = "sightline_coverage"
VOLUMES = tuple(f"Cloud {number}" for number in range(7))
# As the first release wrote them.
VERSION_1_WARNINGS = {
    "Disabled in viewports but not in renders, so left out (enable them in viewports): A, B: 2, C, D, E and 2 more": (
        "disabled_in_viewports",
        ("A", "B: 2", "C", "D", "E"),
    ),
    "Hidden in the viewport, so their instances are left out (unhide them): F": ("hidden_instances", ("F",)),
    "Set differently for render, and taken as in the viewport (match the modifier or particle settings): G": (
        "differs_in_render",
        ("G",),
    ),
    "Volumes are not surfaces, and neither show nor block: Hidden in the viewport": (
        "not_a_surface",
        ("Hidden in the viewport",),
    ),
}


@pytest.fixture
def found(scene):
    for name in VOLUMES:
        add(name, bpy.data.volumes.new(name))
    add_box("Roof", (-2, 0, 3), (2, 8, 0.1))
    slope = add_floor(8, 4, rotation_euler=(0.2, 0, 0))
    return api.coverage([add_camera((0, 0, 10), (0, 0, 0), lens=36)], slope, height=0.5)


def rewrite_summary(obj, **changes):
    obj.data[SUMMARY] = json.dumps(json.loads(obj.data[SUMMARY]) | changes)


def test_a_map_gives_back_the_whole_result(found):
    api.add_heat_map(found)
    stored = read_heat_map()
    for field in ("area", "covered_area", "cameras", "blind_spots", "height", "cell", "metres_per_unit", "warnings"):
        assert getattr(stored, field) == getattr(found, field), field
    assert [(warning.code, warning.objects) for warning in stored.warnings] == [("not_a_surface", VOLUMES)]
    assert (stored.count == found.count).all() and (stored.cells.indices == found.cells.indices).all()
    assert stored.density == pytest.approx(found.density)
    assert stored.points == pytest.approx(found.points, abs=1e-5)
    assert stored.cells.normals == pytest.approx(found.cells.normals, abs=1e-5)


def test_exported_warnings_are_plain_text(found, tmp_path):
    api.export_coverage(found, tmp_path / "map.json")
    assert json.loads((tmp_path / "map.json").read_text())["warnings"] == [
        "Volumes are not surfaces, and neither show nor block: Cloud 0, Cloud 1, Cloud 2, Cloud 3, Cloud 4 and 2 more"
    ]


def test_the_first_releases_warnings_get_their_codes(found):
    rewrite_summary(api.add_heat_map(found), version=1, warnings=list(VERSION_1_WARNINGS))
    stored = read_heat_map()
    assert {warning: (warning.code, warning.objects) for warning in stored.warnings} == VERSION_1_WARNINGS
    assert stored.cameras == found.cameras


def test_a_newer_map_is_refused_by_name_and_left_alone(scene, found):
    newer = api.add_heat_map(found)
    newer.name = "Future"
    newer.data[SUMMARY] = json.dumps({"version": 3})

    def content():
        return newer.data, dict(newer.data.items()), [face.material_index for face in newer.data.polygons]

    before = content()
    with pytest.raises(api.SightlineError, match='"Future" was made by a newer Sightline'):
        read_heat_map()
    assert read_legend(newer) == ()
    scene.sightline.coverage.color_by = "COUNT"
    assert api.add_heat_map(found) != newer and read_heat_map().area == found.area
    assert content() == before


def test_an_edited_map_is_refused(found):
    api.add_heat_map(found).data.vertices.add(1)
    with pytest.raises(api.SightlineError, match="edited"):
        read_heat_map()


def test_an_earlier_map_in_the_floors_collection_is_no_floor(scene, found):
    api.add_heat_map(found).location.z += 5
    floors = [bpy.data.objects["Floor"], bpy.data.objects["Coverage"]]
    assert api.coverage([scene.camera], floors).area == found.area


def test_another_unit_scale_puts_a_map_out_of_date(scene, found, tmp_path):
    obj = api.add_heat_map(found)
    assert not looks_out_of_date(obj)
    scene.unit_settings.scale_length = 0.3048
    assert looks_out_of_date(obj)
    assert [warning.code for warning in api.export_coverage(found, tmp_path / "map.json")] == ["out_of_date"]


def test_a_map_of_one_storey_shows_whichever_was_chosen_before(scene):
    upper = api.coverage([add_camera((12, 0.2, 5.9), (8, 5, 3.2))], build_two_storeys(), cell=1).on_storey(2)
    scene.sightline.coverage.storey = 1
    obj = api.add_heat_map(upper)
    assert not obj.modifiers
    assert sum(band.area for band in read_legend(obj)) == upper.open_area
