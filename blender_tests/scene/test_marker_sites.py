"""Markers and the ground tools in site coordinates."""

import codecs
import csv
from pathlib import Path

import bpy
import numpy as np
import pytest

from blender_tests.truth.scenes import add, add_box, add_camera, add_floor, blender_pixels, census
from sightline import api
from sightline.cli import main as run_command

ops = bpy.ops.sightline
ORIGIN = np.array([642700.0, 8304300.0, 1182.0])
PLACES = np.array(
    [(642735.807, 8304292.119, 1182.2), (642741.333, 8304297.871, 1183.456), (642650.001, 8304350.999, 1181)]
)
TO_A_MILLIMETER = {"abs": 1e-4, "rel": 0}


@pytest.fixture(autouse=True)
def _in_a_folder(extension, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(places=PLACES, header="label,x,y,z"):
    rows = [",".join(map(str, (f"P{index}", *place))) for index, place in enumerate(np.array(places).tolist())]
    Path("in.csv").write_text("\n".join([header, *rows]))
    return "in.csv"


def exported():
    api.export_markers("out.csv")
    with Path("out.csv").open() as file:
        return np.array([row[1:] for row in sorted(list(csv.reader(file))[1:])], dtype=float)


def reopen():
    path = str(Path("site.blend").absolute())
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)


def drawn(obj):
    bpy.context.view_layer.update()
    return np.array(obj.matrix_world.translation, dtype=float) + api.site_origin()


def codes(result):
    return [warning.code for warning in result.warnings]


@pytest.mark.parametrize("on_a_ramp", [False, True])
def test_a_survey_table_sets_an_origin_and_comes_back_after_reopening(on_a_ramp):
    ground = add("Ramp", location=(3, 4, 5), rotation_euler=(0.2, 0.1, 1), scale=(40, 3, 1)) if on_a_ramp else None
    markers = api.import_markers(table(), ground=ground)
    assert isinstance(markers, list) and codes(markers) == ["site_origin_set"]
    assert np.array([marker.location for marker in markers]) == pytest.approx(PLACES, **TO_A_MILLIMETER)
    assert np.array([drawn(marker.object) for marker in markers]) == pytest.approx(PLACES, **TO_A_MILLIMETER)
    reopen()
    assert exported() == pytest.approx(PLACES, **TO_A_MILLIMETER)


def test_only_the_first_marker_sets_the_origin():
    markers = [api.add_marker(place, label=f"P{index}") for index, place in enumerate(PLACES)]
    assert [codes(marker) for marker in markers] == [["site_origin_set"], [], []]
    assert [marker.location for marker in markers] == list(map(tuple, PLACES))
    assert exported() == pytest.approx(PLACES, **TO_A_MILLIMETER)


def test_markers_keep_their_digits_in_a_scene_that_is_far_out_until_they_are_moved():
    add_floor(500, location=ORIGIN)
    markers = api.import_markers(table())
    assert codes(markers) == ["far_from_origin"] and api.site_origin() == (0, 0, 0)
    markers[0].object.location.y = 8304000
    reopen()
    assert exported() == pytest.approx(np.array([(PLACES[0, 0], 8304000, 1182.2), *PLACES[1:]]), **TO_A_MILLIMETER)


def test_rows_without_a_height_land_on_the_ground_of_blender_gis(extension):
    extension["crs x"], extension["crs y"] = ORIGIN[:2]
    markers = api.import_markers(table(PLACES[:1, :2], "label,x,y"), ground=add("Terrace", location=(0, 0, 7)))
    assert markers.warnings == () and drawn(markers[0].object) == pytest.approx((*PLACES[0, :2], 7), **TO_A_MILLIMETER)


def test_a_refused_import_sets_no_origin():
    wall = add("Wall", rotation_euler=(np.pi / 2, 0, 0))
    before = census()
    with pytest.raises(api.SightlineError, match="vertical"):
        api.import_markers(table(PLACES[:, :2], "label,x,y"), ground=wall)
    assert api.site_origin() == (0, 0, 0) and census() == before


