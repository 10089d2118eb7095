"""Solved cameras as Blender holds them."""

import csv

import bpy
import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from blender_tests.skips import needs_data
from blender_tests.truth.data import CHESS_CORNERS, CHESS_GRID, CHESS_SIZE, DATA, chessboards
from blender_tests.truth.render import render
from blender_tests.truth.scenes import add, add_box, blender_pixels
from blender_tests.truth.views import looking, rough, table_view
from sightline import api
from sightline.api.marking import DragRequest, start_drag
from sightline.scene.images import read_pixels


def shown(camera):
    return read_pixels(camera.data.background_images[0].image)[..., :3] * 255


def solved(photo, view, name="photo.png", **options):
    return api.solve_camera(photo(view.size, name), view.corners, view.board, **options)


def assert_lines_up(camera, view):
    points = np.concatenate([view.corners_3d, view.box_top])
    assert blender_pixels(camera, points) == pytest.approx(view.project(points), abs=0.001)


@pytest.mark.parametrize("size", [(1600, 1200), (1200, 1600), (1600, 900)])
def test_blender_draws_the_board_on_its_corners_at_any_shape(scene, photo, size):
    scene.render.pixel_aspect_x, scene.render.resolution_percentage = 2, 30
    view = table_view(size=size, roll=0.1)
    solution = solved(photo, view)
    assert scene.camera == solution.camera and solution.focal_px == pytest.approx(view.focal, rel=1e-5)
    assert solution.size == pytest.approx(view.board) and not solution.warnings
    assert_lines_up(solution.camera, view)


def test_a_shifted_lens_becomes_blenders_shift(scene, photo):
    view = looking((-2, -3, 1.5), (1.3, 0.7, 1.5), size=(900, 1400), center=(380, 300))
    assert_lines_up(solved(photo, view, lens="level").camera, view)


@pytest.mark.parametrize("scale", [0.002, 300])
def test_the_clip_range_fits_the_board(scene, photo, scale):
    view = table_view()
    camera = api.solve_camera(photo(), view.corners, np.multiply(view.board, scale)).camera
    assert camera.data.clip_start < 0.1 * scale and camera.data.clip_end > 100 * scale


