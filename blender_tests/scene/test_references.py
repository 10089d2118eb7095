"""Walls, heights, origins, axes and lenses in millimeters, against exact geometry."""

import json
import math

import bpy
import numpy as np
import pytest

from blender_tests.truth.drawings import RUG, WINDOW, draw_room, room_view, turned
from blender_tests.truth.scenes import blender_pixels, census
from blender_tests.truth.views import looking
from sightline import api
from sightline.cli import main
from sightline.scene.photos.match import Match

ops = bpy.ops.sightline
VIEW = room_view((1600, 1200))
FOOT_OF_WALL = np.array([1.0, 2, 0])
DOOR = (*VIEW.lines("z", [(0.7, 2, 0)], 2)[0], 2)
LINES = {axis: VIEW.lines(axis, [(-1, -0.5, 0), (0.5, 1, 1.2)]) for axis in "xyz"}
ON_WALL = {"corners": VIEW.project(WINDOW), "board": "wall", "origin": VIEW.project(FOOT_OF_WALL)}


@pytest.fixture
def solve(extension, photo):
    return lambda **marks: api.solve_camera(photo(VIEW.size), **marks)


def add_mark(kind, *pixels, **options):
    ops.add_mark(kind=kind, pixels=np.resize(pixels, 8), **options)


def codes(result):
    return [warning.code for warning in result.warnings]


def assert_shows(camera, points, as_points):
    assert blender_pixels(camera, points) == pytest.approx(VIEW.project(as_points), abs=0.05)


@pytest.mark.parametrize(
    "scale",
    [
        {"size": (1.8, 1.1)},
        {"size": (None, 1.1)},
        {"known_height": DOOR},
        {"camera_height": 1.45},
        {"known_length": (*VIEW.project(RUG[:2]), 2)},
    ],
    ids=lambda scale: next(iter(scale)),
)
def test_a_window_gives_a_level_scene_on_the_floor(solve, scale):
    solution = solve(**ON_WALL, **scale)
    assert solution.warnings == () and solution.size == pytest.approx((1.8, 1.1), abs=1e-4)
    assert solution.camera.location[:] == pytest.approx(VIEW.eye - FOOT_OF_WALL, abs=1e-3)
    assert_shows(solution.camera, [*(WINDOW - FOOT_OF_WALL), *(RUG - FOOT_OF_WALL)], [*WINDOW, *RUG])


def test_a_wall_can_be_marked_from_right_to_left(solve):
    camera = solve(**ON_WALL | {"corners": VIEW.project(WINDOW[[1, 0, 3, 2]])}, size=(1.8, 1.1)).camera
    assert camera.location[:] == pytest.approx((VIEW.eye - FOOT_OF_WALL) * (-1, -1, 1), abs=1e-3)


@pytest.mark.parametrize("order", [[3, 2, 1, 0], [1, 2, 3, 0]])
def test_a_wall_that_starts_from_another_side_is_warned_of(solve, order):
    assert "wall_turned" in codes(solve(corners=VIEW.project(WINDOW[order]), board="wall"))


def test_with_no_origin_the_floor_is_said_to_be_a_guess(solve):
    solution = solve(corners=VIEW.project(WINDOW), size=(1.8, 1.1), board="wall")
    assert codes(solution) == ["ground_assumed"]
    assert solution.camera.location[:] == pytest.approx(VIEW.eye - WINDOW[0], abs=1e-3)
    assert api.measure(solution.camera, *VIEW.project(WINDOW[::2]), on_wall=True).warnings == ()


