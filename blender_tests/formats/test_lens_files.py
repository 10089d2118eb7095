"""Calibration files as OpenCV, ROS, Kalibr and people's scripts write them, against OpenCV's own projection."""

import json
import pickle

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blender_tests.skips import needs_data
from blender_tests.truth.data import DATA
from blender_tests.truth.lenses import LENSES
from sightline.core.jobs.errors import SightlineError
from sightline.formats.lens_file import read_lens

SIZE = (1920, 1080)
K = [[1052.4, 0.0, 948.1], [0.0, 1049.0, 533.7], [0.0, 0.0, 1.0]]
FLAT_K = np.ravel(K).tolist()
D = [-0.342, 0.171, 0.0009, -0.0004, -0.048]
FISHEYE_D = [-0.04, 0.012, -0.009, 0.002]
SIZED = {"image_size": SIZE, "K": K}
TERMS = {"fx": 1052.4, "fy": 1049.0, "cx": 948.1, "cy": 533.7, "width": 1920, "height": 1080}
NAMED_D = dict(zip(("k1", "k2", "p1", "p2", "k3"), D))
IN_VIEW = np.random.default_rng(0).uniform((-0.7, -0.4, 1), (0.7, 0.4, 1), (40, 3))


@pytest.fixture
def saved(tmp_path):
    def save(content, name="lens.json"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return tmp_path / name

    return save


def check(path, coefficients=D, *, matrix=K, fisheye=False, codes=()):
    known = read_lens(path).for_photo(SIZE)
    project = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    expected = project(IN_VIEW[:, None], np.zeros(3), np.zeros(3), np.array(matrix), np.array(coefficients, float))[0]
    assert known.lens.project(IN_VIEW) == pytest.approx(expected[:, 0] + 0.5, abs=1e-6)
    assert [warning.code for warning in known.warnings] == list(codes)


def file_storage(path, coefficients, flags=0, **more):
    """With the keys of OpenCV's calibration sample."""
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE | flags)
    storage.writeComment("flags: +fix_aspectRatio // and no more")
    values = {
        "calibration_time": "Mon Mar  3 10:12:40 2025",
        "board_width": 9,
        "board_height": 6,
        "image_width": SIZE[0],
        "image_height": SIZE[1],
        "camera_matrix": np.array(K),
        "distortion_coefficients": np.array(coefficients)[:, None],
        "avg_reprojection_error": float("nan"),
        "per_view_reprojection_errors": np.ones((5, 1), np.float32),
        "image_points": np.ones((5, 54, 2), np.float32),
    }
    for key, value in (values | more).items():
        storage.write(key, value)
    storage.release()
    return path


@pytest.mark.parametrize("suffix", ["yml", "YAML", "xml", "json"])
def test_what_opencv_writes(tmp_path, suffix):
    path = tmp_path / f"lens.{suffix}"
    check(file_storage(path, D, fisheye_model=0))
    rational = [*LENSES["rational"].coefficients, *[0] * 6]
    check(file_storage(path, rational), rational)
    check(file_storage(path, FISHEYE_D, fisheye_model=1), FISHEYE_D, fisheye=True)
    with pytest.raises(SightlineError, match="Base64"):
        read_lens(file_storage(path, D, flags=cv2.FILE_STORAGE_BASE64))


@needs_data
@pytest.mark.parametrize("name", ["opencv_lens.yml", "ros_lens.yaml"])
def test_the_samples(name):
    check(DATA / "inputs" / name, matrix=[K[0], [0, 1052.4, 533.7], K[2]])


