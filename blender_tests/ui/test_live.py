"""Live mode. The wheel has no event loop, so the tests turn its timer by hand."""

import time

import bpy
import pytest

from blender_tests.truth.scenes import add_box, add_camera
from blender_tests.truth.town import build_town
from sightline.ui.sight import live, results


def run_timer():
    """Every answer that was shown until the timer stopped."""
    bpy.context.view_layer.update()
    answers = []
    while bpy.app.timers.is_registered(live.tick):
        before, wait = results.latest.answer, live.tick()
        answers += [results.latest.answer] if results.latest.answer is not before else []
        bpy.app.timers.unregister(live.tick) if wait is None else time.sleep(wait)
    return answers


def seen(answers):
    return {record.name for record in answers[-1].records.records if record.visible}


@pytest.fixture
def watching(extension):
    add_box("Target", (0, 0, 0))
    add_camera()
    live.switch(True)
    assert seen(run_timer()) == {"Target"}
    return extension


def test_it_follows_edits_frames_and_settings_and_is_idle_otherwise(watching):
    assert run_timer() == []
    wall = add_box("Wall", (0, -3, 0), (3, 1, 3))
    assert seen(run_timer()) == {"Wall"}
    for frame, wall.location.x in ((5, 50), (1, 0)):
        wall.keyframe_insert("location", frame=frame)
    run_timer()
    watching.frame_set(5)
    assert seen(run_timer()) == {"Target"}
    watching.camera.sightline_observer.use_cone, watching.camera.sightline_observer.radius = True, 2
    assert seen(run_timer()) == set()
    live.switch(False)
    wall.location.x = 1
    assert run_timer() == [] and results.latest.is_stale


def test_a_deleted_observer_is_explained_and_another_file_ends_it(watching):
    bpy.data.objects.remove(watching.camera)
    run_timer()
    assert "no observer" in results.current().problem
    bpy.ops.wm.read_homefile(use_empty=True)
    assert not live.is_on() and not results.current().problem


def test_a_heavy_scene_comes_rough_first_and_survives_a_deletion_between_slices(extension):
    build_town(1500)
    live.switch(True)
    live.tick()
    bpy.data.objects.remove(bpy.data.objects["Tree 1"])
    answers = run_timer()
    assert answers[0].is_rough and not answers[-1].is_rough and len(answers[-1].records.records) == 1499
