"""Bad input names its cause and leaves nothing behind."""

import math
import re

import bpy
import pytest

from blender_tests.truth.scenes import add, add_box, add_camera, add_floor, census
from blender_tests.truth.workspace import VIEW
from sightline import api

CORNERS, SIZE = VIEW.corners, VIEW.board


def named(name):
    return bpy.data.objects[name]


def deleted():
    obj = add("Gone")
    bpy.data.objects.remove(obj)
    return obj


def linked():
    return next(obj for obj in bpy.data.objects if obj.library)


REFUSALS = {
    "does not exist": [
        lambda: api.solve_camera("missing.jpg", CORNERS, SIZE),
        lambda: api.import_fspy("missing.fspy"),
        lambda: api.import_markers("missing.csv"),
        lambda: api.solve_camera("photo.png", CORNERS, SIZE, known_lens="missing.json"),
        lambda: api.export_camera(named("photo"), "missing/camera.json"),
    ],
    "is a folder": [lambda: api.solve_camera(".", CORNERS, SIZE)],
    "cut short": [
        lambda: api.solve_camera("cut.png", CORNERS, SIZE),
        lambda: api.solve_camera("cut.jpg", CORNERS, SIZE),
    ],
    "not an image": [lambda: api.solve_camera("notes.jpg", CORNERS, SIZE)],
    "not an fSpy project": [lambda: api.import_fspy("photo.png")],
    "not valid JSON": [lambda: api.solve_camera("photo.png", CORNERS, SIZE, known_lens="notes.jpg")],
    "path is needed": [lambda: api.solve_camera(None, CORNERS, SIZE), lambda: api.import_markers(3)],
    "NaN": [
        lambda: api.pick(named("Camera"), (math.nan, 1)),
        lambda: api.project(named("Camera"), (0, math.inf, 1)),
        lambda: api.add_marker((0, math.nan, 0)),
        lambda: api.add_marker((0, 0, 0), size=math.nan),
        lambda: api.Cone(math.nan, 1),
        lambda: api.coverage([named("Camera")], named("Floor"), cell=math.nan),
        lambda: api.measure(named("photo"), (1, 2), (math.nan, 1)),
        lambda: api.solve_camera("photo.png", CORNERS, SIZE, focal_px=math.nan),
        lambda: api.pick(named("Camera"), (1, 1), ground=named("Broken")),
    ],
    "greater than zero": [
        lambda: api.Cone(90, 0),
        lambda: api.add_marker((0, 0, 0), size=-1),
        lambda: api.coverage([named("Camera")], named("Floor"), cell=0),
        lambda: api.rectify(named("photo"), "top.png", pixels_per_unit=0),
    ],
    "0 to 360": [lambda: api.Cone(400, 1)],
    "must be one of": [
        lambda: api.visible(named("Camera"), test="center"),
        lambda: api.add_marker((0, 0, 0), sizing="huge"),
        lambda: api.solve_camera("photo.png", CORNERS, SIZE, lens="wide"),
        lambda: api.solve_camera("photo.png", lines={"w": []}),
    ],
    "not a camera": [
        lambda: api.pick(named("Box"), (1, 1)),
        lambda: api.visible(named("Box")),
        lambda: api.view_area(named("Box")),
        lambda: api.coverage([named("Box")], named("Floor")),
        lambda: api.measure(named("Box"), (1, 1), (2, 2)),
        lambda: api.use_photo(named("Box")),
    ],
    "no camera": [lambda: api.pick(None, (1, 1)), lambda: api.coverage([], named("Floor"))],
    "no observer": [lambda: api.visible(None)],
    "must be an object": [lambda: api.pick("Camera", (1, 1)), lambda: api.visible(named("Camera"), targets=["Box"])],
    "has been deleted": [lambda: api.visible(deleted()), lambda: api.add_marker((0, 0, 0), ground=deleted())],
    "no surface": [lambda: api.add_marker((0, 0, 0), model=named("Camera"))],
    "from 0 to 1": [lambda: api.add_marker((0, 0, 0), color=(255, 0, 0))],
    "zero or more": [lambda: api.add_marker((0, 0, 0), margin=-1)],
    "no markers": [lambda: api.export_markers("markers.csv")],
    "no faces": [
        lambda: api.add_marker((0, 0, 0), model=named("Bare")),
        lambda: api.coverage([named("Camera")], named("Bare")),
    ],
    "upward-facing": [lambda: api.coverage([named("Camera")], named("Ceiling"))],
    "must be text": [lambda: api.add_marker((0, 0, 0), label=5)],
    "api.Cone": [lambda: api.visible(named("Box"), cone=(90, 5))],
    "horizon": [lambda: api.measure(named("photo"), (160, -900), (160, 100))],
    "no solved photo": [lambda: api.set_up_composite(named("Camera")), lambda: api.rectify(named("Camera"), "top.png")],
    "has moved": [
        lambda: api.set_up_composite(named("moved")),
        lambda: api.project_photo(named("moved")),
        lambda: api.rectify(named("moved"), "top.png"),
    ],
    "read-only": [lambda: api.project_photo(named("photo"), [named("Box"), linked()])],
    "not a mesh": [lambda: api.project_photo(named("photo"), [named("Box"), named("Camera")])],
    "Snap traces a board": [lambda: api.solve_camera("photo.png", points=zip(CORNERS, VIEW.corners_3d), snap=True)],
    "give it alone": [lambda: api.solve_camera("photo.png", CORNERS, SIZE, focal_px=300, known_lens="lens.json")],
    "Nothing is marked": [lambda: api.solve_camera("photo.png")],
    "too few": [lambda: api.solve_camera("photo.png", CORNERS, SIZE, lens="free")],
    "Cannot tell the format": [lambda: api.export_visibility(api.visible(named("Camera")), "report.txt")],
    "empty": [lambda: api.visible_frames(frames=[])],
    "whole numbers": [lambda: api.visible_frames(frames=[1.5])],
}


@pytest.fixture
def troubled(scene, photo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for suffix in ("png", "jpg"):
        (tmp_path / f"cut.{suffix}").write_bytes(photo(VIEW.size, f"photo.{suffix}").read_bytes()[:-200])
    (tmp_path / "notes.jpg").write_text("Not a picture")
    api.solve_camera("photo.png", CORNERS, SIZE)
    api.solve_camera(photo(VIEW.size, "moved.png"), CORNERS, SIZE).camera.sightline_photo.image.buffers_free()
    (tmp_path / "moved.png").unlink()
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {add_box("Linked", (0, 0, 0))})
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.objects = ["Linked"]
    add_box("Box", (0, 0, 0))
    add_floor(4)
    add_floor(4, name="Ceiling", rotation_euler=(math.pi, 0, 0))
    add("Bare", bpy.data.meshes.new("Bare"))
    add("Broken", location=(math.nan, 0, 0))
    add_camera()


@pytest.mark.parametrize(("cause", "call"), [(cause, call) for cause, calls in REFUSALS.items() for call in calls])
def test_a_refusal(troubled, tmp_path, cause, call):
    before = census(), sorted(tmp_path.iterdir())
    with pytest.raises(api.SightlineError, match=re.escape(cause)):
        call()
    assert (census(), sorted(tmp_path.iterdir())) == before