def test_each_photo_lines_up_again_when_it_is_chosen(scene, photo):
    wide, tall = table_view(), table_view(size=(600, 900))
    first, second = solved(photo, wide).camera, solved(photo, tall, "tall.png").camera
    assert api.project(first, wide.corners_3d[2]) == pytest.approx(wide.corners[2], abs=0.01)
    api.use_photo(first)
    assert_lines_up(first, wide)
    scene.camera = second
    assert_lines_up(second, tall)
    scene.render.resolution_x = 123
    second.location.x += 1
    bpy.context.view_layer.update()
    assert scene.render.resolution_x == 123


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied(scene, tmp_path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    pixels = cv2.resize(np.random.default_rng(0).integers(0, 255, (4, 6, 3), dtype=np.uint8), (300, 200))
    Image.fromarray(pixels).save(tmp_path / "phone.jpg", exif=exif, quality=98, subsampling=0)
    with Image.open(tmp_path / "phone.jpg") as stored:
        upright = ImageOps.exif_transpose(stored)
    view = table_view(size=upright.size)
    camera = api.solve_camera(tmp_path / "phone.jpg", view.corners, view.board).camera
    assert np.abs(shown(camera) - np.array(upright)).max() < 4
    assert_lines_up(camera, view)


@needs_data
def test_real_phone_photos_give_the_same_camera_in_every_orientation(scene):
    with Image.open(DATA / "exif" / "Landscape_1.jpg") as first:
        view = table_view(size=first.size)
    cameras = [
        api.solve_camera(DATA / "exif" / f"Landscape_{number}.jpg", view.corners, view.board).camera
        for number in range(1, 9)
    ]
    assert all(camera.matrix_world == cameras[0].matrix_world for camera in cameras)
    assert all(np.median(np.abs(shown(camera) - shown(cameras[0]))) < 3 for camera in cameras)


@needs_data
@pytest.mark.parametrize(
    ("name", "source"), [("Canon_40D.jpg", "assumed"), ("Nikon_D70.jpg", "EXIF"), ("PaintTool_sample.jpg", "assumed")]
)
def test_a_thumbnails_focal_plane_resolution_is_not_believed(scene, name, source):
    solution = api.solve_camera(DATA / "exif" / name, [(20, 50), (80, 50), (80, 10), (20, 10)], (3, 2))
    assert (
        solution.warnings[0].code == "focal_assumed" and source in solution.warnings[0] and 80 < solution.focal_px < 450
    )


@pytest.mark.parametrize("suffix", ["jpg", "tif", "bmp", "webp", "tga"])
def test_other_formats(scene, photo, suffix):
    view = table_view(size=(320, 200))
    assert np.abs(shown(solved(photo, view, f"photo.{suffix}").camera) - (90, 120, 150)).max() < 4


@needs_data
def test_four_corners_of_a_real_chessboard(scene):
    path, pixels = next(iter(chessboards()[1].items()))
    camera = api.solve_camera(path, pixels[CHESS_CORNERS], CHESS_SIZE).camera
    grid = CHESS_GRID * (1, -1, 1)
    assert np.linalg.norm(blender_pixels(camera, grid[CHESS_CORNERS]) - pixels[CHESS_CORNERS], axis=1).max() < 2
    assert np.linalg.norm([api.pick(camera, pixel).location for pixel in pixels] - grid, axis=1).mean() < 0.003


@needs_data
def test_real_chessboards_with_snap_and_distortion(scene):
    (focal, photos), rng = chessboards(), np.random.default_rng(0)
    focal_errors, ground_errors, held = [], [], []
    for path, pixels in photos.items():
        solution = api.solve_camera(
            path, rough(pixels[CHESS_CORNERS], 1.5, rng), CHESS_SIZE, snap=True, distortion=True
        )
        picked = np.abs([api.pick(solution.camera, pixel).location for pixel in pixels])
        focal_errors.append(abs(solution.focal_px / focal - 1))
        ground_errors.append(np.linalg.norm(picked - CHESS_GRID, axis=1).mean())
        held.append(abs(solution.focal_px - focal) <= 1.96 * solution.focal_sigma_px)
    assert np.median(focal_errors) <= 0.02 and np.mean(ground_errors) <= 0.0003 and np.mean(held) >= 0.9


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
def test_with_distortion_the_backdrop_is_an_undistorted_copy_that_geometry_lines_up_with(scene, tmp_path, depth):
    view = table_view(size=(800, 600), distortion=(-0.35, 0.1))
    points = np.random.default_rng(1).uniform((-0.3, -0.5, 0), (3, 2, 0.8), (30, 3))
    spot = np.array([2.9, -0.6, 0])
    rows, columns = np.mgrid[:600, :800] + 0.5
    x, y = view.project(spot)
    cv2.imwrite(
        str(tmp_path / "bent.png"),
        (np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 18) * np.iinfo(depth).max).astype(depth),
    )
    original = (tmp_path / "bent.png").read_bytes()
    solution = api.solve_camera(tmp_path / "bent.png", points=zip(view.project(points), points), distortion=True)
    assert solution.distortion == pytest.approx(view.distortion, abs=0.01)
    assert api.pick(solution.camera, (x, y)).location == pytest.approx(spot, abs=1e-3)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    camera = bpy.context.scene.camera
    glow = shown(camera)[..., 0]
    drawn = np.array([(glow * columns).sum(), (glow * rows).sum()]) / glow.sum()
    assert drawn == pytest.approx(blender_pixels(camera, spot)[0], abs=0.2) and np.abs(drawn - (x, y)).max() > 5
    assert (tmp_path / "bent.png").read_bytes() == original


def test_marks_can_be_edited_after_reopening_and_measurements_follow(extension, photo, tmp_path):
    view, other = table_view(), looking((-1.5, -2.6, 2.1), (1.3, 0.7, 0), lens_mm=38)
    camera = solved(photo, view).camera
    bpy.ops.sightline.measure(a=view.corners[0], b=view.corners[1])
    camera.sightline_photo.measurements[0].name = "=AB"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    camera = bpy.context.scene.camera
    stored = camera.sightline_photo
    stored.width, stored.length = 5.48, 3.05
    assert stored.measurements[0].value == pytest.approx(5.48) and not stored.warnings
    bpy.ops.sightline.export_measurements(filepath=str(tmp_path / "lengths.csv"))
    row = next(csv.DictReader((tmp_path / "lengths.csv").read_text("utf-8-sig").splitlines()))
    assert (row["name"], float(row["value_m"])) == ("'=AB", pytest.approx(5.48)) and float(row["error_95_m"]) > 0
    stored.width, stored.length = view.board
    for index, corner in enumerate(other.corners):
        drag = start_drag(DragRequest(camera=camera, index=2 + index))  # after the measurement's two handles
        drag.move((view.corners[index] + corner) / 2)
        drag.drop(corner)
    assert_lines_up(camera, other)


