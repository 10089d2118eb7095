"""The operators and commands for maps, sets and labels do what their functions do."""

import json
from pathlib import Path

import bpy  # isort: skip (the wheel has bmesh only after this)
import bmesh
import pytest

from blender_tests.truth.scenes import add, add_camera, add_floor, census
from sightline import api
from sightline.cli import main
from sightline.scene.objects import select_only
from sightline.ui.markers.set_overlay import look_of_set
from sightline.ui.markers.sprites import Label, ranks

ops = bpy.ops.sightline
CORNERS = ("-17.2, 179.5", "-16.2, -179.5")
TABLE = "Town,Lat,Lon,Kind,People\nA,-16.7,179.9,inn,5\nB,-16.7,179.91,mill,9\nC,-16.4,-179.7,inn,1\n"


@pytest.fixture
def island(extension, tmp_path, monkeypatch):
    """Open, and also saved as island.blend."""
    monkeypatch.chdir(tmp_path)
    Path("towns.csv").write_text(TABLE)
    extension.frame_end = 3
    add_camera((0, -12, 12))
    ground = add_floor(10, name="Island")
    ground.data.vertices[0].co.z = ground.data.vertices[2].co.z = 1
    select_only([ground])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "island.blend"))
    return ground


def result():
    api.export_markers("out.csv")
    listing = bpy.context.evaluated_depsgraph_get().object_instances
    return Path("out.csv").read_text(), sum("Glyph" in each.object.name for each in listing)


def test_the_whole_job_by_function_operator_and_command(island, tmp_path, capsys):
    api.georeference(island, [(CORNERS[0], (-5, -5, 0)), (CORNERS[1], (5, 5, 0))], projection="equirectangular")
    api.import_marker_set("towns.csv", surfaces=True, color_by="kind", priority_by="people", render_label=True)
    api.declutter_labels()
    expected = result()
    assert expected[1] == 4 and '"C",-16.4,-179.7,' in expected[0] and ",0.0," not in expected[0]

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "island.blend"))
    ops.georeference(south_west=CORNERS[0], north_east=CORNERS[1], projection="EQUIRECTANGULAR")
    ops.import_markers(filepath="towns.csv", import_as="AUTO", color_by="kind", priority_by="people", render_label=True)
    ops.drop_markers()
    ops.declutter_labels()
    assert result() == expected
    ops.export_markers(filepath="towns.geojson")
    assert json.loads(Path("towns.geojson").read_text())["features"][1]["properties"]["priority"] == 9
    ops.clear_fades()
    assert result()[1] == 6

    for words in (
        ["georeference", "--ground", "Island", "--corners", *CORNERS, "--projection", "equirectangular"],
        ["markers", "towns.csv", "--set", "--color-by", "kind", "--priority-by", "people", "--render-labels"],
        ["drop"],
        ["declutter"],
    ):
        assert main([words[0], "island.blend", *words[1:], "--save", "island.blend"]) == 0
    assert result() == expected
    assert main(["pick", "island.blend", "--pixel", "320,180"]) == 0
    printed = capsys.readouterr().out
    assert "-16.7000000, 180.0000000" in printed.replace("-180.", "180.") and "Warning" not in printed


def test_a_few_places_become_a_set_for_people_and_single_markers_for_scripts(island):
    ops.georeference(south_west=CORNERS[0], north_east=CORNERS[1])
    ops.import_markers(filepath="towns.csv", import_as="AUTO")
    ops.import_markers(filepath="towns.csv")
    assert sorted(obj.name for obj in bpy.data.collections["Markers"].objects) == ["A", "B", "C", "towns"]
    select_only([add("Sun", bpy.data.lights.new("Sun", "SUN"))])
    assert not ops.georeference.poll()


def test_a_map_is_tied_by_markers_that_are_labeled_with_their_places(island):
    known = [api.add_marker((x, 0, 0), label=label).object for x, label in ((-4, "0°N 10°E"), (4, "0, 12"))]
    select_only([island, *known])
    ops.georeference(source="MARKERS")
    assert api.pick(bpy.context.scene.camera, (320, 180)).longitude == pytest.approx(11)


def test_gathering_and_taking_out_are_each_one_undo_step(island):
    def labels():
        return sorted(
            api.marker_set(obj).labels if obj.modifiers else [obj.sightline_marker.label]
            for obj in bpy.data.collections["Markers"].objects
        )

    select_only([api.add_marker((x, 0, 0), label=label).object for x, label in enumerate("AB")])
    bpy.ops.ed.undo_push()
    before = census()[0]
    ops.gather_markers()
    bpy.ops.ed.undo_push()
    assert labels() == [["A", "B"]]
    bpy.ops.ed.undo()
    assert labels() == [["A"], ["B"]] and census()[0] == before
    bpy.ops.ed.redo()
    bpy.ops.object.mode_set(mode="EDIT")
    assert not ops.take_out_markers.poll()
    next(iter(bmesh.from_edit_mesh(bpy.context.object.data).verts)).select = True
    ops.take_out_markers()
    assert labels() == [["A"], ["B"]] and bpy.context.object.name == "A"


def test_the_viewport_keeps_the_label_of_higher_priority_and_then_the_nearer():
    labels = [Label("Near", (0, 0), 0.1, 1), Label("City", (0, 0), 0.9, 5), Label("Far", (0, 0), 0.5, 1)]
    assert ranks([*labels, Label("Single", (0, 0), 1)]).tolist() == [2, 1, 3, 0]


def test_edit_mode_names_the_points_whose_labels_have_faded(island):
    def named():
        look = look_of_set(obj, bpy.context.evaluated_depsgraph_get())
        return list(filter(None, look.labels(slice(None))))

    obj = api.add_marker_set([(0, 0, 2)] * 2, labels=["Town", "City"], priorities=[1, 2], render_label=True).object
    api.declutter_labels()
    assert named() == []
    select_only([obj])
    bpy.ops.object.mode_set(mode="EDIT")
    assert named() == ["Town"]
