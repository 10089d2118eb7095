"""Sequences of edits to photos that are tied together (even seeds), and to tracked footage (odd seeds).

A camera must be warned of exactly when Blender has it elsewhere than the true view. To see one sequence:

python -m blender_tests.generated.several SEED
"""

import math
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from PIL import Image

from blender_tests.truth.footage import BOARD, Faults, drawn_frames, hand_held, save_movie, save_sequence
from blender_tests.truth.groups import Board, solve_on, spots, ties_of, views_around
from sightline import api
from sightline.scene.photos.match import Match

from . import edit_steps as steps
from .edit_steps import Session, ops, scene, with_role
from .edits import STEPS, play

VIEW = "view"  # on a photo's camera: which of the true views it has
SIZE = (320, 240)
FRAMES = 12
ANY_OBJECT = [
    *(steps.move, steps.move_everything, steps.turn, steps.scale, steps.parent, steps.parent, steps.clear_parent),
    *(steps.constrain, steps.keyframe, steps.duplicate, steps.rename, steps.delete, steps.choose_a_camera),
    *(steps.change_the_units, steps.change_the_site_origin, steps.change_the_resolution, steps.copy_the_scene),
    *(steps.undo, steps.reopen, steps.reopen, steps.bring_in_a_copy, steps.add_a_marker),
]


def trial(seed, folder):
    rng = np.random.default_rng([seed, 3])
    start, edits, check = (
        (track, [*ANY_OBJECT, *[change_the_frame] * 4, track_again, correct_a_frame, composite], check_footage)
        if seed % 2
        else (tie, [*ANY_OBJECT, *[solve_again] * 4, add_a_tie, composite], check_photos)
    )
    chosen = [(edits[rng.integers(len(edits))], int(rng.integers(2**32))) for _ in range(STEPS)]
    return play(Session([], Path(tempfile.mkdtemp(dir=folder))), [(start, seed), *chosen], check)


def _matrix(camera):
    return np.array(camera.evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world)


def _codes(result):
    return {warning.code.value for warning in result.warnings}


def _run(session, operator, **options):
    """It may be refused only where something is from another file."""
    session.say(f"{operator.idname_py()}({options}) on {scene().camera.name_full}")
    try:
        operator(**options)
    except RuntimeError as refusal:
        assert bpy.data.libraries and ("linked" in str(refusal) or "overridden" in str(refusal)), refusal
        return False
    return True


def composite(session, rng):
    _run(session, ops.set_up_composite)


# Photos


def tie(session, rng):
    same_lens = bool(rng.integers(2))
    views = session.shot = views_around(3, rng, lens_mm=28 if same_lens else None, size=SIZE)
    Image.new("RGB", SIZE).save(session.folder / "photo.png")
    other = Board((1.5, 1.0), (*rng.uniform(-0.5, 1, 2), rng.choice([0, 0.4])), (0, 0, rng.uniform(-3, 3)))
    boards = [None, *(other if rng.random() < 0.6 else None for _ in views[1:])]
    cameras = [solve_on(session.folder / "photo.png", view, board) for view, board in zip(views, boards)]
    for number, camera in enumerate(cameras):
        camera[VIEW] = number
    corners = np.concatenate([Board().corners, other.corners])
    points = [point for point in (*spots(8, rng), *corners) if not _passes_for_another(point, corners, views)]
    api.solve_together(cameras, ties=ties_of(cameras, views, points), same_lens=same_lens)
    session.say(f"tie photos of {boards}, with same_lens={same_lens}")
    assert check_photos(session, rng) == []


def _passes_for_another(point, corners, views):
    """A tie within 3 px of a corner is taken to be on it."""
    gaps = np.array([np.linalg.norm(view.project(corners) - view.project(point), axis=1) for view in views])
    return ((gaps > 1e-6) & (gaps < 3)).any()


def solve_again(session, rng):
    _run(session, ops.solve_again)


def add_a_tie(session, rng):
    camera = scene().camera
    first = camera.sightline_photo.group.first
    if first in scene().objects[:] and first.library is None and camera.name.count(".") == 0:
        (point,) = spots(1, rng)
        pixel, other_pixel = (session.shot[one[VIEW]].project(point) for one in (camera, first))
        _run(session, ops.add_tie, pixel=pixel, other=first.name, other_pixel=other_pixel)


def check_photos(session, rng):
    warnings = []
    for camera in with_role("PHOTO"):
        first = camera.sightline_photo.group.first
        if first in scene().objects[:]:
            warnings += _check_pair(session, first, camera, spots(2, rng))
    return warnings


