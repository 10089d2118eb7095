"""The solver against views that OpenCV projected."""

import re

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from blender_tests.truth.faults import FAULTS, points_with_faults
from blender_tests.truth.views import cluttered_photo, looking, opencv_camera, random_view, rough, table_view
from sightline.core.calibration.given_marks import checked_marks
from sightline.core.calibration.lens_options import LensModel, LensOptions
from sightline.core.calibration.measure import measure
from sightline.core.calibration.snap import calibrate_to_edges, trace_sides
from sightline.core.calibration.solve import calibrate, follow
from sightline.core.camera.lenses import Perspective
from sightline.core.jobs.errors import SightlineError
from sightline.core.rays.plane import Plane

FEET = [(0, 0, 0), (2.74, 0, 0), (2.74, 1.5, 0), (0, 1.5, 0), (1.4, -0.4, 0), (1.2, 2, 0)]


def solve(view, corners=None, size=None, *, lens="centered", options=None, **marks):
    options = LensOptions(size=view.size, model=LensModel(lens), **options or {})
    return calibrate(checked_marks(corners, size, **marks), options)


def box_error(found, view):
    return np.linalg.norm(found.camera.project(view.box_top) - view.project(view.box_top), axis=1).max()


def codes(found):
    return [warning.code for warning in found.warnings]


def outliers(found):
    return sorted(found.marks.names[mark_id] for mark_id in found.outliers)


def all_lines(view, count=2):
    starts = {"x": [(0, 0, 0), (0, 1.5, 0), (0, 1, 0.8)], "y": [(0, 0, 0), (2.5, 0, 0), (1, 0, 0.8)], "z": FEET}
    return {axis: view.lines(axis, starts[axis][:count], 1.2) for axis in "xyz"}


@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([(1920, 1080), (1080, 1920), (4000, 3000)]))
def test_exact_corners_give_the_true_camera(seed, end_on, size):
    view = random_view(np.random.default_rng(seed), end_on, size)
    found = solve(view, view.corners, view.board)
    assert box_error(found, view) < 1e-3
    assert found.camera.eye == pytest.approx(view.eye, abs=1e-4)


@given(
    st.lists(st.tuples(st.floats(-500, 2500), st.floats(-500, 1500)), min_size=4, max_size=4),
    st.sampled_from(["centered", "level"]),
)
def test_any_four_corners_are_refused_unless_convex_and_doubted_unless_fitted(corners, lens):
    outline = shapely.Polygon(corners)
    try:
        found = solve(table_view(), corners, (2, 1), lens=lens)
    except SightlineError as error:
        # What is left without one corner is nearly the same shape, where that corner is a dent or hardly a corner.
        hulls = [shapely.MultiPoint(np.delete(corners, at, axis=0)).convex_hull.area for at in range(4)]
        is_clearly_convex = outline.is_valid and max(hulls) < 0.95 * outline.area and min(hulls) > 1e3
        assert not is_clearly_convex or (lens == "level" and "face on" in str(error))
        return
    assert outline.is_valid and outline.area == pytest.approx(outline.convex_hull.area)
    board = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]) * (*found.board_corner, 0)
    errors = np.linalg.norm(found.camera.project(board) - corners, axis=1)
    # With one row to spare, clicks that are 1 px off leave under 2 px.
    if not np.sqrt(np.mean(errors**2)) < 2:
        assert codes(found)[0] in ("poor_fit", "swapped_sides")


@pytest.mark.parametrize("end_on", [False, True])
def test_noisy_corners_match_opencv_with_honest_error_bars(end_on):
    rng = np.random.default_rng(1)
    ours, theirs, held = [], [], []
    for _ in range(120):
        view = random_view(rng, end_on)
        corners = view.corners + rng.normal(size=(4, 2))
        found, peer = solve(view, corners, view.board), opencv_camera(view.corners_3d, corners, view.size)[0]
        ours.append(box_error(found, view))
        theirs.append(np.linalg.norm(peer.project(view.box_top) - view.project(view.box_top), axis=1).max())
        held.append(abs(found.camera.lens.focal[0] - view.focal) < 1.96 * found.focal_sigma_px)
    assert (np.percentile(ours, [50, 95]) <= 1.05 * np.percentile(theirs, [50, 95])).all()
    assert 0.9 <= np.mean(held) <= 0.99