ROS_FILE = """image_width: 1920
image_height: 1080
camera_name: narrow_stereo
camera_matrix: {{rows: 3, cols: 3, data: {k}}}
distortion_model: {model}
distortion_coefficients:
  rows: 1
  data: {d}
rectification_matrix: {{rows: 3, cols: 3, data: [1, 0, 0, 0, 1, 0, 0, 0, 1]}}
projection_matrix: {{rows: 3, cols: 4, data: [900, 0, 950, 0, 0, 900, 530, 0, 0, 0, 1, 0]}}
"""
ROS_MESSAGE = """header:
  stamp: {{sec: 17, nanosec: 5}}
  frame_id: "camera"
height: 1080
width: 1920
distortion_model: "{model}"
d: {d}
k: {k}
p: [900, 0, 950, 0, 0, 900, 530, 0, 0, 0, 1, 0]
binning_x: 0
roi: {{x_offset: 0, y_offset: 0, height: 0, width: 0, do_rectify: false}}
---
"""
KALIBR = """cam0:
  cam_overlaps: []
  camera_model: pinhole
  distortion_coeffs: {d}
  distortion_model: {model}
  intrinsics: [1052.4, 1049.0, 948.1, 533.7]
  resolution: [1920, 1080]
  rostopic: /cam0/image_raw
"""


@pytest.mark.parametrize("layout", [ROS_FILE, ROS_MESSAGE * 2, KALIBR], ids=["file", "message", "kalibr"])
@pytest.mark.parametrize(
    ("model", "coefficients"),
    [("plumb_bob", D), ("radtan", D[:4]), ("rational_polynomial", [*D, 0.1, 0.02, 1e-05]), ("equidistant", FISHEYE_D)],
)
def test_what_ros_and_kalibr_write(saved, layout, model, coefficients):
    path = saved(layout.format(k=FLAT_K, d=coefficients, model=model), "lens.yaml")
    check(path, coefficients, fisheye=model == "equidistant")


@pytest.mark.parametrize(
    "content",
    [
        {
            "mtx": K,
            "dist": [D],
            "ret": 0.3,
            "rvecs": [[1, 2, 3]],
            "img_size": SIZE,
            "newcameramtx": [[1] * 3] * 3,
        },
        {"K": FLAT_K, "D": [[term] for term in D], "image_shape": [1080, 1920, 3], "board": {"width": 9, "height": 6}},
        {"cameraMatrix": np.transpose(K).tolist(), "distCoeffs": D, "imageSize": {"width": 1920, "height": 1080}},
        {"camera": {"intrinsics": TERMS, "distortion": NAMED_D}, "distance_m": 2},
        {"cameras": [{"model": "OPENCV", **TERMS, **NAMED_D}]},
        {f"Camera.{key}": value for key, value in (TERMS | NAMED_D).items()},
        {**SIZED, "distortion": D},
    ],
)
@pytest.mark.parametrize("name", ["lens.json", "lens.yaml"])
def test_what_scripts_write(saved, content, name):
    check(saved(content, name))


def test_numpys_archive_is_read_and_nothing_is_unpickled(tmp_path, saved):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    path = tmp_path / "lens.npz"
    np.savez_compressed(path, mtx=K, dist=[D], size=SIZE, rvecs=np.array([Trap()]), mapx=np.ones((99, 99)))
    check(path)
    np.savez(path, mtx=K, dist=np.array([Trap()]))
    (tmp_path / "lens.pkl").write_bytes(pickle.dumps(Trap()))
    tagged = saved(f"K: {K}\ndist: !!python/object/apply:open {{args: [{tmp_path}/sprung, w], state: 1}}", "lens.yml")
    for refused in (path, tmp_path / "lens.pkl", tagged):
        with pytest.raises(SightlineError, match="pickle"):
            read_lens(refused)
    assert not (tmp_path / "sprung").exists()


def test_a_calibration_at_another_size_is_scaled_as_opencv_resizes(saved):
    matrix = np.array(K) / [[3], [3], [1]] - np.array([[0, 0, 1 / 3], [0, 0, 1 / 3], [0, 0, 0]])
    check(saved({"K": matrix.tolist(), "D": D, "size": [640, 360]}))
    with pytest.raises(SightlineError, match=r"does not say what size.*add image_width"):
        read_lens(saved({"K": matrix.tolist(), "D": D})).for_photo(SIZE)


