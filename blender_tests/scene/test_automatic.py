"""Cameras and boards with no clicks, and what the user then adds to them."""

import math

import bpy
import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from blender_tests.skips import needs_data
from blender_tests.truth.data import DATA, york_errors, york_photos
from blender_tests.truth.drawings import RUG, WINDOW, draw_room, room_view, turned
from blender_tests.truth.rooms import render_room
from blender_tests.truth.scenes import add_box, blender_pixels, census
from blender_tests.truth.views import looking
from sightline import api
from sightline.cli import main
from sightline.scene.photos.marks import still_missing
from sightline.scene.photos.match import Match

ops = bpy.ops.sightline
VIEW = room_view()


@pytest.fixture
def room(tmp_path):
    return draw_room(tmp_path / "room.png", VIEW)


def rotation_error(camera, view, turn=0.0):
    """In degrees, for a world that is turned about Z from the view's."""
    bpy.context.view_layer.update()
    rotation = (np.array(camera.matrix_world.to_3x3()) * (1, -1, -1)).T
    return math.degrees(np.linalg.norm(cv2.Rodrigues(rotation @ turned(view.rotation, -turn).T)[0]))


def codes(camera):
    return [warning.code for warning in Match(camera).warnings]


def add_mark(kind, *pixels, **options):
    ops.add_mark(kind=kind, pixels=np.resize(pixels, 8), **options)


@pytest.mark.parametrize("size", [(640, 480), (480, 640), (2403, 1802)])
def test_a_room_is_matched_upright_with_the_camera_at_its_height(scene, tmp_path, size):
    view = room_view(size)
    solution = api.match_photo(draw_room(tmp_path / "room.png", view), camera_height=1.45)
    assert solution.warnings == () and solution.camera == scene.camera
    assert rotation_error(solution.camera, view) < 0.4
    assert solution.focal_px == pytest.approx(view.focal, rel=0.01)
    assert abs(solution.focal_px - view.focal) < 1.96 * solution.focal_sigma_px
    assert solution.camera.location.z == pytest.approx(1.45, abs=1e-4)
    assert api.measure(solution.camera, *view.project(RUG[:2])).value == pytest.approx(2, rel=0.02)
    hit = api.pick(solution.camera, view.project(RUG[0]))
    assert blender_pixels(solution.camera, hit.location)[0] == pytest.approx(view.project(RUG[0]), abs=0.05)


def test_the_nine_edges_of_one_box_are_enough(scene, tmp_path):
    view = looking((-2.5, -3, 2.6), (0.5, 0.5, 0.5), 60, size=(640, 480))
    picture = np.full((480 * 4, 640 * 4), 230, np.uint8)
    for axis, shade in enumerate((60, 110, 170)):
        face = np.insert([(0, 0), (1, 0), (1, 1), (0, 1)], axis, axis == 2, axis=1)
        cv2.fillConvexPoly(picture, np.rint(view.project(face) * 4 - 0.5).astype(np.int32), shade)
    cv2.imwrite(str(tmp_path / "box.png"), cv2.resize(picture, view.size, interpolation=cv2.INTER_AREA))
    assert rotation_error(api.match_photo(tmp_path / "box.png").camera, view) < 1


def test_a_camera_that_looks_over_the_horizon_still_stands_on_the_ground(scene, photo):
    view = looking((-6, -8, 1.6), (0, 0, 9), size=(640, 480))
    lines = {axis: view.lines(axis, [(0, 0, 6), (0.5, 1, 10)], 2) for axis in "xyz"}
    camera = api.solve_camera(photo(view.size), lines=lines, camera_height=1.6).camera
    assert camera.location.z == pytest.approx(1.6) and rotation_error(camera, view) < 1e-3


def test_a_photo_that_exif_turns_gives_the_same_camera(scene, tmp_path, room):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(room).rotate(90, expand=True).save(tmp_path / "turned.png", exif=exif)
    assert ImageOps.exif_transpose(Image.open(tmp_path / "turned.png")).size == VIEW.size
    assert api.match_photo(tmp_path / "turned.png").focal_px == pytest.approx(api.match_photo(room).focal_px, rel=1e-4)


def test_a_given_focal_length_is_held(scene, room):
    solution = api.match_photo(room, focal_mm=20, sensor=24)
    assert solution.focal_px == pytest.approx(VIEW.focal) and solution.focal_sigma_px == 0
    assert (solution.camera.data.lens, solution.camera.data.sensor_width) == pytest.approx((20, 24))