def test_a_court_from_behind_its_baseline():
    view = looking((3.05 - 0.11, -6, 4), (3.05, 6.7, 0), board=(6.10, 13.41))
    corners = view.corners + np.random.default_rng(2).normal(size=(4, 2))
    found = solve(view, corners, view.board)
    assert max(found.errors_px.values()) < 2
    assert abs(found.camera.lens.focal[0] - view.focal) < 1.96 * found.focal_sigma_px
    assert not found.warnings


@pytest.mark.parametrize("size", [(2.74, None), (None, 1.525), None])
def test_unknown_sides_are_solved(size):
    view = table_view()
    found = solve(view, view.corners, size)
    scale = 1 if size else 2.74
    assert found.board_corner * scale == pytest.approx(view.board, rel=1e-5)
    assert found.camera.eye * scale == pytest.approx(view.eye, abs=1e-4)


def test_either_way_round_puts_the_camera_above():
    view = table_view()
    clockwise = solve(view, view.corners[[0, 3, 2, 1]], view.board[::-1])
    assert clockwise.camera.eye == pytest.approx((view.eye[1], -view.eye[0], view.eye[2]), abs=1e-4)


def test_swapped_sides_are_named():
    rng = np.random.default_rng(3)
    views = [random_view(rng) for _ in range(25)]
    for view in views:
        assert codes(solve(view, rough(view.corners, 1, rng), view.board[::-1]))[0] == "swapped_sides"
        assert codes(solve(view, rough(view.corners, 1, rng), view.board)) == []


def test_a_known_lens_that_does_not_fit_is_blamed_and_no_option_that_it_overrides_is_offered():
    view = table_view()
    known = Perspective((view.focal * 0.7, view.focal * 0.7), tuple(np.divide(view.size, 2)))
    warning = solve(view, view.corners, view.board, options={"known": known}).warnings[0]
    assert warning.endswith("the lens that was given may not be this photo's")


def test_a_corner_may_lie_outside_the_photo():
    view = looking((-0.7, -1.2, 1.2), (1.9, 0.2, 0))
    assert view.corners[:, 0].min() < -200
    assert box_error(solve(view, view.corners, view.board), view) < 1e-3


def test_a_cropped_photo_is_doubted_and_then_solved_by_the_free_lens():
    view = table_view().but(size=(1344, 1080), center=(384, 540))
    (warning,) = solve(view, view.corners, view.board).warnings
    assert warning.code == "poor_fit" and "cropped" in warning
    with pytest.raises(SightlineError, match="vertical lines"):
        solve(view, view.corners, view.board, lens="free")
    found = solve(view, view.corners, view.board, lens="free", lines={"z": view.lines("z", FEET[:3])})
    assert found.camera.lens.center == pytest.approx(view.center, abs=0.01)
    assert not found.warnings
    locked = solve(view, view.corners, view.board, lens="free", options={"focal_px": view.focal})
    assert box_error(locked, view) < 0.01