def _check_pair(session, first, second, points):
    names = f"{first.name_full} and {second.name_full}"
    views = [session.shot[camera[VIEW]] for camera in (first, second)]
    matrices = [_matrix(camera) for camera in (first, second)]
    axes = [matrix[:3, :3] / np.linalg.norm(matrix[:3, :3], axis=0) * (1, -1, -1) for matrix in matrices]
    said = set().union(*(_codes(api.measure(camera, (150, 230), (170, 230))) for camera in (first, second)))
    if any(np.abs(one.T @ one - np.eye(3)).max() > 2e-4 for one in axes):
        assert "match_skewed" in said, f"{names} are skewed, and do not say so"
        return ["match_skewed"]
    baseline = (matrices[1] - matrices[0])[:3, 3] @ axes[0]
    off = max(
        np.abs(axes[0].T @ axes[1] - views[0].rotation @ views[1].rotation.T).max(),
        np.abs(baseline - views[0].rotation @ (views[1].eye - views[0].eye)).max() / 5,
    )
    assert ("moved_apart" in said) == (off > 1e-3), f"{names} are {off:.2g} off, and say {said}"
    if "moved_apart" in said:
        return ["moved_apart"]
    found = [api.locate(pixels) for pixels in ties_of([first, second], views, points)]
    for one, point in zip(found, points):
        true = matrices[0][:3, 3] + axes[0] @ views[0].rotation @ (point - views[0].eye) + api.site_origin()
        assert math.dist(one.location, true) < 2e-3, f"{names} locate {true} at {one.location}"
    return []


# Footage


def track(session, rng):
    views = session.shot = hand_held(FRAMES, int(rng.integers(1000)), size=(384, 216), sweep=0.5)
    frames = drawn_frames(views, faults=Faults(covered=range(7, 8)))
    is_movie = bool(rng.integers(2))
    path = save_movie(session.folder / "shot.mp4", frames) if is_movie else save_sequence(session.folder, frames, 9)[0]
    frame = int(rng.choice([1, 4, FRAMES]))
    session.say(f"track {path.name} from frame {frame}")
    assert api.track_board(path, views[frame - 1].corners, BOARD, frame=frame).lost == (7,)
    assert check_footage(session, rng) == []


def change_the_frame(session, rng):
    scene().frame_set(int(rng.integers(FRAMES + 2)))
    session.say(f"go to frame {scene().frame_current}")


def track_again(session, rng):
    if _run(session, ops.track_again):
        assert not _said_by(scene().camera) & {"left_marks", "out_of_date"}


def correct_a_frame(session, rng):
    frame = int(rng.choice([2, 9]))
    scene().frame_set(frame)
    if _run(session, ops.add_mark, kind="CORNER", pixels=session.shot[frame - 1].corners.ravel().tolist()):
        track_again(session, rng)


def _said_by(camera):
    return {warning.code.value for warning in Match(camera).warnings}


def check_footage(session, rng):
    return [warning for camera in with_role("PHOTO") for warning in _check_frame(session, camera, rng)]


def _check_frame(session, camera, rng):
    name = camera.name_full
    frame = scene().frame_current
    said = _said_by(camera)
    assert ("frame_lost" in said) == (frame == 7 or not 1 <= frame <= FRAMES), f"{name} says {said} on frame {frame}"
    if "frame_lost" in said:
        return ["frame_lost"]
    view = session.shot[frame - 1]
    basis = np.array(camera.matrix_basis.normalized())
    off = max(np.abs(basis[:3, :3] * (1, -1, -1) - view.rotation.T).max(), math.dist(basis[:3, 3], view.eye))
    if off > 0.03 or "left_marks" in said:
        assert "left_marks" in said and off > 1e-3, f"{name} is {off:.2g} off, and says {said}"
        return ["left_marks"]
    carrier = _matrix(camera) @ np.linalg.inv(camera.matrix_basis)
    if np.abs(carrier[:3, :3].T @ carrier[:3, :3] - np.eye(3)).max() > 2e-4:
        assert "match_skewed" in said, f"{name} is scaled, and says {said}"
        return ["match_skewed"]
    point = (*rng.uniform(0, BOARD), 0)
    hit = api.pick(camera, view.project(point))
    true = (carrier @ (*point, 1))[:3]
    assert math.dist(hit.location, true + api.site_origin()) < 2e-3, f"{name} picks {true} at {hit.location}"
    evaluated = camera.evaluated_get(bpy.context.evaluated_depsgraph_get())
    across, up, _ = world_to_camera_view(scene(), evaluated, Vector(true))
    assert math.dist(np.multiply((across, 1 - up), view.size), view.project(point)) < 0.5, f"Blender's {name} slides"
    return []


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(trial(int(sys.argv[1]), scratch))