def test_the_found_lines_are_ordinary_marks(extension, tmp_path, room):
    solution = api.match_photo(room)
    before = np.array(solution.camera.matrix_world)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    camera = bpy.context.scene.camera
    marks = camera.sightline_photo.marks
    ops.solve_again()
    assert np.array(camera.matrix_basis) == pytest.approx(before, abs=1e-4)
    assert {mark.kind for mark in marks} == {"X", "Y", "Z"} and len(marks) == len(solution.errors_px)

    ops.drag_mark(index=0, pixel=np.add(marks[0].start, (0, 60)))
    assert [mark.is_outlier for mark in marks[:2]] == [True, False] and codes(camera) == ["outlier"]
    ops.mend(mend="DELETE_OUTLIERS")
    add_mark("Z", *VIEW.lines("z", [(0, 0, 0)]))
    assert len(marks) == len(solution.errors_px) and codes(camera) == [] and rotation_error(camera, VIEW) < 0.4


def stripes():
    return np.tile((np.arange(640) // 37 % 2 * 150 + 50).astype(np.uint8), (480, 1))


def scattered_sticks():
    rng, picture = np.random.default_rng(0), np.full((480, 640), 200, np.uint8)
    for start in rng.uniform(0, (640, 480), (90, 2)):
        cv2.line(picture, start.astype(int), (start + rng.normal(0, 60, 2)).astype(int), 40, 3, cv2.LINE_AA)
    return picture


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (np.full((480, 640), 120, np.uint8), "too few straight edges"),
        (np.full((1, 1), 120, np.uint8), "too few straight edges"),
        (np.full((3, 5000), 120, np.uint8), "too few straight edges"),
        (np.random.default_rng(0).integers(0, 256, (480, 640), dtype=np.uint8), "too few straight edges"),
        (stripes(), "one direction only"),
        (scattered_sticks(), "square to each other"),
    ],
)
def test_a_photo_that_shows_no_camera_says_why_and_leaves_nothing(scene, tmp_path, pixels, cause):
    Image.fromarray(pixels).save(tmp_path / "odd.png")
    before = census()
    with pytest.raises(api.SightlineError, match=f"{cause}.*mark it by hand"):
        api.match_photo(tmp_path / "odd.png")
    assert all(isinstance(board, api.Board) for board in api.find_boards(tmp_path / "odd.png"))
    assert census() == before


@needs_data
def test_the_york_photos(scene):
    focal, photos = york_photos()
    errors = []
    for path, axes in photos.items():
        solution = api.match_photo(path)
        off = abs(solution.focal_px - focal)
        errors.append([*york_errors(solution.camera, axes), off / focal, off / solution.focal_sigma_px])
    assert (np.median(errors, axis=0)[:3] < (1.3, 1, 0.03)).all()
    assert (np.mean(np.array(errors) < (3, 3, 1, 1.96), axis=0) >= 0.9).all()


@needs_data
def test_a_waterfall_is_no_room(scene):
    with pytest.raises(api.SightlineError, match="square to each other"):
        api.match_photo(DATA / "exif" / "Landscape_1.jpg")


def test_the_command(scene, room, capsys):
    ends = [",".join(map(str, pixel)) for pixel in VIEW.project(RUG[:2])]
    assert main(["match", str(room), "--camera-height", "1.45", "--measure", *ends]) == 0
    (row,) = (line for line in capsys.readouterr().out.splitlines() if line.startswith("Length 1"))
    assert float(row.split()[2]) == pytest.approx(2, rel=0.02)


@pytest.mark.parametrize("seed", [1001, 1002, 1003], ids=["door", "table", "rug"])
def test_the_subject_of_a_rendered_room_is_offered_and_its_camera_found(scene, tmp_path, seed):
    rendered = render_room(seed, tmp_path / "room.png")
    boards = api.find_boards(tmp_path / "room.png")
    assert min(rendered.misses(board.corners) for board in boards[:3]) < 6
    assert [board.score for board in boards] == sorted((board.score for board in boards), reverse=True)
    assert rendered.tilt_error(api.match_photo(tmp_path / "room.png").camera) < 1


def test_the_demos_table_comes_first(scene, demo):
    corners = api.find_boards(demo / "photo.png")[0].corners
    assert np.abs(np.subtract(corners, [(381.4, 412.8), (805.7, 184.6), (569.2, 122.7), (143.3, 260)])).max() < 3


@pytest.mark.parametrize("turn", [0, 0.5, -0.6])
def test_a_picked_rug_gives_the_axes_at_any_angle_to_the_walls(extension, tmp_path, turn):
    camera = api.match_photo(draw_room(tmp_path / "room.png", VIEW, turn)).camera
    ops.pick_board(pixel=VIEW.project((0, 0, 0)))
    ops.set_board_size(width=2, snap=True)
    assert camera.sightline_photo.board_on == "FLOOR" and codes(camera) == []
    assert camera.location[:] == pytest.approx(turned(VIEW.eye, -turn) - RUG[0], abs=0.04)
    assert rotation_error(camera, VIEW, turn) < 0.4


