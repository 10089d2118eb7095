"""View areas, walking and coverage against shapely's exact geometry."""

import csv
import itertools
import json
import math

import bpy
import numpy as np
import pytest
import shapely
from PIL import Image
from shapely import affinity

from blender_tests.truth.render import render
from blender_tests.truth.scenes import add, add_box, add_camera, add_collection, add_floor, add_mesh
from sightline import api
from sightline.api.walking import WalkRequest, run_walk
from sightline.core.coverage.bands import COLORS
from sightline.scene.sight import heat_map
from sightline.scene.sight.area import add_area_mesh


def add_obstacles(rng, count, reach, clear_of):
    """Boxes that may overlap, a third of them 3 cm poles. Returns their footprints."""
    footprints = []
    while len(footprints) < count:
        width, depth = (0.03, 0.03) if len(footprints) % 3 == 0 else rng.uniform(0.2, 2.5, 2)
        (x, y), turn = rng.uniform(-reach, reach, 2), rng.uniform(0, math.pi)
        outline = shapely.box(-width / 2, -depth / 2, width / 2, depth / 2)
        outline = affinity.translate(affinity.rotate(outline, turn, use_radians=True), x, y)
        if outline.distance(shapely.MultiPoint(clear_of)) > 0.5:
            add_box("Obstacle", (x, y, 4), (width, depth, 10), rotation_euler=(0, 0, turn))
            footprints.append(outline)
    return footprints


def shadows(eye, footprints):
    parts = list(footprints)
    for footprint in footprints:
        corners = np.array(footprint.exterior.coords)
        for edge in itertools.pairwise(corners):
            offsets = np.array([*edge, np.mean(edge, axis=0)]) - eye
            far = eye + 1e4 * offsets / np.linalg.norm(offsets, axis=1, keepdims=True)
            parts.append(shapely.MultiPoint([*edge, *far]).convex_hull)
    return shapely.union_all(parts)


def sector(eye, heading, angle, radius):
    turns = heading + np.linspace(-angle / 2, angle / 2, 4000)
    arc = eye + radius * np.column_stack([np.cos(turns), np.sin(turns)])
    return shapely.Polygon(arc[:-1] if angle >= math.tau else [eye, *arc])


@pytest.mark.parametrize("angle", [30, 120, 270, 360])
@pytest.mark.parametrize("seed", range(3))
def test_the_view_area_is_exact_among_60_obstacles(scene, angle, seed):
    eye = np.array([0.3, -0.2])
    footprints = add_obstacles(np.random.default_rng(seed), 60, 14, [eye])
    guard = add_box("Guard", (*eye, 1.7), (0.4,) * 3, rotation_euler=(0, 0, 2.0 * seed))
    area = api.view_area(guard, cone=api.Cone(angle, 13))
    exact = sector(eye, 2.0 * seed + math.pi / 2, math.radians(angle), 13) - shadows(eye, footprints)
    outline = shapely.Polygon(area.polygon)
    assert outline.is_valid and outline.symmetric_difference(exact).area < 2e-5 * exact.area
    assert area.area == pytest.approx(exact.area, rel=2e-5)
    assert area.perimeter == pytest.approx(exact.length, rel=1e-6)


def test_figures_in_a_square_room_from_its_floor(scene):
    add_floor(50)
    add_box("Room", (0, 0, 1.5), (8, 8, 3))
    area = api.view_area(add("Guard", location=(1, 0, 0)), cone=api.Cone(360, 100))
    assert len(area.polygon) == 4
    assert (area.area, area.perimeter, area.compactness, area.shortest, area.longest) == pytest.approx(
        (64, 32, math.pi / 4, 3, math.hypot(5, 4))
    )
    mesh = add_area_mesh(area, "Area").data
    assert sum(face.area for face in mesh.polygons) == pytest.approx(64)
    assert "Area" not in [one.name for one in api.visible(add_camera((0, 0, 2), (0, 0, 0))).sightings]


