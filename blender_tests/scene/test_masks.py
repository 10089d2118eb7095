"""Masks, depth and groups."""

import bpy
import numpy as np
import pytest

from blender_tests.generated.scene_parts import node_tree
from blender_tests.truth.materials import add_card, glass
from blender_tests.truth.render import as_pass_indices, number_objects, pass_image
from blender_tests.truth.scenes import add, add_box, add_camera, add_collection, add_floor, add_mesh, primitive
from blender_tests.truth.town import build_town
from sightline import api
from sightline.core.visibility import occlusion
from sightline.scene.meshes import new_mesh


def test_the_towns_masks_and_depth_are_those_of_cycles():
    scene = build_town(600)
    scene.render.resolution_percentage = 50
    number_objects()
    masks = api.masks(scene.camera)
    agrees = as_pass_indices(masks) == pass_image(scene)
    assert agrees.mean() >= 0.999
    depth = pass_image(scene, depth=True)
    shows = agrees & (masks.index > 0)
    assert np.percentile(np.abs(masks.depth[shows] / depth[shows] - 1), 99.9) < 1e-3
    assert np.isinf(masks.depth[masks.index == 0]).all()
    assert np.bincount(masks.index.ravel(), minlength=601)[1:].tolist() == [each.pixels for each in masks.sightings]


