"""The function, the operator and the command of a job give the same result, and the same refusal."""

import math
from pathlib import Path

import bpy
import pytest

from blender_tests.truth.scenes import add, add_box, add_camera
from sightline import api
from sightline.cli import main

ops = bpy.ops.sightline
TABLES = {
    "map.csv": "label,x,y,z\nGate,1,2,\nMast,-1,0,3\n",
    "pixels.csv": "label,pixel_x,pixel_y\nSpot,200,250\n",
    "sky.csv": "label,pixel_x,pixel_y\nSky,200,-9000\n",
    "bad.csv": "label,x,y\nGate,1,two\n",
}


@pytest.fixture(autouse=True)
def yard(extension, tmp_path, monkeypatch):
    """A tilted ground, a box and a camera, open and also saved as yard.blend."""
    monkeypatch.chdir(tmp_path)
    for name, text in TABLES.items():
        (tmp_path / name).write_text(text)
    add_camera((0, -10, 6))
    add_box("Box", (0, 0, 0.5))
    extension.sightline.ground.source = "OBJECT"
    extension.sightline.ground.object = add("Ramp", rotation_euler=(0.2, 0, 0))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "yard.blend"))


def markers_made_by(action, saved_as=None):
    """All that decides how they look, starting from yard.blend."""
    bpy.ops.wm.open_mainfile(filepath=str(Path.cwd() / "yard.blend"))
    action()
    if saved_as:
        bpy.ops.wm.open_mainfile(filepath=str(Path.cwd() / saved_as))
    bpy.context.view_layer.update()
    return [
        (obj.sightline_marker.label, obj.parent.name, obj.data.name, obj.color[:], obj.matrix_world.copy())
        for obj in bpy.data.collections["Markers"].objects
    ]


def for_function(options):
    return {name: bpy.data.objects[value] if name == "model" else value for name, value in options.items()}


def for_operator(options):
    enums = ("sizing", "shape", "orientation")
    return {name: value.upper() if name in enums else value for name, value in options.items()}


def markers_command(table, options):
    words = ["markers", "yard.blend", table, "--save", "marked.blend"]
    for name, value in options.items():
        words += ["--render-labels"] if name == "render_label" else [f"--{name}", str(value)]
    return main(words)


def refusal_of_function(call):
    with pytest.raises(api.SightlineError) as refusal:
        call()
    return str(refusal.value)


def refusal_of_operator(call):
    with pytest.raises(RuntimeError) as refusal:
        call()
    return str(refusal.value).removeprefix("Error: ").strip()


STYLES = [{}, {"size": 2, "sizing": "world", "shape": "flag", "orientation": "flat", "render_label": True}]


@pytest.mark.parametrize(
    ("table", "options"), [("map.csv", STYLES[0]), ("map.csv", STYLES[1]), ("pixels.csv", {"model": "Box"})], ids=str
)
def test_importing_markers(table, options):
    by_function = markers_made_by(lambda: api.import_markers(table, **for_function(options)))
    assert len(by_function) == TABLES[table].count("\n") - 1
    assert markers_made_by(lambda: ops.import_markers(filepath=table, **for_operator(options))) == by_function
    assert markers_made_by(lambda: markers_command(table, options), saved_as="marked.blend") == by_function


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ("missing.csv", {}, "does not exist"),
        ("bad.csv", {}, '"two" is not a number'),
        ("sky.csv", {}, "above the horizon"),
        ("map.csv", {"size": 0}, "greater than zero"),
        ("map.csv", {"shape": "model"}, "has no model"),
        ("map.csv", {"model": "Camera"}, "has no surface"),
    ],
)
def test_refusing_an_import(capfd, table, options, cause):
    refusal = refusal_of_function(lambda: api.import_markers(table, **for_function(options)))
    assert cause in refusal
    assert refusal_of_operator(lambda: ops.import_markers(filepath=table, **for_operator(options))) == refusal
    assert markers_command(table, options) == 2
    assert capfd.readouterr().err == f"sightline: {refusal}\n"


@pytest.mark.parametrize("options", [*STYLES, {"color": (0, 0.5, 1)}], ids=str)
def test_adding_a_marker(options):
    by_function = markers_made_by(lambda: api.add_marker((1, 2, 3), label="Gate", **options))
    by_operator = markers_made_by(lambda: ops.add_marker(location=(1, 2, 3), label="Gate", **for_operator(options)))
    assert len(by_function) == 1 and by_operator == by_function


@pytest.mark.parametrize("as_pixels", [False, True])
def test_exporting_markers(tmp_path, as_pixels):
    api.import_markers("map.csv")
    api.export_markers("function.csv", camera=bpy.context.scene.camera if as_pixels else None, bom=True)
    ops.export_markers(filepath="operator.csv", as_pixels=as_pixels)
    assert (tmp_path / "operator.csv").read_text() == (tmp_path / "function.csv").read_text()


def test_refusing_to_export_the_pixel_of_a_marker_behind_the_camera():
    api.add_marker((0, 0, 0), label="Ahead")
    api.add_marker((0, -50, 0), label="Behind")
    refusal = refusal_of_function(lambda: api.export_markers("out.csv", camera=bpy.context.scene.camera))
    assert refusal.startswith('The marker "Behind" is behind the camera')
    assert refusal_of_operator(lambda: ops.export_markers(filepath="out.csv", as_pixels=True)) == refusal


@pytest.mark.parametrize("surfaces", [False, True])
def test_picking(capfd, surfaces):
    scene = bpy.context.scene
    hit = api.pick(scene.camera, (325, 170), surfaces=surfaces)
    assert hit.object.name == ("Box" if surfaces else "Ramp")
    location = hit.location
    scene.sightline.ground.use_surfaces = surfaces
    ops.pick_ground(pixel=(325, 170), move="CURSOR")
    assert scene.cursor.location[:] == pytest.approx(location, abs=1e-6)
    main(["pick", "yard.blend", "--pixel", "325,170", *(["--surfaces"] if surfaces else [])])
    assert "Location  {:.4f}, {:.4f}, {:.4f}".format(*location) in capfd.readouterr().out


def test_refusing_a_pick(capfd):
    refusal = refusal_of_function(lambda: api.pick(bpy.context.scene.camera, (math.nan, 1.0)))
    assert refusal.startswith("The pixel must be finite")
    assert refusal_of_operator(lambda: ops.pick_ground(pixel=(math.nan, 1))) == refusal
    assert main(["pick", "yard.blend", "--pixel", "nan,1"]) == 2
    assert capfd.readouterr().err == f"sightline: {refusal}\n"
