"""What rays pass, against Cycles' index pass and exact geometry."""

import math

import bpy
import cv2
import numpy as np
import pytest

from blender_tests.generated.scene_parts import node_tree
from blender_tests.truth.materials import Nodes, add_card, fence, glass, image_of, leafy, leaves, material
from blender_tests.truth.render import as_pass_indices, index_image, number_objects, overlap, pass_image
from blender_tests.truth.scenes import add, add_box, add_camera, add_collection, add_floor, add_mesh, primitive
from sightline import api


@pytest.fixture
def camera(scene):
    """Looks at a box, from 7 m before where a card stands."""
    scene.render.resolution_x, scene.render.resolution_y = 320, 180
    add_box("Box", (0, 0, 0), (2.5, 1, 2))
    return add_camera()


def seen(camera, **options):
    return {each.name: each for each in api.visible(camera, see_through=True, **options).sightings}


def codes(result):
    return [(warning.code, warning.objects) for warning in result.warnings]


def assert_as_cycles(camera, least=0.97):
    number_objects()
    masks = api.masks(camera, see_through=True)
    found, rendered = as_pass_indices(masks), pass_image(bpy.context.scene)
    assert masks.warnings == ()
    assert set(np.unique(found)) == set(np.unique(rendered)) and len(np.unique(rendered)) > 2
    for index in np.unique(rendered):
        assert overlap(found == index, rendered == index) >= least, bpy.data.objects[index - 1].name


def mixed(nodes, share):
    return nodes.MixShader(share, nodes.BsdfTransparent(), nodes.BsdfDiffuse())


CLEAR = {
    "alpha": lambda nodes: nodes.principled(alpha=0.49),
    "transmission": lambda nodes: nodes.principled(transmission_weight=1),
    "most transmission": lambda nodes: nodes.principled(transmission_weight=0.6),
    "glass": lambda nodes: nodes.BsdfGlass(),
    "refraction": lambda nodes: nodes.BsdfRefraction(),
    "transparent": lambda nodes: nodes.BsdfTransparent(),
    "tinted": lambda nodes: nodes.BsdfTransparent((0.1, 0.8, 0.1, 1)),
    "mix": lambda nodes: mixed(nodes, 0.2),
    "architectural": lambda nodes: mixed(nodes, nodes.Fresnel(1.5)),
    "layer weight": lambda nodes: mixed(nodes, nodes.LayerWeight(0.3)),
    "shadows alone": lambda nodes: mixed(nodes, nodes.LightPath(out="Is Shadow Ray")),
    "glow": lambda nodes: nodes.AddShader(nodes.Emission(), nodes.BsdfTransparent()),
    "two glasses": lambda nodes: nodes.MixShader(nodes.TexNoise(), nodes.BsdfGlass(), nodes.BsdfTransparent()),
    "rerouted": lambda nodes: nodes.new("NodeReroute", nodes.BsdfGlass()).outputs[0],
    "dirty": lambda nodes: mixed(
        nodes, nodes.Math(nodes.TexImage(image=leaves(), out="Alpha"), 0.3, operation="MULTIPLY")
    ),
}
OPAQUE = {
    "half": lambda nodes: nodes.principled(alpha=0.5),
    "metal": lambda nodes: nodes.principled(transmission_weight=1, metallic=1),
    "black": lambda nodes: nodes.BsdfTransparent((0, 0, 0, 1)),
    "translucent": lambda nodes: nodes.BsdfTranslucent(),
    "no shadows": lambda nodes: mixed(nodes, nodes.LightPath(out="Is Camera Ray")),
    "two paints": lambda nodes: nodes.MixShader(nodes.TexNoise(), nodes.BsdfDiffuse(), nodes.Emission()),
    "noisy color": lambda nodes: nodes.principled(base_color=nodes.TexNoise(), metallic=nodes.TexNoise()),
    "full alpha": lambda nodes: nodes.principled(alpha=nodes.TexImage(image=image_of(np.ones((2, 2, 4))), out="Alpha")),
    "muted": lambda nodes: nodes.BsdfGlass(mute=True),
    "nothing": lambda nodes: None,
}


