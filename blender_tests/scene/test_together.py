"""Several photos in one solve, against OpenCV's projections and its calibration."""

import json

import bpy
import cv2
import numpy as np
import pytest
from mathutils import Matrix

from blender_tests.skips import needs_data
from blender_tests.truth.data import CHESS_CORNERS, CHESS_GRID, CHESS_SIZE, chessboards
from blender_tests.truth.drawings import draw_room, room_view
from blender_tests.truth.groups import RUG, SIZE, Board, eyes_of, solve_on, spots, ties_of, views_around
from blender_tests.truth.scenes import add, blender_pixels, census
from blender_tests.truth.views import looking, opencv_calibration
from sightline import api
from sightline.api import SightlineError
from sightline.scene.photos.dragging import HandleOn, handles
from sightline.scene.photos.match import Match

SHELF = Board((1.5, 1.0), (0.2, 0.4, 0.7), (0, 0, -0.9))
RAMP = Board((1.5, 1.0), (0.2, 0.4, 0.2), (0.35, -0.3, 0.4))


@pytest.fixture
def plain(photo):
    return photo(SIZE)


def codes(*results):
    return [warning.code.value for result in results for warning in result.warnings]


def true_eyes(views):
    return np.array([view.eye for view in views])


def tied(plain, boards=(None, RUG, None), seed=0, noise=0.0, **options):
    """Solved together on ties in the air, and on the first board's corners."""
    rng = np.random.default_rng(seed)
    views = views_around(len(boards), rng, **options)
    cameras = [solve_on(plain, view, board, rng, noise) for view, board in zip(views, boards)]
    ties = ties_of(cameras, views, [*spots(10, rng), *Board().corners], rng, noise)
    return views, cameras, ties, api.solve_together(cameras, ties=ties)


@pytest.mark.parametrize("board", [None, RUG, SHELF, RAMP], ids=["same", "rug", "shelf", "ramp"])
def test_a_photo_on_another_board_is_brought_into_the_first_ones_frame(scene, plain, board):
    views, cameras, _, solutions = tied(plain, (None, board, board))
    assert eyes_of(cameras) == pytest.approx(true_eyes(views), abs=1e-4)
    assert codes(*solutions) == []
    for view, camera, solution in zip(views, cameras, solutions):
        api.use_photo(camera)
        assert solution.focal_px == pytest.approx(view.focal, rel=1e-5)
        assert blender_pixels(camera, view.box_top) == pytest.approx(view.project(view.box_top), abs=0.02)
    # Its ground is still its own board's.
    middle = (board or Board()).corners.mean(axis=0)
    assert api.pick(cameras[1], views[1].project(middle)).location == pytest.approx(middle, abs=1e-4)


@pytest.mark.parametrize(
    ("board", "on_ground", "expected"),
    [
        (None, 0, []),
        (Board(at=(2, 1.2, 0), turn=(0, 0, np.pi)), 0, []),  # the same board, from its other end
        (Board((1.2, 2.0), (2, 0, 0), (0, 0, np.pi / 2)), 0, []),
        (RUG, 4, []),
        (RUG, 0, ["baseline_assumed"]),
    ],
)
def test_without_a_tie_on_a_board_the_distance_comes_from_the_ground(scene, plain, board, on_ground, expected):
    rng = np.random.default_rng(1)
    views = [looking((-3, -3.5, 1.6), (1, 0.6, 0.3), 28, size=SIZE), looking((2, -5, 3), (1, 0.6, 0.3), 30, size=SIZE)]
    cameras = [solve_on(plain, views[0]), solve_on(plain, views[1], board)]
    solutions = api.solve_together(cameras, ties=ties_of(cameras, views, spots(12, rng, on_ground)))
    assert eyes_of(cameras) == pytest.approx(true_eyes(views), abs=1e-3)
    assert codes(*solutions) == expected


def test_a_tie_that_is_said_to_be_on_the_ground_ends_the_guess(extension, plain):
    rng = np.random.default_rng(1)
    views = views_around(2, rng)
    cameras = [solve_on(plain, views[0]), solve_on(plain, views[1], SHELF)]
    solutions = api.solve_together(cameras, ties=ties_of(cameras, views, spots(12, rng, on_ground=4)))
    assert codes(*solutions) == ["baseline_assumed"]
    cameras[0].sightline_photo.group.ties[0].is_on_ground = True
    assert codes(api.pick(cameras[1], (800, 900))) == []
    assert eyes_of(cameras) == pytest.approx(true_eyes(views), abs=1e-3)


