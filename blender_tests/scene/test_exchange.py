import json
import math

import bpy
import cv2
import numpy as np
import pytest

from blender_tests.skips import needs_data
from blender_tests.truth.data import DATA
from blender_tests.truth.fspy import project_bytes, project_state, stored_pixels
from blender_tests.truth.scenes import add_camera, blender_pixels
from blender_tests.truth.views import looking, rough, table_view
from sightline import api
from sightline.api.marking import SolveAgainRequest, run_solve_again

POINTS = np.random.default_rng(0).uniform(0, 1, (12, 3))
# About twice the differences that the benchmarks page gives.
AS_STORED_PX, AS_OPENCV_PX, AS_FIELD_PX, AS_FIELD_SCALE = 0.001, 0.0004, 0.0006, 8e-6


def imported(tmp_path, state, size):
    (tmp_path / "room.fspy").write_bytes(project_bytes(state, size))
    return api.import_fspy(tmp_path / "room.fspy")


@pytest.mark.parametrize("with_camera", [True, False])
@pytest.mark.parametrize("size", [(800, 500), (500, 800)])
def test_a_project_gives_its_camera_sensor_unit_image_and_marks(scene, tmp_path, with_camera, size):
    view = table_view(size=size)
    camera = imported(tmp_path, project_state(view, with_camera), size).camera
    assert camera.data.sensor_width == 23.5 and camera.data.background_images[0].image.packed_file
    assert blender_pixels(camera, POINTS) == pytest.approx(view.project(POINTS), abs=AS_STORED_PX)
    run_solve_again(SolveAgainRequest(camera=camera))
    assert blender_pixels(camera, POINTS) == pytest.approx(view.project(POINTS), abs=AS_STORED_PX)


def test_reversed_axes_and_one_vanishing_point(scene, tmp_path):
    view = looking((5, 0.3, 1.8), (1.3, 0.3, 0), size=(800, 500))
    state = project_state(view, with_camera=False)
    state["globalSettings"]["calibrationMode"] = "OneVanishingPoint"
    state["calibrationSettingsBase"] |= {"firstVanishingPointAxis": "xNegative", "referenceDistanceAxis": None}
    camera = imported(tmp_path, state, view.size).camera
    assert np.array(camera.matrix_world)[:3, 2] == pytest.approx(-view.rotation[2], abs=1e-4)


def test_the_json_export_is_a_camera_without_an_image(scene, tmp_path):
    view = table_view(center=(700, 600))
    (tmp_path / "room.json").write_text(json.dumps(project_state(view)["cameraParameters"]))
    camera = api.import_fspy(tmp_path / "room.json").camera
    assert blender_pixels(camera, POINTS * 100) == pytest.approx(view.project(POINTS), abs=AS_STORED_PX)


def test_markers_follow_a_camera_that_came_without_an_image(scene, tmp_path):
    (tmp_path / "room.json").write_text(json.dumps(project_state(table_view())["cameraParameters"]))
    camera = api.import_fspy(tmp_path / "room.json").camera
    camera.location.z += 1
    marker = api.add_marker((0, 0, 1)).object
    camera.location.z += 2
    bpy.context.view_layer.update()
    assert marker.matrix_world.translation[:] == pytest.approx((0, 0, 3), abs=1e-3)


@needs_data
@pytest.mark.parametrize(
    ("name", "unit"), [("fspy_github_bug_5", 0.001), ("shifted_landscape", 1), ("shifted_portrait", 1)]
)
def test_real_projects_from_edit_mode_and_their_marks_solve_to_the_same_camera(scene, name, unit):
    bpy.ops.mesh.primitive_cube_add(enter_editmode=True)
    path = DATA / "fspy" / f"{name}.fspy"
    camera = api.import_fspy(path).camera
    assert blender_pixels(camera, POINTS * unit) == pytest.approx(stored_pixels(path, POINTS), abs=AS_STORED_PX)
    assert (scene.unit_settings.scale_length, scene.unit_settings.length_unit, bpy.context.mode) == (
        1,
        "METERS",
        "EDIT_MESH",
    )
    run_solve_again(SolveAgainRequest(camera=camera))
    assert blender_pixels(camera, POINTS * unit) == pytest.approx(stored_pixels(path, POINTS), abs=1)


@needs_data
def test_a_real_project_without_a_camera_is_solved_from_its_control_points(scene):
    solution = api.import_fspy(DATA / "fspy" / "quad-problem-3.fspy")
    assert solution.rms_px < 0.01 and not solution.warnings


