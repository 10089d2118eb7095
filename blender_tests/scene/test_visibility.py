"""Reports against Cycles and exact geometry."""

import math

import bpy
import numpy as np
import pytest

from blender_tests.skips import needs_data
from blender_tests.truth.data import load_delft, load_truck_town
from blender_tests.truth.render import agreement, index_image, rendered_pixels, reported_pixels
from blender_tests.truth.scenes import add, add_box, add_camera, add_collection, add_floor, add_mesh, primitive
from blender_tests.truth.town import build_town
from sightline import api


def by_name(report):
    return {sighting.name: sighting for sighting in report.sightings}


def assert_as_rendered(scene, tolerance=0.03, **options):
    report = api.visible(scene.camera, **options)
    reported, rendered = reported_pixels(report), rendered_pixels(scene)
    assert rendered
    for name in reported.keys() | rendered.keys():
        assert reported.get(name, 0) == pytest.approx(rendered.get(name, 0), rel=tolerance, abs=4), name
    return report


def add_square(name, left, right, y, height=1.0, **values):
    return add_mesh(
        name, [(left, y, -height), (right, y, -height), (right, y, height), (left, y, height)], [range(4)], **values
    )


def scatter_around(count=40):
    rng = np.random.default_rng(0)
    for index in range(count):
        direction = rng.normal(size=3)
        place = direction / np.linalg.norm(direction) * rng.uniform(4, 9)
        add_box(f"Box {index}", place, rng.uniform(0.6, 2.2, 3), rotation_euler=rng.uniform(0, 3, 3))


@pytest.mark.parametrize(
    "lens",
    [
        {"lens": 14},
        {"lens": 14, "shift_x": 0.15, "shift_y": -0.15},
        {"lens": 14, "clip_start": 4, "clip_end": 6},
        {"type": "ORTHO", "ortho_scale": 18, "shift_x": 0.1},
        {"type": "ORTHO", "ortho_scale": 18, "clip_start": 2, "clip_end": 5},
    ],
    ids=str,
)
@pytest.mark.parametrize("scale", [(1, 1, 1), (1, 2, 3)])
def test_linear_cameras_see_what_cycles_does(scene, lens, scale):
    scatter_around()
    add_floor(60, location=(0, 0, -5))
    add_camera((0, 0, 0), (1, 2, -0.3), **lens).scale = scale
    assert_as_rendered(scene, 0.01)


@pytest.mark.parametrize(
    "lens",
    [
        {"panorama_type": "EQUIRECTANGULAR"},
        {
            "panorama_type": "EQUIRECTANGULAR",
            "longitude_min": -0.5,
            "longitude_max": 2.5,
            "latitude_min": -0.4,
            "clip_end": 7,
        },
        {"panorama_type": "FISHEYE_EQUIDISTANT", "fisheye_fov": 4.2},
        {"panorama_type": "FISHEYE_EQUISOLID", "fisheye_lens": 8, "fisheye_fov": 3.5},
        {"panorama_type": "FISHEYE_LENS_POLYNOMIAL"},
    ],
    ids=str,
)
@pytest.mark.parametrize("exact", [False, True])
def test_panoramas_see_what_cycles_does(scene, lens, exact):
    scatter_around()
    add_camera((0, 0, 0), (1, 2, -0.3), type="PANO", **lens)
    assert_as_rendered(scene, 0.02 if exact else 0.06, exact=exact)


def test_a_target_behind_a_360_degree_camera_is_visible(scene):
    add_box("Behind", (0, -15, 0))
    camera = add_camera(type="PANO", panorama_type="EQUIRECTANGULAR")
    for test in ("surface", "origin"):
        assert [repr(sighting.reason) for sighting in api.visible(camera, test=test).sightings] == ["'visible'"]


def test_other_cameras_are_refused_by_name(scene):
    with pytest.raises(api.SightlineError, match="MIRRORBALL"):
        api.visible(add_camera(type="PANO", panorama_type="MIRRORBALL"))


def test_a_screw_at_two_meters_and_a_sofa_through_a_doorway(scene):
    add("Screw", primitive("cone", segments=8, radius1=0.002, radius2=0.002, depth=0.03), (0.05, -8, 0.1))
    add_square("Left", -9, 0.3, 0, 5)
    add_square("Right", 1.1, 9, 0, 5)
    add_box("Sofa", (0, 3, 0), (2.2, 0.9, 0.8))
    add_camera()
    found = by_name(assert_as_rendered(scene))
    assert found["Screw"].visible and found["Sofa"].visible and found["Sofa"].blocker.name == "Left"
    assert by_name(api.visible(scene.camera, test="origin"))["Sofa"].reason == "blocked"