@pytest.mark.parametrize("shader", CLEAR)
def test_a_clear_pane_hides_nothing_and_is_named_where_it_is_taken_as_opaque(camera, shader):
    alone = seen(camera)["Box"].pixels
    add_card("Pane", material(CLEAR[shader]))
    found = seen(camera)
    assert (found["Box"].pixels, found["Box"].fraction, found["Pane"].visible) == (alone, 1, True)
    assert api.visible(camera, see_through=True).warnings == ()
    assert seen(camera, test="origin")["Box"].visible
    for test in ("surface", "origin"):
        plain = api.visible(camera, test=test)
        assert [each.name for each in plain.visible] == ["Pane"] and codes(plain) == [
            ("see_through_blocker", ("Pane",))
        ]


@pytest.mark.parametrize("shader", OPAQUE)
def test_an_opaque_pane_blocks_without_a_warning(camera, shader):
    add_card("Pane", material(OPAQUE[shader]))
    for see_through in (True, False):
        report = api.visible(camera, see_through=see_through)
        assert [each.name for each in report.visible] == ["Pane"] and report.warnings == ()


def test_the_mask_behind_a_pane_is_that_of_cycles(camera):
    add_card("Pane", material(CLEAR["transparent"]))
    add_box("Post", (0.5, -1.5, 0), (0.3, 0.3, 4))
    assert_as_cycles(camera, least=0.99)


def alpha(nodes, place=None, **options):
    return nodes.TexImage(place, image=leaves(), out="Alpha", **options)


def moved(nodes, kind="POINT"):
    return nodes.Mapping(
        nodes.TexCoord(out="UV"),
        named={"Rotation": (0, 0, 0.5), "Scale": (2.2, -1.3, 1)}
        | ({} if kind == "VECTOR" else {"Location": (0.2, 0.6, 0)}),
        vector_type=kind,
    )


def through_groups(nodes):
    def group(build):
        tree = bpy.data.node_groups.new("Group", "ShaderNodeTree")
        for name, side in (("In", "INPUT"), ("Offset", "INPUT"), ("Out", "OUTPUT")):
            tree.interface.new_socket(name, in_out=side, socket_type="NodeSocketFloat")
        inner = Nodes(tree)
        inner.new("NodeGroupOutput", build(inner, *inner.new("NodeGroupInput").outputs[:2]))
        return tree

    less = group(lambda inner, value, offset: inner.Math(value, offset, operation="SUBTRACT"))
    twice = group(
        lambda inner, value, offset: inner.Group(inner.Group(value, offset, node_tree=less), 0.1, node_tree=less)
    )
    return nodes.Group(alpha(nodes), 0.3, node_tree=twice)


def ramped(nodes):
    result = nodes.ValToRGB(alpha(nodes))
    result.node.color_ramp.elements[0].position = 0.7
    return result


def mirrored_by_math(nodes):
    u, v, _ = nodes.SeparateXYZ(moved(nodes)).node.outputs
    return alpha(
        nodes, nodes.CombineXYZ(nodes.Math(u, 1, operation="PINGPONG"), nodes.Math(v, 0.9, 0.2, operation="WRAP"))
    )


def color(nodes):
    return nodes.TexImage(image=leaves())


ALPHAS = {
    "plain": alpha,
    "closest": lambda nodes: alpha(nodes, interpolation="Closest"),
    "cubic": lambda nodes: alpha(nodes, moved(nodes), interpolation="Cubic"),
    **{kind: lambda nodes, kind=kind: alpha(nodes, moved(nodes, kind)) for kind in ("POINT", "TEXTURE", "VECTOR")},
    **{
        kind: lambda nodes, kind=kind: alpha(nodes, moved(nodes), extension=kind)
        for kind in ("EXTEND", "CLIP", "MIRROR")
    },
    "second map": lambda nodes: alpha(nodes, nodes.UVMap(uv_map="Second")),
    "groups": through_groups,
    "ramp": ramped,
    "wrapped": mirrored_by_math,
    "muted": lambda nodes: nodes.Math(alpha(nodes), 0, operation="MULTIPLY", mute=True),
    "range": lambda nodes: nodes.MapRange(alpha(nodes), 0.6, 1, 1, 0),
    "color": color,
    "inverted": lambda nodes: nodes.Invert(1, color(nodes)),
    "green": lambda nodes: nodes.SeparateColor(color(nodes), out="Green"),
    "multiplied": lambda nodes: nodes.Mix(1, alpha(nodes), (0.7, 0.7, 0.7, 1), data_type="RGBA", blend_type="MULTIPLY"),
    "painted": lambda nodes: nodes.Mix(nodes.VertexColor(layer_name="Paint", out="Alpha"), 0, alpha(nodes)),
}