def test_a_cameras_area_is_its_horizontal_angle(scene):
    camera = add_camera((0, 0, 2), (5, 0, 1), lens=18, clip_end=10, shift_x=0.25)
    assert api.view_area(camera).area == pytest.approx((math.atan(1.5) + math.atan(0.5)) * 50, rel=1e-4)
    assert np.mean(api.view_area(camera).polygon, axis=0)[1] < 0
    assert api.view_area(add_camera(type="PANO", panorama_type="EQUIRECTANGULAR", clip_end=10)).area == pytest.approx(
        100 * math.pi, rel=1e-4
    )
    assert api.view_area(camera, cone=api.Cone(0, 5)).area == 0


def test_a_walker_slides_along_a_thin_wall_stops_in_a_corner_and_can_be_put_back(scene):
    add_floor(50)
    add_box("North", (0, 2, 1), (20, 0.01, 2))
    add_box("Low East", (6, 0, 0.3), (0.01, 20, 0.6))
    guard = add("Guard", location=(0, 0, 1.7))
    add_box("Body", (0, 0, -0.8), (0.5, 0.5, 1.7), parent=guard)
    walker = run_walk(WalkRequest.from_settings(guard))
    walker.move(np.array([3.0, 4]))
    assert guard.location[:] == pytest.approx((3, 1.695, 1.7), abs=0.02)
    walker.move(np.array([30.0, 30]))
    assert guard.location[:] == pytest.approx((5.695, 1.695, 1.7), abs=0.1)
    walker.face(np.array([-9, guard.location.y, 0]))
    assert guard.rotation_euler[:] == pytest.approx((0, 0, math.pi / 2), abs=1e-5)
    walker.restore()
    assert guard.location[:] == pytest.approx((0, 0, 1.7)) and guard.rotation_euler[:] == (0, 0, 0)


@pytest.mark.parametrize("use_surfaces", [False, True])
def test_a_walker_keeps_its_height_on_a_slope(scene, use_surfaces):
    slope, guard = add_floor(50, rotation_euler=(math.atan(0.25), 0, 0)), add("Guard", location=(0, 0, 1.7))
    scene.sightline.ground.use_surfaces = use_surfaces
    if not use_surfaces:
        scene.sightline.ground.source, scene.sightline.ground.object = "OBJECT", slope
    walker = run_walk(WalkRequest.from_settings(guard))
    for _ in range(40):
        walker.move(np.array([0, 0.1]))
    assert guard.location[:] == pytest.approx((0, 4, 2.7), abs=1e-3)


def frame_on_level(camera, height):
    bpy.context.view_layer.update()
    eye = np.array(camera.location)
    corners = (
        np.array([camera.matrix_world @ corner for corner in camera.data.view_frame(scene=bpy.context.scene)]) - eye
    )
    return shapely.Polygon((eye + corners * ((height - eye[2]) / corners[:, 2:]))[:, :2])


@pytest.mark.parametrize("height", [0, 1.5])
def test_covered_areas_match_exact_geometry(scene, height):
    floor, eyes = add_floor(24, 20), [(-11, -9), (11, 2), (0, 9)]
    footprints = add_obstacles(np.random.default_rng(4), 18, 9, eyes)
    cameras = [add_camera((*eye, 7), (0.25 * eye[0], 0.25 * eye[1], 0), lens=22) for eye in eyes]
    seen = [
        (frame_on_level(camera, height) & shapely.box(-12, -10, 12, 10)) - shadows(np.array(eye), footprints)
        for camera, eye in zip(cameras, eyes)
    ]
    found = api.coverage(cameras, floor, cell=0.1, height=height)
    assert found.area == pytest.approx(480)
    assert found.covered_area == pytest.approx(shapely.union_all(seen).area, rel=7e-4)
    for index, share in enumerate(found.cameras):
        alone = seen[index] - shapely.union_all(seen[:index] + seen[index + 1 :])
        assert share.area == pytest.approx(seen[index].area, rel=5e-3)
        assert share.alone_area == pytest.approx(alone.area, rel=7e-3)
    assert found.count.sum() * 0.01 == pytest.approx(sum(part.area for part in seen), rel=1.3e-3)


def test_density_is_focal_length_over_depth_in_each_cameras_own_pixels_and_in_meters(scene):
    floor, camera = add_floor(2), add_camera((0, 0, 10), (0, 0, 0), lens=36)
    assert api.coverage([camera], floor, height=2).density == pytest.approx(640 / 8)
    sharp = add_camera((0, 0, 20), (0, 0, 0), lens=36)
    sharp.sightline_observer.use_resolution, sharp.sightline_observer.resolution = True, (4000, 3000)
    scene.unit_settings.scale_length = 0.5
    found = api.coverage(add_collection("Cameras", camera, sharp), floor)
    assert found.density == pytest.approx(4000 / 10) and (found.count == 2).all()
    assert [band.share for band in found.bands()] == [0, 0, 0, 0, 0, 1]


