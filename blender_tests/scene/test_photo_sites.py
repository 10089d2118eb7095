"""Photos of surveyed sites: map coordinates, ground that is not z = 0, and known points from tables."""

import json

import bpy
import cv2
import numpy as np
import pytest

from blender_tests.generated.shots import SITES
from blender_tests.truth.scenes import blender_pixels, census
from blender_tests.truth.views import table_view
from sightline import api, cli

ops = bpy.ops.sightline
UTM = np.array(SITES[3])
RAISED = np.array((0, 0, 138.5))
VIEW = table_view(size=(1920, 1080))
ON_GROUND = np.concatenate([VIEW.corners_3d, [(1, 0.5, 0), (2, 1.1, 0)]])
SPAN = np.array([(0.2, 0.1, 0), (2.6, 1.1, 0)])  # 2.6 long
MILLIMETER = {"abs": 1e-3, "rel": 0}


def solve(photo, places=ON_GROUND, site=UTM, **options):
    return api.solve_camera(photo(VIEW.size), points=list(zip(VIEW.project(places), places + site)), **options)


def codes(warnings):
    return [warning.code for warning in warnings]


def assert_on_site(camera, site=UTM, places=ON_GROUND):
    pixels = VIEW.project(places)
    assert blender_pixels(camera, places + site - api.site_origin()) == pytest.approx(pixels, abs=0.05)
    assert np.array([api.project(camera, place) for place in places + site]) == pytest.approx(pixels, abs=0.05)
    picks = np.array([api.pick(camera, pixel).location for pixel in pixels])
    assert picks == pytest.approx(places + site, **MILLIMETER)


