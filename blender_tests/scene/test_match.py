"""A match has one truth: after any edit, all that is derived from it agrees, and agrees with Blender."""

import copy
import json
import pickle

import bpy
import cv2
import numpy as np
import pytest
from mathutils import Matrix, Vector

from blender_tests.truth.render import compositor_trees, render
from blender_tests.truth.scenes import add, blender_pixels
from blender_tests.truth.views import cluttered_photo, rough, table_view
from sightline import api
from sightline.api.marking import DragRequest, start_drag
from sightline.scene.photos.marks import read_marks
from sightline.scene.photos.match import Match

ops = bpy.ops.sightline
VIEW = table_view(size=(640, 360))


@pytest.fixture
def camera(extension, photo):
    """With a measurement of AB, a board and a catcher, and with its own ground as the scene's."""
    camera = api.solve_camera(photo(VIEW.size), VIEW.corners, VIEW.board).camera
    ops.measure(a=VIEW.corners[0], b=VIEW.corners[1])
    api.project_photo(camera)
    api.set_up_composite(camera, board_only=True)
    extension.sightline.ground.source, extension.sightline.ground.photo = "PHOTO", camera
    return camera


def corners_of(obj):
    bpy.context.view_layer.update()
    return np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])


def followers(camera):
    return camera.sightline_photo.board_mesh, camera.sightline_photo.catcher


def codes(camera):
    return [warning.code for warning in api.measure(camera, *VIEW.corners[:2]).warnings]


def assert_consistent(camera):
    """Picks, measurements and the board all lie on one ground, as Blender's own projection shows it."""
    api.use_photo(camera)
    bpy.context.scene.sightline.ground.photo = camera
    picks = np.array([api.pick(camera, pixel).location for pixel in VIEW.corners[:2]])
    assert blender_pixels(camera, picks) == pytest.approx(VIEW.corners[:2], abs=0.01)
    length = np.linalg.norm(picks[1] - picks[0])
    assert api.measure(camera, *VIEW.corners[:2]).value == pytest.approx(length, rel=1e-4)
    assert camera.sightline_photo.measurements[0].value == pytest.approx(length, rel=1e-4)
    for follower in followers(camera):
        corners = corners_of(follower)
        picked = [api.pick(camera, pixel).location for pixel in blender_pixels(camera, corners)]
        assert picked == pytest.approx(corners, abs=1e-3)


def move(camera):
    camera.location += Vector((5, -3, 1))
    camera.rotation_euler.rotate(Matrix.Rotation(0.4, 3, "Y"))


def parent(camera):
    camera.parent = add("Rig", location=(10, 0, 2), rotation_euler=(0.3, 0, 1), scale=(2, 2, 2))


def constrain(camera):
    constraint = camera.constraints.new("CHILD_OF")
    constraint.target = add("Crane")
    bpy.context.view_layer.update()
    constraint.target.location, constraint.target.rotation_euler = (1, 2, 3), (0, 0.2, 0.5)


def scale(camera):
    camera.scale = (0.5, 2, 3)


def in_quaternions(camera):
    camera.rotation_mode = "QUATERNION"
    camera.location.x += 2


def nudge_and_return(camera):
    for offset in (9, 0):
        drag = start_drag(DragRequest(camera=camera, index=3))
        drag.move(VIEW.corners[1] + 3)
        drag.move(VIEW.corners[1] + 6)
        drag.drop(VIEW.corners[1] + offset)


@pytest.mark.parametrize("solve", [lambda camera: ops.solve_again(), nudge_and_return], ids=["again", "nudged"])
@pytest.mark.parametrize("edit", [move, parent, constrain, scale, in_quaternions])
def test_the_whole_match_stays_where_its_camera_was_put(camera, edit, solve):
    edit(camera)
    board = corners_of(followers(camera)[0])
    placed = np.array(camera.matrix_world)
    assert blender_pixels(camera, board) == pytest.approx(VIEW.corners, abs=0.01)
    assert np.linalg.norm(board[1] - board[0]) == pytest.approx(2.74, abs=1e-4) and codes(camera) == []
    assert_consistent(camera)
    solve(camera)
    assert corners_of(followers(camera)[1]) == pytest.approx(board, abs=1e-4)
    assert np.array(camera.matrix_world) == pytest.approx(placed, abs=1e-4)
    assert Match(camera).is_moved() == (edit is not scale)
    ops.move_match_back()
    assert corners_of(followers(camera)[0]) == pytest.approx(VIEW.corners_3d, abs=1e-4) and not Match(camera).is_moved()