def test_all_that_uses_a_board_uses_its_wall(solve, tmp_path):
    camera = solve(**ON_WALL, size=(1.8, 1.1)).camera
    ends = np.array([(0.7, 2, 0.2), (1.6, 2, 2)])
    assert api.measure(camera, *VIEW.project(ends), on_wall=True).value == pytest.approx(math.dist(*ends), abs=1e-4)
    assert api.measure(camera, *DOOR[:2], vertical=True).value == pytest.approx(2, abs=1e-4)
    (board,) = api.project_photo(camera)
    assert np.array([vertex.co for vertex in board.data.vertices]) == pytest.approx(WINDOW - FOOT_OF_WALL, abs=1e-4)
    view = api.rectify(camera, tmp_path / "front.png", pixels_per_unit=100)
    assert view.size == (180, 110) and view.corners == pytest.approx((WINDOW - FOOT_OF_WALL)[::-1], abs=1e-4)
    api.export_camera(camera, tmp_path / "camera.json")
    x, y, w = np.array(json.loads((tmp_path / "camera.json").read_text())["homography"]) @ (1.8, 1.1, 1)
    assert (x / w + 0.5, y / w + 0.5) == pytest.approx(VIEW.project(WINDOW[2]), abs=0.01)

    add_mark("ORIGIN", VIEW.project((-1, 2, 0)))
    assert np.array([vertex.co for vertex in board.data.vertices]) == pytest.approx(WINDOW - (-1, 2, 0), abs=1e-3)


@pytest.mark.parametrize("setup", ["wall", "height"])
def test_error_bars_hold_for_clicks_a_pixel_off(solve, setup):
    rng, held = np.random.default_rng(0), []

    def clicked(pixels):
        return pixels + rng.normal(size=np.shape(pixels))

    for _ in range(40):
        if setup == "wall":
            marks = {"corners": clicked(ON_WALL["corners"]), "origin": clicked(ON_WALL["origin"]), "board": "wall"}
            camera = solve(**marks, size=(1.8, 1.1)).camera
        else:
            lines = {axis: clicked(ends) for axis, ends in LINES.items()}
            camera = solve(lines=lines, known_height=(*clicked(DOOR[:2]), 2)).camera
        found = api.measure(camera, *clicked(VIEW.project(RUG[:2])))
        held.append(abs(found.value - 2) / found.sigma)
    assert np.mean(np.less(held, 1.96)) >= 0.875 and np.median(held) > 0.25


@pytest.mark.parametrize(
    "scale",
    [
        {"known_height": DOOR},
        {"known_height": (DOOR[1], DOOR[0], 2)},
        {"known_length": (*DOOR, "z")},
        {"known_length": (*VIEW.project(RUG[::2]), 2, "x")},
        {"known_length": (*VIEW.project(RUG[::2]), 1.2, "Y")},
        {"camera_height": 1.45},
    ],
)
@pytest.mark.parametrize("marks", [{"lines": LINES, "origin": VIEW.project(RUG[0])}, {"corners": VIEW.project(RUG)}])
def test_each_reference_gives_the_scale_and_keeps_it(solve, marks, scale):
    solution = solve(**marks, **scale)
    ops.solve_again()
    assert solution.warnings == () and solution.camera.location[:] == pytest.approx(VIEW.eye - RUG[0], abs=1e-3)


@pytest.mark.parametrize("scale", [0.001, 0.2, 10, 1000])
@pytest.mark.parametrize("reference", ["known_height", "known_length"])
@pytest.mark.parametrize(
    "marks",
    [{"lines": LINES}, {"lines": LINES, "origin": VIEW.project(RUG[0])}, {"corners": VIEW.project(RUG)}, ON_WALL],
    ids=["lines", "origin", "board", "wall"],
)
def test_a_dolls_house_and_a_canyon_are_solved_as_a_room_is(solve, marks, reference, scale):
    post = VIEW.lines("z", [(0.7, 1, 0)], 1.2)[0]  # all under the horizon, unlike the door
    ends = post if reference == "known_height" else VIEW.project(RUG[1:3])
    solution = solve(**marks, **{reference: (*ends, 1.2 * scale)})
    assert solution.warnings == () and solution.camera.location.z / scale == pytest.approx(1.45, abs=1e-3)


def test_a_cameras_height_that_the_marks_contradict_is_named(solve):
    solution = solve(corners=VIEW.project(RUG), size=(2, 1.2), camera_height=3)
    assert codes(solution) == ["height_not_used"] and solution.camera.location.z == pytest.approx(1.45, abs=1e-3)


