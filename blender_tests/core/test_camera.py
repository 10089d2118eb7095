import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blender_tests.truth.views import table_view
from sightline.core.camera.lenses import Equirectangular, Fisheye, Orthographic, Perspective
from sightline.core.camera.model import Camera
from sightline.core.camera.overlay_depth import DepthLaw, reference_depth, uncrowded
from sightline.core.numerics.rotations import nearest_rotation
from sightline.core.rays.plane import Plane

ANGLES = np.linspace(0, 2.2, 500)
focals, centers = st.floats(700, 9000), st.tuples(st.floats(300, 1600), st.floats(100, 900))
terms = st.tuples(st.floats(-0.3, 0.3), st.floats(-0.1, 0.1))
pixels = st.tuples(st.floats(0, 1920), st.floats(0, 1080))
lenses = st.one_of(
    st.builds(lambda focal, center, bend: Perspective((focal, focal), center, bend), focals, centers, terms),
    st.builds(lambda focal, center: Orthographic((focal, focal / 2), center), focals, centers),
    st.builds(lambda focal, center: Equirectangular((focal, focal), center), focals, centers),
    st.builds(
        lambda focal, center: Fisheye((2 * focal, 2 * focal), center, 2 * np.sin(ANGLES / 2), ANGLES), focals, centers
    ),
)


def posed(view, lens, **clip):
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = view.rotation.T, view.eye
    return Camera(pose, lens, view.size, **clip)


@given(lenses, pixels, st.floats(0.1, 1e4), st.floats(-1e5, 1e5))
def test_every_point_on_a_pixels_ray_projects_to_that_pixel(lens, pixel, distance, offset):
    camera = posed(table_view().but(eye=np.full(3, offset)), lens)
    origin, direction = camera.rays(np.array(pixel))
    assert camera.project(origin + distance * direction) == pytest.approx(pixel, abs=1e-3)


@given(focals, centers, terms, st.tuples(st.floats(0, 2.7), st.floats(0, 1.5), st.floats(0, 0.5)))
def test_perspective_agrees_with_opencv(focal, center, bend, point):
    view = table_view().but(focal=focal, center=center, distortion=bend)
    camera = posed(view, Perspective((focal, focal), center, bend))
    assert camera.project(np.array(point)) == pytest.approx(view.project(point), abs=1e-6)


@pytest.mark.parametrize("kind", [Perspective, Orthographic])
def test_the_overlay_depth_law_is_opengls_depth_but_wins_ties(kind):
    near, far = 0.5, 200
    camera = posed(table_view(), kind((500, 500), (960, 540)), near=near, far=far)
    law = DepthLaw.of(camera, Plane.level())
    assert law.reference == pytest.approx(np.linalg.norm(table_view().eye - (1.3, 0.7, 0)))
    depths = np.geomspace(near, far, 9)
    opengl = (far + near - 2 * far * near / depths if kind is Perspective else 2 * depths - far - near) / (far - near)
    bias = law.ndc(depths / law.reference) - opengl
    assert (bias < 0).all() and (bias > -3e-4).all() and np.ptp(bias) < 1e-9
    assert law.near_limit * law.reference == pytest.approx(near, rel=0.02)


def test_the_reference_depth_is_capped_where_the_center_misses_the_ground():
    camera = posed(table_view(), Perspective((500, 500), (960, 1000)))
    assert reference_depth(camera, Plane.level()) == pytest.approx(10 * table_view().eye[2])


def test_a_label_gives_way_only_to_a_nearer_one_that_is_drawn():
    boxes = np.array([(0, 0, 10, 5), (8, 0, 18, 5), (16, 0, 26, 5), (0, 6, 10, 11)])
    assert uncrowded(boxes, np.array([1, 2, 3, 4])) == [0, 2, 3]
    assert uncrowded(boxes, np.array([2, 1, 3, 4])) == [1, 3]


def test_a_strong_barrel_lens_never_folds_the_picture_back():
    lens = Perspective((1000, 1000), (0, 0), (-0.4, 0))
    ideal = np.column_stack([np.linspace(0, 5000, 200), np.zeros(200)])
    distorted = lens.distort(ideal)
    assert (np.diff(distorted[:, 0]) > 0).all() and lens.undistort(distorted) == pytest.approx(ideal, abs=1e-6)


def test_the_nearest_rotation_to_a_mirror_is_no_mirror():
    turn = table_view().rotation
    assert nearest_rotation(turn @ np.diag([3, 2, -1])) == pytest.approx(turn)