def test_what_a_file_leaves_unsaid_gets_a_warning(saved):
    check(saved({"mtx": K, "dist": D}), codes=["lens_assumed"])
    check(saved({**SIZED, "D": FISHEYE_D}), FISHEYE_D, codes=["lens_assumed"])
    check(saved({**SIZED, "bend": -0.3}), [0] * 5, codes=["lens_assumed"])
    check(saved({**SIZED, "D": D, "model": "homemade"}), codes=["lens_assumed"])
    check(saved({**TERMS, **NAMED_D, "skew": 2}), codes=["lens_approximated"])
    check(saved(SIZED), [0] * 5)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({**SIZED, "D": [*D, 0, 0, 0, 0.01, 0, 0, 0]}, "s1 of the thin prism model"),
        ({**SIZED, "D": [*D, *[0] * 7, 0.01, 0.02]}, "taux, tauy of the tilted sensor model"),
        ({"camera_model": "omni", "intrinsics": [1.7, 900, 900, 950, 530]}, '"omni"'),
        ({**SIZED, "distortion_model": "fov", "D": [0.9]}, '"fov"'),
        ({**TERMS, "model": "Inverse Brown Conrady", "coeffs": D}, '"Inverse Brown Conrady"'),
        ({**TERMS, "model": "THIN_PRISM_FISHEYE"}, "THIN_PRISM_FISHEYE"),
        ({**SIZED, "D": D[:4], "xi": 1.2}, "xi looks like distortion"),
        ({**SIZED, "RadialDistortion": D[:2]}, "RadialDistortion looks like"),
        ({**SIZED, "distortion": {"a": 0.1, "b": 0.2}}, "distortion.a looks like"),
        ({**SIZED, "distortion": "barrel"}, '"barrel"'),
        ({**SIZED, "radial": "-0.3, 0.1"}, "radial looks like"),
        ({**SIZED, "warp": D}, "warp looks like"),
        ({**SIZED, "D": [None, *D[1:]]}, "D must be a few plain numbers"),
        ({**SIZED, "D": D[:3]}, "3 coefficients"),
        ({**SIZED, "D": D, "k1": 0.5}, "disagree"),
        ({**SIZED, "D": D, "fisheye": True}, "4 for a fisheye"),
        ({**TERMS, "k1": 0.1, "k2": 0.1, "k3": 0.1, "k4": 0.1}, "names no model"),
        ({"cam0": SIZED, "cam1": {"K": np.eye(3).tolist()}}, r"several lenses \(cam0.K, cam1.K\)"),
        ({"M1": K, "D1": D, "M2": np.eye(3).tolist(), "D2": D}, "several lenses"),
        ({**SIZED, "roi": {"x_offset": 8, "width": 960, "height": 540}}, "roi crops"),
        ({"K": [0] * 9}, "K must be 3 × 3"),
        ({**SIZED, "D": [float("nan")] * 5}, "finite"),
        ({**SIZED, "format": "sightline-camera", "version": 3}, "newer Sightline"),
        ({"label": "A"}, "no camera_matrix"),
        ("[1, 2]", "no keys"),
    ],
)
def test_what_cannot_be_used_is_refused_by_name(saved, content, cause):
    with pytest.raises(SightlineError, match=cause):
        read_lens(saved(content))


@pytest.mark.parametrize("suffix", ["yml", "xml", "json", "npz"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, suffix):
    path = tmp_path / f"lens.{suffix}"
    if suffix == "npz":
        np.savez(path, mtx=K)
    else:
        file_storage(path, D)
    path.write_bytes(path.read_bytes()[: path.stat().st_size - 12])
    with pytest.raises(SightlineError, match="is not valid"):
        read_lens(path)


keys = st.sampled_from(["D", "k1", "roi", "data", "width", "size", "model", "fisheye", "fx", "type", "", "."])
leaves = st.one_of(st.none(), st.booleans(), st.floats(), st.integers(), keys)
values = st.recursive(leaves, lambda inner: st.lists(inner, max_size=5) | st.dictionaries(keys, inner), max_leaves=8)


@given(st.dictionaries(keys, values, max_size=4))
def test_whatever_else_a_file_holds_it_gives_its_matrix_or_a_refusal(tmp_path_factory, others):
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_text(json.dumps({"camera_matrix": K, **others}))
    try:
        lens = read_lens(path).lens
    except SightlineError as refusal:
        assert "any.json" in str(refusal)
    else:
        assert lens.focal == (1052.4, 1049.0)