@pytest.mark.parametrize("source", ALPHAS)
def test_the_holes_of_an_alpha_map_are_those_of_cycles(camera, source):
    card = add_card(
        "Card", material(lambda nodes: nodes.clipped(ALPHAS[source](nodes))), rotation_euler=(0.3, 0.2, 0.7)
    )
    card.data.uv_layers.new(name="Second").data.foreach_set("uv", [0.2, 0, 0.2, 0.7, 1.4, 0.9, 1, 0])
    card.data.uv_layers.active_index = 1
    card.data.color_attributes.new("Paint", "BYTE_COLOR", "POINT").data.foreach_set("color", [1] * 11 + [0] + [1] * 4)
    assert_as_cycles(camera)


@pytest.mark.parametrize(
    "lens",
    [
        {"type": "ORTHO"},
        {"clip_start": 7},
        {"type": "PANO", "panorama_type": "FISHEYE_EQUIDISTANT", "fisheye_fov": 0.8},
    ],
)
def test_leaves_behind_leaves_through_any_lens(camera, lens):
    card = add_card("Card", leafy(), rotation_euler=(0, 0, 0.5))
    card.modifiers.new("Array", "ARRAY").use_constant_offset = True
    card.modifiers[0].use_relative_offset, card.modifiers[0].constant_offset_displace = False, (0.3, 0.4, 0)
    for key, value in lens.items():
        setattr(camera.data, key, value)
    assert_as_cycles(camera)


@pytest.mark.parametrize("clip", [False, True])
def test_what_the_gltf_importer_makes(camera, tmp_path, clip):
    image = image_of(np.repeat(np.repeat(np.random.default_rng(0).random((6, 6, 4)).round(), 40, 0), 40, 1))

    def shader(nodes):
        passes = nodes.TexImage(moved(nodes), image=image, out="Alpha")
        return nodes.principled(alpha=nodes.Math(passes, operation="ROUND") if clip else passes)

    cards = [add_card("Card", material(shader)), add_card("Pane", material(CLEAR["transmission"]), (0, -5, 0))]
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "cards.glb"))
    bpy.data.batch_remove([*cards, bpy.data.objects["Box"]])
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "cards.glb"))
    through_pane = seen(camera)["Box"]
    bpy.data.objects.remove(bpy.data.objects["Pane"])
    assert seen(camera)["Box"].pixels == through_pane.pixels and 0.2 < through_pane.fraction < 0.8
    assert_as_cycles(camera)


UNREAD = {
    'its node "Noise Texture"': lambda nodes: nodes.principled(alpha=nodes.TexNoise()),
    "its Object coordinates": lambda nodes: nodes.principled(alpha=alpha(nodes, nodes.TexCoord(out="Object"))),
    'its attribute "Lost"': lambda nodes: mixed(nodes, nodes.VertexColor(layer_name="Lost", out="Alpha")),
    "which is missing": lambda nodes: mixed(nodes, nodes.TexImage(image=missing_image(), out="Alpha")),
}


def missing_image():
    image = bpy.data.images.new("Gone", 4, 4)
    image.source, image.filepath = "FILE", "//gone.png"
    return image


@pytest.mark.parametrize("cause", UNREAD)
def test_a_material_that_cannot_be_read_is_opaque_and_named_until_it_is_set(camera, cause):
    finish = material(UNREAD[cause], "Odd")
    add_card("Pane", finish)
    add_card("Far away", finish, (0, -30, 0))
    report = api.visible(camera, see_through=True)
    assert [each.name for each in report.visible] == ["Pane"] and codes(report) == [("material_not_read", ("Pane",))]
    assert '"Odd"' in report.warnings[0] and cause in report.warnings[0]
    for is_clear in (True, False):
        api.set_see_through(finish, is_clear)
        report = api.visible(camera, see_through=True)
        assert ("Box" in [each.name for each in report.visible], report.warnings) == (is_clear, ())