@pytest.mark.parametrize("noise", [0, 0.5])
@pytest.mark.parametrize("with_board", [True, False])
def test_a_line_that_disagrees_is_named_and_left_out(noise, with_board):
    view, rng = table_view(), np.random.default_rng(4)
    lines = all_lines(view, 3) | {"z": view.lines("z", FEET, 0.6) + rng.normal(0, noise, (6, 2, 2))}
    marks = {"corners": view.corners, "size": view.board} if with_board else {"origin": view.corners[0]}
    clean = solve(view, **marks, lines=lines)
    turn = cv2.getRotationMatrix2D(tuple(lines["z"][3].mean(axis=0)), 3, 1)
    lines["z"][3] = cv2.transform(lines["z"][3][None], turn)[0]
    found = solve(view, **marks, lines=lines)
    assert (outliers(found), outliers(clean)) == (["Z line 4"], [])
    assert found.warnings[0].code == "outlier" and "Z line 4 disagrees" in found.warnings[0]
    assert float(re.search(r"by ([\d.]+)°", found.warnings[0])[1]) == pytest.approx(3, abs=0.1 + noise)
    without = solve(view, **marks, lines=lines | {"z": np.delete(lines["z"], 3, axis=0)})
    assert found.camera.lens.focal[0] == pytest.approx(without.camera.lens.focal[0], rel=1e-5)


def test_a_long_lens_is_right_the_first_time_and_the_same_the_second():
    view = looking((-12, -14, 9), (1.3, 0.7, 0), lens_mm=200)
    first, second = (solve(view, view.corners, view.board) for _ in range(2))
    assert first.camera.lens.focal[0] == pytest.approx(view.focal, rel=1e-4)
    assert (first.camera.pose == second.camera.pose).all()


@pytest.mark.parametrize("noise", [0, 1])
@pytest.mark.parametrize(("exif", "source"), [(None, "assumed"), (2300.0, "EXIF")])
def test_face_on_says_where_the_focal_length_came_from(noise, exif, source):
    view = looking((0.15, 0.1, 0.6), (0.15, 0.1, 0), lens_mm=45, board=(0.297, 0.21))
    corners = rough(view.corners, noise, np.random.default_rng(5))
    found = solve(view, corners, view.board, options={"exif_focal_px": exif})
    assert codes(found) == ["focal_assumed"] and source in found.warnings[0]
    assert abs(found.camera.lens.focal[0] - view.focal) < 1.96 * found.focal_sigma_px
    assert found.rms_px < 1.5


def test_exif_is_only_a_weak_prior():
    view = table_view()
    corners = rough(view.corners, 0.5, np.random.default_rng(6))
    low = solve(view, corners, view.board, options={"exif_focal_px": 0.91 * view.focal})
    assert low.camera.lens.focal[0] == pytest.approx(view.focal, rel=0.01) and not low.warnings
    absurd = solve(view, corners, view.board, options={"exif_focal_px": 12 * view.focal})
    assert absurd.camera.lens.focal[0] == pytest.approx(view.focal, rel=0.01) and codes(absurd) == ["exif_contradicted"]


@pytest.mark.parametrize(
    ("corners", "size", "fault"),
    [
        ([(0, 0), (100, 0), (200, 0), (50, 90)], (1, 1), "in a line"),
        ([(0, 0), (100, 90), (100, 0), (0, 90)], (1, 1), "crossed"),
        ([(0, 0), (100, 0), (100, 0), (0, 90)], (1, 1), "repeats"),
        ([(0, 0), (100, 0), (20, 20), (0, 90)], (1, 1), "inside"),
        ([(0, 0), (100, 0), (100, np.nan), (0, 90)], (1, 1), "NaN"),
        ([(0, 0), (100, 0), (100, 90)], (1, 1), "four pixels"),
        ([(0, 0), (100, 0), (100, 90), (0, 90)], (0, 1), "greater than zero"),
    ],
)
def test_bad_corners_are_refused_by_name(corners, size, fault):
    with pytest.raises(SightlineError, match=fault):
        checked_marks(corners, size)


@pytest.mark.parametrize("axes", ["xy", "xz", "yz", "xyz"])
def test_lines_with_an_origin_and_a_length(axes):
    view = table_view(roll=0.05)
    lines = {axis: all_lines(view)[axis] for axis in axes}
    span = (*view.project([(0.5, 0.2, 0), (2, 1, 0)]), 1.7)
    assert box_error(solve(view, lines=lines, origin=view.corners[0], known_length=span), view) < 1e-3
    pairs = list(zip(view.corners[:2], view.corners_3d[:2]))
    assert box_error(solve(view, lines=lines, points=pairs), view) < 1e-3