@pytest.mark.parametrize("boards", [(None, None), (None, RUG)], ids=["same", "other"])
@pytest.mark.parametrize("sized", [(True, False), (False, True)])
def test_a_photo_with_no_scale_takes_the_others(scene, plain, boards, sized):
    rng = np.random.default_rng(2)
    views = views_around(2, rng)
    cameras = [solve_on(plain, view, board, sized=has_size) for view, board, has_size in zip(views, boards, sized)]
    points = [*spots(10, rng), *Board().corners[:2], *RUG.corners[:2]]
    solutions = api.solve_together(cameras, ties=ties_of(cameras, views, points))
    assert eyes_of(cameras) == pytest.approx(true_eyes(views), abs=1e-3)
    assert [one.size for one in solutions] == [pytest.approx((board or Board()).size, abs=1e-3) for board in boards]


def test_photos_that_were_matched_with_no_clicks_share_their_ground(scene, tmp_path):
    views = [room_view(), looking((-1.2, -3.9, 1.9), (0.3, 0.9, 0.7), 30, 0, (640, 480))]
    first = api.match_photo(draw_room(tmp_path / "a.png", views[0]), camera_height=1.45).camera
    cameras = [first, api.match_photo(draw_room(tmp_path / "b.png", views[1])).camera]
    points = np.random.default_rng(3).uniform((-1, -0.5, 0), (1.8, 2, 1.6), (14, 3))
    points[:4, 2] = 0
    api.solve_together(cameras, ties=ties_of(cameras, views, points), same_lens=True)
    assert eyes_of(cameras)[:, 2] == pytest.approx((1.45, 1.9), abs=0.02)
    picks = [api.pick(camera, view.project(points[0])).location for camera, view in zip(cameras, views)]
    assert picks[0] == pytest.approx(picks[1], abs=0.01)


@pytest.mark.parametrize(("board", "on_corners"), [(None, 0), (RUG, 4)])
def test_a_tie_that_only_stands_before_a_corner_is_not_put_on_the_board(scene, plain, board, on_corners):
    rng = np.random.default_rng(0)
    views = views_around(2, rng)
    cameras = [solve_on(plain, views[0]), solve_on(plain, views[1], board)]
    points = [*spots(10, rng), 0.2 * views[0].eye + (0.002, 0, 0), *Board().corners[:on_corners]]
    assert codes(*api.solve_together(cameras, ties=ties_of(cameras, views, points))) == []
    assert eyes_of(cameras) == pytest.approx(true_eyes(views), abs=1e-4)


def test_ties_make_noisy_cameras_better(scene, plain):
    gains = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        views = views_around(3, rng, lens_mm=28)
        cameras = [solve_on(plain, view, None, rng, 1) for view in views]
        before = np.linalg.norm(eyes_of(cameras) - true_eyes(views))
        solutions = api.solve_together(cameras, ties=ties_of(cameras, views, spots(25, rng), rng, 1), same_lens=True)
        gains.append(before / np.linalg.norm(eyes_of(cameras) - true_eyes(views)))
        assert len({solution.focal_px for solution in solutions}) == 1 and codes(*solutions) == []
    assert np.median(gains) > 2


@pytest.mark.parametrize("count", [2, 3])
def test_a_wrong_tie_is_left_out_and_named(scene, plain, count):
    rng = np.random.default_rng(4)
    views = views_around(count, rng)
    cameras = [solve_on(plain, view) for view in views]
    ties = ties_of(cameras, views, spots(12, rng))
    right = ties[4][cameras[1]].copy()
    ties[4][cameras[1]] += (10, 45)
    solutions = api.solve_together(cameras, ties=ties)
    assert eyes_of(cameras) == pytest.approx(true_eyes(views), abs=1e-4)
    # Of two clicks, either may be the wrong one.
    assert [one.outliers for one in solutions] == [[("Tie 5",)] * 2, [(), ("Tie 5",), ()]][count - 2]
    assert codes(solutions[1]) == ["wrong_tie"] and "Tie 5" in solutions[1].warnings[0]

    ties[4][cameras[1]] = right
    assert codes(*api.solve_together(cameras, ties=ties)) == []
    assert len(cameras[0].sightline_photo.group.ties) == 12