def test_a_beam_whose_origin_is_off_screen_is_visible_and_cropped(scene):
    add_box("Beam", (10, 0, 0), (20, 0.2, 0.2))
    add_box("Whole", (-2, 0, 1))
    found = by_name(api.visible(add_camera()))
    assert (found["Beam"].visible, found["Beam"].cropped, found["Beam"].fraction, found["Beam"].box[2]) == (
        True,
        True,
        1,
        640,
    )
    assert not found["Whole"].cropped


@pytest.mark.parametrize("cone", [None, api.Cone(60, 30), api.Cone(360, 30, flat=True)])
def test_a_wall_hides_half_of_a_square(scene, cone):
    add_square("Square", -1, 1, 0)
    wall = add_square("Wall", 0, 3, -2, 2)
    square = by_name(api.visible(add_camera(), cone=cone))["Square"]
    assert square.fraction == pytest.approx(0.5, abs=0.01) and square.blocker == wall


def test_the_box_is_that_of_the_visible_part(scene):
    add_box("Target", (0, 0, 0), (2, 2, 2), rotation_euler=(0.4, 0.3, 0.2), pass_index=1)
    add_square("Wall", 0.3, 3, -3, 2)
    target = by_name(api.visible(add_camera()))["Target"]
    rows, columns = np.nonzero(index_image(scene) == 1)
    assert target.box == pytest.approx((columns.min(), rows.min(), columns.max() + 1, rows.max() + 1), abs=1)


@pytest.mark.parametrize("test", ["surface", "origin"])
def test_reasons_come_in_the_order_range_angle_line_of_sight(scene, test):
    guard = add_box("Guard", (0, 0, 0))
    places = {"visible": (2, 5, 0), "out_of_range": (0, -30, 0), "out_of_view": (5, -1, 0), "blocked": (-3, 8, 0)}
    targets = [add_box(reason, place, (0.4,) * 3) for reason, place in places.items()]
    wall = add_square("Wall", -4, 0, 4)
    found = by_name(api.visible(guard, cone=api.Cone(90, 10), targets=targets, test=test))
    assert {name: sighting.reason for name, sighting in found.items()} == {reason: reason for reason in places}
    assert found["blocked"].blocker == wall
    assert (found["visible"].distance, found["visible"].angle_deg) == pytest.approx(
        (math.hypot(2, 5), math.degrees(math.atan2(2, 5)))
    )
    glass_left_out = api.visible(guard, cone=api.Cone(90, 10), targets=targets, obstacles=targets, test=test)
    assert by_name(glass_left_out)["blocked"].visible


@pytest.mark.parametrize("test", ["surface", "origin"])
def test_a_flat_cone_ignores_height_and_a_chosen_axis_turns_it(scene, test):
    guard = add("Guard")
    add_box("Bird", (0, 3, 20))
    seen = [
        bool(api.visible(guard, cone=cone, test=test).visible)
        for cone in (api.Cone(40, 10), api.Cone(40, 10, True), api.Cone(40, 30, axis="Z"))
    ]
    assert seen == [False, True, True]


def test_a_cone_sees_a_speck_that_falls_between_its_rays(scene):
    add_box("Speck", (3.3, 40, 1.7), (0.001,) * 3)
    assert api.visible(add("Guard"), cone=api.Cone(360, 100)).visible


def test_empties_and_lights_are_targets_only_when_asked_for(scene):
    empty, lamp = add("Empty"), add("Lamp", bpy.data.lights.new("Lamp", "POINT"), (2, 0, 0))
    add_square("Wall", 1, 3, -1)
    camera = add_camera()
    assert list(by_name(api.visible(camera))) == ["Wall"]
    assert [one.reason for one in api.visible(camera, targets=[empty, lamp]).sightings] == ["visible", "blocked"]


def layer_of(obj):
    return bpy.context.view_layer.layer_collection.children[add_collection("Own", obj).name]


OFF = {
    "itself": lambda cube: setattr(cube, "hide_render", True),
    "collection": lambda cube: setattr(layer_of(cube).collection, "hide_render", True),
    "excluded": lambda cube: setattr(layer_of(cube), "exclude", True),
    "camera rays": lambda cube: setattr(cube, "visible_camera", False),
    "indirect only": lambda cube: setattr(layer_of(cube), "indirect_only", True),
}


@pytest.mark.parametrize("how", OFF)
def test_a_cube_that_is_off_in_renders_is_neither_seen_nor_an_obstacle(scene, how):
    add_box("Target", (0, 0, 0))
    cube = add_box("Cube", (0, -3, 0), (3, 1, 3))
    assert not by_name(api.visible(add_camera()))["Target"].visible
    OFF[how](cube)
    assert list(by_name(assert_as_rendered(scene))) == ["Target"]


@pytest.mark.parametrize(
    "hide", [lambda obj: obj.hide_set(True), lambda obj: setattr(layer_of(obj), "hide_viewport", True)]
)
def test_what_is_only_hidden_by_its_eye_still_renders(scene, hide):
    hide(add_box("Hidden", (0, 0, 0)))
    add_camera()
    assert not assert_as_rendered(scene).warnings