def test_lines_alone_give_an_upright_camera_and_say_that_the_scale_is_open():
    view = table_view()
    found = solve(view, lines=all_lines(view))
    assert found.camera.view[:3, :3] == pytest.approx(view.rotation, abs=1e-6)
    assert found.camera.eye[2] > 0 and codes(found) == ["no_scale"]


def test_one_point_perspective_needs_the_focal_length():
    view = looking((1, -4, 1.5), (1, 0, 1.5))
    lines = {"y": all_lines(view)["y"], "x": all_lines(view)["x"][:1]}
    assert codes(solve(view, lines=lines)) == ["focal_assumed", "no_scale"]
    found = solve(view, lines=lines, options={"focal_px": view.focal})
    assert found.camera.view[:3, :3] == pytest.approx(view.rotation, abs=1e-6)


@pytest.mark.parametrize(
    "marks",
    [
        {"lines": {"x": [[(0, 0), (9, 1)], [(0, 50), (90, 40)]]}},
        {"points": [((i * 99, i * 50), (i, 0, 0)) for i in range(5)]},
    ],
)
def test_marks_that_leave_the_camera_open_are_refused(marks):
    with pytest.raises(SightlineError, match="do not fix the camera"):
        solve(table_view(), **marks)


def focal_share_from_opencv(view, points):
    """The focal length's standard deviation as a share of it, for clicks that are 1 px off."""
    turn = cv2.Rodrigues(view.rotation)[0]
    jacobian = cv2.projectPoints(points, turn, -view.rotation @ view.eye, view.matrix, None)[1]
    jacobian = np.column_stack([jacobian[:, :6], jacobian[:, 6:8].sum(axis=1) * view.focal])
    return np.linalg.inv(jacobian.T @ jacobian)[6, 6] ** 0.5


@given(st.integers(0, 10**6), st.sampled_from([4, 5, 6, 20]), st.booleans())
def test_point_pairs(seed, count, coplanar):
    rng = np.random.default_rng(seed)
    view = random_view(rng)
    points = rng.uniform(0, (2.74, 1.5, 0 if coplanar else 0.9), (count, 3))
    found = solve(view, points=list(zip(view.project(points), points)))
    assert box_error(found, view) < 1e-3 and found.camera.eye == pytest.approx(view.eye, abs=1e-3)
    # Exact marks give the true camera, but a few would not have if they had been clicked.
    assert ("focal_uncertain" in codes(found)) == (focal_share_from_opencv(view, points) > 0.125)
    assert set(codes(found)) <= {"focal_uncertain", "tilt_uncertain"}


def test_wrong_points_are_left_out():
    rng, view = np.random.default_rng(7), table_view()
    points = rng.uniform(0, (2.74, 1.5, 0.9), (20, 3))
    pixels = view.project(points) + rng.normal(0, 0.5, (20, 2))
    pixels[[2, 11, 17]] += [(300, -200), (40, 25), (-9, 4)]
    found = solve(view, points=list(zip(pixels, points)))
    assert outliers(found) == ["Point 12", "Point 18", "Point 3"] and codes(found) == ["outlier"] * 3
    assert box_error(found, view) < 1


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("coplanar", [False, True])
def test_six_wrong_points_of_twenty_are_named_and_leave_no_trace(fault, coplanar):
    # In the last three, a mistyped point lies so far out that the linear model would excuse its error.
    for seed in (0, 1, 2, 17, 25, 28):
        view, pairs, wrong = points_with_faults(seed, fault, coplanar)
        found = solve(view, points=pairs)
        alone = solve(view, points=[pair for at, pair in enumerate(pairs) if at not in wrong])
        assert {f"Point {at + 1}" for at in wrong} <= {warning.partition(" disagrees")[0] for warning in found.warnings}
        assert found.camera.project(view.box_top) == pytest.approx(alone.camera.project(view.box_top), abs=0.01)


