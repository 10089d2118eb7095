"""The function, the operator and the command of each job that looks give the same answer, and the same refusal."""

import codecs
import json
import math
from dataclasses import FrozenInstanceError

import bpy
import pytest

from blender_tests.truth.scenes import add, add_box, add_camera, add_collection, add_floor
from sightline import api
from sightline.api.visibility import VisibilityRequest
from sightline.cli import main
from sightline.scene.sight.heat_map import read_heat_map

ops = bpy.ops.sightline


def named(name):
    return bpy.data.objects[name]


@pytest.fixture
def yard(extension, tmp_path, monkeypatch):
    """Each setting that a test gives changes the answer here."""
    monkeypatch.chdir(tmp_path)
    add_floor(8)
    add_collection("Valuables", add_box("Near", (-1, 1, 0.5)), add_box("Far", (1, 3, 0.5)))
    add_collection("Walls", add_box("Wall", (1, 1, 1), (0.6, 0.1, 2)))
    add_box("Glass", (0, -1, 1), (6, 0.1, 2))
    guard = add("Guard", location=(1, -3, 0.5))
    guard.sightline_observer.radius = 9
    add_camera((0, 0, 20), (0, 0, 0), "Spare")
    add_collection("Cameras", add_camera((0, -9, 6)), add("Bracket"))
    return extension


@pytest.fixture
def command(capfd, tmp_path):
    """Runs a command on the file as it stands. Gives what it printed, and its error."""

    def run(line):
        name, *words = line.split()
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "yard.blend"))
        capfd.readouterr()
        main([name, "yard.blend", *words])
        return capfd.readouterr()

    return run


def assert_same_files(folder, suffix):
    by_function, by_operator, by_command = (
        (folder / f"{way}.{suffix}").read_bytes() for way in ("function", "operator", "command")
    )
    mark = codecs.BOM_UTF8 if suffix == "csv" else b""
    assert mark + by_function == by_operator == mark + by_command


@pytest.mark.parametrize("test", ["surface", "origin"])
def test_visibility_through_a_cone(yard, command, tmp_path, test):
    targets, obstacles = bpy.data.collections["Valuables"], bpy.data.collections["Walls"]
    report = api.visible(named("Guard"), cone=api.Cone(360, 9), targets=targets, obstacles=obstacles, test=test)
    api.export_visibility(report, "function.json")
    assert [sighting.name for sighting in report.visible] == {"surface": ["Near", "Far"], "origin": ["Near"]}[test]

    stored = named("Guard").sightline_observer
    stored.angle, stored.targets, stored.obstacles, stored.test = math.tau, targets, obstacles, test.upper()
    ops.check_visibility(observer="Guard")
    ops.export_visibility(filepath="operator.json")
    command(f"visible --observer Guard --targets Valuables --obstacles Walls --test {test} --out command.json")
    assert_same_files(tmp_path, "json")


def test_frames_follow_camera_markers_and_are_exported_in_the_chosen_format(yard, command, tmp_path):
    for frame, camera in ((1, "Camera"), (3, "Spare")):
        yard.timeline_markers.new("Cut", frame=frame).camera = named(camera)
    timeline = api.visible_frames(frames=[2, 3])
    assert [frame.observer for frame in timeline.frames] == ["Camera", "Spare"]
    api.export_visibility(timeline, "function.txt", format="coco")
    ops.check_visibility()
    ops.check_frames(frame_start=2, frame_end=3)
    ops.export_visibility(filepath="operator.txt", format="COCO", source="RANGE")
    command("visible --frames 2-3 --out command.txt --format coco")
    assert_same_files(tmp_path, "txt")
    assert len(json.loads((tmp_path / "function.txt").read_text())["images"]) == 2


def test_the_view_area(yard, command):
    def mesh_area():
        return named("Guard View Area").data.polygons[0].area

    walls = bpy.data.collections["Walls"]
    area = api.view_area(named("Guard"), cone=api.Cone(90, 9), obstacles=walls).area
    named("Guard").sightline_observer.obstacles = walls
    ops.view_area(observer="Guard")
    assert mesh_area() == pytest.approx(area, rel=1e-5)
    bpy.data.objects.remove(named("Guard View Area"))
    assert f"{area:.4f}" in command("area --observer Guard --obstacles Walls --save area.blend").out
    assert mesh_area() == pytest.approx(area, rel=1e-5)


def test_a_flat_cone_on_the_command_line_ignores_height(yard, command):
    add_box("Bird", (1, 0, 30))
    line = "visible --observer Guard --targets Bird --test origin --cone 90 9 --obstacles Walls"
    assert "sees 0 of 1" in command(line).out
    assert "sees 1 of 1" in command(f"{line} --flat").out