@pytest.mark.parametrize(
    "fault", ["none", "inside out", "open", "dented", "mirrored", "cut by the clip", "orthographic"]
)
def test_many_copies_of_a_solid_keep_their_nearest_surface(scene, fault):
    """Only a convex solid may have its far side left out."""
    ball = primitive("icosphere", subdivisions=2, radius=0.5)
    if fault == "inside out":
        ball.flip_normals()
    if fault == "open":
        faces = [face.vertices for face in ball.polygons if face.normal.y > -0.6]
        ball = new_mesh("Bowl", np.array([vertex.co for vertex in ball.vertices]), np.array(faces))
    if fault == "dented":
        min(ball.vertices, key=lambda vertex: vertex.co.y).co.y = 0.9
    for index in range(18):
        add("Ball", ball, (index % 6 - 2.5, 0, index // 6 - 1), scale=(-1 if fault == "mirrored" else 1, 1, 1))
    camera = add_camera(
        clip_start=9.8 if fault == "cut by the clip" else 0.1, type="ORTHO" if fault == "orthographic" else "PERSP"
    )
    found, rendered = api.masks(camera).depth, pass_image(scene, depth=True)
    assert (
        np.mean(np.abs(np.where(np.isinf(found), 0, found) - rendered) < 0.01) > 0.999 and (rendered > 0).mean() > 0.1
    )


def test_a_region_a_target_that_is_no_obstacle_and_an_obstacle_that_is_no_target(scene):
    wall, ghost, box = add_box("Wall", (0, 2, 0), (9, 1, 9)), add_box("Ghost", (0.5, -2, 0)), add_box("Box", (0, 0, 0))
    camera = add_camera()
    scene.render.use_border, scene.render.border_min_x, scene.render.border_max_y = True, 0.47, 0.53
    number_objects()
    masks = api.masks(camera, targets=[ghost, box], obstacles=[wall, box])
    rendered = pass_image(scene)
    assert (as_pass_indices(masks) == np.where(rendered == wall.pass_index, 0, rendered)).mean() > 0.9995
    assert masks.depth[[200, 200, 200, 0], [340, 305, 600, 0]].tolist() == [7.5, 9.5, 11.5, np.inf]
    assert [each.fraction for each in masks.sightings] == [1, 1]


def test_hits_that_are_not_kept_are_traced_again(scene, monkeypatch):
    monkeypatch.setattr(occlusion, "_MOST_KEPT_HITS", 0)
    add_box("Box", (0, 0, 0))
    add_box("Collider", (0, 0, 0))
    assert [each.fraction for each in api.visible(add_camera()).sightings] == [1, 1]


def test_masks_need_a_camera(scene):
    with pytest.raises(api.SightlineError, match="is not a camera"):
        api.masks(add("Guard"))


def add_car(name, x, parent=True):
    """A body of 2 × 1, over two wheels that stand out in front of it."""
    body = add_mesh(name, [(-1, 0, 0), (1, 0, 0), (1, 0, 1), (-1, 0, 1)], [range(4)], (x, 0, 0))
    wheels = [
        add_card(
            f"{name} wheel", None, (side + (0 if parent else x), -0.2, 0), (0.5, 0.5), parent=body if parent else None
        )
        for side in (-0.5, 0.5)
    ]
    return [body, *wheels]


@pytest.fixture
def camera(scene):
    """64 pixels to a meter."""
    return add_camera(type="ORTHO", ortho_scale=10)


CAR_PIXELS = (2 + 2 * 0.5 * 0.25) * 64**2


def groups(camera, **options):
    return {each.name: each for each in api.visible(camera, group=True, **options).sightings}


def test_a_family_has_one_box_mask_and_fraction_and_does_not_block_itself(camera):
    add_car("Car", 0)
    post = add("Post", location=(0, -3, 0))
    add_card("Sign", None, (-1, 0, 0), (2, 4), parent=post)
    found = groups(camera)
    car = found["Car"]
    assert list(found) == ["Car", "Post"]
    assert (car.pixels, car.fraction, car.box, car.blocker) == (CAR_PIXELS / 2, 0.5, (320, 116, 384, 196), post)
    assert (found["Post"].object, found["Post"].distance) == (post, 7)
    assert np.bincount(api.masks(camera, group=True).index.ravel())[1] == CAR_PIXELS / 2
    whole = groups(camera, ignore=[post])
    assert list(whole) == ["Car"] and (whole["Car"].fraction, whole["Car"].blocker) == (1, None)


def test_a_groups_origin_is_not_blocked_by_its_parts(camera):
    guard = add("Guard")
    add_box("Body", (0, 0, 0), parent=guard)
    assert [(name, each.visible) for name, each in groups(camera, test="origin").items()] == [("Guard", True)]


def test_a_family_of_empties_is_a_point_and_one_that_does_not_render_is_named(camera):
    spot, ghost = add("Spot"), add("Ghost")
    report = api.visible(camera, targets=[spot, add("Child", parent=spot), ghost], group=True)
    assert [each.name for each in report.visible] == ["Spot", "Ghost"]
    add_box("Body", (0, 0, 0), parent=ghost, hide_render=True)
    report = api.visible(camera, targets=[spot, ghost], group=True)
    assert [each.name for each in report.sightings] == ["Spot"] and report.warnings[0].objects == ("Ghost",)


def test_chosen_targets_bring_their_children_and_not_their_parents(camera):
    world = add("World")
    first, second = add_car("First", -3), add_car("Second", 3)
    first[0].parent = second[0].parent = world
    helper = add("Helper", parent=first[0])
    report = api.visible(camera, targets=[first[0], helper, *second], group=True)
    assert [(each.name, each.pixels) for each in report.sightings] == [("First", CAR_PIXELS), ("Second", CAR_PIXELS)]
    assert report.warnings == () and list(groups(camera)) == ["World"]


@pytest.mark.parametrize("chosen", ["all", "instancers", "sources"])
def test_each_instance_of_a_collection_is_one_target(camera, chosen):
    source = add_collection("Car", *add_car("Body", 0, parent=False), linked=False)
    cars = [
        add(f"Car {x}", location=(x, 0, 0), instance_type="COLLECTION", instance_collection=source) for x in (-3, 3)
    ]
    found = groups(camera, targets={"all": None, "instancers": cars, "sources": source}[chosen])
    assert {name: (each.object, each.pixels) for name, each in found.items()} == {
        car.name: (car, CAR_PIXELS) for car in cars
    }


def test_the_cars_in_an_instanced_street_stay_apart(camera):
    model = add_collection("Model", *add_car("Body", 0, parent=False), linked=False)
    parked = [add("Parked", location=(x, 0, 0), instance_type="COLLECTION", instance_collection=model) for x in (-3, 0)]
    family = add_car("Van", 3)
    street = add_collection("Street", *parked, *family, add_box("Bin", (0, 0, -2)), linked=False)
    add("Street", instance_type="COLLECTION", instance_collection=street)
    assert [each.pixels for each in groups(camera, targets=[*model.objects, family[0]]).values()] == [CAR_PIXELS] * 3


@pytest.mark.parametrize("how", ["nodes", "particles", "vertices"])
def test_each_scattered_copy_is_one_target(camera, how):
    points = add_mesh("Points", [(-3, 0, 0), (0, 0, 0), (3, 0, 0)], np.empty((0, 3), dtype=int))
    parts = add_car("Body", 0, parent=False)
    if how == "vertices":
        source = add_collection("Car", *parts, linked=False)
        add("Copy", instance_type="COLLECTION", instance_collection=source, parent=points)
        points.instance_type = "VERTS"
    elif how == "nodes":
        tree, given, result = node_tree(points)
        info, scatter = (tree.nodes.new(f"GeometryNode{kind}") for kind in ("CollectionInfo", "InstanceOnPoints"))
        info.inputs["Collection"].default_value = add_collection("Car", *parts, linked=False)
        for start, end in (
            (given, scatter.inputs["Points"]),
            (info.outputs[0], scatter.inputs["Instance"]),
            (scatter.outputs[0], result),
        ):
            tree.links.new(start, end)
    else:
        system = points.modifiers.new("Cars", "PARTICLE_SYSTEM").particle_system.settings
        system.count, system.frame_end, system.emit_from, system.use_emit_random = 3, 1, "VERT", False
        system.physics_type, system.render_type, system.particle_size, system.use_rotations = (
            "NO",
            "COLLECTION",
            1,
            True,
        )
        system.instance_collection, system.use_whole_collection = add_collection("Car", *parts, linked=False), True
        system.rotation_mode = "NONE"
    found = groups(camera)
    assert len(found) == 3 and {each.instancer for each in found.values()} == {points}
    assert sum(each.pixels for each in found.values()) == sum(each.pixels for each in api.visible(camera).sightings)


def test_a_groups_glass_is_no_part_of_its_mask(camera):
    body, *_ = add_car("Car", 0)
    add_card("Windshield", glass(), (0, 0, 1.5), (1, 1), parent=body)
    assert groups(camera, see_through=True)["Car"].pixels == CAR_PIXELS


def test_the_first_picks_on_a_large_mesh_are_as_exact_as_later_ones(scene):
    ground = add("Terrain", primitive("grid", x_segments=170, y_segments=170, size=10))
    places = np.array([vertex.co for vertex in ground.data.vertices])
    places[:, 2] = np.sin(places[:, 0]) * np.cos(places[:, 1] * 2)
    ground.data.vertices.foreach_set("co", places.ravel())
    camera = add_camera((-9, -9, 3), lens=25)
    add_floor(1, location=(0, 0, -50))
    pixels = np.random.default_rng(0).uniform((200, 190), (440, 360), (400, 2))
    graph = bpy.context.evaluated_depsgraph_get()
    for pixel in pixels:
        hit = api.pick(camera, pixel, surfaces=True)
        direction = np.subtract(hit.location, camera.location)
        assert hit.object == ground
        assert hit.location == pytest.approx(scene.ray_cast(graph, camera.location, direction)[1][:], abs=1e-3)
