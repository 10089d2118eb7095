"""The function, the operator and the command of a photo job give the same result, and the same refusal."""

import json

import bpy
import numpy as np
import pytest

from blender_tests.truth.fspy import project_bytes, project_state
from blender_tests.truth.views import rough, table_view
from sightline import api
from sightline.cli import main

ops = bpy.ops.sightline
VIEW = table_view(size=(320, 180))
CORNERS = np.round(rough(VIEW.corners, 1, np.random.default_rng(0)) * 4) / 4  # which float32 holds exactly
SIZE = (2.75, 1.5)


@pytest.fixture(autouse=True)
def folder(extension, photo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    photo(VIEW.size)
    (tmp_path / "room.fspy").write_bytes(project_bytes(project_state(VIEW), VIEW.size))
    return tmp_path


def by_function(corners=CORNERS, size=SIZE, margin=0, **options):
    camera = api.solve_camera("photo.png", corners, size, **options).camera
    api.rectify(camera, "top.png", margin=margin)
    api.export_camera(camera, "camera.json")


def by_operator(corners=CORNERS, size=SIZE, margin=0, **options):
    options |= {"lens": options["lens"].upper()} if "lens" in options else {}
    ops.solve_camera(filepath="photo.png", corners=np.ravel(corners), size=[side or 0 for side in size], **options)
    ops.rectify(filepath="top.png", margin=margin)
    ops.export_camera(filepath="camera.json")


def by_command(corners=CORNERS, size=SIZE, **options):
    words = ["solve", "photo.png", "--out", "camera.json", "--rectify", "top.png", "--size", *map(str, size)]
    words += ["--corners", *(f"{x},{y}" for x, y in corners)]
    for name, value in options.items():
        words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return main(words)


@pytest.mark.parametrize(
    "options",
    [{}, {"size": (None, 1.5), "margin": 0.5}, {"lens": "level"}, {"focal_px": 300, "distortion": True, "snap": True}],
    ids=str,
)
def test_solving_rectifying_and_exporting(folder, options):
    written = []
    for way_in in (by_function, by_operator, by_command):
        way_in(**options)
        files = [folder / name for name in ("camera.json", "top.png")]
        written.append([file.read_bytes() for file in files])
        for file in files:
            file.unlink()
    assert written[0] == written[1] == written[2]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"corners": CORNERS[[0, 2, 1, 3]]}, "sides are crossed"),
        ({"size": (-1, 1)}, "along AB must be greater than zero"),
        ({"focal_px": -5}, "focal length must be greater than zero"),
        ({"lens": "free"}, "too few for the free lens"),
    ],
    ids=["corners", "size", "focal", "lens"],
)
def test_refusals(capfd, options, cause):
    with pytest.raises(api.SightlineError, match=cause) as of_function:
        by_function(**options)
    with pytest.raises(RuntimeError) as of_operator:
        by_operator(**options)
    capfd.readouterr()
    assert by_command(**options) == 2
    message = str(of_function.value)
    assert (str(of_operator.value), capfd.readouterr().err) == (f"Error: {message}\n", f"sightline: {message}\n")


def test_importing_fspy_and_measuring(folder, capfd):
    a, b = CORNERS[:2]
    camera = api.import_fspy("room.fspy").camera
    found = api.measure(camera, a, b)
    api.export_camera(camera, "function.json")

    ops.import_fspy(filepath="room.fspy")
    ops.measure(a=a, b=b)
    kept = bpy.context.scene.camera.sightline_photo.measurements[0]
    assert (kept.value, kept.sigma) == pytest.approx((found.value, found.sigma), rel=1e-6)
    ops.export_camera(filepath="operator.json")

    assert main(["fspy", "room.fspy", "--out", "command.json", "--measure", *(f"{x},{y}" for x, y in (a, b))]) == 0
    assert f"{found.value:.4f} +/- {found.error_bar:.4f}" in capfd.readouterr().out
    first, *others = (json.loads((folder / f"{name}.json").read_text()) for name in ("function", "operator", "command"))
    assert others == [first, first]