def test_terrain_storeys_and_blind_spots(scene):
    ramp = add_mesh("Ramp", [(0, 0, 0), (10, 0, 5), (10, 10, 5), (0, 10, 0)], [range(4)])
    deck, rug = add_box("Deck", (2, 2, 8), (2, 2, -0.2)), add_floor(1, name="Rug", location=(2, 2, 8.11))
    add_box("Canopy", (7, 7, 12), (4, 3, 0.1))
    camera = add_camera((5, 5, 30), (5, 5, 0), type="ORTHO", ortho_scale=40)
    found = api.coverage([camera], add_collection("Floors", ramp, deck, rug), cell=0.5)
    assert (found.area, found.covered_area) == (104, 88)
    low = found.points[found.points[:, 2] < 6]
    assert low[:, 2] == pytest.approx(low[:, 0] / 2)
    assert [spot.area for spot in found.blind_spots] == [12, 4]
    assert found.blind_spots[0].location[:2] == pytest.approx((7, 7), abs=0.3)


def test_too_many_cells_are_refused_with_a_size_that_fits(scene):
    with pytest.raises(api.SightlineError, match=r"cell size of 0\.5 would fit"):
        api.coverage([add_camera()], add_floor(1000), cell=0.001)


@pytest.fixture
def half_covered(scene):
    add_box("Roof", (-2, 0, 3), (4, 8, 0.1))
    return api.coverage([add_camera((0, 0, 10), (0, 0, 0), lens=36)], add_floor(8, 4))


def test_the_heat_map_renders_is_saved_and_never_blocks(scene, half_covered, tmp_path):
    api.add_heat_map(half_covered)
    api.add_heat_map(half_covered)
    assert (api.coverage([scene.camera], bpy.data.objects["Floor"]).count == half_covered.count).all()
    assert len(scene.objects) == 4 and api.pick(scene.camera, (400, 180), surfaces=True).object.name == "Floor"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "map.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "map.blend"))
    scene, saved = bpy.context.scene, heat_map.read_heat_map()
    assert saved.points == pytest.approx(half_covered.points, abs=1e-5) and saved.bands() == half_covered.bands()
    scene.view_settings.view_transform, scene.render.resolution_percentage = "Standard", 25
    assert render(scene, 1, "PNG")[45, 100, :3] == pytest.approx(COLORS[3], abs=0.02)
    scene.sightline.coverage.thresholds = (5, 10, 20, 40)
    assert render(scene, 1, "PNG")[45, 100, :3] == pytest.approx(COLORS[5], abs=0.02)


def test_exports(half_covered, tmp_path):
    for suffix in ("png", "json", "csv"):
        api.export_coverage(half_covered, tmp_path / f"map.{suffix}")
    content = json.loads((tmp_path / "map.json").read_text())
    assert (content["area"], content["covered_area"], len(content["cells"]["x"])) == (32, 16, 512)
    rows = list(csv.DictReader((tmp_path / "map.csv").read_text().splitlines()))
    assert {(float(row["x"]) > 0, row["band"]) for row in rows} == {(True, "Observe 62.5 px/m"), (False, "Not seen")}
    with Image.open(tmp_path / "map.png") as plan:
        colors = np.array(plan)[..., :3] / 255
    assert colors[200, 200] == pytest.approx(COLORS[0], abs=0.01) and colors[200, 1100] == pytest.approx(
        COLORS[3], abs=0.01
    )
    assert all(np.isclose(colors[:, 1300:], color, atol=0.01).all(axis=-1).sum() > 500 for color in COLORS)


def test_the_maps_colors_differ_in_lightness_alone():
    luminance = np.where(COLORS > 0.04045, ((COLORS + 0.055) / 1.055) ** 2.4, COLORS / 12.92) @ (0.2126, 0.7152, 0.0722)
    assert np.diff(116 * np.cbrt(luminance)).min() > 12