def test_coverage(yard, command, tmp_path):
    cameras, walls = bpy.data.collections["Cameras"], bpy.data.collections["Walls"]
    found = api.coverage([cameras], named("Floor"), cell=0.5, height=0.25, obstacles=walls)
    assert [camera.camera for camera in found.cameras] == ["Camera"]
    api.export_coverage(found, "function.png", color_by="count", title="Yard")
    api.export_coverage(found, "function.csv", thresholds=(10, 20, 80, 90))

    stored = yard.sightline.coverage
    stored.floor, stored.cameras, stored.obstacles = named("Floor"), cameras, walls
    stored.cell, stored.height, stored.color_by, stored.thresholds = 0.5, 0.25, "COUNT", (20, 10, 80, 90)
    ops.coverage()
    assert read_heat_map().cameras == found.cameras
    ops.export_coverage(filepath="operator.png", title="Yard")
    ops.export_coverage(filepath="operator.csv")

    stored.color_by, stored.thresholds = "DENSITY", (1, 2, 3, 4)
    command(
        "coverage --floor Floor --cameras Cameras --obstacles Walls --cell 0.5 --height 0.25 --color-by count "
        "--thresholds 10 20 80 90 --title Yard --out command.png --out command.csv --save map.blend"
    )
    assert_same_files(tmp_path, "png")
    assert_same_files(tmp_path, "csv")
    stored = bpy.context.scene.sightline.coverage
    assert (stored.color_by, stored.thresholds[:]) == ("COUNT", (10, 20, 80, 90))


def test_coverage_has_the_same_defaults_every_way(yard, command, tmp_path):
    api.export_coverage(api.coverage(yard.collection, named("Floor")), "function.csv")
    yard.sightline.coverage.floor = named("Floor")
    ops.coverage()
    ops.export_coverage(filepath="operator.csv")
    command("coverage --floor Floor --out command.csv")
    assert_same_files(tmp_path, "csv")


def without_cameras(scene):
    for name in ("Camera", "Spare"):
        bpy.data.objects.remove(named(name))


def with_a_map(scene):
    ops.coverage()
    scene.sightline.coverage.thresholds = (5, 5, 6, 7)


# The cause, how the file comes to it, and then the function, the operator and the command.
REFUSALS = {
    "There is no observer": (without_cameras, lambda: api.visible(None), lambda: ops.check_visibility(), "visible"),
    "There is no camera": (
        without_cameras,
        lambda: api.coverage(bpy.context.scene.collection, named("Floor")),
        lambda: ops.coverage(),
        "coverage --floor Floor",
    ),
    "range is empty": (
        lambda scene: None,
        lambda: api.visible_frames(frames=range(9, 2)),
        lambda: ops.check_frames(frame_start=9, frame_end=1),
        "visible --frames 9-1",
    ),
    "straight up or down": (
        lambda scene: None,
        lambda: api.view_area(named("Spare")),
        lambda: ops.view_area(observer="Spare"),
        "area --camera Spare",
    ),
    "Cannot tell the format": (
        lambda scene: ops.check_visibility(),
        lambda: api.export_visibility(api.visible(named("Camera")), "report.xml"),
        lambda: ops.export_visibility(filepath="report.xml"),
        "visible --out report.xml",
    ),
    "end its name with .png": (
        lambda scene: ops.coverage(),
        lambda: api.export_coverage(read_heat_map(), "map.pdf"),
        lambda: ops.export_coverage(filepath="map.pdf"),
        "coverage --floor Floor --out map.pdf",
    ),
    "must rise": (
        with_a_map,
        lambda: api.export_coverage(read_heat_map(), "map.csv", thresholds=(5, 5, 6, 7)),
        lambda: ops.export_coverage(filepath="map.csv"),
        "coverage --floor Floor --thresholds 5 5 6 7 --out map.csv",
    ),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_has_the_same_words_every_way(yard, command, cause):
    prepare, function, operator, line = REFUSALS[cause]
    yard.sightline.coverage.floor = named("Floor")
    prepare(yard)
    with pytest.raises(api.SightlineError, match=cause) as by_function:
        function()
    with pytest.raises(RuntimeError) as by_operator:
        operator()
    assert str(by_operator.value).strip() == f"Error: {by_function.value}"
    assert command(line).err.strip() == f"sightline: {by_function.value}"


def test_a_request_cannot_change_after_it_is_checked(yard):
    targets = [named("Near")]
    request = VisibilityRequest(observer=named("Camera"), targets=targets)
    targets.append("not an object")
    assert request.targets == (named("Near"),)
    with pytest.raises(FrozenInstanceError):
        request.test = "origin"