def test_a_new_solve_moves_the_camera_and_leaves_the_ground_and_its_markers(camera):
    move(camera)
    corner_a = corners_of(followers(camera)[0])[0]
    marker = api.add_marker(corner_a).object
    eye = camera.location.copy()
    camera.sightline_photo.width, camera.sightline_photo.length = 5.48, 3.05
    for follower in followers(camera):
        corners = corners_of(follower)
        assert corners[0] == pytest.approx(corner_a, abs=1e-4)
        assert blender_pixels(camera, corners) == pytest.approx(VIEW.corners, abs=0.01)
    assert camera.location[:] == pytest.approx(2 * np.array(eye) - corner_a, abs=1e-3)
    assert marker.matrix_world.translation[:] == pytest.approx(corner_a, abs=1e-4)
    camera.location.z += 1
    bpy.context.view_layer.update()
    assert marker.matrix_world.translation[:] == pytest.approx(corner_a + np.array([0, 0, 1]), abs=1e-4)


def test_a_board_that_the_user_has_shaped_keeps_its_shape(camera):
    board, catcher = followers(camera)
    board.data.vertices[2].co.x += 1
    before = corners_of(board)
    camera.sightline_photo.width, camera.sightline_photo.length = 5.48, 3.05
    assert corners_of(board) == pytest.approx(before, abs=1e-5)
    assert corners_of(catcher) == pytest.approx(2 * VIEW.corners_3d, abs=1e-4)


def on_selected(operator, obj, **options):
    for other in bpy.data.objects:
        other.select_set(other == obj)
    bpy.context.view_layer.objects.active = obj
    operator(**options)


def test_a_board_with_another_origin_follows_and_one_that_was_put_elsewhere_stays(camera):
    board, catcher = followers(camera)
    on_selected(bpy.ops.object.origin_set, board, type="ORIGIN_GEOMETRY")
    catcher.location.z = -0.76
    camera.location.x += 1
    camera.sightline_photo.width, camera.sightline_photo.length = 5.48, 3.05
    assert corners_of(board) == pytest.approx(2 * VIEW.corners_3d + np.array([1, 0, 0]), abs=1e-4)
    assert corners_of(catcher) == pytest.approx(2 * VIEW.corners_3d + np.array([0, 0, -0.76]), abs=1e-4)


def track_the_board(camera):
    camera.constraints.new("TRACK_TO").target = followers(camera)[0]


def ride_on_the_board(camera):
    camera.parent = followers(camera)[0]


@pytest.mark.parametrize("tie", [track_the_board, ride_on_the_board, lambda camera: camera.keyframe_insert("scale")])
def test_the_objects_stay_when_the_camera_depends_on_them_or_is_keyframed(camera, tie):
    tie(camera)
    for _ in range(3):
        camera.location.z += 0.1
        assert corners_of(followers(camera)[0]) == pytest.approx(VIEW.corners_3d, abs=1e-5)


def test_a_moved_matchs_objects_outlive_its_camera(camera):
    camera.location.z += 1
    board, marker = followers(camera)[0], api.add_marker((1, 1, 1)).object
    bpy.data.objects.remove(camera)
    assert corners_of(board)[:, 2] == pytest.approx(1, abs=1e-5)
    assert marker.matrix_world.translation[:] == pytest.approx((1, 1, 1), abs=1e-5)


