"""A board tracked through footage, against the views that drew it, real footage, and Cycles."""

import json

import bpy
import cv2
import numpy as np
import pytest
from mathutils import Matrix

from blender_tests.skips import needs_data
from blender_tests.truth.data import mire
from blender_tests.truth.footage import (
    BOARD,
    BOX,
    Faults,
    dot_misses_px,
    drawn_frames,
    hand_held,
    misses_px,
    save_movie,
    save_sequence,
)
from blender_tests.truth.render import render
from blender_tests.truth.scenes import add, add_box, blender_pixels, census
from sightline import api
from sightline.api import SightlineError
from sightline.api.tracking import TrackRequest, run_track
from sightline.core.calibration.given_marks import checked_marks
from sightline.scene import lifetime


def codes(result):
    return [warning.code.value for warning in result.warnings]


@pytest.fixture(scope="module")
def views():
    return hand_held(24, size=(480, 270), sweep=0.7)


@pytest.fixture(scope="module")
def movie(views, tmp_path_factory):
    return save_movie(tmp_path_factory.mktemp("footage") / "walk.mp4", drawn_frames(views), fps=30000 / 1001)


@pytest.fixture
def camera(extension, views, movie):
    return api.track_board(movie, views[0].corners, BOARD).camera


@needs_data
def test_the_dots_of_real_footage_stay_where_they_were_picked(scene):
    path, corners, dots = mire()
    track = api.track_board(path, corners)
    assert track.frames == tuple(range(1, len(dots) + 1)) and track.lost == ()
    misses = dot_misses_px(track.camera, dots).mean(axis=1)
    assert np.median(misses) <= 0.25 and np.percentile(misses, 95) <= 0.5


@needs_data
def test_real_footage_is_read_rightly_backward(scene):
    """Its frames are stored out of order. The corners on frame 400 follow from the dots."""
    path, corners, dots = mire()
    homography = cv2.getPerspectiveTransform(*dots[[0, 399]].astype(np.float32))
    track = api.track_board(path, cv2.perspectiveTransform(corners[None], homography)[0], frame=400)
    assert track.lost == () and dot_misses_px(track.camera, dots).mean(axis=1).max() < 0.6


def test_it_tracks_both_ways_and_sets_the_scene_up(scene, views, movie):
    track = api.track_board(movie, views[9].corners, BOARD, frame=10)
    assert (track.frames, track.lost, codes(track)) == (tuple(range(1, 25)), (), [])
    assert track.focal_px == pytest.approx(views[0].focal, rel=0.005) and len(track.errors_px) == 24
    assert (scene.camera, scene.frame_start, scene.frame_end, scene.frame_current) == (track.camera, 1, 24, 10)
    assert scene.render.fps / scene.render.fps_base == pytest.approx(29.97, abs=1e-3)
    assert misses_px(track.camera, views, BOX).max() < 0.5
    (background,) = track.camera.data.background_images
    assert background.clip.filepath == str(movie) and track.camera.data.show_background_images


@pytest.mark.parametrize("first", [0, 1, 98])
def test_any_file_of_a_sequence_stands_for_it(scene, views, tmp_path, first):
    paths = save_sequence(tmp_path, drawn_frames(views[:8]), first)
    track = api.track_board(paths[5], views[0].corners, BOARD)
    assert track.frames == tuple(range(1, 9))
    assert misses_px(track.camera, views[:8], views[0].corners_3d).max() < 0.2


@pytest.mark.parametrize(
    ("kind", "faults", "stray"),
    [
        ("poster", Faults(passing=range(5, 35)), 0),
        ("poster", Faults(blurred=range(10, 20), flicker=0.5, noise=5), 0),
        ("poster", Faults(), 0.6),
        ("checker", Faults(passing=range(5, 35)), 0),
        ("plain", Faults(flicker=0.3), 0),
    ],
    ids=["covered in part", "blurred and flickering", "half out", "checker", "plain"],
)
def test_it_holds_through_what_spoils_a_shot(scene, tmp_path, kind, faults, stray):
    views = hand_held(40, seed=1, sweep=0.6, stray=stray)
    track = api.track_board(save_movie(tmp_path / "a.mp4", drawn_frames(views, kind, faults)), views[0].corners, BOARD)
    assert track.lost == ()
    misses = misses_px(track.camera, views, BOX[::2]).mean(axis=1)
    assert np.median(misses) < 0.15 and misses.max() < 1
    assert track.focal_px == pytest.approx(views[0].focal, rel=0.01)