@needs_data
def test_a_real_project_whose_lines_fit_no_camera_says_so_and_blames_nothing_else(scene):
    first, *others = api.import_fspy(DATA / "fspy" / "no_camera_parameters.fspy").warnings
    assert (first.code, first.objects) == ("poor_fit", ("no_camera_parameters",))
    assert [warning.code for warning in others] == ["focal_unlikely", "no_scale"]


def exported(camera, tmp_path):
    api.export_camera(camera, tmp_path / "camera.json")
    return json.loads((tmp_path / "camera.json").read_text())


def opencv_pixels(content, points):
    keys = ("rvec", "tvec", "camera_matrix", "dist_coeffs")
    return cv2.projectPoints(points, *(np.array(content[key], dtype=float) for key in keys))[0][:, 0] + 0.5


def test_any_perspective_camera_exports_for_opencv(scene, tmp_path):
    scene.render.pixel_aspect_y = 1.5
    camera = add_camera((3, -4, 5), shift_x=0.1)
    content = exported(camera, tmp_path)
    assert opencv_pixels(content, POINTS) == pytest.approx(blender_pixels(camera, POINTS), abs=AS_OPENCV_PX)
    on_floor = cv2.perspectiveTransform(POINTS[None, :, :2], np.array(content["homography"]))[0] + 0.5
    assert on_floor == pytest.approx(blender_pixels(camera, POINTS * (1, 1, 0)), abs=AS_OPENCV_PX)


def test_an_exported_lens_is_held_fixed_for_another_photo_of_half_the_size(scene, photo, tmp_path):
    view = table_view(size=(960, 540), center=(470, 280), distortion=(-0.2, 0.05))
    points = np.random.default_rng(1).uniform(0, (2.7, 1.5, 1), (30, 3))
    first = api.solve_camera(photo(view.size), points=zip(view.project(points), points), lens="free", distortion=True)
    assert opencv_pixels(exported(first.camera, tmp_path), points) == pytest.approx(
        view.project(points), abs=AS_OPENCV_PX
    )
    other = looking((4, -2, 2), (1.3, 0.7, 0), size=(480, 270), center=(235, 140), distortion=view.distortion)
    corners = rough(other.corners, 0.3, np.random.default_rng(2))
    second = api.solve_camera(photo(other.size, "small.png"), corners, other.board, known_lens=tmp_path / "camera.json")
    assert (second.focal_px, *second.principal_point, *second.distortion) == pytest.approx(
        (other.focal, 235, 140, -0.2, 0.05), rel=1e-3
    )
    assert second.focal_sigma_px == 0 and second.camera.location[:] == pytest.approx(other.eye, abs=0.03)
    with pytest.raises(api.SightlineError, match="960 × 540"):
        api.solve_camera(photo((400, 400)), corners, other.board, known_lens=tmp_path / "camera.json")


@pytest.mark.parametrize("roll", [0, 0.06])
def test_a_2d_game_plots_the_bouncing_ball_with_the_perspective_field(scene, photo, tmp_path, roll):
    view = table_view(roll=roll)
    camera = api.solve_camera(photo(), view.corners, view.board, lens="level").camera
    field = exported(camera, tmp_path)["perspective_field"]
    center = np.array([field["x_infinity"], field["y_infinity"]])
    unroll = cv2.getRotationMatrix2D(tuple(center), math.degrees(field["roll"]), 1)
    cos, sin = math.cos(field["rotation"]), math.sin(field["rotation"])
    for time in np.linspace(0, 1, 20):
        ball = np.array([2.7 * time, 0.2 + time, 0.4 * abs(math.sin(9 * time))])
        x, y, z = ball[0] * cos - ball[1] * sin, -ball[2], ball[0] * sin + ball[1] * cos

        scale = field["zoom"] * field["focus"] / (z + field["focus"])
        plot_x = (x + field["shift_x"]) * scale + field["x_infinity"]
        plot_y = (y + field["shift_y"]) * scale + field["y_infinity"]

        drawn, top = cv2.transform(blender_pixels(camera, [ball, ball + np.array([0, 0, 0.1])])[None], unroll)[0]
        assert (plot_x, plot_y) == pytest.approx(drawn, abs=AS_FIELD_PX)
        assert scale == pytest.approx(math.dist(drawn, top) / 0.1, rel=AS_FIELD_SCALE)