def test_a_measurement_after_a_removed_one_gets_a_name_of_its_own(extension, photo):
    view = table_view()
    stored = solved(photo, view).camera.sightline_photo
    for corner in view.corners[1:3]:
        bpy.ops.sightline.measure(a=view.corners[0], b=corner)
    stored.active_measurement = 0
    bpy.ops.sightline.remove_measurement()
    bpy.ops.sightline.measure(a=view.corners[0], b=view.corners[3])
    assert [kept.name for kept in stored.measurements] == ["Length 2", "Length 3"]


def test_marks_that_cannot_be_solved_leave_the_camera_and_say_why(extension, photo):
    view = table_view()
    camera = solved(photo, view).camera
    camera.sightline_photo.marks[0].start = view.corners[1]
    assert "repeats" in camera.sightline_photo.problem
    assert_lines_up(camera, view)
    camera.sightline_photo.marks[0].start = view.corners[0]
    assert not camera.sightline_photo.problem
    bpy.ops.sightline.remove_mark()
    assert not camera.sightline_photo.marks


def test_the_board_goes_with_its_camera_as_the_ground(scene, photo):
    view = table_view()
    camera = solved(photo, view).camera
    camera.parent = add("Rig", location=(10, 0, 2), rotation_euler=(0.3, 0, 0))
    scene.sightline.ground.source, scene.sightline.ground.photo = "PHOTO", camera
    assert api.pick(camera, view.corners[1]).location == pytest.approx((12.74, 0, 2), abs=1e-4)
    assert api.measure(camera, *view.corners[1:3]).value == pytest.approx(1.525, abs=1e-5)
    assert api.measure(camera, *view.project([(1, 1, 0), (1, 1, 0.8)]), vertical=True).value == pytest.approx(
        0.8, abs=1e-5
    )
    assert api.add_marker((12.74, 0, 2)).object.location[:] == pytest.approx((2.74, 0, 0), abs=1e-4)


@pytest.fixture
def mottled(scene, tmp_path):
    view = table_view(size=(240, 160))
    pixels = cv2.resize(
        np.random.default_rng(2).integers(60, 250, (8, 12, 3), dtype=np.uint8),
        view.size,
        interpolation=cv2.INTER_LINEAR,
    )
    Image.fromarray(pixels).save(tmp_path / "mottled.png")
    return api.solve_camera(tmp_path / "mottled.png", view.corners, view.board).camera, view, pixels


def test_a_projected_photo_looks_like_the_photo_from_its_camera(scene, mottled):
    camera, _, pixels = mottled
    box = add_box("Box", (1.4, 0.7, 0.25), (0.9,) * 3)
    box.data.materials.append(bpy.data.materials.new("Mine"))
    api.project_photo(camera)
    api.project_photo(camera, [box])
    scene.view_settings.view_transform, scene.render.film_transparent = "Standard", True
    picture = render(scene, 16, "PNG")
    covered = picture[..., 3] == 1
    assert covered.mean() > 0.1 and np.abs(picture[..., :3] * 255 - pixels)[covered].mean() < 1
    assert box.data.materials[0].name == "Mine"


def test_rectify_is_true_to_scale(mottled, tmp_path):
    camera, view, pixels = mottled
    top = api.rectify(camera, tmp_path / "top.png", margin=0.2, pixels_per_unit=200)
    assert top.size == (628, 385) and top.top_left == pytest.approx((-0.2, 1.725))
    on_top = (view.corners_3d[:, :2] - top.top_left) * (200, -200)
    homography = cv2.getPerspectiveTransform(np.float32(view.corners - 0.5), np.float32(on_top - 0.5))
    with Image.open(tmp_path / "top.png") as saved:
        picture = np.array(saved).astype(float)
    inside = picture[..., 3] == 255
    expected = cv2.warpPerspective(pixels, homography, top.size, borderMode=cv2.BORDER_REPLICATE)
    assert inside.mean() > 0.9 and np.abs(picture[..., :3] - expected)[inside].max() <= 2