def test_every_outlier_is_named_however_many():
    rng, view = np.random.default_rng(14), table_view()
    points = rng.uniform(0, (2.74, 1.5, 0.9), (50, 3))
    pixels = view.project(points)
    pixels[::4] += 50
    found = solve(view, points=list(zip(pixels, points)))
    assert re.findall(r"Point (\d+)", " ".join(found.warnings)) == [str(number) for number in range(1, 51, 4)]
    assert codes(found) == ["outlier"] * 9 and found.rms_px < 1e-3


def test_a_third_of_the_lines_may_run_anywhere():
    for seed in range(6):
        rng = np.random.default_rng(seed)
        view = random_view(rng)
        lines = {axis: view.lines(axis, rng.uniform(0, (2, 1, 0.5), (6, 3))) for axis in "xyz"}
        for segments in lines.values():
            for at in (1, 4):
                turn = cv2.getRotationMatrix2D(tuple(segments[at].mean(axis=0)), rng.uniform(25, 155), 1)
                segments[at] = cv2.transform(segments[at][None], turn)[0]
        found = solve(view, lines=lines, points=list(zip(view.corners[:2], view.corners_3d[:2])))
        assert outliers(found) == [f"{axis} line {number}" for axis in "XYZ" for number in (2, 5)]
        assert box_error(found, view) < 0.01


def test_points_reach_the_minimum_that_opencv_does():
    rng, view = np.random.default_rng(8), table_view(distortion=(-0.2, 0.05), center=(940, 570))
    points = rng.uniform(0, (2.74, 1.5, 0.8), (60, 3))
    pixels = view.project(points) + rng.normal(0, 0.3, (60, 2))
    found = solve(view, points=list(zip(pixels, points)), lens="free", options={"solve_distortion": True})
    peer, rms = opencv_camera(points, pixels, view.size, flags=0)
    assert found.rms_px == pytest.approx(rms, rel=1e-3)
    assert found.camera.lens.terms == pytest.approx((peer.focal, *peer.center, *peer.distortion), rel=0.01)


def test_the_level_lens_fits_four_corners_exactly_and_says_what_it_assumes():
    level = looking((-2, -3, 1.5), (1.3, 0.7, 1.5), roll=0.04, center=(900, 120))
    found = solve(level, level.corners, level.board, lens="level")
    assert box_error(found, level) < 1e-3 and codes(found) == ["level_assumed"]
    assert not solve(level, level.corners, level.board, lens="level", lines={"z": level.lines("z", FEET[:2])}).warnings
    pitched = table_view()
    assert (
        solve(pitched, rough(pitched.corners, 2, np.random.default_rng(9)), pitched.board, lens="level").rms_px < 1e-4
    )
    warning, *_ = solve(
        pitched, pitched.corners, pitched.board, lens="level", lines={"z": pitched.lines("z", FEET[:2])}
    ).warnings
    assert warning.code == "poor_fit" and "not be level" in warning


def test_a_small_far_board_may_be_tilted_either_way_until_a_vertical_line_tells():
    view = looking((-9, -12, 12), (0.15, 0.1, 0), lens_mm=100, board=(0.3, 0.2))
    corners, held = rough(view.corners, 0.5, np.random.default_rng(15)), {"focal_px": view.focal}
    assert codes(solve(view, corners, view.board, options=held)) == ["ambiguous_pose"]
    found = solve(view, corners, view.board, options=held, lines={"z": view.lines("z", [(2, 0, 0), (0, 2, 0)], 2)})
    assert codes(found) == [] and found.camera.forward == pytest.approx(view.rotation[2], abs=0.02)


def test_flat_points_leave_the_free_lens_its_principal_point_and_four_corners_no_distortion():
    view, rng = table_view(), np.random.default_rng(16)
    points = rng.uniform(0, (2.74, 1.5, 0), (12, 3))
    found = solve(view, points=list(zip(rough(view.project(points), 1, rng), points)), lens="free")
    assert "principal_point_assumed" in codes(found)
    assert found.camera.lens.center == pytest.approx((960, 540), abs=50)
    found = solve(view, view.corners, view.board, options={"solve_distortion": True})
    assert codes(found) == ["no_distortion"] and found.camera.lens.distortion == (0, 0)