def test_a_height_entered_as_a_length_is_named_and_mended(solve):
    post = VIEW.lines("z", [(0.7, 1, 0)], 1.2)[0]
    solution = solve(lines=LINES, known_length=(*post[::-1], 1.2))
    assert codes(solution) == ["length_upright"]
    ops.mend(mend="MAKE_HEIGHT")
    assert solution.camera.location.z == pytest.approx(1.45, abs=1e-3) and Match(solution.camera).warnings == ()


@pytest.mark.parametrize(
    ("marks", "cause"),
    [
        ({"lines": LINES, "known_length": DOOR}, "use Known Height"),
        ({"lines": LINES, "known_height": (*VIEW.lines("z", [(0, 0, 2)])[0], 2)}, "above the horizon"),
        ({"lines": LINES, "known_height": (DOOR[0], DOOR[0], 2)}, "one place"),
        ({"lines": LINES, "known_height": DOOR[:2]}, r"\(foot, top, height\)"),
        ({"lines": LINES, "known_length": (*VIEW.project(RUG[:2]), 2, "y")}, "across Y"),
        ({"lines": LINES, "camera_height": -1}, "greater than zero"),
        ({"lines": LINES, "board": "wall"}, "without a board"),
        ({"lines": LINES, "board": "ceiling"}, "floor, wall"),
        ({"lines": LINES, "focal_px": 900, "focal_mm": 30}, "given twice"),
        (ON_WALL | {"origin": (9000, 600)}, "where the wall meets the floor"),
    ],
)
def test_a_reference_that_makes_no_sense_is_refused(solve, marks, cause):
    before = census()
    with pytest.raises(api.SightlineError, match=cause):
        solve(**marks)
    assert census() == before


@pytest.mark.parametrize("marks", [{"lines": LINES, "origin": VIEW.project(RUG[0])}, {"corners": VIEW.project(RUG)}])
def test_the_origin_and_the_axes_stay_where_they_were_put(solve, marks):
    camera = solve(**marks, camera_height=1).camera
    origin = np.array([0.5, 1.5, 0])
    add_mark("ORIGIN", VIEW.project(origin))
    ops.turn_axes(quarters=1)
    camera.sightline_photo.camera_height = 1.45
    assert_shows(camera, turned(WINDOW - origin, -math.pi / 2), WINDOW)
    ops.turn_axes(quarters=2)
    ops.solve_again()
    assert_shows(camera, turned(WINDOW - origin, math.pi / 2), WINDOW)
    assert api.pick(camera, VIEW.project(origin)).location == pytest.approx((0, 0, 0), abs=1e-3)
    assert Match(camera).warnings == ()


def test_turned_lines_are_named_for_the_axes_that_they_now_run_along(solve):
    camera = solve(lines=LINES, known_length=(*VIEW.project(RUG[::2]), 2, "x")).camera
    ops.turn_axes(quarters=1)
    assert [mark.kind for mark in camera.sightline_photo.marks][:6:2] == ["Y", "X", "Z"]
    assert camera.location.z == pytest.approx(1.45, abs=1e-3)


@pytest.mark.parametrize(("about", "quarters", "up"), [("Y", 1, (1, 0, 0)), ("X", -1, (0, 1, 0)), ("X", 2, (0, 0, -1))])
def test_another_axis_can_be_made_up(solve, about, quarters, up):
    camera = solve(lines=LINES, camera_height=1).camera
    ops.turn_axes(about=about, quarters=quarters)
    bpy.context.view_layer.update()
    assert np.array(camera.matrix_world)[2, :3] * (1, -1, -1) == pytest.approx(VIEW.rotation @ up, abs=1e-4)
    assert camera.location.z == pytest.approx(1)


def test_known_points_fix_the_origin_and_the_axes(solve):
    places = np.concatenate([RUG, WINDOW])
    camera = solve(points=zip(VIEW.project(places), places)).camera
    with pytest.raises(RuntimeError, match="fix the origin"):
        add_mark("ORIGIN", (800, 900))
    with pytest.raises(RuntimeError, match="fix the axes"):
        ops.turn_axes()
    assert len(camera.sightline_photo.marks) == 8