def test_a_holdout_blocks_and_is_not_seen(scene):
    add_box("Target", (0, 0, 0), (2, 2, 2))
    add_box("Holdout", (1, -3, 0), is_holdout=True)
    add_camera()
    assert by_name(assert_as_rendered(scene))["Target"].blocker.name == "Holdout"


def test_modifiers_shape_keys_curves_text_and_metaballs(scene):
    add_square("Backdrop", -4, 4, 3, 2)
    raised = add_box("Raised", (-2.5, 0, -9))
    displace = raised.modifiers.new("Displace", "DISPLACE")
    displace.direction, displace.strength, displace.mid_level = "Z", 10, 0
    keyed = add_box("Keyed", (-1, 0, 1))
    keyed.shape_key_add()
    key = keyed.shape_key_add()
    key.data[0].co.z, key.value = -3, 0.6
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.6, location=(1, 0, 1), rotation=(1.5, 0, 0))
    bpy.context.object.data.bevel_depth = 0.1
    bpy.ops.object.text_add(location=(0.5, 0, -1), rotation=(1.5, 0, 0))
    bpy.ops.object.metaball_add(radius=0.8, location=(2.8, 0, 0.5))
    bpy.context.object.data.resolution = bpy.context.object.data.render_resolution
    add_camera()
    report = assert_as_rendered(scene)
    assert len(report.visible) == len(report.sightings) == 6 and not any(one.instancer for one in report.sightings)


def test_an_armature_moves_its_mesh(scene):
    bpy.ops.object.armature_add()
    rig, box = bpy.context.object, add_box("Box", (0, 0, 30))
    box.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    box.modifiers.new("Armature", "ARMATURE").object = rig
    rig.pose.bones[0].location.y = -30
    add_camera()
    assert_as_rendered(scene)


def test_collection_instances_of_an_excluded_source(scene):
    crate, unrendered = (add_box("Crate", (0, 0, 0)), add_box("Proxy", (0, -1, 0), (2, 0.1, 2), hide_render=True))
    kit = add_collection("Kit", crate, unrendered)
    bpy.context.view_layer.layer_collection.children["Kit"].exclude = True
    placers = [
        add(f"At {x}", location=(x, 0, 0), instance_type="COLLECTION", instance_collection=kit) for x in (-2, 2, 40)
    ]
    add("Off", location=(0, 0, 1), instance_type="COLLECTION", instance_collection=kit, hide_render=True)
    add_camera()
    report = assert_as_rendered(scene)
    assert {(one.object, one.instancer, one.visible) for one in report.sightings} == {
        (crate, placer, placer != placers[2]) for placer in placers
    }
    assert len(api.visible(scene.camera, targets=[placers[0]]).sightings) == 1