def test_an_object_overrules_its_material_and_an_instancer_its_copies(camera):
    pane = add_card("Pane", glass())
    api.set_see_through(pane, False)
    assert not seen(camera)["Box"].visible and api.visible(camera).warnings == ()
    api.set_see_through(pane, None)
    assert seen(camera)["Box"].visible
    source = add_collection("Source", add_card("Board", None), linked=False)
    instancer = add("Instancer", instance_type="COLLECTION", instance_collection=source)
    assert not seen(camera)["Box"].visible
    api.set_see_through(instancer, True)
    assert seen(camera)["Box"].visible


@pytest.mark.parametrize("owner", ["Box", None])
def test_only_objects_and_materials_can_be_set(camera, owner):
    with pytest.raises(api.SightlineError, match="must be an object or a material"):
        api.set_see_through(owner, True)


@pytest.mark.parametrize("shared", ["mesh", "content"])
def test_shapes_that_share_a_mesh_but_not_its_materials_stay_apart(camera, shared):
    pane = add_card("Pane", glass(), (-1, -3, 0), (2, 3))
    board = add("Board", pane.data if shared == "mesh" else pane.data.copy(), (1, -3, 0))
    board.material_slots[0].link = "OBJECT"
    board.material_slots[0].material = material(OPAQUE["half"])
    box = seen(camera)["Box"]
    assert (box.fraction, box.blocker, box.box[2]) == (0.5, board, 160)


def test_a_frame_blocks_and_its_glass_does_not(camera):
    window = add(
        "Window", primitive("grid", x_segments=2, y_segments=1, size=2), (0, -3, 0), rotation_euler=(math.pi / 2, 0, 0)
    )
    for finish in (None, glass()):
        window.data.materials.append(finish)
    window.data.polygons[0].material_index = 1
    found = seen(camera)
    assert (found["Box"].fraction, found["Box"].box[2], found["Window"].box[0]) == (0.5, 160, 160)


def test_changes_to_nodes_pixels_keys_and_the_override_are_noticed(camera, scene):
    image = image_of(np.ones((2, 2, 4)))
    finish = material(
        lambda nodes: mixed(nodes, nodes.Math(nodes.TexImage(image=image, out="Alpha"), 1, operation="MULTIPLY"))
    )
    add_card("Pane", finish)
    factor = finish.node_tree.nodes["Math"].inputs[1]
    states = [seen(camera)["Box"].visible]

    def look():
        states.append(seen(camera)["Box"].visible)

    for value in (0, 1):
        image.pixels = [value] * 16
        look()
    factor.keyframe_insert("default_value", frame=1)
    factor.default_value = 0
    factor.keyframe_insert("default_value", frame=5)
    for frame in (1, 5):
        scene.frame_set(frame)
        look()
    bpy.context.view_layer.material_override = material(OPAQUE["half"])
    look()
    assert states == [False, True, False, False, True, False]


@pytest.mark.parametrize("realize", [False, True])
def test_cards_that_geometry_nodes_make_and_scatter(camera, realize):
    points = add_mesh("Points", [(-1, -3, 0), (1, -2, 0.5)], np.empty((0, 3), dtype=int))
    tree, given, result = node_tree(points)
    nodes = Nodes(tree)
    grid = nodes.new("GeometryNodeMeshGrid", 2, 2)
    mapped = nodes.new(
        "GeometryNodeStoreNamedAttribute",
        grid.outputs[0],
        None,
        "Map",
        grid.outputs[1],
        data_type="FLOAT2",
        domain="CORNER",
    )
    finish = material(lambda nodes: nodes.clipped(alpha(nodes, nodes.UVMap(uv_map="Map"))))
    card = nodes.new("GeometryNodeSetMaterial", mapped.outputs[0], None, finish).outputs[0]
    cards = nodes.new("GeometryNodeInstanceOnPoints", given, None, card, named={"Rotation": (1.3, 0, 0)}).outputs[0]
    tree.links.new(nodes.new("GeometryNodeRealizeInstances", cards).outputs[0] if realize else cards, result)
    assert_as_cycles(camera)


