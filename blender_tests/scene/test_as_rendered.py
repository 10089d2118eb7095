"""Scenes whose viewport is not their render, against Cycles; and that asking leaves no trace."""

import bpy
import numpy as np
import pytest

from blender_tests.generated.scene_parts import Stage, larger_in_render, metaball, node_tree, particles, scatter
from blender_tests.scene.test_visibility import add_square, assert_as_rendered, by_name
from blender_tests.truth.render import index_image, render, rendered_pixels, reported_pixels
from blender_tests.truth.scenes import add, add_box, add_camera, add_collection, add_floor, census, primitive
from sightline import api

FALLING = (0, 0, -25)


@pytest.fixture
def stage(scene, tmp_path):
    add_camera((0, -14, 0), lens=35)
    stage = Stage(np.random.default_rng(1), tmp_path)
    stage.is_plain = False
    return stage


def differ_from_the_viewport():
    add_box("Unseen in viewports", (3, 0, 2), hide_viewport=True)


def edit(obj):
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.mode_set(mode="EDIT")


def play_to(last):
    for frame in range(1, last + 1):
        bpy.context.scene.frame_set(frame)


def add_falling_box():
    bpy.context.scene.gravity = FALLING
    box = add_box("Falling", (-2, 0, 2))
    with bpy.context.temp_override(object=box, active_object=box):
        bpy.ops.rigidbody.object_add()


def put_in_background(obj):
    background = bpy.context.scene.background_set = bpy.data.scenes.new("Background")
    background.collection.children.link(add_collection("Set", obj, linked=False))


def background_wall(stage):
    add_box("Behind", (0, 3, 0))
    put_in_background(add_square("Wall", -3, 0.2, 0, 3))


def background_holdout(stage):
    add_box("Behind", (0, 3, 0))
    put_in_background(add_square("Wall", -3, 0.2, 0, 3, is_holdout=True))


def simplified_in_the_viewport(stage):
    modifier = add_box("Rounded", (0, 0, 0), (3, 3, 3)).modifiers.new("Subdivision", "SUBSURF")
    modifier.levels = modifier.render_levels = 2
    render = bpy.context.scene.render
    render.use_simplify, render.simplify_subdivision = True, 0


def hidden_scatter(stage):
    scatter(stage, depth=2).hide_set(True)


def scatter_that_is_off_inside_an_instance(stage):
    field = scatter(stage, depth=2)
    field.hide_render = True
    kit = add_collection("Kit", field, add_box("Part", (0, 0, 0)), linked=False)
    add("Placer", instance_type="COLLECTION", instance_collection=kit)


def twin_of_a_mesh_in_edit_mode(stage):
    box = add_box("Edited", (-2, 0, 0))
    add("Twin", box.data, (2, 0, 0))
    edit(box)


def instances_of_a_mesh_in_edit_mode(stage):
    box = add_box("Edited", (-2, 0, 0))
    add("Placer", location=(4, 0, 0), instance_type="COLLECTION", instance_collection=add_collection("Kit", box))
    edit(box)


def instance_of_a_holdout(stage):
    kit = add_collection("Kit", add_box("Source", (0, 0, 0), is_holdout=True))
    add("Placer", location=(3, 0, 0), instance_type="COLLECTION", instance_collection=kit)


def child_on_vertices(stage):
    add_box("Child", (0, 0, 1), parent=add_floor(4, instance_type="VERTS"))


def children_that_instance_their_children(stage):
    parent = None
    for name in ("Outer", "Inner"):
        parent = add_floor(2, name=name, parent=parent, instance_type="VERTS", rotation_euler=(0.7, 0.3, 0))
    add("Leaf", primitive("cube", size=0.4), parent=parent)


def only_instances(stage):
    """So that the first of all that Blender lists is one."""
    tree, _, result = node_tree(add_box("Field", (1, 0, 1)))
    cube, to_instance = (tree.nodes.new(f"GeometryNode{kind}") for kind in ("MeshCube", "GeometryToInstance"))
    tree.links.new(cube.outputs[0], to_instance.inputs[0])
    tree.links.new(to_instance.outputs[0], result)


def keyed_at_a_later_frame(stage):
    differ_from_the_viewport()
    box = add_box("Moving", (-4, 0, 0))
    box.keyframe_insert("location", frame=1)
    box.location.x = 30
    box.keyframe_insert("location", frame=20)
    play_to(5)


def metaball_and_rigid_body(stage):
    metaball(stage)
    add_falling_box()
    play_to(8)


