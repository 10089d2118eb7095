"""A survey from photos that were matched with no clicks: control in one, and ties to the other."""

import csv

import bpy
import numpy as np
import pytest

from blender_tests.truth.drawings import draw_room, room_view
from blender_tests.truth.groups import SIZE, solve_on, spots, ties_of, views_around
from blender_tests.truth.views import looking
from sightline import api
from sightline.api.together import SolveAloneRequest, run_solve_alone
from sightline.scene.photos.known_points import choose_next_unclicked
from sightline.scene.photos.marks import takes_camera_height
from sightline.scene.photos.match import Match
from sightline.scene.together.groups import placed_together, tie_warnings
from sightline.ui.photo.status import _can_move_back, _warnings

SITE = np.array([512_340.0, 5_403_210, 312.4])
VIEWS = (room_view(), looking((-1.2, -3.9, 2.4), (0.3, 0.9, 0.7), 30, 0, (640, 480)))
# Two on the floor, and three on the walls.
CONTROL = np.array([(-1, 0, 0), (1.5, -0.5, 0), (2, 1, 1.1), (-1.2, 2, 1.9), (0.6, 2, 1.7)])
SPOTS = np.random.default_rng(3).uniform((-1, -0.5, 0.2), (1.8, 2, 1.6), (6, 3))
SPAN = np.array([(-0.8, 1, 0), (1.2, 0.2, 0)])


def codes(warnings):
    return [warning.code.value for warning in warnings if warning.code != "site_origin_set"]


def give_control(camera, folder, places, slips=0):
    pixels = VIEWS[0].project(places) + slips
    rows = [f"P{number},{','.join(map(str, row))}" for number, row in enumerate(np.hstack([places + SITE, pixels]))]
    (folder / "control.csv").write_text("\n".join(["name,x,y,z,u,v", *rows]))
    api.import_known_points(camera, folder / "control.csv")


@pytest.fixture
def cameras(extension, tmp_path):
    return [api.match_photo(draw_room(tmp_path / f"{name}.png", view)).camera for name, view in zip("AB", VIEWS)]


def surveyed(cameras, folder, places=CONTROL):
    give_control(cameras[0], folder, places)
    ties = ties_of(cameras, VIEWS, [*SPOTS, places[2]])
    api.solve_together(cameras, ties=ties)
    return ties


