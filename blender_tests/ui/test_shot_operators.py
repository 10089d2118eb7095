"""The operators for several photos and for footage, with undo and redo around those that change the file."""

import bpy
import numpy as np
import pytest

from blender_tests.truth.footage import BOARD, Faults, drawn_frames, hand_held, misses_px, save_movie
from blender_tests.truth.groups import SIZE, solve_on, spots, views_around
from blender_tests.truth.scenes import census

ops = bpy.ops.sightline


def record():
    return bpy.context.scene.camera.sightline_photo


def in_one_undo_step(read, operator, **properties):
    """Gives what `read` finds afterwards."""
    bpy.ops.ed.undo_push()
    before = read(), census()[0]
    assert operator(**properties) == {"FINISHED"} and "UNDO" in operator.bl_options
    bpy.ops.ed.undo_push()
    after = read()
    bpy.ops.ed.undo()
    assert (read(), census()[0]) == before and after != before[0]
    bpy.ops.ed.redo()
    assert read() == after
    return after


def test_photos_are_tied_located_and_parted(extension, photo, tmp_path):
    def ties():
        return [[tie.number for tie in bpy.data.objects[name].sightline_photo.group.ties] for name in names]

    rng = np.random.default_rng(0)
    views = views_around(3, rng, lens_mm=28)
    names = [solve_on(photo(SIZE, f"{name}.png"), view).name for name, view in zip("ABC", views)]
    points = spots(2, rng)
    for point in points:
        pixels = [view.project(point) for view in views]
        found = in_one_undo_step(ties, ops.add_tie, pixel=pixels[2], other="A", other_pixel=pixels[0])
    assert found == [[1, 2], [], [1, 2]]
    assert in_one_undo_step(ties, ops.add_tie, extend=True, other="B", other_pixel=pixels[1]) == [[1, 2], [2], [1, 2]]
    assert in_one_undo_step(lambda: record().group.shares_lens, ops.solve_together, same_lens=True)

    in_one_undo_step(lambda: len(bpy.data.objects), ops.locate)
    assert bpy.data.objects["Tie 2"].location[:] == pytest.approx(points[1], abs=1e-4)
    ops.export_ties(filepath=str(tmp_path / "ties.csv"))
    assert '"Tie 2"' in (tmp_path / "ties.csv").read_text(encoding="utf-8-sig")
    assert in_one_undo_step(ties, ops.remove_tie) == [[1], [], [1]]
    ops.next_photo(step=-1)
    assert bpy.context.scene.camera.name == "B"
    assert not in_one_undo_step(lambda: record().group.key, ops.solve_alone)


def test_footage_is_tracked_corrected_and_stepped_through(extension, tmp_path):
    def corrected():
        return [one.frame for one in record().footage.corrections]

    views = hand_held(12, size=(480, 270), sweep=0.5)
    path = save_movie(tmp_path / "a.mp4", drawn_frames(views, faults=Faults(covered=range(6, 8))))
    options = {"filepath": str(path), "corners": views[1].corners.ravel(), "size": BOARD, "frame": 2}
    assert in_one_undo_step(lambda: bpy.context.scene.frame_end, ops.track_board, **options) == 12
    bpy.context.scene.frame_set(10)
    assert in_one_undo_step(corrected, ops.add_mark, kind="CORNER", pixels=views[9].corners.ravel()) == [10]
    in_one_undo_step(lambda: record().footage.tracked_from, ops.track_again)
    assert misses_px(bpy.context.scene.camera, views, views[0].corners_3d, [1, 5, 8, 12]).max() < 0.2

    visited = []
    for _ in range(3):
        ops.next_flagged_frame()
        visited.append(bpy.context.scene.frame_current)
    assert visited == [2, 6, 10]
    assert in_one_undo_step(corrected, ops.remove_correction) == []