SCENES = [
    background_wall,
    background_holdout,
    larger_in_render,
    simplified_in_the_viewport,
    metaball,
    hidden_scatter,
    scatter_that_is_off_inside_an_instance,
    twin_of_a_mesh_in_edit_mode,
    instances_of_a_mesh_in_edit_mode,
    instance_of_a_holdout,
    child_on_vertices,
    children_that_instance_their_children,
    only_instances,
    keyed_at_a_later_frame,
    metaball_and_rigid_body,
]


@pytest.mark.parametrize("build", SCENES)
def test_the_answer_is_the_renders(scene, stage, build):
    build(stage)
    assert assert_as_rendered(scene).warnings == ()


def test_particles_that_are_not_baked_are_where_the_next_render_has_them(scene, stage):
    settings = particles(stage).particle_systems[0].settings
    settings.physics_type = "NEWTON"
    settings.instance_object.pass_index = 1  # now, since it would reset the simulation
    play_to(5)
    reported = reported_pixels(api.visible(scene.camera))[settings.instance_object.name]
    assert reported == pytest.approx(index_image(scene).sum(), rel=0.01)


def test_a_render_of_the_second_frame_resets_unbaked_rigid_bodies_which_is_said(scene, stage):
    add_falling_box()
    play_to(2)
    [warning] = api.visible(scene.camera).warnings
    assert (warning.code, warning.objects) == ("differs_in_render", ("Falling",))


def test_a_metaball_that_melts_with_instances_beside_rigid_bodies_is_named(scene, stage):
    ball = metaball(stage)
    kit = add_collection("Kit", ball.copy(), linked=False)
    add("Placer", instance_type="COLLECTION", instance_collection=kit)
    add_falling_box()
    play_to(8)
    [warning] = api.visible(scene.camera).warnings
    assert (warning.code, warning.objects) == ("differs_in_render", (ball.name,))


@pytest.mark.parametrize("crops", [False, True])
def test_what_lies_outside_the_render_region_is_out_of_view(scene, stage, crops):
    add_box("Left", (-3, 0, 0))
    add_box("Right", (3, 0, 0))
    scene.render.use_border, scene.render.use_crop_to_border, scene.render.border_max_x = True, crops, 0.5
    found = by_name(assert_as_rendered(scene))
    assert (found["Left"].reason, found["Right"].reason) == ("visible", "out_of_view")


def test_a_tracking_camera_that_is_disabled_in_viewports_covers_what_it_would_enabled(scene):
    floor = add_floor(20)
    camera = add_camera((0, -8, 6), (0, -20, 0))
    camera.constraints.new("TRACK_TO").target = floor
    enabled = api.coverage([camera], floor).covered_area
    camera.hide_viewport = True
    camera.location.x = 1e-4  # so that no earlier answer or matrix can be reused
    assert enabled > 50 and api.coverage([camera], floor).covered_area == pytest.approx(enabled, abs=0.2)


def test_a_keyframed_guard_that_is_disabled_in_viewports_looks_from_its_frames_place(scene):
    add_box("Near the end", (10, 2, 0))
    guard = add("Guard", hide_viewport=True)
    guard.keyframe_insert("location", frame=1)
    guard.location.x = 10
    guard.keyframe_insert("location", frame=9)
    timeline = api.visible_frames(guard, [1, 9], cone=api.Cone(360, 3))
    assert timeline.seen == {"Near the end": [9]}


def test_a_change_to_an_object_that_is_disabled_in_viewports_is_noticed(scene, stage):
    wall = add_square("Wall", -3, 3, 0, 3, hide_viewport=True)
    add_box("Behind", (0, 3, 0))
    assert by_name(api.visible(scene.camera))["Behind"].reason == "blocked"
    wall.location.x = 20
    assert by_name(api.visible(scene.camera))["Behind"].reason == "visible"


def test_a_mesh_and_its_collider_are_both_visible(scene, stage):
    add("Collider", add_box("Crate", (0, 0, 0)).data.copy())
    report = api.visible(scene.camera)
    assert [sighting.reason for sighting in report.sightings] == ["visible", "visible"]
    assert [(warning.code, sorted(warning.objects)) for warning in report.warnings] == [
        ("same_surface", ["Collider", "Crate"])
    ]


def test_a_cone_does_not_see_through_the_plane_that_it_touches(scene):
    add_square("Wall", -5, 5, 0, 5)
    add_box("Behind", (0, 3, 0))
    guard = add("Guard", location=(0, -0.00001, 0))
    assert by_name(api.visible(guard, cone=api.Cone(90, 10, axis="Y")))["Behind"].reason == "blocked"