def test_a_known_length_that_ends_in_the_sky_is_refused():
    view = looking((-1.6, -2.4, 1), (1.3, 0.7, 0.8))
    with pytest.raises(SightlineError, match="above the horizon"):
        solve(view, lines=all_lines(view), origin=view.corners[0], known_length=(view.corners[0], (960, 100), 2))


def test_following_a_drag_reaches_the_same_camera_as_a_fresh_solve():
    view = table_view()
    found, corners = solve(view, view.corners, view.board), view.corners
    for _ in range(10):
        corners = corners + np.array([(0, 0), (2, -1), (0, 0), (0, 0)])
        found = follow(found, checked_marks(corners, view.board))
    assert found.camera.eye == pytest.approx(solve(view, corners, view.board).camera.eye, abs=2e-3)


def snapped(view, bgr, clicks):
    edges = trace_sides((bgr[..., ::-1] / 255).astype(np.float32), clicks, is_distorted=False)
    return calibrate_to_edges(checked_marks(clicks, view.board), LensOptions(size=view.size), edges)


@pytest.mark.parametrize(("size", "photos", "off"), [((640, 480), 8, 3), ((4000, 3000), 1, 25)])
def test_snap_finds_cut_corners_through_clutter(size, photos, off):
    rng, errors = np.random.default_rng(10), []
    for index in range(photos):
        view = random_view(rng, index % 2, size)
        found = snapped(view, cluttered_photo(view, rng), rough(view.corners, off, rng))
        errors += list(np.linalg.norm(found.marks.corners - view.corners, axis=1))
    assert np.median(errors) < 0.1 and max(errors) < 0.5


@pytest.mark.parametrize("blur", [0.1, 1.5, 4])
def test_snap_keeps_the_clicks_where_there_is_only_texture(blur):
    view = table_view(size=(800, 600))
    texture = cv2.GaussianBlur(np.random.default_rng(11).normal(size=(600, 800, 3)), (0, 0), blur)
    found = snapped(view, 128 + 25 * texture / texture.std(), view.corners)
    assert (found.marks.corners == view.corners).all() and codes(found) == ["no_edge"]


def test_snap_names_the_one_side_that_it_cannot_find():
    rng, view = np.random.default_rng(12), table_view(size=(800, 600))
    picture = cluttered_photo(view, rng, things=0)
    cv2.line(picture, *view.corners[2:].astype(int).tolist(), (120, 120, 120), 44)
    found = snapped(view, picture, rough(view.corners, 1, rng))
    assert codes(found) == ["no_edge"] and "along CD," in found.warnings[0]
    assert np.abs(found.marks.corners[:2] - view.corners[:2]).max() < 0.15


@pytest.mark.parametrize("vertical", [False, True])
def test_measurements_are_close_and_their_error_bars_honest(vertical):
    rng, errors, held = np.random.default_rng(13), [], []
    for index in range(200):
        view = random_view(rng, index % 2)
        found = solve(view, view.corners + rng.normal(size=(4, 2)), view.board)
        first, second = rng.uniform((0, 0, 0), (0.9, 1.5, 0)), rng.uniform((1.8, 0, 0), (2.7, 1.5, 0))
        second = first + np.array([0, 0, rng.uniform(0.5, 1)]) if vertical else second
        ends = view.project([first, second]) + rng.normal(size=(2, 2))
        taken, true = (
            measure(found.camera, Plane.level(), ends, vertical=vertical, covariance=found.covariance),
            np.linalg.norm(second - first),
        )
        errors.append(abs(taken.value / true - 1))
        held.append(abs(taken.value - true) < taken.error_bar)
    assert np.median(errors) < 0.01 and 0.9 <= np.mean(held) <= 0.99
