"""Each marker costs the same, however many there are. Work is counted, since time is noisy."""

import cProfile
import pstats

import bpy
import pytest
from mathutils import Matrix

from blender_tests.truth.scenes import add, add_box, add_camera, add_collection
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


def pick_and_mark(camera):
    """The height of what the middle of the picture shows."""
    hit = api.pick(camera, (320, 180), surfaces=True)
    api.add_marker(hit.location)
    return round(hit.location[2], 3)


def test_a_loop_of_picks_and_markers_never_evaluates_the_scene(updates, scene):
    add_box("Box", (0, 0, 0))
    pick_and_mark(scene.camera)
    updates.clear()
    counts = [calls_in(lambda: pick_and_mark(scene.camera)) for _ in range(20)]
    assert counts[-1] <= counts[0] and updates == []


def named(name):
    return bpy.data.objects[name]


def swap_the_box():
    bpy.data.objects.remove(named("Box"))
    add_box("Box", (0, 0, 3), collection=bpy.data.collections["Boxes"])


def evaluate_a_move():
    named("Box").location.z = 2
    bpy.context.view_layer.update()


# Each gives the height that the pick then finds. The box's top is at 1.5, and the floor at 0.
EDITS = {
    "moved": (lambda: setattr(named("Box"), "location", (0, 0, 2)), 2.5),
    "moved and evaluated": (evaluate_a_move, 2.5),
    "reshaped": (lambda: named("Box").data.transform(Matrix.Scale(3, 4)) or named("Box").data.update(), 2.5),
    "modified": (lambda: named("Box").modifiers.new("Mask", "MASK"), 0),
    "hidden": (lambda: setattr(named("Box"), "hide_render", True), 0),
    "deleted": (lambda: bpy.data.objects.remove(named("Box")), 0),
    "unlinked": (lambda: bpy.data.collections["Boxes"].objects.unlink(named("Box")), 0),
    "swapped": (swap_the_box, 3.5),
    "covered": (lambda: add_box("Lid", (0, 0, 4)), 4.5),
    "switched on": (lambda: setattr(named("Spare"), "hide_render", False), 5.5),
    "collection hidden": (lambda: setattr(bpy.data.collections["Boxes"], "hide_render", True), 0),
    "excluded": (lambda: setattr(bpy.context.view_layer.layer_collection.children["Boxes"], "exclude", True), 0),
}


@pytest.mark.parametrize("kind", ["plain", "disabled in viewports", "keyframed camera"])
@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_in_such_a_loop_is_noticed(scene, edit, kind):
    camera = add_camera((0, 0, 10), (0, 0, 0))
    add_collection("Boxes", add_box("Box", (0, 0, 1), hide_viewport=kind == "disabled in viewports"))
    add_box("Spare", (0, 0, 5), hide_viewport=True, hide_render=True)
    if kind == "keyframed camera":
        camera.keyframe_insert("location")
    assert [pick_and_mark(camera) for _ in range(3)] == [1.5] * 3
    change, expected = EDITS[edit]
    change()
    assert [pick_and_mark(camera) for _ in range(2)] == [expected] * 2
