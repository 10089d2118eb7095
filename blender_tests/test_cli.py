import io
import json
from contextlib import redirect_stdout

import bpy
import numpy as np
import pytest
from PIL import Image

from blender_tests.truth.footage import BOARD, Faults, drawn_frames, hand_held, misses_px, save_movie
from blender_tests.truth.groups import Board, views_around
from blender_tests.truth.scenes import add, add_box, add_camera, add_floor, blender_pixels
from blender_tests.truth.views import table_view
from sightline.cli import main
from sightline.cli.arguments import parse

VIEW = table_view(size=(640, 360))


def pixels(values):
    return [f"{x},{y}" for x, y in values.reshape(-1, 2)]


@pytest.fixture
def run(scene, photo, tmp_path, monkeypatch, capfd):
    """Runs a command in a folder with photo.png and yard.blend. Gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    photo(VIEW.size)
    add_floor(8)
    add_box("Box", (0, 0, 0.5))
    add("Guard", location=(0, -3, 0.5))
    add_camera((0, -9, 9))
    text = bpy.data.texts.new("startup.py")
    text.use_module = True
    text.write("open('script-ran', 'w').close()")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "yard.blend"))
    bpy.context.preferences.filepaths.use_scripts_auto_execute = True

    def command(*words):
        capfd.readouterr()
        status = main([str(word) for word in words])
        assert not (tmp_path / "script-ran").exists()
        return status, *capfd.readouterr()

    return command


def test_solve_with_a_corner_off_the_photo_writes_only_what_it_is_asked_to(run, tmp_path):
    view = VIEW.but(eye=VIEW.eye + VIEW.rotation[0] * 1.6)
    assert view.corners.min() < 0
    for _ in range(2):
        words = "--size", 2.74, "unknown", "--out", "camera.json", "--save", "solved.blend"
        status, out, _ = run(
            "solve", "photo.png", "--corners", *pixels(view.corners), *words, "--measure", *pixels(view.corners[1:3])
        )
    assert status == 0 and f"{view.focal:.1f}" in out and "1.5250" in out
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "camera.json",
        "photo.png",
        "solved.blend",
        "yard.blend",
    ]
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "solved.blend"))
    assert blender_pixels(bpy.context.scene.camera, view.corners_3d) == pytest.approx(view.corners, abs=0.01)


def test_solve_from_lines_and_points(run):
    lines = [
        word
        for axis in "xz"
        for line in VIEW.lines(axis, [(0, 0, 0), (2.5, 1.5, 0)])
        for word in (f"--{axis}-line", *pixels(line))
    ]
    span = ",".join(pixels(VIEW.corners[:2])) + "=2.74"
    by_origin = run("solve", "photo.png", *lines, "--origin", *pixels(VIEW.corners[0]), "--known-length", span)
    points = [word for pixel, x in zip(pixels(VIEW.corners), (0, 2.74)) for word in ("--point", f"{pixel}={x},0,0")]
    for status, out, _ in (by_origin, run("solve", "photo.png", *lines, *points, "--focal-px", VIEW.focal)):
        assert status == 0 and "-1.6000, -2.4000, 2.0000" in out


def test_pick(run):
    assert "0.0000, 0.0000, 0.0000" in run("pick", "yard.blend", "--pixel", "320,180")[1]
    assert "Box" in run("pick", "yard.blend", "--pixel", "320,180", "--surfaces")[1]
    assert "No hit" in run("pick", "yard.blend", "--pixel", "320,-5000")[1]


def test_visible_and_area(run, tmp_path):
    assert "Camera sees 2 of 2" in run("visible", "yard.blend", "--out", "report.csv")[1]
    assert "1-3" in run("visible", "yard.blend", "--frames", "1-3", "--out", "report.json")[1]
    assert json.loads((tmp_path / "report.json").read_text())["seen"]["Box"] == [1, 2, 3]
    assert "out_of_range" in run("visible", "yard.blend", "--camera", "Guard", "--cone", 90, 1, "--targets", "Box")[1]
    assert "3.1416" in run("area", "yard.blend", "--observer", "Guard", "--cone", 360, 1)[1]


def test_coverage(run, tmp_path):
    status, out, _ = run(
        "coverage", "yard.blend", "--floor", "Floor", "--out", "map.png", "--out", "map.json", "--save", "map.blend"
    )
    assert status == 0 and f"{json.loads((tmp_path / 'map.json').read_text())['covered_area']:.2f} of 64.00" in out
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "map.blend"), use_scripts=False)
    assert len(bpy.data.objects["Coverage"].data.polygons) == 1024


def test_a_plan_names_an_edition_only_for_its_own_thresholds(run, tmp_path):
    words = "coverage", "yard.blend", "--floor", "Floor", "--cell", 1, "--out", "plan.svg"
    for thresholds, is_named in (((25, 62.5, 125, 250), True), ((1, 2, 3, 4), False)):
        assert run(*words, "--thresholds", *thresholds)[0] == 0
        assert ("IEC 62676-4:2014" in (tmp_path / "plan.svg").read_text(encoding="utf-8")) is is_named


def test_markers(run, tmp_path):
    (tmp_path / "points.csv").write_text("Label;X;Y\nGate;1,5;2\n")
    assert run("markers", "yard.blend", "points.csv", "--save", "marked.blend")[0] == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "marked.blend"), use_scripts=False)
    assert bpy.data.objects["Gate"].location[:] == (1.5, 2, 0)


@pytest.mark.parametrize(
    ("words", "flag", "api_name"),
    [
        ("coverage a.blend --floor F {} 80", "--density", "--required-density"),
        ("suggest a.blend --floor F --resolution 4 3 {} 80", "--fov", "--fov-deg"),
        ("dataset a.blend {} here", "--out", "--folder"),
        ("merge part {} here", "--out", "--folder"),
        ("together a.blend {} A=1,2 B=3,4", "--tie", "--ties"),
        ("locate a.blend A=1,2 B=3,4 {} Gate", "--marker", "--label"),
        ("markers a.blend a.csv --save b.blend {}", "--render-labels", "--render-label"),
        ("georeference a.blend --save b.blend {} 1,2=3,4,5", "--place", "--places"),
        ("declutter a.blend --save b.blend {}", "--through-surfaces", "--no-behind-surfaces"),
    ],
)
def test_a_flag_may_be_spelled_as_in_the_api(words, flag, api_name):
    assert parse(words.format(api_name).split()) == parse(words.format(flag).split())


def test_a_name_may_start_like_a_negative_number():
    options = parse(["coverage", "a.blend", "--floor", "-1", "--cameras", "-1a", "--levels", "-3", "-2.5"])
    assert (options.floor, options.cameras, options.levels) == ("-1", ["-1a"], [-3, -2.5])


def test_a_name_that_the_output_cannot_show_is_escaped(run, tmp_path):
    (tmp_path / "points.csv").write_text("label,x,y\n門,1,2\n", encoding="utf-8")
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding="cp1252")) as output:
        assert run("markers", "yard.blend", "points.csv", "--save", "marked.blend")[0] == 0
    assert rb"\u9580" in output.buffer.getvalue()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "marked.blend"), use_scripts=False)
    assert "門" in bpy.data.objects


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "required"),
        ("solve photo.png --corners 1,1 2,2 3 4,4", "X,Y"),
        ("solve photo.png --corners 0,0 9,9 9,0 0,9 --save out.blend", "crossed"),
        ("solve yard.blend --corners 0,9 9,9 8,0 1,0", "not an image"),
        ("solve photo.png --corners 0,9 9,9 8,0 1,0 --out a.json --save no/out.blend", "does not exist"),
        ("pick missing.blend --pixel 1,1", "does not exist"),
        ("pick photo.png --pixel 1,1", "not a whole .blend"),
        ("pick yard.blend --pixel nan,1", "NaN"),
        ("visible yard.blend --camera Camrea", "did you mean Camera"),
        ("visible yard.blend --frames 9-1", "empty"),
        ("visible yard.blend --frames 1-99999999", "limit"),
        ("visible yard.blend --out report.xml", "format"),
        ("coverage yard.blend --floor Floor --cell 0.0001", "would fit"),
        ("coverage yard.blend --floor Floor --thresholds 4 3 2 1", "rise"),
        ("declutter yard.blend --frames 9-1 --save out.blend", "range is empty"),
        ("declutter yard.blend --frames 2000000 --save out.blend", "must lie within"),
        ("markers yard.blend photo.png --save out.blend", "UTF-8"),
    ],
)
def test_bad_input_gives_one_line_and_no_file(run, tmp_path, words, cause):
    status, out, errors = run(*words.split())
    assert status == 2 and not out and len(errors.splitlines()) == 1 and cause in errors
    assert len(list(tmp_path.iterdir())) == 2


def test_the_demo(demo):
    bpy.ops.wm.open_mainfile(filepath=str(demo / "demo.blend"))
    scene, ball = bpy.context.scene, bpy.data.objects["Ball"]
    x, y, z = ball.location
    shadow = tuple(blender_pixels(scene.camera, (x + 0.45 * z, y + 0.27 * z, 0))[0].astype(int))
    with Image.open(demo / "photo.png") as photo, Image.open(demo / "demo.png") as render:
        assert render.getpixel(shadow)[2] < 0.9 * photo.getpixel(shadow)[2]
        assert render.getpixel((9, 9)) == photo.getpixel((9, 9))
    for frame in range(1, scene.frame_end + 1):
        scene.frame_set(frame)
        assert 0 < ball.location.x < 2.74 and 0 < ball.location.y < 1.525 and ball.location.z > 0.03


def test_the_demo_shows_found_lines_beside_four_clicks(demo):
    with Image.open(demo / "matches.png") as picture:
        halves = np.split(np.array(picture.convert("RGB")).astype(int), 2, axis=1)
    line_green, click_yellow = (140, 219, 0), (255, 217, 26)
    shown = [[(abs(half - color).max(axis=2) < 3).any() for color in (line_green, click_yellow)] for half in halves]
    assert shown == [[True, False], [False, True]]


def test_pick_and_markers_use_the_camera_and_the_ground_that_are_named(run, tmp_path):
    add_camera((2, 3, 9), (2, 3, 0), name="Above")
    bpy.context.scene.camera = bpy.data.objects["Camera"]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "yard.blend"))
    (tmp_path / "pixels.csv").write_text("pixel_x,pixel_y\n320,180\n")
    chosen = ("--camera", "Above", "--ground", "Guard")
    assert "2.0000, 3.0000, 0.5000" in run("pick", "yard.blend", "--pixel", "320,180", *chosen)[1]
    assert "2.0000, 3.0000, 0.5000" in run("markers", "yard.blend", "pixels.csv", "--save", "marked.blend", *chosen)[1]


def test_photos_are_gathered_solved_together_and_measured_in(run, tmp_path):
    views = views_around(2, np.random.default_rng(0), lens_mm=28, size=VIEW.size)
    (tmp_path / "other.png").symlink_to(tmp_path / "photo.png")
    for name, view in zip(("photo", "other"), views):
        corners = pixels(view.project(Board().corners))
        words = "--size", *Board().size, "--into", "yard.blend", "--save", "yard.blend"
        assert run("solve", f"{name}.png", "--corners", *corners, *words)[0] == 0

    def spot(*point):
        return [f"{name}={pixels(view.project(point))[0]}" for name, view in zip(("photo", "other"), views)]

    words = "--same-lens", "--out", "lens.json", "--export-ties", "ties.csv", "--save", "tied.blend"
    assert run("together", "yard.blend", "--tie", *spot(1, 1, 1), "--tie", *spot(0, 1, 0.5), *words)[0] == 0
    lens = json.loads((tmp_path / "lens.json").read_text())
    assert lens["camera_matrix"][0][0] == pytest.approx(views[0].focal, rel=1e-4)
    assert '"Tie 2"' in (tmp_path / "ties.csv").read_text()
    status, out, _ = run("locate", "tied.blend", *spot(1, 0.5, 1.25), "--to", *spot(1, 0.5, 0.5))
    assert status == 0 and "1.2500" in out and "0.7500 +/-" in out
    status, _, errors = run("locate", "tied.blend", "photo=1,2", "photo=3,4")
    assert status == 2 and "name each camera once" in errors


def test_track_saves_a_keyframed_camera(run, tmp_path):
    views = hand_held(10, size=(480, 270), sweep=0.5)
    save_movie(tmp_path / "shot.mp4", drawn_frames(views, faults=Faults(covered=range(7, 9))))
    words = "--size", *BOARD, "--frame", 3, "--save", "shot.blend"
    status, out, _ = run("track", "shot.mp4", "--corners", *pixels(views[2].corners), *words)
    assert status == 0 and "8 of 10" in out and "lost on frames 7-8" in out
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert misses_px(bpy.context.scene.camera, views, views[0].corners_3d, [1, 10]).max() < 0.2