def test_a_picked_window_is_a_wall_whose_floor_follows_from_the_cameras_height(extension, room):
    camera = api.match_photo(room, camera_height=1.45).camera
    ops.pick_board(pixel=VIEW.project(WINDOW.mean(axis=0)))
    assert camera.sightline_photo.board_on == "WALL"
    ops.set_board_size(width=1.8, snap=True)
    assert camera.location[:] == pytest.approx(VIEW.eye - WINDOW[0] * (1, 1, 0), abs=0.05)
    add_mark("ORIGIN", VIEW.project((0, 2, 0)))
    assert camera.location[:] == pytest.approx(VIEW.eye - (0, 2, 0), abs=0.05) and codes(camera) == []


@pytest.mark.parametrize("turn", [0.4, 2, -2.9])
def test_two_vertices_put_the_match_onto_a_model_at_any_angle(extension, room, turn):
    camera = api.match_photo(room).camera
    unpaired = camera.location.copy()
    offset = np.array([30, -12, 0])
    for corner in RUG[[0, 2]]:
        add_mark("POINT", VIEW.project(corner))
        assert codes(camera) == ["no_location"] and (corner is not RUG[0] or camera.location == unpaired)
        bpy.context.scene.cursor.location = turned(corner, turn) + offset
        ops.point_at_cursor()
    assert camera.location[:] == pytest.approx(turned(VIEW.eye, turn) + offset, abs=0.06) and codes(camera) == []


def test_a_door_gives_the_scale_in_place_of_the_cameras_height(extension, room):
    camera = api.match_photo(room).camera
    add_mark("HEIGHT", *VIEW.lines("z", [(0.7, 2, 0)], 2))
    assert camera.location.z == pytest.approx(1.6) and codes(camera) == ["length_not_typed"]
    ops.set_length(length=2)
    assert camera.location.z == pytest.approx(1.45, rel=0.01) and codes(camera) == []


def test_the_photo_stays_in_front_of_what_would_hide_it(scene, room):
    (behind,) = api.match_photo(room).camera.data.background_images
    add_box("Cube", (0, 0, 0), (2, 2, 2))
    (in_front,) = api.match_photo(room).camera.data.background_images
    assert (behind.display_depth, behind.alpha) == ("BACK", 1)
    assert in_front.display_depth == "FRONT" and 0.5 < in_front.alpha < 1


def test_on_the_way_to_enough_marks_it_says_what_is_missing(extension, room):
    match = Match(api.solve_camera(room, VIEW.project(RUG)).camera)
    ops.remove_mark()
    told = [still_missing(match)]
    for axis, start in (("x", (0, 0, 0)), ("x", (0, 2, 2)), ("y", (0, 0, 0))):
        add_mark(axis.upper(), *VIEW.lines(axis, [start]))
        told.append(still_missing(match))
    assert told[1:] == ["Add a second line along X, and one along Y or Z", "Add a line along Y or Z", None]
    assert told[0].startswith("Mark a rectangle") and not match.record.problem


def test_an_origin_that_was_not_marked_keeps_its_pixel_when_the_match_changes(extension, tmp_path):
    """The picture's middle is barely ground, and with the longer lens would not have been chosen."""
    view = looking((-2.6, -3.4, 1.45), (0.3, 0.9, 0.6), 30, 0, (640, 480))
    camera = api.match_photo(draw_room(tmp_path / "room.png", view)).camera
    assert api.project(camera, (0, 0, 0)) == pytest.approx((320, 240), abs=3)
    camera.sightline_photo.use_focal = True
    camera.sightline_photo.focal *= 1.3
    assert api.project(camera, (0, 0, 0)) == pytest.approx((320, 240), abs=10)


def test_a_new_known_height_replaces_the_old_one_along_with_its_length(extension, room):
    record = api.match_photo(room).camera.sightline_photo
    add_mark("HEIGHT", *VIEW.project([(0, 0, 0), (0, 0, 1)]))
    ops.set_length(length=3)
    ops.set_length(length=2, pixels=VIEW.project([(0.7, 2, 0), (0.7, 2, 2)]).ravel())
    assert [mark.length for mark in record.marks if mark.kind == "HEIGHT"] == [2]
    assert record.id_data.location.z == pytest.approx(1.45, rel=0.01)


def test_several_photos_are_matched_at_once_and_a_bad_one_is_named(extension, room, tmp_path, capfd):
    draw_room(tmp_path / "second.png", VIEW)
    (tmp_path / "notes.png").write_text("No picture")
    files = [{"name": name} for name in ("second.png", "notes.png", "room.png")]
    assert ops.match_photo(filepath=str(room), directory=str(tmp_path), files=files) == {"FINISHED"}
    assert sorted(bpy.data.objects.keys()) == ["room", "second"] and len(bpy.data.images) == 2
    assert '"notes.png" was left out' in capfd.readouterr().out