def test_what_is_picked_near_the_horizon_stays_under_its_pixel():
    camera = add_camera((0, 0, 900), (0, 30_000, 0), clip_end=1e6)
    [imported] = api.import_markers(table([(320, 180)], "label,pixel_x,pixel_y"))
    ops.add_marker(pixel=(320, 180))
    assert api.site_origin() == (0, 0, 0)
    places = [drawn(imported.object), drawn(bpy.context.active_object)]
    assert blender_pixels(camera, places) == pytest.approx(np.array([(320, 180)] * 2), abs=0.01)


def test_pixels_go_in_and_out_under_an_origin():
    api.set_site_origin(ORIGIN)
    camera = add_camera((0, 0, 10), (0, 0, 0))
    [marker] = api.import_markers(table([(320, 180)], "label,pixel_x,pixel_y"))
    assert marker.location == pytest.approx(ORIGIN, **TO_A_MILLIMETER)
    api.export_markers("out.csv", camera=camera)
    assert Path("out.csv").read_text().splitlines()[1] == '"P0",320.0,180.0'


def test_the_panels_fields_show_and_take_site_coordinates():
    api.set_site_origin(ORIGIN)
    ground = add("Ramp", location=(3, 4, 5), rotation_euler=(0.2, 0.1, 1), scale=(4, 3, 1))
    marker = api.add_marker(PLACES[0], ground=ground).object
    bpy.context.view_layer.update()
    stored = marker.sightline_marker
    assert np.array([stored.x, stored.y, stored.z], dtype=float) == pytest.approx(PLACES[0], **TO_A_MILLIMETER)
    stored.x, stored.y, stored.z = map(str, PLACES[1])
    assert drawn(marker) == pytest.approx(PLACES[1], **TO_A_MILLIMETER)


def test_operators_take_site_coordinates_as_text(extension):
    api.set_site_origin(ORIGIN)
    place = dict(zip("xyz", map(str, PLACES[0])))
    box = add_box("Box", (0, 0, 5))
    box.select_set(True)
    ops.pick_ground(**place)
    assert drawn(box) == pytest.approx(PLACES[0] + (0, 0, 0.5), **TO_A_MILLIMETER)
    ops.pick_ground(**place, move="CURSOR")
    assert extension.cursor.location[:] == pytest.approx(PLACES[0] - ORIGIN, **TO_A_MILLIMETER)
    ops.add_marker(**place)
    assert drawn(bpy.context.active_object) == pytest.approx(PLACES[0], **TO_A_MILLIMETER)
    ops.ground_from_face(**place)
    assert drawn(extension.sightline.ground.object) == pytest.approx(PLACES[0], **TO_A_MILLIMETER)


def test_an_operator_says_when_blender_has_rounded_its_location(capfd):
    api.set_site_origin((1000, 2000, 100))
    ops.add_marker(location=(1001.5, 2002, 100))
    assert bpy.context.active_object.location[:] == (1.5, 2, 0) and "rounded" not in capfd.readouterr().out
    api.set_site_origin(ORIGIN)
    ops.add_marker(location=PLACES[0])
    assert "rounded the location" in capfd.readouterr().out


def test_the_operator_and_the_command_show_an_imports_warnings(capfd):
    Path("in.csv").write_text("label,x,y,z,owner\nGate,642735.807,8304292.119,1182.2,Ann\n")
    reopen()
    ops.import_markers(filepath="in.csv")
    shown = [capfd.readouterr().out]
    assert run_command(["markers", "site.blend", "in.csv", "--save", "marked.blend"]) == 0
    shown.append(capfd.readouterr().out)
    assert all("owner" in text and "site origin was set" in text for text in shown)
    assert "642735.8070, 8304292.1190, 1182.2000" in shown[1]


def test_only_the_sidebar_and_the_option_write_a_byte_order_mark():
    api.add_marker((1, 2, 3), label="Café")
    api.export_markers("plain.csv")
    api.export_markers("asked.csv", bom=True)
    ops.export_markers(filepath="sidebar.csv")
    plain, asked, sidebar = (Path(f"{name}.csv").read_bytes() for name in ("plain", "asked", "sidebar"))
    assert plain == 'label,x,y,z\r\n"Café",1.0,2.0,3.0\r\n'.encode()
    assert asked == sidebar == codecs.BOM_UTF8 + plain
