"""Each marker costs the same, however many there are. Work is counted, since time is noisy."""

import cProfile
import pstats

import bpy
import pytest

from blender_tests.truth.scenes import add, add_box, add_camera
from sightline import api

OPTIONS = {
    "plain": dict,
    "on a ground": lambda: {"ground": add("Map", parent=add("Table"))},
    "with a model": lambda: {"model": add_box("Model", (0, 0, 0))},
    "with labels": lambda: {"render_label": True},
}


@pytest.fixture
def updates(scene):
    """One item for each evaluation of the scene, which takes longer with every marker in it."""
    add_camera()
    heard = []

    def listen(*_):
        heard.append(None)

    bpy.app.handlers.depsgraph_update_post.append(listen)
    yield heard
    bpy.app.handlers.depsgraph_update_post.remove(listen)


def calls_in(action):
    profile = cProfile.Profile(builtins=False)  # with them, reading the counts crashes Blender 4.2
    profile.runcall(action)
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("kind", OPTIONS)
def test_a_late_marker_takes_no_more_work_than_an_early_one(updates, kind):
    options = OPTIONS[kind]()
    api.add_marker((0, 0, 0), label="Gate", **options)
    bpy.context.view_layer.update()
    updates.clear()
    counts = [calls_in(lambda: api.add_marker((1, 2, 0), label="Gate", **options)) for _ in range(20)]
    assert counts[-1] <= counts[0] and updates == []


def test_an_import_with_labels_takes_work_in_step_with_its_rows(updates, tmp_path):
    def calls_for(rows):
        (tmp_path / "map.csv").write_text("label,x,y\n" + "Gate,1,2\n" * rows)
        return calls_in(lambda: api.import_markers(tmp_path / "map.csv", render_label=True))

    calls_for(1)
    bpy.context.view_layer.update()
    updates.clear()
    assert calls_for(40) <= 10 * calls_for(4) and updates == []