def reopened(tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "site.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "site.blend"))
    return bpy.context.scene.camera


def write_table(path, places, with_pixels=True):
    rows = ["id,Easting,Northing,Elevation" + (",pixel_x,pixel_y" if with_pixels else "")]
    for number, place in enumerate(places, start=1):
        values = [*(place + UTM), *(VIEW.project(place) if with_pixels else ())]
        rows.append(",".join([f"GCP{number}", *(f"{value:.6f}" for value in values)]))
    path.write_text("\n".join(rows))
    return path


def test_points_on_a_map_set_an_origin_and_hold_after_reopening_and_solving_again(extension, photo, tmp_path):
    solution = solve(photo)
    assert codes(solution.warnings) == ["site_origin_set"] and solution.camera.location.length < 200
    assert_on_site(solution.camera)
    assert api.pick(solution.camera, (900, 600)).warnings == ()
    camera = reopened(tmp_path)
    assert_on_site(camera)
    ops.solve_again()
    assert_on_site(camera)
    assert api.measure(camera, *VIEW.project(SPAN)).warnings == ()


def test_points_that_are_typed_one_by_one_end_up_on_the_site(extension, photo):
    lines = {axis: VIEW.lines(axis, [(0, 0, 0), (2.5, 1.5, 0)]) for axis in "xy"}
    camera = api.solve_camera(photo(VIEW.size), lines=lines).camera
    for place in ON_GROUND:
        ops.add_mark(kind="POINT", pixels=(*VIEW.project(place), *[0] * 6))
        mark = camera.sightline_photo.marks[-1]
        mark.x, mark.y, mark.z = (f"{coordinate:.4f}" for coordinate in place + UTM)
    assert_on_site(camera)


@pytest.mark.parametrize("site", [RAISED, UTM], ids=["raised", "UTM"])
def test_the_ground_is_that_of_the_marks_in_every_job(scene, photo, tmp_path, site):
    camera = solve(photo, site=site).camera
    assert api.measure(camera, *VIEW.project(SPAN)).value == pytest.approx(2.6, abs=1e-3)
    pole = VIEW.project([SPAN[0], SPAN[0] + (0, 0, 0.7)])
    assert api.measure(camera, *pole, vertical=True).value == pytest.approx(0.7, abs=1e-3)

    catcher = api.set_up_composite(camera)
    bpy.context.view_layer.update()
    heights = [(catcher.matrix_world @ vertex.co).z + api.site_origin()[2] for vertex in catcher.data.vertices]
    assert heights == pytest.approx([site[2]] * 4, **MILLIMETER)

    (tmp_path / "seen.csv").write_text("label,pixel_x,pixel_y\nSeen,{},{}".format(*VIEW.project(SPAN[1])))
    assert api.import_markers(tmp_path / "seen.csv")[0].location == pytest.approx(SPAN[1] + site, **MILLIMETER)

    top = api.rectify(camera, tmp_path / "top.png", margin=1, pixels_per_unit=20)
    corners = np.array(top.corners) - site
    assert corners[:, 2] == pytest.approx(0, abs=1e-3) and corners[2] - corners[0] == pytest.approx((2, -2, 0))

    api.export_camera(camera, tmp_path / "camera.json")
    exported = {name: np.array(value) for name, value in json.loads((tmp_path / "camera.json").read_text()).items()}
    pixels = cv2.projectPoints(SPAN + site, exported["rvec"], exported["tvec"], exported["camera_matrix"], None)[0]
    assert pixels[:, 0] + 0.5 == pytest.approx(VIEW.project(SPAN), abs=0.05)


def test_sloping_ground_is_found_under_points_on_poles(scene, photo):
    def on_slope(places):
        return places + (places @ (0.1, -0.05, 0))[:, None] * (0, 0, 1)

    poles = np.add(on_slope(ON_GROUND[:2]), (0, 0, 0.6))
    camera = solve(photo, np.concatenate([on_slope(ON_GROUND), poles])).camera
    assert_on_site(camera, places=on_slope(SPAN))
    height = api.measure(camera, *VIEW.project([poles[1] - (0, 0, 0.6), poles[1]]), vertical=True)
    assert height.value == pytest.approx(0.6, abs=1e-3) and "ground_assumed" not in codes(height.warnings)


def test_a_ground_that_the_points_do_not_show_is_a_guess_until_they_are_chosen(extension, photo):
    places = ON_GROUND + np.outer([0, 0, 0.5, 0.9, 0.3, 0], (0, 0, 1))
    places[5, 2] = 0.1
    solution = solve(photo, places)
    camera = solution.camera
    assert "ground_assumed" not in codes(solution.warnings)
    assert "ground_assumed" in codes(api.measure(camera, *VIEW.project(SPAN)).warnings)
    assert "ground_assumed" in codes(api.pick(camera, (900, 600)).warnings)
    for mark in camera.sightline_photo.marks[:2]:
        mark.is_on_ground = True
    found = api.measure(camera, *VIEW.project(SPAN))
    assert found.value == pytest.approx(2.6, abs=1e-3) and found.warnings == ()


def test_a_surveyed_match_that_is_moved_says_so_and_can_go_back(extension, photo):
    camera = solve(photo).camera
    ops.solve_again()
    camera.location.x += 1
    assert codes(api.pick(camera, (900, 600)).warnings) == ["match_moved"]
    ops.move_match_back()
    assert_on_site(camera)

    api.set_site_origin(np.add(UTM, (30, -20, 5)))
    assert codes(api.pick(camera, (900, 600)).warnings) == ["match_moved"]
    ops.move_match_back()
    assert_on_site(camera)

    api.set_site_origin((0, 0, 0))
    with pytest.raises(RuntimeError, match="too far from the site origin"):
        ops.move_match_back()


def test_a_board_starts_at_blenders_origin_on_any_site(scene, photo):
    api.set_site_origin(UTM)
    assert_on_site(api.solve_camera(photo(VIEW.size), VIEW.corners, VIEW.board).camera)


def test_markers_stay_where_they_are_when_a_point_is_added(extension, photo):
    camera = solve(photo).camera
    marker = api.add_marker(SPAN[1] + UTM).object
    bpy.context.view_layer.update()
    before = marker.matrix_world.translation.copy()
    ops.add_mark(kind="POINT", pixels=(*VIEW.project(SPAN[0]), *[0] * 6))
    camera.sightline_photo.marks[-1].exact_place = SPAN[0] + UTM
    bpy.context.view_layer.update()
    assert marker.matrix_world.translation[:] == pytest.approx(before[:], abs=1e-3)


def test_a_known_length_counts_once_it_is_typed(extension, photo):
    camera = api.solve_camera(photo(VIEW.size), VIEW.corners, VIEW.board).camera
    ops.add_mark(kind="LENGTH", pixels=(*VIEW.project(SPAN).ravel(), 0, 0, 0, 0))
    found = api.measure(camera, *VIEW.project(SPAN))
    assert found.value == pytest.approx(2.6, abs=1e-3) and codes(found.warnings) == ["length_not_typed"]
    ops.drag_mark(index=0, pixel=VIEW.corners[0])
    ops.set_board_size(width=0, length=0)
    camera.sightline_photo.marks[4].length = 5.2
    found = api.measure(camera, *VIEW.project(SPAN))
    assert found.value == pytest.approx(5.2, abs=1e-3) and found.warnings == ()


# Tables of known points


def test_a_table_solves_a_photo_and_names_its_points(scene, photo, tmp_path):
    places = np.concatenate([ON_GROUND, SPAN])
    table = write_table(tmp_path / "points.csv", places)
    table.write_text(table.read_text().replace(f"{SPAN[0, 0] + UTM[0]:.6f}", f"{UTM[0] + 0.9:.6f}"))
    solution = api.solve_camera(photo(VIEW.size), points=table)
    assert solution.outliers == ("GCP7",) and list(solution.errors_px) == [f"GCP{n}" for n in range(1, 9)]
    assert_on_site(solution.camera)

    warnings = api.import_known_points(solution.camera, write_table(table, places, with_pixels=False))
    assert warnings == () and len(solution.camera.sightline_photo.marks) == 8


def test_points_without_pixels_count_once_they_are_clicked(extension, photo, tmp_path):
    camera = api.solve_camera(photo(VIEW.size), VIEW.corners).camera
    ops.remove_mark()
    warnings = api.import_known_points(camera, write_table(tmp_path / "points.csv", ON_GROUND, with_pixels=False))
    assert (warnings[0].code, warnings[0].objects) == ("no_pixel", tuple(f"GCP{n}" for n in range(1, 7)))
    for pixel in VIEW.project(ON_GROUND):
        ops.click_point(pixel=pixel)
    assert_on_site(camera)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("id,x,y,z\nA,0,0,0", "has a pixel"), ("id,pixel_x,pixel_y\nA,1,2", "no places"), ("id,x,y\nA,0,oops", "oops")],
)
def test_a_table_that_cannot_solve_a_photo_is_refused(scene, photo, tmp_path, text, cause):
    (tmp_path / "points.csv").write_text(text)
    before = census()
    with pytest.raises(api.SightlineError, match=cause):
        api.solve_camera(photo(VIEW.size), points=tmp_path / "points.csv")
    assert census() == before and api.site_origin() == (0, 0, 0)


def test_the_command_takes_a_table_and_its_pixels_by_name(scene, photo, tmp_path, capsys):
    table = write_table(tmp_path / "points.csv", ON_GROUND, with_pixels=False)
    pixels = [f"--point-pixel=GCP{number}={x},{y}" for number, (x, y) in enumerate(VIEW.project(ON_GROUND[:5]), 1)]
    assert cli.main(["solve", str(photo(VIEW.size)), "--points", str(table), *pixels]) == 0
    printed = capsys.readouterr()
    [location] = (line for line in printed.out.splitlines() if line.startswith("Camera location"))
    found = [float(word) for word in location.replace(",", " ").split()[2:]]
    assert found == pytest.approx(VIEW.eye + UTM, **MILLIMETER) and "GCP6" in printed.out
