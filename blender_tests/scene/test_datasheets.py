"""Cameras from a datasheet, and how far they reach."""

import math

import bpy
import numpy as np
import pytest

from blender_tests.truth.scenes import add, add_box, add_floor, blender_pixels, census
from sightline import api
from sightline.scene.sight.installing import reach_of

HD = {"resolution": (1920, 1080)}


def blenders_angle_deg(camera, resolution):
    """Across the picture, when Blender renders at that resolution."""
    render = bpy.context.scene.render
    render.resolution_x, render.resolution_y = resolution
    corner = camera.data.view_frame(scene=bpy.context.scene)[0]
    return math.degrees(2 * math.atan(abs(corner.x / corner.z)))


def test_a_camera_is_upright_and_has_its_target_in_the_middle(scene):
    camera = api.add_camera((1, 2, 3), (4, -2, 0), resolution=(640, 360), fov_deg=90, name="Door")
    target, above = blender_pixels(camera, [(4, -2, 0), (4, -2, 1)])
    assert target == pytest.approx((320, 180), abs=1e-3) and above[0] == pytest.approx(320, abs=1e-3)
    assert above[1] < 180 and camera.name == "Door" and scene.camera is None
    (hung,) = api.coverage(camera, add_floor(20, location=(0, 0, 0.5))).installations
    expected = (2.5, math.degrees(math.atan2(3, -4)), math.degrees(math.atan2(3, 5)), 90)
    assert (hung.mount_height, hung.pan_deg, hung.tilt_deg, hung.fov_deg) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("resolution", [(1920, 1080), (1080, 1920), (1000, 1000)])
@pytest.mark.parametrize("fov_deg", [2, 90, 179])
def test_the_angle_is_across_the_width(scene, resolution, fov_deg):
    camera = api.add_camera((0, 0, 3), (0, 5, 0), resolution=resolution, fov_deg=fov_deg)
    assert blenders_angle_deg(camera, resolution) == pytest.approx(fov_deg, abs=1e-3)


@pytest.mark.parametrize(
    ("sensor", "width_mm"),
    [
        *((text, 5.6) for text in (5.6, "5.6", "5,6 mm", "5.6 x 3.15", "5.6mm × 4.2mm", (3.15, 5.6))),
        # Sony's IMX327 is of this type, and 5.57 mm wide.
        *((text, 5.57) for text in ('1/2.8"', "1/2.8", "1/2,8″", " 1 / 2.8 inch ", '1/2.8" Progressive Scan CMOS')),
        ('1"', 16 * 16 / math.hypot(16, 9)),
    ],
)
def test_a_sensor_as_datasheets_spell_it(scene, sensor, width_mm):
    camera = api.add_camera((0, 0, 3), (0, 5, 0), **HD, focal_mm=4, sensor=sensor)
    across_mm = 8 * math.tan(math.radians(blenders_angle_deg(camera, (1920, 1080))) / 2)
    assert across_mm == pytest.approx(width_mm, rel=0.01) and camera.data.lens == 4


@pytest.mark.parametrize("percentage", [25, 100, 200])
def test_density_is_in_the_cameras_own_pixels(scene, percentage):
    scene.render.resolution_percentage = percentage
    camera = api.add_camera((0, 0, 4), (0, 0, 0), **HD, fov_deg=90)
    found = api.coverage(camera, add_floor(10), cell=0.05)
    assert found.covered_area == pytest.approx(8 * 4.5) and found.density.max() == pytest.approx(960 / 4)


def test_corridor_mode_turns_the_picture_and_keeps_the_density(scene):
    camera = api.add_camera((0, 0, 4), (0, 0, 0), **HD, fov_deg=90, corridor=True)
    found = api.coverage(camera, add_floor(10), cell=0.05)
    assert np.ptp(found.points[found.count > 0], axis=0)[:2] == pytest.approx((4.45, 7.95))
    assert found.density.max() == pytest.approx(960 / 4) and found.installations[0].resolution == (1080, 1920)