def test_a_dark_shot_is_tracked(scene, views, tmp_path):
    paths = save_sequence(tmp_path, (frame // 8 for frame in drawn_frames(views)))
    track = api.track_board(paths[0], views[0].corners, BOARD)
    assert track.lost == () and misses_px(track.camera, views, BOX).max() < 0.5


def test_a_board_of_unknown_size_gets_its_proportions(scene, views, movie):
    track = api.track_board(movie, views[0].corners)
    assert track.size[0] / track.size[1] == pytest.approx(BOARD[0] / BOARD[1], rel=0.003)
    assert codes(track) == []
    track = api.track_board(movie, views[0].corners, (BOARD[0], None), focal_px=views[0].focal)
    assert (track.size, track.focal_px) == (pytest.approx(BOARD, rel=0.003), pytest.approx(views[0].focal))


def test_a_board_on_a_wall_stands_upright(scene, views, movie):
    track = api.track_board(movie, views[0].corners, BOARD, board="wall")
    scene.frame_set(20)
    upright = BOX[:, (0, 2, 1)] * (1, -1, 1)
    assert blender_pixels(track.camera, upright) == pytest.approx(views[19].project(BOX), abs=0.5)


def test_distortion_is_solved_and_picks_go_through_it(scene, tmp_path):
    views = hand_held(30, seed=2, lens_mm=24, stray=0.35, distortion=(-0.2, 0))
    path = save_movie(tmp_path / "wide.mp4", drawn_frames(views))
    track = api.track_board(path, views[0].corners, BOARD, distortion=True)
    assert track.distortion[0] == pytest.approx(-0.2, abs=0.015) and codes(track) == []
    scene.frame_set(15)
    assert api.pick(track.camera, views[14].project(BOX[0])).location == pytest.approx(BOX[0], abs=1e-3)


def test_a_known_lens_is_held(scene, tmp_path):
    views = hand_held(12, size=(480, 270), lens_mm=26, sweep=0.5, distortion=(-0.2, 0.03), center=(250, 128))
    lens = {
        "image_size": views[0].size,
        "camera_matrix": views[0].matrix.tolist(),
        "dist_coeffs": [-0.2, 0.03, 0, 0, 0],
    }
    (tmp_path / "lens.json").write_text(json.dumps(lens))
    path = save_movie(tmp_path / "wide.mp4", drawn_frames(views))
    track = api.track_board(path, views[0].corners, BOARD, known_lens=tmp_path / "lens.json")
    assert (track.focal_px, *track.distortion) == pytest.approx((views[0].focal, -0.2, 0.03)) and codes(track) == []
    scene.frame_set(12)
    assert api.project(track.camera, BOX[1]) == pytest.approx(views[11].project(BOX[1]), abs=0.3)


def test_a_distorted_composite_lays_the_box_where_the_lens_would(scene, tmp_path):
    views = hand_held(16, seed=2, size=(480, 270), lens_mm=24, stray=0.45, distortion=(-0.2, 0))
    path = save_movie(tmp_path / "wide.mp4", drawn_frames(views))
    api.set_up_composite(api.track_board(path, views[0].corners, BOARD, distortion=True).camera, board_only=True)
    scene.frame_set(8)
    plain = render(scene, 4, "PNG")[..., :3]
    assert np.abs(plain * 255 - frame_of(path, 8)).mean() < 2
    far = max(BOX[1::2], key=lambda point: np.linalg.norm(views[7].project(point) - (240, 135)))
    add_box("Speck", far, (0.012,) * 3).visible_shadow = False
    changed = np.abs(render(scene, 4, "PNG")[..., :3] - plain).max(axis=2) > 0.05
    assert np.argwhere(changed).mean(axis=0)[::-1] + 0.5 == pytest.approx(views[7].project(far), abs=1)


def test_a_camera_that_does_not_move_about_a_board_that_faces_it_says_so(scene, tmp_path):
    views = [hand_held(1)[0].but(eye=np.array([0.3, 0.2, 1.2]), rotation=np.diag([1.0, -1, -1]))] * 6
    track = api.track_board(save_movie(tmp_path / "still.mp4", drawn_frames(views)), views[0].corners, BOARD)
    assert codes(track) == ["focal_assumed"] and track.lost == ()


def test_lost_frames_are_listed_and_give_no_answers(extension, views, tmp_path):
    path = save_movie(tmp_path / "a.mp4", drawn_frames(views, faults=Faults(covered=range(9, 13))))
    track = api.track_board(path, views[0].corners, BOARD)
    assert (track.lost, codes(track)) == ((9, 10, 11, 12), ["lost_frames"])
    assert [(marker.frame, marker.name) for marker in extension.timeline_markers] == [(9, "Lost 9-12")]
    assert misses_px(track.camera, views, BOX, track.frames).max() < 0.5
    extension.frame_set(8)
    held = track.camera.matrix_world.copy()
    for frame in (11, 25):
        extension.frame_set(frame)
        assert codes(api.pick(track.camera, (240, 135))) == ["frame_lost"]
        with pytest.raises(SightlineError, match=f"on frame {frame}"):
            api.measure(track.camera, (9, 200), (99, 200))
    extension.frame_set(11)
    assert track.camera.matrix_world == held


def test_corrected_corners_carry_the_track_past_a_cut(extension, views, tmp_path):
    """After the cut the board shows another picture, so nothing but the user can say where it is."""
    frames = [*drawn_frames(views[:12]), *drawn_frames(views[12:], seed=5)]
    track = api.track_board(save_movie(tmp_path / "cut.mp4", frames), views[0].corners, BOARD)
    assert track.lost == tuple(range(13, 25))
    with pytest.raises(SightlineError, match="other way around"):
        api.correct_track(track.camera, views[17].corners[::-1], frame=18)
    assert not track.camera.sightline_photo.footage.corrections

    corrected = api.correct_track(track.camera, views[17].corners, frame=18)
    assert (corrected.camera, corrected.lost, codes(corrected)) == (track.camera, (), [])
    assert misses_px(track.camera, views, BOX).max() < 0.6 and not extension.timeline_markers


@pytest.mark.parametrize(("seed", "frame"), [(0, 22), (5, 15)], ids=["by its pattern", "by where it just was"])
def test_a_correction_may_start_at_any_corner(extension, views, tmp_path, seed, frame):
    covered = Faults(covered=range(13, frame))
    frames = [*drawn_frames(views[:12]), *list(drawn_frames(views, faults=covered, seed=seed))[12:]]
    camera = api.track_board(save_movie(tmp_path / "shot.mp4", frames), views[0].corners, BOARD).camera
    api.correct_track(camera, np.roll(views[frame - 1].corners, 2, axis=0), frame=frame)
    assert misses_px(camera, views, BOX, frames=range(frame, 25)).max() < 0.6


def test_footage_that_blender_now_reads_at_another_size_is_warned_of(extension, views, tmp_path):
    frames = list(drawn_frames(views[:3]))
    camera = api.track_board(save_movie(tmp_path / "phone.mp4", frames), views[0].corners, BOARD).camera
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert codes(api.pick(camera, (200, 200))).count("footage_changed") == 0
    bpy.ops.wm.read_homefile(use_empty=True)
    save_movie(tmp_path / "phone.mp4", [np.rot90(frame).copy() for frame in frames])
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert codes(api.pick(bpy.context.scene.camera, (200, 200))).count("footage_changed") == 1


def test_picks_measurements_and_markers_work_on_any_frame(camera, views, tmp_path):
    scene = bpy.context.scene
    scene.frame_set(17)
    pixels = views[16].project(BOX)
    hit = api.pick(camera, pixels[0])
    assert hit.location == pytest.approx(BOX[0], abs=5e-4) and codes(hit) == []
    assert api.project(camera, BOX[1]) == pytest.approx(pixels[1], abs=0.4)
    for end, vertical in ((pixels[4], False), (pixels[1], True)):
        measured = api.measure(camera, pixels[0], end, vertical=vertical)
        assert measured.value == pytest.approx(0.2, abs=1e-3) and 1e-3 < measured.error_bar < 0.02
    (tmp_path / "spots.csv").write_text(f"label,px,py\nA,{pixels[2][0]},{pixels[2][1]}\n")
    (marker,) = api.import_markers(tmp_path / "spots.csv", camera=camera)
    assert marker.location == pytest.approx(BOX[2], abs=5e-4)

    bpy.ops.sightline.measure(a=pixels[0], b=pixels[4])
    scene.frame_set(3)
    (kept,) = camera.sightline_photo.measurements
    assert kept.frame == 17


def test_a_parent_moves_the_shot_and_edited_keyframes_are_reported(camera, views):
    scene = bpy.context.scene
    camera.parent = add("Rig")
    move = camera.parent.matrix_world = Matrix.Translation((30, -8, 2)) @ Matrix.Rotation(1.1, 4, "Z")
    scene.frame_set(12)
    hit = api.pick(camera, views[11].project(BOX[0]))
    assert hit.location == pytest.approx((np.array(move) @ (*BOX[0], 1))[:3], abs=5e-4) and codes(hit) == []

    camera.location.x += 0.05
    camera.keyframe_insert("location")
    assert codes(api.pick(camera, (240, 135))) == ["left_marks"]
    camera.sightline_photo.width, camera.sightline_photo.length = np.multiply(BOARD, 2)
    scene.frame_set(13)
    assert codes(api.pick(camera, (240, 135))) == ["out_of_date"]
    bpy.ops.sightline.track_again()
    scene.frame_set(12)
    hit = api.pick(camera, views[11].project(BOX[0]))
    assert hit.location == pytest.approx((np.array(move) @ (*BOX[0] * 2, 1))[:3], abs=1e-3) and codes(hit) == []


def frame_of(path, frame):
    capture = cv2.VideoCapture(str(path))
    capture.set(cv2.CAP_PROP_POS_FRAMES, frame - 1)
    return capture.read()[1][..., ::-1].astype(float)


@pytest.mark.parametrize("kind", ["movie", "sequence"])
def test_the_composite_shows_each_frame_where_sightline_is_not_installed(scene, views, movie, tmp_path, kind):
    frames = [frame_of(movie, frame) for frame in range(1, 25)]
    if kind == "sequence":
        movie = save_sequence(tmp_path, (frame[..., ::-1].astype(np.uint8) for frame in frames), first=40)[0]
    api.set_up_composite(api.track_board(movie, views[0].corners, BOARD).camera, board_only=True)
    add_box("Box", BOX.mean(axis=0), (0.2, 0.2, 0.2))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    lifetime.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"), use_scripts=False)
    for frame in (19, 2):
        bpy.context.scene.frame_set(frame)
        picture = render(bpy.context.scene, 1, "PNG")[..., :3] * 255
        differences = [np.abs(picture - one)[-30:].mean() for one in frames]
        assert np.argmin(differences) + 1 == frame and min(differences) < 2
        x, y = views[frame - 1].project((0.3, 0.2, 0.2)).astype(int)
        assert np.ptp(picture[y - 3 : y + 3, x - 3 : x + 3], axis=2).max() < 3  # the gray box, and not the poster


def test_a_reopened_file_still_answers_and_tracks_again(camera, views, tmp_path):
    name = camera.name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    camera = bpy.data.objects[name]
    bpy.context.scene.frame_set(22)
    hit = api.pick(camera, views[21].project(BOX[0]))
    assert hit.location == pytest.approx(BOX[0], abs=5e-4) and codes(hit) == []
    before = census()
    bpy.ops.sightline.track_again()
    assert census() == before and misses_px(camera, views, BOX).max() < 0.5


def refusals(movie, corners, folder):
    (folder / "text.mp4").write_text("not a movie")
    paths = save_sequence(folder, [np.zeros((40, 60, 3), np.uint8)] * 4)
    yield (folder / "none.mp4", corners), {}, "none.mp4"
    yield (folder / "text.mp4", corners), {}, "not footage that Blender can read"
    yield (movie, corners), {"frame": 25}, "has 24 frames"
    yield (movie, corners), {"frame": 0}, "whole number from 1"
    yield (movie, corners[[0, 2, 1, 3]]), {}, "cross|convex"
    yield (movie, corners[:3]), {}, "four"
    yield (paths[0], [(10, 30), (50, 32), (45, 8), (14, 9)]), {}, "too small or too plain"
    paths[2].unlink()
    yield (paths[0], corners), {}, 'lacks "shot_0003.png"'
    yield (paths[0].rename(folder / "alone.png"), corners), {}, "is one picture"


def test_a_refused_or_cancelled_track_leaves_nothing_behind(scene, views, movie, tmp_path):
    before = census(), scene.frame_end
    for arguments, options, text in refusals(movie, views[0].corners, tmp_path):
        with pytest.raises(SightlineError, match=text):
            api.track_board(*arguments, **options)
    with pytest.raises(SightlineError, match="is a movie, not a photo"):
        api.solve_camera(movie, views[0].corners, BOARD)
    work = run_track(TrackRequest(footage=movie, marks=checked_marks(views[0].corners, BOARD)))
    progress = [next(work) for _ in range(8)]
    work.close()
    assert 0 <= progress[0] < progress[-1] < 1 and (census(), scene.frame_end) == before