def exported(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def xyz(rows):
    return np.array([[float(row[axis]) for axis in "xyz"] for row in rows])


def test_a_guessed_ground_is_level_and_a_tied_photo_has_it_with_its_warning(cameras, tmp_path):
    surveyed(cameras, tmp_path)
    for camera, view in zip(cameras, VIEWS):
        found = api.measure(camera, *view.project(SPAN))
        assert found.value == pytest.approx(np.linalg.norm(SPAN[1] - SPAN[0]), rel=0.02)
        assert codes(found.warnings) == codes(_warnings(Match(camera))) == ["ground_assumed"]
    assert not takes_camera_height(Match(cameras[1]))

    next(mark for mark in cameras[0].sightline_photo.marks if mark.name == "P0").is_on_ground = True
    assert codes(api.measure(cameras[1], *VIEWS[1].project(SPAN)).warnings) == []


def test_a_tied_photo_does_not_trust_its_camera_height_beside_sloping_ground(cameras, tmp_path):
    surveyed(cameras, tmp_path, np.array([(x, y, 0.1 * x) for x, y in ((-1, 0), (1.5, -0.5), (1.7, 1.6), (-1, 1.8))]))
    assert codes(Match(cameras[0]).ground_warnings) == []
    assert codes(api.measure(cameras[1], *VIEWS[1].project(SPAN)).warnings) == ["ground_assumed"]
    cameras[1].sightline_photo.group.ties[-1].is_on_ground = True
    assert codes(Match(cameras[1]).ground_warnings) == []


def test_markers_keep_their_site_coordinates_and_a_photo_that_left_is_not_joined(cameras, tmp_path):
    ties = surveyed(cameras, tmp_path)
    (tmp_path / "in.csv").write_text(f"label,x,y,z\nListed,{','.join(map(str, SITE + SPOTS[2]))}")
    api.locate(ties[0], marker=True, label="Located")
    api.add_marker(SITE + SPOTS[1], label="Typed")
    api.import_markers(tmp_path / "in.csv")
    api.export_markers(tmp_path / "before.csv")
    assert xyz(exported(tmp_path / "before.csv")) == pytest.approx(SITE + SPOTS[[0, 1, 2]], abs=0.03, rel=0)

    assert run_solve_alone(SolveAloneRequest(camera=cameras[1])) == len(ties)
    api.export_markers(tmp_path / "after.csv")
    assert exported(tmp_path / "after.csv") == exported(tmp_path / "before.csv")
    assert not _can_move_back(Match(cameras[1]))
    assert [codes(one.warnings) for one in api.solve_together(cameras, same_lens=True)] == [[], ["not_joined"]]
    assert len(placed_together(Match(cameras[1]))) == 1
    assert codes(tie_warnings(Match(cameras[0]))) == ["not_joined"]


def test_a_located_marker_does_not_ride_on_a_board_that_was_moved(extension, photo, tmp_path):
    views = views_around(2, np.random.default_rng(0))
    cameras = [solve_on(photo(SIZE), view) for view in views]
    for camera in cameras:
        camera.location.z += 1
    located = api.locate(ties_of(cameras, views, SPOTS[:1])[0], marker=True)
    cameras[1].location.z += 1
    for _ in range(2):  # the first moves the match's objects
        bpy.context.view_layer.update()
    assert located.marker.matrix_world.translation[:] == pytest.approx(located.location, abs=1e-5)


def test_one_of_three_points_is_not_blamed_until_a_fourth_tells(extension, tmp_path):
    camera = api.match_photo(draw_room(tmp_path / "A.png", VIEWS[0])).camera
    slips = np.outer(np.arange(4) == 1, (-100, 40))
    give_control(camera, tmp_path, CONTROL[:3], slips[:3])
    match = Match(camera)
    assert not any(name.startswith("P") for name in match.outlier_names)
    assert any(warning.code == "poor_fit" and "which" in warning for warning in match.warnings)
    give_control(camera, tmp_path, CONTROL[:4], slips)
    assert match.outlier_names == ["P1"] and codes(match.warnings) == ["outlier"]


def test_ties_are_exported_as_they_are_located_and_a_wrong_one_is_named(extension, photo, tmp_path):
    rng = np.random.default_rng(6)
    views = views_around(2, rng)
    known = spots(7, rng, on_ground=4)
    cameras = [
        api.solve_camera(photo(SIZE, f"{name}.png"), points=zip(view.project(known), known + SITE)).camera
        for name, view in zip("AB", views)
    ]
    path = tmp_path / "ties.csv"
    with pytest.raises(api.SightlineError, match="No tie"):
        api.export_ties(cameras[0], path)
    ties = ties_of(cameras, views, SPOTS)
    ties[5][cameras[1]] += (0, 90)
    api.solve_together(cameras, ties=ties)
    left_out, *_ = api.export_ties(cameras[1], path)
    assert (left_out.code, left_out.objects) == ("wrong_tie", ("Tie 6",))
    assert all("Tie 6" in tie_warnings(Match(camera))[0] for camera in cameras)

    rows = exported(path)
    assert xyz(rows) == pytest.approx(SPOTS[:5] + SITE, abs=1e-4, rel=0)
    assert float(rows[0]["error_95"]) == pytest.approx(api.locate(ties[0]).error_bar, abs=1e-6)
    assert [rows[0][column] for column in ("name", "photos", "warnings")] == ["Tie 1", "A; B", ""]
    assert api.import_markers(path)[1].location == pytest.approx(SPOTS[1] + SITE, abs=1e-4, rel=0)


def test_points_without_a_pixel_can_be_skipped_either_way(extension, photo, tmp_path):
    camera = solve_on(photo(SIZE), views_around(1, np.random.default_rng(0))[0])
    (tmp_path / "points.csv").write_text("name,x,y,z\nP,1,0,0\nQ,0,1,0\nR,1,1,0")
    api.import_known_points(camera, tmp_path / "points.csv")
    match = Match(camera)
    steps = [
        (choose_next_unclicked(match, backward=backward), match.mark_names[match.record.active_mark])
        for backward in (True, False, False, False, True)
    ]
    assert steps == [(False, "P"), (True, "Q"), (True, "R"), (False, "R"), (True, "Q")]