def refusals(cameras, views):
    first, second, third = cameras
    ties = ties_of(cameras[:2], views, spots(9, np.random.default_rng(0)))
    yield cameras, ties, f'"{third.name}" has nothing in common with "{first.name}"'
    yield cameras[:2], (), f'"{second.name}" has nothing in common'
    yield cameras[:2], ties[:3], f'"{second.name}" has too few ties with "{first.name}"'
    stairs = np.column_stack([spots(9, np.random.default_rng(0))[:, :2], np.linspace(0.2, 1.6, 9)])
    yield (
        cameras[:2],
        ties_of(cameras[:2], views, stairs),
        f'Nothing says how far "{second.name}" stands from "{first.name}"',
    )
    yield cameras[1:], ties, f'Tie 1 is in "{first.name}", which is not among'
    yield cameras, [{first: (1, 2)}], "Tie 1 must give one spot's pixel in two or more"
    yield cameras, [{first: (1, 2), second: (np.nan, 0)}], f'Tie 1 in "{second.name}" must be finite'
    yield [first, first], (), "two or more different photos"
    yield [first, add("Lamp")], (), "not a camera"


def test_refusals_name_the_photo_and_change_nothing(scene, plain):
    views = views_around(3, np.random.default_rng(5), heights=(2, 2))
    cameras = [solve_on(plain, view, board) for view, board in zip(views, (None, RUG, None))]
    for listed, ties, text in refusals(cameras, views):
        before = census(), eyes_of(cameras).tolist()
        with pytest.raises(SightlineError, match=text):
            api.solve_together(listed, ties=ties)
        assert (census(), eyes_of(cameras).tolist()) == before
        assert not any(camera.sightline_photo.group.key for camera in cameras)


def test_photos_that_cannot_share_a_lens_are_refused(scene, plain, photo):
    view, other = views_around(2, np.random.default_rng(5))
    small = solve_on(photo((800, 600), "small.png"), view.but(size=(800, 600), focal=600))
    locked = [solve_on(plain, one, focal_px=one.focal) for one in (view, other)]
    for cameras, text in (([locked[0], small], "is 800 × 600"), (locked, "different focal lengths")):
        with pytest.raises(SightlineError, match=text):
            api.solve_together(cameras, same_lens=True)


def drag(camera, on, number, pixel):
    api.use_photo(camera)
    index = [(handle.on, handle.number) for handle in handles(Match(camera))].index((on, number))
    bpy.ops.sightline.drag_mark(index=index, pixel=pixel)


def test_photos_stay_together_through_a_drag_and_a_reopened_file(extension, plain, tmp_path):
    views, cameras, ties, _ = tied(plain)
    names = [camera.name for camera in cameras]
    drag(cameras[1], HandleOn.MARK, 1, views[1].project(RUG.corners[0]) + 4)
    bpy.context.view_layer.update()
    assert 1e-4 < np.abs(eyes_of(cameras) - true_eyes(views)).max() < 0.1
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "together.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "together.blend"))
    cameras = [bpy.data.objects[name] for name in names]
    drag(cameras[2], HandleOn.TIE, 3, list(ties[2].values())[2] + (0, 60))
    assert cameras[2].sightline_photo.group.ties[2].is_outlier
    drag(cameras[1], HandleOn.MARK, 1, views[1].project(RUG.corners[0]))
    bpy.context.view_layer.update()
    assert eyes_of(cameras) == pytest.approx(true_eyes(views), abs=1e-4)


def test_the_others_follow_a_first_photo_that_was_moved_and_say_so_until_then(extension, plain):
    views, cameras, _, _ = tied(plain)
    move = Matrix.Translation((4, -2, 1)) @ Matrix.Rotation(0.7, 4, "Z")
    cameras[0].matrix_world = move @ cameras[0].matrix_world
    assert codes(api.pick(cameras[1], (800, 900))) == ["moved_apart"]
    cameras[2].parent = cameras[1]
    api.use_photo(cameras[1])
    bpy.ops.sightline.solve_again()
    bpy.context.view_layer.update()
    assert eyes_of(cameras) == pytest.approx(true_eyes(views) @ np.array(move)[:3, :3].T + (4, -2, 1), abs=1e-4)
    assert codes(*(api.pick(camera, (800, 900)) for camera in cameras)) == []