def test_a_new_point_counts_only_once_it_has_its_place(solve):
    camera = solve(corners=VIEW.project(RUG), size=(2, 1.2)).camera
    add_mark("POINT", VIEW.project(WINDOW[2]))
    assert codes(Match(camera)) == ["no_location"] and camera.sightline_photo.rms < 1e-3
    ops.pick_vertex(location=WINDOW[2] - RUG[0])
    assert codes(Match(camera)) == [] and camera.sightline_photo.marks[4].error < 1e-3


@pytest.mark.parametrize(("mend", "size"), [("SWAP_SIDES", (1.2, 2)), ("SWAP_X_AND_Y", None)])
def test_swapped_sides_and_axes_are_mended(solve, mend, size):
    places = np.concatenate([RUG, WINDOW]) - RUG[0]
    marks = (
        {"corners": VIEW.project(RUG)} if size else {"points": zip(VIEW.project(places + RUG[0]), places[:, [1, 0, 2]])}
    )
    camera = solve(**marks, size=size).camera
    ops.mend(mend=mend)
    assert camera.location[:] == pytest.approx(VIEW.eye - RUG[0], abs=1e-3) and Match(camera).warnings == ()


def test_a_focal_length_in_millimeters_follows_its_sensor(solve):
    camera = solve(lines=LINES, focal_mm=20, sensor=24, camera_height=1).camera
    record = camera.sightline_photo
    assert (record.focal, record.focal_mm, record.sensor) == pytest.approx((VIEW.focal, 20, 24))
    record.sensor = 18
    assert (record.focal_mm, camera.data.lens, record.focal) == pytest.approx((20, 20, 1600 * 20 / 18))
    record.focal_mm = 15
    assert (camera.data.lens, camera.data.sensor_width, record.focal) == pytest.approx((15, 18, VIEW.focal))
    record.use_focal = False
    record.sensor = 36
    assert camera.data.lens == pytest.approx(30, rel=1e-4) and Match(camera).warnings == ()


@pytest.mark.parametrize("k1", [-0.12, 0.08])
def test_long_lines_solve_distortion(scene, tmp_path, k1):
    view = looking((-1.5, -1.8, 1.45), (0.9, 1.6, 1.1), 22, size=(1280, 960), distortion=(k1, 0))
    edges = {
        "x": [[(-1.4, 2, 0), (1.9, 2, 0)], [(-1.2, 2, 2.6), (1.9, 2, 2.6)]],
        "y": [[(2, -0.6, 0), (2, 1.9, 0)], [(2, -0.4, 2.6), (2, 1.9, 2.6)]],
        "z": [[(2, 2, 0.1), (2, 2, 2.5)], [(-1.5, 2, 0.85), (-1.5, 2, 1.85)]],
    }
    rng = np.random.default_rng(0)
    lines = {axis: view.project(ends) + rng.normal(0, 1, (2, 2, 2)) for axis, ends in edges.items()}
    solution = api.solve_camera(draw_room(tmp_path / "bent.png", view), lines=lines, distortion=True, camera_height=1)
    assert solution.warnings == () and solution.focal_px == pytest.approx(view.focal, rel=0.02)
    assert solution.distortion[0] == pytest.approx(k1, abs=0.02)
    assert np.array(solution.camera.sightline_photo.marks[0].start) == pytest.approx(lines["x"][0, 0])


def test_the_command_takes_them(scene, photo, capsys):
    def words(*pixels):
        return [",".join(map(str, pixel)) for pixel in pixels]

    marks = ["--corners", *words(*ON_WALL["corners"]), "--board", "wall", "--origin", *words(ON_WALL["origin"])]
    marks += ["--known-height", ",".join(words(*DOOR[:2])) + "=2", "--focal-mm", "15", "--sensor", "18"]
    assert main(["solve", str(photo(VIEW.size)), *marks, "--measure-wall", *words(*ON_WALL["corners"][:2])]) == 0
    (row,) = (line for line in capsys.readouterr().out.splitlines() if line.startswith("Wall 1"))
    assert row.split()[2] == "1.8000"