def add_scatter(source, as_instance):
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    line, info, scatter = (
        tree.nodes.new(f"GeometryNode{kind}") for kind in ("MeshLine", "ObjectInfo", "InstanceOnPoints")
    )
    line.inputs["Count"].default_value, line.inputs["Offset"].default_value = 5, (1.5, 0, 0)
    info.inputs["Object"].default_value, info.inputs["As Instance"].default_value = source, as_instance
    tree.links.new(line.outputs[0], scatter.inputs["Points"])
    tree.links.new(info.outputs["Geometry"], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    field = add("Field", bpy.data.meshes.new("Field"), (-1, 0, 0))
    field.modifiers.new("Scatter", "NODES").node_group = tree
    return field


@pytest.mark.parametrize("as_instance", [True, False])
def test_each_instance_of_a_geometry_nodes_scatter_is_reported(scene, as_instance):
    field = add_scatter(add_box("Rock", (0, 0, 50), hide_render=True), as_instance)
    add_camera()
    report = assert_as_rendered(scene)
    assert [one.instancer for one in report.sightings] == [field] * 5 and len(report.visible) == 4
    assert len({one.name for one in report.sightings}) == 5


@pytest.mark.parametrize("shows", [True, False])
def test_vertex_and_particle_instances(scene, shows):
    carrier = add_square("Carrier", -3, -1, 0, instance_type="VERTS", show_instancer_for_render=shows)
    add_box("Stud", (0, 0, 0), (0.4,) * 3, parent=carrier)
    emitter = add_square("Emitter", 1, 3, 0, show_instancer_for_render=shows, show_instancer_for_viewport=not shows)
    particles = emitter.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    particles.count, particles.frame_end, particles.physics_type, particles.particle_size = 6, 1, "NO", 0.3
    particles.render_type, particles.instance_object = "OBJECT", add_box("Chip", (0, 0, 60))
    add_camera()
    assert sum(one.instancer == emitter for one in assert_as_rendered(scene).sightings) == 6


def test_flattened_and_broken_transforms(scene):
    add_box("Flat", (-1, 0, 0), (1, 0, 1))
    add_box("Nothing", (1, 0, 0), (0, 0, 0))
    add_box("Mirrored", (2, 0, 0), (1, 1, -1))
    add_camera()
    assert_as_rendered(scene)
    add_box("Broken", (math.nan, 0, 0))
    assert set(by_name(api.visible(scene.camera, test="origin"))) == {"Flat", "Nothing", "Mirrored"}
    assert {one.name for one in api.visible(scene.camera).visible} == {"Flat", "Mirrored"}


def test_what_cannot_be_accounted_for_is_named(scene):
    add_box("Furry", (0, 0, 0)).modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings.type = "HAIR"
    bpy.data.particles[0].render_type = "PATH"
    add("Smoke", bpy.data.volumes.new("Smoke"))
    add("Fur", bpy.data.hair_curves.new("Fur"))
    warnings = api.visible(add_camera()).warnings
    assert sorted((warning.code, sorted(warning.objects)) for warning in warnings) == [
        ("not_a_surface", ["Fur", "Furry"]),
        ("not_a_surface", ["Smoke"]),
    ]


def test_a_warning_holds_all_of_its_objects_and_names_five(scene):
    targets = [add_box(f"Box {number}", (0, 0, 0), hide_render=True) for number in range(7)]
    camera = add_camera()
    for result in (api.visible(camera, targets=targets), api.visible_frames(camera, [1, 2], targets=targets)):
        (warning,) = result.warnings
        assert (warning.code, warning.objects) == ("target_not_rendered", tuple(obj.name for obj in targets))
        assert warning.endswith("Box 3, Box 4 and 2 more")


@pytest.mark.parametrize(
    "build",
    [
        lambda: build_town(1200),
        pytest.param(load_truck_town, marks=needs_data),
        pytest.param(load_delft, marks=needs_data),
    ],
)
def test_whole_scenes_agree_with_cycles(build):
    scene = build()
    scene.render.resolution_x, scene.render.resolution_y = 960, 540
    reported, rendered = reported_pixels(api.visible(scene.camera)), rendered_pixels(scene)
    scene.render.resolution_percentage = 200
    found, absent, error = agreement(reported, rendered, rendered_pixels(scene))
    assert len(rendered) > 15 and found >= 0.995 and absent <= 0.005 and error <= 0.03


def test_a_town_645_km_from_the_origin(scene):
    scene = build_town(300)
    for obj in scene.objects:
        obj.location = np.round(obj.location)  # so that float32 holds the far places exactly too
    answers = []
    for _ in range(2):
        answers.append(
            [
                (one.reason, one.pixels)
                for test in ("surface", "origin")
                for one in api.visible(scene.camera, test=test).sightings
            ]
        )
        for obj in scene.objects:
            obj.location = np.add(obj.location, (456_000, 456_000, 0))
    assert answers[0] == answers[1]


def test_frames_follow_camera_markers_and_the_frame_is_restored(scene):
    front, back = add_camera(name="Front"), add_camera((0, -10, 0), (0, -20, 0), name="Back")
    for frame, camera in ((1, front), (4, back)):
        scene.timeline_markers.new("Cut", frame=frame).camera = camera
    runner = add_box("Runner", (0, 0, 0))
    for frame, x in ((1, 0), (2, 0), (3, 50)):
        runner.location.x = x
        runner.keyframe_insert("location", frame=frame)
    add_box("Behind", (0, -20, 0))
    add_box("Never", (0, 0, 99))
    scene.frame_end = 5
    scene.frame_set(2, subframe=0.5)
    timeline = api.visible_frames()
    assert timeline.seen == {"Runner": [1, 2], "Behind": [4, 5]} and timeline.never_seen == ("Never",)
    assert (scene.frame_current, scene.frame_subframe, scene.camera) == (2, 0.5, front)
    assert api.visible_frames(front, [4, 5]).seen == {}


@pytest.mark.parametrize("cone", [None, api.Cone(60, 30)])
def test_a_loose_vertex_outside_the_view_crops_nothing(scene, cone):
    add_mesh("Sign", [(-1, 0, -1), (1, 0, -1), (0, 0, 1), (50, 0, 0)], [(0, 1, 2)])
    [sign] = api.visible(add_camera(), cone=cone).sightings
    assert sign.visible and not sign.cropped


def test_a_loose_vertex_inside_a_cone_is_not_seen(scene):
    add_mesh("Sign", [(0, 5, 0), (20, 5, 0), (21, 5, 0), (20, 5, 1), (-20, 5, 1)], [(1, 2, 3)])
    [sign] = api.visible(add("Guard"), cone=api.Cone(30, 50)).sightings
    assert sign.reason == "out_of_view"
