"""After an ordinary edit a marker keeps its size, or says that it cannot."""

import math

import bpy
import pytest
from mathutils import Vector

from blender_tests.truth.scenes import add, add_camera, add_collection, add_floor, blender_pixels
from sightline import api
from sightline.scene.markers.caveats import instancer_warning, size_warning


@pytest.fixture
def marker(scene):
    """Of 40 px, on a ground."""
    add_camera((1, -12, 5))
    ground = add_floor(4, name="Map", rotation_euler=(0.1, 0, 0.3))
    ground.data.vertices[0].co.x -= 3
    return api.add_marker((1, 1, 0.5), size=40, ground=ground, label="Gate").object


def on_selected(operator, *objects, **options):
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[-1]
    operator(**options)


def markers():
    return [obj for obj in bpy.context.scene.objects if obj.sightline_role == "MARKER"]


def assert_upright_and_40_px(count=1):
    bpy.context.view_layer.update()
    assert len(markers()) == count
    for marker in markers():
        foot, head = blender_pixels(bpy.context.scene.camera, [marker.matrix_world @ Vector((0, 0, z)) for z in (0, 1)])
        assert head - foot == pytest.approx((0, -40), abs=0.02) and size_warning(marker) is None


def move_the_grounds():
    for index, obj in enumerate(bpy.context.scene.objects):
        if obj.children and obj.library is None:
            obj.location.y += 4 + index


@pytest.mark.parametrize("linked", [False, True], ids=["Shift+D", "Alt+D"])
def test_a_duplicated_ground_takes_its_marker_along(marker, linked):
    on_selected(bpy.ops.object.duplicate, marker, marker.parent, linked=linked)
    bpy.ops.transform.translate(value=(0, 10, 0))
    assert_upright_and_40_px(count=2)
    assert [obj.sightline_marker.ground.name for obj in markers()] == ["Map", "Map.001"]


def reparent(marker, kind):
    holder = add_floor(2, name="Holder", location=(2, 3, 0), rotation_euler=(0, 0.3, 1), scale=(1, 2, 3))
    holder.data.vertices.foreach_set("select", [True, False, False, False])
    on_selected(bpy.ops.object.parent_set, marker, holder, type=kind)


def stretch_the_cameras_parent(marker):
    bpy.context.scene.camera.parent = add("Rig", scale=(1, 1.5, 0.7))


def undo_a_new_parent(marker):
    reparent(marker, "OBJECT")
    bpy.ops.ed.undo_push()
    on_selected(bpy.ops.object.parent_clear, marker)
    bpy.ops.ed.undo_push()
    bpy.context.view_layer.update()
    bpy.ops.ed.undo()


def switch_the_camera(marker):
    first = bpy.context.scene.camera
    second = add_camera((22, 3, 15), (0, 4, 0), name="Second")
    for bpy.context.scene.camera in (first, second):
        bpy.context.view_layer.update()


EDITS = {
    "mirrored camera": lambda marker: setattr(bpy.context.scene.camera, "scale", (-1, 1, 1)),
    "camera on its head": lambda marker: setattr(bpy.context.scene.camera, "scale", (1, -2, 1)),
    "sheared camera": stretch_the_cameras_parent,
    "another camera": switch_the_camera,
    "mirrored ground": lambda marker: setattr(marker.parent, "scale", (-2, 1, 1)),
    "Ctrl+P": lambda marker: reparent(marker, "OBJECT"),
    "vertex parent": lambda marker: reparent(marker, "VERTEX"),
    "Alt+P": lambda marker: on_selected(bpy.ops.object.parent_clear, marker, type="CLEAR_KEEP_TRANSFORM"),
    "Set Origin": lambda marker: on_selected(bpy.ops.object.origin_set, marker.parent, type="ORIGIN_GEOMETRY"),
    "Apply": lambda marker: on_selected(bpy.ops.object.transform_apply, marker.parent),
    "deleted ground": lambda marker: on_selected(bpy.ops.object.delete, marker.parent, use_global=True),
    "undo": undo_a_new_parent,
    "unit scale": lambda marker: setattr(bpy.context.scene.unit_settings, "scale_length", 0.01),
    "scene copy": lambda marker: bpy.ops.scene.new(type="FULL_COPY"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_marker_keeps_its_size_after(marker, edit):
    bpy.context.view_layer.update()
    EDITS[edit](marker)
    move_the_grounds()
    assert_upright_and_40_px()


def test_a_copied_scene_that_was_never_updated_is_saved_with_its_own_rigs(marker, scene, tmp_path):
    bpy.ops.scene.new(type="FULL_COPY")
    [twin] = markers()
    bpy.context.window.scene = scene
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "two.blend"))
    assert twin.sightline_marker.rig["ground"] == twin.parent != marker.parent