@pytest.mark.parametrize(
    ("target", "resolution", "fov_deg", "share", "pixels_per_radian"),
    [
        ((0, 9, 3), (4000, 4000), 180, 0.5, 4000 / math.pi),
        ((0, 0, 0), (4000, 4000), 180, 1, 4000 / math.pi),
        ((0, 0, 0), (4000, 4000), 360, 1, 4000 / math.pi),
        ((0, 9, 3), (4000, 2000), 360, 1, 4000 / math.tau),
        # A strip of 45° to either side of level, which misses the 3 m around its foot.
        ((0, 9, 3), (4000, 2000), 180, (1 - 9 * math.pi / 400) / 2, 4000 / math.pi),
    ],
)
def test_half_and_all_around(scene, target, resolution, fov_deg, share, pixels_per_radian):
    camera = api.add_camera((0, 0, 3), target, resolution=resolution, fov_deg=fov_deg)
    found = api.coverage(camera, add_floor(20), cell=0.1)
    seen = found.count > 0
    assert seen.mean() == pytest.approx(share, abs=1e-3)
    distances = np.linalg.norm(found.points[seen] - (0, 0, 3), axis=1)
    assert found.density[seen] == pytest.approx(pixels_per_radian / distances, rel=0.01)


def test_bands_end_where_the_density_does_or_at_a_wall(scene):
    camera = api.add_camera((0, 0, 3), (0, 4, 0), **HD, fov_deg=90)
    floor = add_floor(90)
    reach = reach_of(camera, [floor], (62.5, 250), height=0)
    assert reach.distances == pytest.approx((960 / 62.5, 960 / 250))
    ahead = len(reach.footprint.headings) // 2
    assert reach.footprint.far[:, ahead] == pytest.approx((reach.distances - 3 * 0.6) / 0.8, abs=0.01)
    assert reach.footprint.near[ahead] == pytest.approx(3 / math.tan(math.atan(0.75) + math.atan(9 / 16)), abs=0.01)
    add_box("Wall", (0, 6.1, 2), (9, 0.2, 4))
    assert reach_of(camera, [floor], (62.5,), height=0).footprint.far[0, ahead] == pytest.approx(6, abs=1e-3)


def test_beside_a_sloping_floor_the_height_counts_from_its_nearest_edge(scene):
    floors = [add_floor(20, location=(0, 0, z), rotation_euler=(math.atan(0.1), 0, 0)) for z in (-4, 0, 4)]
    camera = api.add_camera((10.5, -5, 2.2), (0, 0, 0), **HD, fov_deg=90)
    assert api.coverage(camera, floors).installations[0].mount_height == pytest.approx(2.7, abs=1e-3)


def test_a_parented_and_animated_camera_is_listed_as_it_hangs_now(scene):
    camera = api.add_camera((0, 0, 3), (0, 3, 0), **HD, fov_deg=90)
    camera.parent = mast = add("Mast")
    mast.keyframe_insert("rotation_euler", frame=1)
    mast.rotation_euler.z, mast.location.z = math.pi / 2, 1
    mast.keyframe_insert("rotation_euler", frame=9)
    scene.frame_set(9)
    (hung,) = api.coverage(camera, add_floor(20)).installations
    assert (hung.mount_height, hung.pan_deg, hung.tilt_deg) == pytest.approx((4, 270, 45), abs=1e-3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "either the horizontal angle or the focal length"),
        ({"fov_deg": 90, "focal_mm": 4, "sensor": 5}, "only one of them"),
        ({"focal_mm": 4}, "needs its sensor"),
        ({"focal_mm": 4, "sensor": "big"}, "or a type such as"),
        ({"focal_mm": 4, "sensor": 1 / 2.8}, "give a type as text"),
        ({"focal_mm": 4, "sensor": "1/0"}, "The sensor"),
        ({"fov_deg": 361}, "to 360 degrees"),
        ({"fov_deg": 180, "corridor": True}, "no corridor mode"),
        ({"fov_deg": 90, "resolution": (1920, 0)}, "Each side of the resolution"),
        ({"fov_deg": 90, "resolution": (10**6, 10**6)}, "pixels"),
        ({"fov_deg": 90, "target": (0, 0, 3)}, "at its target"),
    ],
)
def test_a_bad_datasheet_is_refused_and_leaves_nothing(scene, options, cause):
    before = census()
    with pytest.raises(api.SightlineError, match=cause):
        api.add_camera((0, 0, 3), **{"target": (0, 5, 0), **HD, **options})
    assert census() == before