def test_a_linked_camera_can_be_made_local_and_then_edited(camera, tmp_path):
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {camera})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.objects = ["photo"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    wanted.objects[0].select_set(True)
    bpy.ops.object.make_local(type="SELECT_OBDATA")
    (local,) = bpy.context.scene.objects
    local.sightline_photo.width, local.sightline_photo.length = 5.48, 3.05
    assert local.location[:] == pytest.approx(2 * VIEW.eye, abs=1e-4)


def test_moving_a_camera_and_its_board_together_moves_them_once(camera):
    for obj in bpy.data.objects:
        obj.select_set(True)
    bpy.ops.transform.translate(value=(1, 2, 3))
    assert corners_of(followers(camera)[0]) == pytest.approx(VIEW.corners_3d + np.array([1, 2, 3]), abs=1e-4)
    assert_consistent(camera)


@pytest.mark.parametrize("values", [{"lens": 50}, {"shift_x": 0.05}, {"sensor_width": 30}, {"sensor_fit": "VERTICAL"}])
def test_a_lens_that_is_changed_by_hand_holds_everywhere_and_is_said_to_have_left_its_marks(camera, tmp_path, values):
    for name, value in values.items():
        setattr(camera.data, name, value)
    assert_consistent(camera)
    (warning,) = api.measure(camera, *VIEW.corners[:2]).warnings
    assert (warning.code, warning.objects) == ("left_marks", (camera.name,))
    api.export_camera(camera, tmp_path / "camera.json")
    content = json.loads((tmp_path / "camera.json").read_text())
    on_board = cv2.perspectiveTransform(VIEW.corners_3d[None, :, :2], np.array(content["homography"]))[0] + 0.5
    assert on_board == pytest.approx(blender_pixels(camera, VIEW.corners_3d), abs=0.01)
    assert content["warnings"] == [warning]
    ops.solve_again()
    assert blender_pixels(camera, VIEW.corners_3d) == pytest.approx(VIEW.corners, abs=0.01) and codes(camera) == []


def test_a_lock_keeps_the_lens_that_was_set_by_hand(camera):
    camera.data.lens, camera.data.shift_y = 35.2, 0.002
    camera.sightline_photo.use_focal = True
    assert (camera.data.lens, camera.data.shift_y) == pytest.approx((35.2, 0), abs=1e-5) and codes(camera) == []
    camera.data.shift_y = 0.002
    camera.sightline_photo.use_principal_point = True
    assert (camera.data.lens, camera.data.shift_y) == pytest.approx((35.2, 0.002), abs=1e-5)


def test_a_new_focal_length_leaves_the_distortion_where_the_backdrop_has_it(scene, photo):
    view = VIEW.but(distortion=(-0.3, 0.1))
    points = np.random.default_rng(1).uniform(0, (2.7, 1.5, 0.8), (30, 3))
    camera = api.solve_camera(photo(view.size), points=zip(view.project(points), points), distortion=True).camera
    on_backdrop = blender_pixels(camera, api.pick(camera, (20, 350)).location)
    camera.data.lens *= 1.5
    assert blender_pixels(camera, api.pick(camera, (20, 350)).location) == pytest.approx(on_backdrop, abs=0.01)


def test_the_projected_photo_follows_a_lens_and_a_scale_set_by_hand(extension, tmp_path):
    view = table_view(size=(120, 80))
    pixels = cv2.resize(np.random.default_rng(2).integers(60, 250, (4, 6, 3), dtype=np.uint8), view.size)
    cv2.imwrite(str(tmp_path / "mottled.png"), pixels[..., ::-1])
    camera = api.solve_camera(tmp_path / "mottled.png", view.corners, view.board).camera
    for node in api.project_photo(camera)[0].active_material.node_tree.nodes:
        node.name = "Renamed"
    camera.data.lens, camera.data.shift_x, camera.scale = 60, 0.1, (1, 2, 3)
    bpy.context.view_layer.update()
    extension.view_settings.view_transform, extension.render.film_transparent = "Standard", True
    picture = render(extension, 8, "PNG")
    covered = picture[..., 3] == 1
    assert covered.mean() > 0.1 and np.abs(picture[..., :3] * 255 - pixels)[covered].mean() < 1


def test_a_retouched_photo_in_the_projection_stays_until_the_backdrop_changes(camera):
    node = followers(camera)[0].active_material.node_tree.nodes["Photo"]
    node.image = retouched = bpy.data.images.new("Retouched", 8, 8)
    move(camera)
    bpy.context.view_layer.update()
    ops.solve_again()
    assert node.image == retouched
    camera.sightline_photo.known_lens = (VIEW.focal, 320, 180, -0.2, 0)
    camera.sightline_photo.use_known_lens = True
    assert node.image == camera.sightline_photo.backdrop and "Undistorted" in node.image.name


def duplicate(camera, *others, linked=False):
    for obj in bpy.data.objects:
        obj.select_set(obj in (camera, *others))
    bpy.context.view_layer.objects.active = camera
    bpy.ops.object.duplicate(linked=linked)
    twin = bpy.context.active_object
    twin.location.x += 10
    api.use_photo(twin)
    return twin


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("with_its_objects", [False, True])
def test_a_duplicated_match_has_its_own_objects_and_leaves_the_originals(camera, linked, with_its_objects):
    twin = duplicate(camera, *followers(camera) if with_its_objects else (), linked=linked)
    twin.sightline_photo.width, twin.sightline_photo.length = 5.48, 3.2
    api.project_photo(twin)
    api.set_up_composite(twin, board_only=True)
    assert len(bpy.data.objects) == 7  # two cameras with a board and a catcher each, and the sun
    assert [catcher.hide_render for _, catcher in map(followers, (camera, twin))] == [True, False]
    assert followers(twin)[0].active_material != followers(camera)[0].active_material
    assert corners_of(followers(twin)[0])[2] == pytest.approx((15.48, 3.2, 0), abs=1e-4)
    assert_consistent(twin)
    assert_consistent(camera)
    assert corners_of(followers(camera)[0]) == pytest.approx(VIEW.corners_3d, abs=1e-5) and codes(camera) == []


def test_renamed_objects_and_nodes_stay_the_matchs(camera):
    scene = bpy.context.scene
    nodes = compositor_trees(scene)[0].nodes
    for item in (*bpy.data.objects, *bpy.data.images, *bpy.data.materials, *nodes):
        item.name = "Renamed"
    counts = len(bpy.data.objects), len(bpy.data.materials), len(nodes)
    api.project_photo(camera)
    api.set_up_composite(camera, board_only=True)
    assert (len(bpy.data.objects), len(bpy.data.materials), len(nodes)) == counts


def test_a_cancelled_drag_puts_everything_back(camera):
    def state():
        record = camera.sightline_photo
        return [corners_of(obj).tolist() for obj in followers(camera)], camera.matrix_world.copy(), record.digits

    move(camera)
    camera.sightline_photo.length = 0
    camera.data.lens = 40
    before = state()
    drag = start_drag(DragRequest(camera=camera, index=4))
    drag.move(VIEW.corners[2] + (0, -20))
    assert state()[0] != before[0] and codes(camera) == []
    drag.restore()
    assert state() == before and codes(camera) == ["left_marks"]
    assert (read_marks(Match(camera)).corners == VIEW.corners).all()


def test_a_library_override_says_why_it_cannot_be_marked(camera, tmp_path):
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {camera})
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.objects = [camera.name]
    members = bpy.context.scene.collection.objects
    members.link(wanted.objects[0])  # Blender 5.3 overrides only what a scene uses
    override = wanted.objects[0].override_create()
    members.unlink(wanted.objects[0])
    override.override_library.is_system_override = False
    members.link(override)
    api.use_photo(override)
    for operator in (ops.add_mark, ops.measure):
        with pytest.raises(RuntimeError, match="cannot be overridden"):
            operator()
    assert api.measure(override, *VIEW.corners[:2]).value == pytest.approx(2.74, abs=1e-5)