def test_a_group_outlives_its_first_photo_and_leaves_out_a_copy(extension, plain):
    views, cameras, _, _ = tied(plain)
    copy = cameras[1].copy()
    extension.collection.objects.link(copy)
    copy.location.x += 5
    bpy.data.objects.remove(cameras[0])
    for camera in (cameras[2], copy):
        api.use_photo(camera)
        bpy.ops.sightline.solve_again()
    bpy.context.view_layer.update()
    assert eyes_of([*cameras[1:], copy]) == pytest.approx(
        np.array([views[1].eye, views[2].eye, np.add(views[1].eye, (5, 0, 0))]), abs=1e-3
    )
    assert [len(camera.sightline_photo.group.ties) for camera in (*cameras[1:], copy)] == [14, 14, 0]


def test_photos_with_a_known_lens_keep_it(scene, plain, tmp_path):
    rng = np.random.default_rng(10)
    views = views_around(3, rng, lens_mm=24, distortion=(-0.2, 0.03), center=(820, 590))
    lens = {"image_size": SIZE, "camera_matrix": views[0].matrix.tolist(), "dist_coeffs": [-0.2, 0.03, 0, 0, 0]}
    (tmp_path / "lens.json").write_text(json.dumps(lens))
    boards = (None, RUG, None)
    cameras = [solve_on(plain, view, board, known_lens=tmp_path / "lens.json") for view, board in zip(views, boards)]
    ties = ties_of(cameras, views, [*Board().corners, *spots(8, rng)])
    assert codes(*api.solve_together(cameras, ties=ties, same_lens=True)) == []
    assert api.locate(ties[2]).location == pytest.approx(Board().corners[2], abs=1e-4)


def test_surveyed_photos_stay_on_their_map(scene, plain):
    rng = np.random.default_rng(6)
    views, site = views_around(2, rng), np.array([512_000.0, 5_400_000, 300])
    known = [spots(7, rng, on_ground=4) for _ in views]
    cameras = [
        api.solve_camera(plain, points=zip(view.project(one), one + site)).camera for view, one in zip(views, known)
    ]
    points = spots(4, rng)
    ties = ties_of(cameras, views, points)
    api.solve_together(cameras, ties=ties)
    assert eyes_of(cameras) == pytest.approx(true_eyes(views) + site, abs=1e-3, rel=0)
    located = api.locate(ties[0])
    assert located.location == pytest.approx(points[0] + site, abs=1e-5, rel=0) and codes(located) == []


def test_clicked_ties_wait_until_they_can_place_a_photo(extension, plain):
    rng = np.random.default_rng(7)
    views = views_around(2, rng)
    cameras = [solve_on(plain, views[0]), solve_on(plain, views[1], RUG)]
    seen = []
    points = [*spots(3, rng), *Board().corners[:2]]
    for first, second in zip(*(view.project(points) for view in views)):
        bpy.ops.sightline.add_tie(pixel=second, other=cameras[0].name, other_pixel=first)
        seen.append(codes(api.pick(cameras[1], (800, 900))))
    bpy.context.view_layer.update()
    assert seen == [["not_joined"]] * 4 + [[]]
    assert eyes_of(cameras) == pytest.approx(true_eyes(views), abs=1e-3)

    bpy.ops.sightline.solve_alone()
    assert not any(camera.sightline_photo.group.key for camera in cameras)
    assert eyes_of(cameras) == pytest.approx(true_eyes(views), abs=1e-3)


def test_a_shared_lens_is_edited_from_any_photo_and_reaches_each_backdrop(extension, photo):
    rng = np.random.default_rng(8)
    views = views_around(3, rng, lens_mm=26, size=(400, 300), distortion=(-0.15, 0.02))
    cameras = [solve_on(photo((400, 300)), view) for view in views]
    api.solve_together(cameras, ties=ties_of(cameras, views, spots(30, rng)), same_lens=True)
    cameras[1].sightline_photo.use_distortion = True
    for camera in cameras:
        api.use_photo(camera)
        record = camera.sightline_photo
        assert record.use_distortion and record.backdrop != record.image
        assert record.backdrop_lens[3:] == pytest.approx((-0.15, 0.02), abs=1e-3)