@pytest.mark.parametrize(
    ("kind", "out"),
    [
        ("8 bits", "Alpha"),
        ("16 bits", "Alpha"),
        ("gray", "Color"),
        ("16 bits", "Color"),
        ("16 bits gray", "Color"),
        ("8 bits", "Color"),
    ],
)
def test_an_image_file_and_its_reloading(camera, tmp_path, kind, out):
    def save(seed):
        pixels = np.reshape(leaves(seed).pixels, (32, 48, 4))
        pixels = pixels[..., 0] if "gray" in kind else pixels
        depth = np.uint16 if "16" in kind else np.uint8
        cv2.imwrite(str(tmp_path / "leaf.png"), (pixels * np.iinfo(depth).max).astype(depth))

    save(1)
    image = bpy.data.images.load(str(tmp_path / "leaf.png"))
    add_card("Card", material(lambda nodes: nodes.clipped(nodes.TexImage(image=image, out=out))))
    api.masks(camera, see_through=True)
    save(2)
    image.reload()
    assert_as_cycles(camera)


def test_a_card_that_only_renders_is_read_from_the_render(camera):
    add_card("Card", leafy(), hide_viewport=True)
    assert_as_cycles(camera)


def test_a_clear_target_that_is_asked_for_takes_the_pixels_of_no_other(camera):
    pane = add_card("Pane", glass())
    number_objects()
    masks = api.masks(camera, targets=[pane, bpy.data.objects["Box"]], see_through=True)
    whole_pane = index_image(bpy.context.scene) == pane.pass_index
    box, clear = (each.pixels for each in masks.sightings)
    assert overlap(masks.index > 0, whole_pane) > 0.99 and np.bincount(masks.index.ravel())[1:].tolist() == [
        box,
        clear - box,
    ]


def test_cones_and_single_rays_pass_between_slats(scene):
    add_card("Fence", fence(), (0, 2, 0), (8, 8))
    guard = add("Guard")
    spots = [add(f"Spot {x}", location=(2 * x + 1, 4, 0)) for x in range(-4, 4)]
    cone = api.Cone(170, 20)
    assert [each.visible for each in seen(guard, cone=cone, targets=spots).values()] == [False, True] * 4
    add_card("Wall", None, (0, 4, 0), (4, 4))
    assert seen(guard, cone=cone)["Wall"].fraction == pytest.approx(0.5, abs=0.01)


def test_a_view_area_passes_glass_and_slats(scene):
    add_card("Wall", None, (0, 4, 0), (40, 4))
    pane = add_card("Pane", glass(), (0, 1, 0), (40, 4))
    add_card("Fence", fence(), (0, 2, 0), (4, 4))
    guard, cone = add("Guard"), api.Cone(90, 20)
    area = api.view_area(guard, cone=cone, see_through=True)
    assert (area.area, area.warnings) == (pytest.approx((2**2 + 4**2) / 2), ())
    plain = api.view_area(guard, cone=cone)
    assert plain.area == pytest.approx(1) and codes(plain) == [("see_through_blocker", ("Pane",))]
    assert api.view_area(guard, cone=cone, ignore=[pane]).area == pytest.approx(4)


def test_coverage_passes_them_too_and_goes_out_of_date_with_a_material(scene, tmp_path):
    floor = add_floor(8)
    floor.data.materials.append(glass("Glass floor"))
    camera = add_camera((0, 0, 10), (0, 0.001, 0), lens=15)
    slats = fence()
    add_card("Grating", slats, (0, 0, 5), (4, 4), rotation_euler=(math.pi / 2, 0, 0))
    plain = api.coverage(camera, floor)
    assert plain.covered_area == 0 and ("see_through_blocker", ("Grating",)) in codes(plain)
    found = api.coverage(camera, floor, see_through=True)
    assert (found.area, found.covered_area, found.warnings) == (64, 32, ())
    assert api.export_coverage(found, tmp_path / "map.json") == ()
    api.set_see_through(slats, True)
    assert [each.code for each in api.export_coverage(found, tmp_path / "map.json")] == ["out_of_date"]


def test_new_observers_see_through_and_those_of_older_files_do_not(extension, camera, tmp_path):
    camera.sightline_observer.radius = 5
    path = str(tmp_path / "new.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    camera.sightline_observer.property_unset("see_through")
    bpy.data.libraries.write(str(tmp_path / "old.blend"), {extension})  # which calls no handler
    for name, expected in (("new", True), ("old", False)):
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / f"{name}.blend"))
        assert bpy.context.scene.camera.sightline_observer.see_through == expected
        assert add("Another").sightline_observer.see_through