def test_marks_keep_every_digit_through_saving_and_through_edits_of_the_others(extension, photo, tmp_path):
    points = np.random.default_rng(3).uniform(0, (2.7, 1.5, 0.8), (8, 3))
    pixels, on_the_map = VIEW.project(points), points + np.array([642735.807, 8304292.119, 1182.2])
    api.solve_camera(photo(VIEW.size), points=zip(pixels, on_the_map))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "site.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "site.blend"))
    camera = bpy.context.scene.camera
    ops.solve_again()
    assert camera.sightline_photo.rms < 1e-4
    camera.sightline_photo.marks[0].place[2] = on_the_map[0, 2] = 1183.5
    evidence = read_marks(Match(camera)).evidence
    assert (evidence.points == on_the_map).all() and (evidence.pixels == pixels).all()


def test_ids_outlive_reordering_and_deletion(camera):
    record = camera.sightline_photo

    def add_line(x):
        ops.add_mark(kind="Z", pixels=(*VIEW.lines("z", [(x, 0, 0)]).ravel(), 0, 0, 0, 0))

    for x in (0, 1, 2):
        add_line(x)
    pixels = {mark.id: mark.start[:] for mark in record.marks}
    ops.remove_mark()
    add_line(2.5)
    record.marks.move(6, 0)
    record.active_mark = 5
    ops.remove_mark()
    assert [mark.id for mark in record.marks] == [8, 1, 2, 3, 4, 6]
    assert all(mark.start[:] == pixels[mark.id] for mark in record.marks[1:])

    drag = start_drag(DragRequest(camera=camera, index=2))
    drag.drop(np.array(record.marks[0].start) + np.array([40, 0]))
    assert [mark.id for mark in record.marks if mark.error > 5] == [8]