@needs_data
@pytest.mark.parametrize("marked_by", ["points", "ties"])
def test_the_chessboards_give_opencvs_lens_which_then_serves_as_a_known_one(extension, tmp_path, marked_by):
    _, photos = chessboards()
    if marked_by == "points":
        options = {"lens": "free", "distortion": True}
        cameras = [api.solve_camera(path, points=zip(at, CHESS_GRID), **options).camera for path, at in photos.items()]
        solutions = api.solve_together(cameras, same_lens=True)
    else:
        cameras = [api.solve_camera(path, at[CHESS_CORNERS], CHESS_SIZE).camera for path, at in photos.items()]
        api.solve_together(cameras, ties=[dict(zip(cameras, row)) for row in zip(*photos.values())], same_lens=True)
        cameras[0].sightline_photo.lens = "FREE"
        cameras[0].sightline_photo.use_distortion = True
        solutions = api.solve_together(cameras, same_lens=True)
    matrix, terms = opencv_calibration(CHESS_GRID, photos.values(), (640, 480))
    looser = 1 if marked_by == "points" else 5  # ties do not say that the board is flat and even
    for solution in solutions:
        assert solution.focal_px == pytest.approx(matrix[0, 0], rel=0.001 * looser)
        assert solution.principal_point == pytest.approx(matrix[:2, 2], abs=looser)
        assert solution.distortion[0] == pytest.approx(terms[0], abs=0.003 * looser)
    # As a ground, the grid has most of the cameras under it.
    assert set(codes(*solutions)) == ({"swapped_axes"} if marked_by == "points" else set())

    api.export_camera(cameras[3], tmp_path / "lens.json")
    path, pixels = next(iter(photos.items()))
    known = api.solve_camera(path, pixels[CHESS_CORNERS], CHESS_SIZE, known_lens=tmp_path / "lens.json")
    assert (known.focal_px, *known.distortion) == pytest.approx((solutions[0].focal_px, *solutions[0].distortion))


def test_a_located_point_is_opencvs_and_gets_a_marker(scene, plain):
    views, cameras, _, _ = tied(plain, (None, RUG))
    pixels = [view.project((0.4, 0.9, 1.3)) + offset for view, offset in zip(views, ((0.3, -0.4), (0, 0.5)))]
    matrices = [view.matrix @ np.column_stack([view.rotation, -view.rotation @ view.eye]) for view in views]
    expected = cv2.convertPointsFromHomogeneous(cv2.triangulatePoints(*matrices, *pixels).T).ravel()
    located = api.locate(dict(zip(cameras, pixels)), marker=True, label="Lamp")
    assert located.location == pytest.approx(expected, abs=3e-4) and codes(located) == []
    assert 0.3 < located.rms_px < 0.6
    assert located.marker.location[:] == pytest.approx(located.location, abs=1e-6)
    assert located.marker.sightline_marker.label == "Lamp"


@pytest.mark.parametrize("setup", ["alone", "together", "other boards"])
def test_bars_of_points_and_distances_hold_and_are_not_idle(scene, plain, setup):
    points, distances = [], []
    for seed in range(16):
        rng = np.random.default_rng(100 + seed)
        if setup == "alone":
            views = views_around(2, rng)
            cameras = [solve_on(plain, view, None, rng, 1) for view in views]
        else:
            views, cameras, _, _ = tied(plain, (None, None if setup == "together" else RUG), 100 + seed, noise=1)
        true = spots(4, rng)
        found = [api.locate(tie) for tie in ties_of(cameras, views, true, rng, 1)]
        points += [np.linalg.norm(one.location - point) / one.error_bar for one, point in zip(found, true)]
        for first in range(3):
            distance = found[first].distance_to(found[first + 1])
            distances.append(abs(distance.value - np.linalg.norm(true[first] - true[first + 1])) / distance.error_bar)
    for shares in (points, distances):
        assert np.mean(np.array(shares) < 1) >= 0.9 and np.median(shares) > 0.15


def test_doubtful_rays_are_warned_of_and_impossible_ones_refused(scene, plain):
    views = views_around(2, np.random.default_rng(9), spread=0.02, heights=(2, 2))
    cameras = [solve_on(plain, view) for view in views]
    (near,) = ties_of(cameras, views, [(1, 0.5, 1)])
    assert codes(api.locate(near)) == ["parallel_rays"]
    with pytest.raises(SightlineError, match="do not meet in front"):
        api.locate({cameras[0]: (100, 600), cameras[1]: (1500, 600)})
    with pytest.raises(SightlineError, match="two or more photos"):
        api.locate({cameras[0]: (100, 600)})

    views = views_around(2, np.random.default_rng(9))
    cameras = [solve_on(plain, views[0]), solve_on(plain, views[1], SHELF)]
    assert codes(api.locate(ties_of(cameras, views, [(1, 0.5, 1)])[0])) == ["rays_miss"]