# While Blender renders


def during_an_animation(scene, handlers, ask):
    """What `ask` gives or raises on each of three frames, in which a box crosses the picture."""
    box = add_box("Moving", (-3, 0, 0), pass_index=1)
    box.keyframe_insert("location", frame=1)
    box.location.x = 3
    box.keyframe_insert("location", frame=3)
    scene.frame_set(1)
    answers = {}

    def handle(*_):
        frame = scene.frame_current
        if frame in answers:  # the render has ended, and puts the frame back
            return
        try:
            answers[frame] = ask()
        except api.SightlineError as refusal:
            answers[frame] = refusal

    scene.frame_end, scene.render.engine, scene.cycles.samples = 3, "CYCLES", 1
    scene.render.resolution_percentage, scene.cycles.use_denoising = 10, False
    handlers.append(handle)
    try:
        bpy.ops.render.render(animation=True)
    finally:
        handlers.remove(handle)
    return [answers[frame] for frame in (1, 2, 3)]


@pytest.mark.parametrize("event", ["render_pre", "frame_change_post"])
def test_a_handler_of_an_animation_render_gets_that_frames_boxes(scene, stage, tmp_path, event):
    scene.render.filepath = str(tmp_path / "frame")
    answers = during_an_animation(scene, getattr(bpy.app.handlers, event), lambda: api.visible(scene.camera))
    for frame, answer in enumerate(answers, start=1):
        scene.frame_set(frame)
        rows, columns = np.nonzero(index_image(scene))
        assert answer.sightings[0].box == (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)


@pytest.mark.parametrize("event", ["render_pre", "frame_change_post"])
def test_such_a_handler_is_refused_where_only_another_render_could_answer(scene, stage, tmp_path, event):
    differ_from_the_viewport()
    scene.render.filepath = str(tmp_path / "frame")
    answers = during_an_animation(scene, getattr(bpy.app.handlers, event), lambda: api.visible(scene.camera))
    assert all("while Blender renders" in str(answer) for answer in answers)


def test_check_frames_is_refused_during_a_render_which_loses_no_frame(scene, stage, tmp_path):
    scene.render.filepath = str(tmp_path / "frame#")
    answers = during_an_animation(scene, bpy.app.handlers.render_pre, lambda: api.visible_frames(scene.camera, [7, 8]))
    assert all("while Blender renders" in str(answer) for answer in answers)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["frame1.png", "frame2.png", "frame3.png"]


# No trace


def test_asking_fires_no_handler_and_changes_no_data(scene, stage):
    differ_from_the_viewport()
    bpy.context.view_layer.update()
    calls = []
    events = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers) if name.startswith(("render", "frame"))]
    events.append(bpy.app.handlers.depsgraph_update_post)

    def handle(*_):
        calls.append(scene.frame_current)

    def state():
        return census(), bpy.data.scenes.keys(), scene.render.engine, scene.render.filepath, len(bpy.data.worlds)

    before = state()
    for handlers in events:
        handlers.append(handle)
    try:
        assert len(api.visible(scene.camera).visible) == 1
        bpy.context.view_layer.update()
    finally:
        for handlers in events:
            handlers.remove(handle)
    assert (calls, state()) == ([], before)


def test_the_render_result_stays(scene, stage, tmp_path):
    differ_from_the_viewport()
    render(scene, file_format="PNG")
    result = bpy.data.images["Render Result"]
    result.save_render(str(tmp_path / "before.png"))
    api.visible(scene.camera)
    result.save_render(str(tmp_path / "after.png"))
    assert (tmp_path / "after.png").read_bytes() == (tmp_path / "before.png").read_bytes()


def test_asking_adds_no_undo_step(scene, stage):
    differ_from_the_viewport()
    bpy.ops.ed.undo_push()
    add_box("New", (0, 0, 0))
    bpy.ops.ed.undo_push()
    api.visible(scene.camera)
    bpy.ops.ed.undo()
    assert "New" not in bpy.data.objects


def test_an_edit_that_is_not_yet_keyed_stays_though_a_render_drops_it(scene, stage):
    box = add_box("Keyed", (0, 0, 0))
    box.keyframe_insert("location", frame=1)
    bpy.context.view_layer.update()
    box.location.x = 50
    [sighting] = api.visible(scene.camera).sightings
    assert box.location.x == 50
    assert sighting.pixels == pytest.approx(rendered_pixels(scene)["Keyed"], abs=4)