@pytest.fixture
def snapped(extension, tmp_path):
    rng = np.random.default_rng(4)
    cv2.imwrite(str(tmp_path / "table.png"), cluttered_photo(VIEW, rng))
    return api.solve_camera(tmp_path / "table.png", rough(VIEW.corners, 2, rng), VIEW.board, snap=True).camera


def test_snapped_corners_do_not_creep_also_after_reopening(snapped, tmp_path):
    before = read_marks(Match(snapped)).corners
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    for _ in range(3):
        ops.solve_again()
    assert read_marks(Match(bpy.context.scene.camera)).corners == pytest.approx(before, abs=1e-9)


def test_snap_traces_anew_where_the_corners_are_clicked_anew(snapped):
    elsewhere = VIEW.project([(0.6, 0.4, 0), (2, 0.4, 0), (2, 1.1, 0), (0.6, 1.1, 0)])
    ops.add_mark(kind="CORNER", pixels=elsewhere.ravel())
    assert read_marks(Match(snapped)).corners == pytest.approx(elsewhere, abs=1e-3) and "no_edge" in codes(snapped)


def test_snap_traces_a_reloaded_photo_anew(snapped, tmp_path):
    shifted = VIEW.but(center=(324, 183))
    cv2.imwrite(str(tmp_path / "table.png"), cluttered_photo(shifted, np.random.default_rng(5)))
    snapped.sightline_photo.image.reload()
    ops.solve_again()
    assert read_marks(Match(snapped)).corners == pytest.approx(shifted.corners, abs=0.3)


def test_a_warning_is_a_string_that_keeps_its_code_and_objects(scene, photo):
    solution = api.solve_camera(photo(VIEW.size), VIEW.corners, VIEW.board, lens="level")
    for warning in (
        *solution.warnings,
        *copy.deepcopy(solution.warnings),
        *pickle.loads(pickle.dumps(solution.warnings)),
    ):
        assert (warning.code, warning.objects) == ("level_assumed", ("photo",))
        assert json.loads(json.dumps(warning)) == warning and warning.startswith("This assumes a level camera")


def test_outliers_are_listed_and_a_stored_code_that_is_not_ours_reads_as_unknown(scene, photo):
    points = np.random.default_rng(6).uniform(0, (2.7, 1.5, 0.8), (12, 3))
    pixels = VIEW.project(points)
    pixels[4] += 30
    solution = api.solve_camera(photo(VIEW.size), points=zip(pixels, points))
    assert solution.outliers == ("Point 5",) and solution.errors_px["Point 5"] == pytest.approx(30 * 2**0.5, abs=0.01)
    solution.camera.sightline_photo.warning_codes = "from_the_future"
    assert codes(solution.camera) == ["unknown"]


def reopen(camera, rng, folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "edited.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "edited.blend"))


def undo_a_move(camera, rng, folder):
    bpy.ops.ed.undo_push()
    move(camera)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()


def copy_it(camera, rng, folder):
    twin = duplicate(camera, linked=bool(rng.integers(2)))
    api.project_photo(twin)
    api.set_up_composite(twin, board_only=True)


EDITS = [
    *(lambda camera, rng, folder, edit=edit: edit(camera) for edit in (move, parent, scale, nudge_and_return)),
    lambda camera, rng, folder: setattr(camera.data, "lens", rng.uniform(30, 45)),
    lambda camera, rng, folder: setattr(camera.sightline_photo, "width", rng.uniform(2.6, 2.9)),
    lambda camera, rng, folder: setattr(camera.sightline_photo, "use_focal", bool(rng.integers(2))),
    lambda camera, rng, folder: setattr(camera, "name", f"Camera {rng.integers(99)}"),
    lambda camera, rng, folder: ops.solve_again(),
    lambda camera, rng, folder: ops.move_match_back(),
    reopen,
    undo_a_move,
    copy_it,
]


@pytest.mark.parametrize("seed", range(12))
def test_any_sequence_of_edits_leaves_every_match_consistent(camera, tmp_path, seed):
    rng = np.random.default_rng(seed)
    for edit in rng.choice(EDITS, 10):
        edit(bpy.context.scene.camera, rng, tmp_path)
        for match in rng.permutation([obj.name for obj in bpy.data.objects if obj.type == "CAMERA"]):
            assert_consistent(bpy.data.objects[match])