def bring_in(marker, folder, way):
    """A copy of the marker and its ground from another file, whose names the local ones have."""
    bundle = add_collection("Bundle", marker, marker.parent)
    bpy.data.libraries.write(str(folder / "library.blend"), {bundle})
    with bpy.data.libraries.load(str(folder / "library.blend"), link=way != "append") as (_, wanted):
        wanted.collections = ["Bundle"]
    [copy] = wanted.collections
    children = bpy.context.scene.collection.children
    children.link(copy)
    if way != "override":
        return copy
    override = copy.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer, do_fully_editable=True)
    children.unlink(copy)
    return override


@pytest.mark.parametrize("way", ["link", "override", "append"])
def test_markers_from_another_file_keep_their_size_through_undo_and_reopening(marker, tmp_path, way):
    bring_in(marker, tmp_path, way)
    for _ in range(2):
        move_the_grounds()
        bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert_upright_and_40_px(count=2)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.context.scene.camera.location.y -= 5
    assert_upright_and_40_px(count=2)


def test_a_linked_ground_with_a_local_objects_name_is_used(marker, scene, tmp_path):
    linked = bring_in(marker, tmp_path, "link").objects["Map"]
    marker.parent.location.z = 9
    scene.sightline.ground.source, scene.sightline.ground.object = "OBJECT", linked
    (tmp_path / "map.csv").write_text("label,x,y\nSpot,0,0\n")
    [added] = api.import_markers(tmp_path / "map.csv")
    assert added.object.parent == linked and added.location == pytest.approx((0, 0, 0))


def follow(marker):
    marker.constraints.new("COPY_LOCATION").target = add("Car", location=(0, 9, 0))


def look_all_round(marker):
    bpy.context.scene.camera.data.type = "PANO"


BEYOND_HELP = {
    "moves": follow,
    "panoramic": look_all_round,
    "Set Origin": lambda marker: on_selected(bpy.ops.object.origin_set, marker, type="ORIGIN_GEOMETRY"),
    "lost the constraint": lambda marker: marker.animation_data_clear(),
    "scaled by a constraint": lambda marker: setattr(marker.constraints.new("COPY_SCALE"), "target", add("Unit")),
}


@pytest.mark.parametrize("cause", BEYOND_HELP)
def test_a_marker_says_why_it_cannot_keep_its_size(marker, cause):
    BEYOND_HELP[cause](marker)
    bpy.context.view_layer.update()
    assert cause in size_warning(marker)


@pytest.mark.parametrize("cause", ["Set Origin", "lost the constraint"])
def test_choosing_the_shape_again_mends_a_marker(marker, cause):
    BEYOND_HELP[cause](marker)
    marker.sightline_marker.shape = "PIN"
    assert_upright_and_40_px()
    assert min(vertex.co.z for vertex in marker.data.vertices) == 0


def test_a_new_marker_under_a_panoramic_camera_is_warned_of(marker):
    look_all_round(marker)
    [warning] = api.add_marker((0, 0, 0), label="New").warnings
    assert (warning.code, warning.objects) == ("size_not_kept", ("New",))
    assert api.add_marker((0, 0, 0), sizing="world").warnings == ()


def test_an_instance_of_markers_that_stands_elsewhere_says_so(marker):
    instancer = add("Copy", instance_type="COLLECTION", instance_collection=bpy.data.collections["Markers"])
    assert instancer_warning(instancer) is None
    instancer.location.y = 5
    bpy.context.view_layer.update()
    assert "originals" in instancer_warning(instancer)


def test_a_keyframed_marker_keeps_its_path_on_a_new_ground(marker, scene):
    for frame, marker.location.x in ((1, 0), (9, 2)):
        marker.keyframe_insert("location", frame=frame)
    scene.frame_set(5)
    before = marker.matrix_world.translation.copy()
    marker.sightline_marker.ground = add("Other", location=(3, 3, 1), rotation_euler=(0, 0, 2))
    scene.frame_set(5)
    assert math.dist(marker.matrix_world.translation, before) < 1e-5 and marker.parent.name == "Other"
    assert_upright_and_40_px()


def test_no_rig_mixes_driven_custom_properties_with_other_drivers(marker):
    """Blender 4.5 then loses a value in about one evaluation of 300, which is too rare to wait for."""
    for obj in bpy.data.objects:
        drivers = obj.animation_data.drivers if obj.animation_data else ()
        assert len({curve.data_path.startswith("[") for curve in drivers}) <= 1


def test_a_color_may_have_an_alpha(marker):
    assert api.add_marker((0, 0, 0), color=(0, 1, 0, 1)).object.color[:] == (0, 1, 0, 1)
    assert api.add_marker((0, 0, 0), color=marker.color).object.color[:] == marker.color[:]
