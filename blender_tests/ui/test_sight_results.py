"""What the sidebar keeps of an answer, and what its buttons do with it."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from blender_tests.truth.scenes import add, add_box, add_camera, add_collection, add_floor
from sightline.api.visibility import VisibilityRequest
from sightline.core.jobs.work import finish
from sightline.ui.sight import listing, live, results

ops = bpy.ops.sightline


@pytest.fixture
def checked(extension):
    """A blocked, a distant and a seen target, in that order."""
    add_box("Blocked", (0, 0, 0))
    add_box("Distant", (0, 5000, 0))
    add_box("Wall", (0, -3, 0), (3, 1, 3))
    add_camera()
    ops.check_visibility()
    return extension


def test_a_blocked_line_ends_on_its_blocker(checked):
    lines = results.current().answer.lines
    assert lines.seen == pytest.approx(np.array([[(0, -10, 0), (0, -3, 0)]]), abs=1e-4)
    assert lines.blocked == pytest.approx(np.array([[(0, -10, 0), (0, -3.5, 0)]]), abs=1e-4)


def test_the_list_filters_and_puts_the_seen_first(checked):
    arranged = listing._arranged(results.current().answer, text="", show="BLOCKED", sort_by="SEEN", flag=8)
    assert arranged == ([8, 0, 0], [1, 2, 0])


def test_another_scene_has_no_answer(checked):
    bpy.context.window.scene = bpy.data.scenes.new("Other")
    assert results.current().answer is None


def test_a_rough_answer_has_few_rays_and_is_not_exported(checked, tmp_path):
    request = replace(VisibilityRequest.from_settings(checked.camera), max_rays=16 * 9)
    finish(results.check_and_show(request))
    assert listing.records()[2].box == (120, 0, 520, 360)
    with pytest.raises(RuntimeError, match="still rough"):
        ops.export_visibility(filepath=str(tmp_path / "report.json"))


def test_live_mode_sets_no_timer_while_it_is_paused(checked):
    live.switch(True)
    live.pause(True)
    bpy.app.timers.unregister(live.tick)
    checked.camera.sightline_observer.use_cone = True
    assert not bpy.app.timers.is_registered(live.tick)
    live.pause(False)
    assert bpy.app.timers.is_registered(live.tick)


def test_the_stored_exact_setting_counts(checked):
    checked.render.resolution_x = checked.render.resolution_y = 9000
    checked.camera.sightline_observer.exact = True
    with pytest.raises(RuntimeError, match="turn off exact"):
        ops.check_visibility()


def test_an_instance_is_selected_by_its_instancer(extension):
    kit = add_collection("Kit", add_box("Crate", (0, 0, 0)), linked=False)
    placer = add("Placer", instance_type="COLLECTION", instance_collection=kit)
    add_camera()
    ops.check_visibility()
    ops.select_visible()
    assert bpy.context.selected_objects == [placer]


def test_each_blind_spot_has_its_own_number(extension):
    for x, width in ((-3, 2), (3, 1)):
        add_box("Roof", (x, 0, 3), (width, width, 0.1))
    add_camera((0, 0, 20), (0, 0, 0), type="ORTHO", ortho_scale=40)
    extension.sightline.coverage.floor = add_floor(8)
    ops.coverage()
    ops.go_to_blind_spot(index=1)
    assert extension.cursor.location[:] == pytest.approx((3, 0, 0), abs=0.13)
