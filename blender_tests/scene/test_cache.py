"""After each kind of change, the cached answer must be the one that a fresh computation gives."""

import bmesh
import bpy
import pytest

from blender_tests.truth.scenes import add, add_box, add_camera, add_collection
from sightline import api
from sightline.scene.surfaces import cache, shape_casting


def answer():
    camera = bpy.context.scene.camera
    sightings = [one for test in ("surface", "origin") for one in api.visible(camera, test=test).sightings]
    hit = api.pick(camera, (330, 170), surfaces=True)
    return [(one.name, one.reason, one.pixels) for one in sightings], hit and hit.location


def wall():
    return bpy.data.objects["Wall"]


def move_vertices():
    for vertex in wall().data.vertices:
        vertex.co.x += 2
    wall().data.update()


def edit_in_edit_mode():
    bpy.context.view_layer.objects.active = wall()
    bpy.ops.object.mode_set(mode="EDIT")
    answer()
    for vertex in bmesh.from_edit_mesh(wall().data).verts:
        vertex.co.x += 2
    bmesh.update_edit_mesh(wall().data)


def change_modifier():
    wall().modifiers["Displace"].strength = 6


def undo():
    bpy.ops.ed.undo_push()
    move_vertices()
    bpy.ops.ed.undo_push()
    moved = answer()
    bpy.ops.ed.undo()
    assert answer() != moved
    bpy.ops.ed.redo()


def load_other_file():
    bpy.ops.wm.read_factory_settings()


def clear_handlers_and_edit():
    bpy.app.handlers.depsgraph_update_post.clear()
    move_vertices()
    bpy.context.view_layer.update()


def change_scene():
    camera, bpy.context.window.scene = bpy.context.scene.camera, bpy.data.scenes.new("Other")
    bpy.context.scene.collection.objects.link(camera)
    bpy.context.scene.camera = camera


CHANGES = [
    move_vertices,
    edit_in_edit_mode,
    change_modifier,
    undo,
    load_other_file,
    clear_handlers_and_edit,
    change_scene,
    lambda: bpy.context.scene.frame_set(9),
    lambda: bpy.data.objects.remove(wall()),
    lambda: setattr(wall(), "location", (4, 0, 0)),
    lambda: setattr(wall(), "hide_render", True),
    lambda: setattr(wall(), "visible_camera", False),
    lambda: setattr(wall(), "data", bpy.data.meshes.new("Nothing")),
    lambda: setattr(wall().users_collection[0], "hide_render", True),
    lambda: setattr(bpy.data.objects["Handle"], "location", (3, 0, 0)),
    lambda: setattr(bpy.data.objects["Placer"], "instance_type", "NONE"),
    lambda: bpy.data.objects["Crate"].data.vertices[0].co.__setitem__(0, -3),
    lambda: add_box("New", (0, -6, 0)),
]


@pytest.fixture
def walled(scene):
    add_box("Target", (0, 0, 0))
    blocker = add_box("Wall", (0, -3, 0), (2, 0.2, 2), parent=add("Handle"))
    add_collection("Walls", blocker)
    displace = blocker.modifiers.new("Displace", "DISPLACE")
    displace.direction, displace.strength = "X", 0
    lift = blocker.modifiers.new("Lift", "DISPLACE")
    lift.direction = "Z"
    for frame, lift.strength in ((1, 0), (9, 5)):
        lift.keyframe_insert("strength", frame=frame)
    kit = add_collection("Kit", add_box("Crate", (0, 0, 0)), linked=False)
    add("Placer", location=(-2.5, 0, 0), instance_type="COLLECTION", instance_collection=kit)
    scene.frame_set(1)
    return add_camera()


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_noticed(walled, change):
    before = answer()
    change()
    cached = answer()
    cache.clear()
    assert cached == answer() and cached != before


def test_nothing_is_rebuilt_that_has_not_changed(walled):
    answer()
    first = cache.snapshot()
    walled.location.x, walled.data.lens = 0.2, 30
    assert cache.snapshot() is first
    trees = {shape_casting.tree_of(shape) for shape in first.geometry.shapes}
    del first
    wall().location.x = 1
    bpy.data.objects["Target"].data.vertices[0].co.x = -2
    after = {shape_casting.tree_of(shape) for shape in cache.snapshot().geometry.shapes}
    assert len(trees) == 1 and trees < after and len(after) == 2
