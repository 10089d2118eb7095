import bpy
import numpy as np
import pytest
from mathutils import Vector

from blender_tests.truth.scenes import add, add_box, add_camera, add_collection, add_floor, blender_pixels
from sightline import api
from sightline.scene.placing import RestOn, RigidGroup, linked_copies

CAMERAS = {
    "plain": {},
    "shifted": {"shift_x": 0.15, "shift_y": -0.1},
    "vertical fit": {"sensor_fit": "VERTICAL", "shift_x": 0.1},
    "horizontal fit": {"sensor_fit": "HORIZONTAL", "shift_y": 0.1},
    "orthographic": {"type": "ORTHO", "ortho_scale": 9, "shift_x": 0.1},
}
UP = np.array([0.0, 0, 1])


@pytest.mark.parametrize("lens", CAMERAS)
@pytest.mark.parametrize(
    ("size", "aspect"), [((640, 360), (1, 1)), ((360, 640), (1, 1)), ((500, 400), (1, 2)), ((400, 500), (2, 1))]
)
def test_picks_agree_with_blenders_projection(scene, lens, size, aspect):
    scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = *size, 50
    scene.render.pixel_aspect_x, scene.render.pixel_aspect_y = aspect
    camera = add_camera((3, -8, 6), **CAMERAS[lens])
    camera.scale, camera.parent = (1, 2, 3), add("Crane", location=(0.3, 0, 1), rotation_euler=(0, 0.1, 0.2))
    ground = add("Ground", location=(0, 1, 0.4), rotation_euler=(0.3, -0.2, 1), scale=(2, 0.5, -1))
    bpy.context.view_layer.update()
    for local in [(0, 0, 0), (0.7, -2, 0), (-0.5, 3, 0)]:
        point = ground.matrix_world @ Vector(local)
        pixel = blender_pixels(camera, point)[0]
        hit = api.pick(camera, pixel, ground=ground)
        assert np.linalg.norm(np.subtract(hit.location, point)) < 1e-6 and hit.object == ground
        assert api.project(camera, point) == pytest.approx(pixel, abs=5e-5)


def test_the_sky_gives_no_hit_and_what_is_behind_no_pixel(scene):
    camera = add_camera((0, -10, 2), (0, 0, 2))
    assert api.pick(camera, (320, 100)) is None and api.pick(camera, (320, 180)) is None
    assert api.project(camera, (0, -20, 0)) is None
    hit = api.pick(camera, (320, 300))
    assert hit.normal == (0, 0, 1) and hit.object is None
    assert hit.distance == pytest.approx(np.linalg.norm(np.subtract(hit.location, (0, -10, 2))))


def test_an_orthographic_camera_10_m_up_hits_the_ground(scene):
    assert api.pick(add_camera((1, 2, 10), (1, 2, 0), type="ORTHO"), (320, 180)).location == pytest.approx((1, 2, 0))


def test_accuracy_10_km_from_the_origin(scene):
    near, far = add_camera((0, -8, 6)), add_camera((0, -8, 6))
    far.location += Vector((10_000, 10_000, 0))
    add_box("Near", (0, 0, 0), (4, 4, 1))
    add_box("Far", (10_000, 10_000, 0), (4, 4, 1))
    for surfaces in (False, True):
        here, there = (api.pick(camera, (350, 170), surfaces=surfaces).location for camera in (near, far))
        assert np.subtract(there, here) == pytest.approx((10_000, 10_000, 0), abs=1e-6)


def test_surfaces_a_tile_on_a_slab_an_instance_and_the_plane_behind(scene):
    camera = add_camera((0, -30, 40))
    add_box("Slab", (0, 0, 0.5), (8, 8, 1))
    tile = add_box("Tile", (0, 0, 1.001), (1, 1, 0.002))
    crate = add_box("Crate", (0, 0, 0), (2, 2, -2))
    placer = add(
        "Placer",
        location=(9, 0, 1),
        instance_type="COLLECTION",
        instance_collection=add_collection("Kit", crate, linked=False),
    )
    api.add_marker((0, 0, 1.002), size=80)

    def under(point):
        hit = api.pick(camera, blender_pixels(camera, point)[0], surfaces=True)
        assert hit.location == pytest.approx(point, abs=1e-4) and hit.normal == pytest.approx((0, 0, 1))
        return hit.object, hit.instancer

    assert [under(point) for point in [(0, 0.2, 1.002), (9, 0, 2), (-9, 0, 0)]] == [
        (tile, None),
        (crate, placer),
        (None, None),
    ]


def test_a_ray_through_a_shared_vertex_does_not_leak(scene):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=12, y_subdivisions=12, size=6, location=(0, 0, 1))
    grid, camera = bpy.context.object, add_camera((0, 0, 12))
    inner = [np.add(vertex.co, (0, 0, 1)) for vertex in grid.data.vertices if max(map(abs, vertex.co)) < 2.9]
    assert all(api.pick(camera, api.project(camera, point), surfaces=True).object == grid for point in inner)


def test_the_scenes_ground_is_used_until_its_object_is_deleted(scene):
    camera, ramp = add_camera((0, 0, 10)), add_floor(4, location=(0, 0, 3))
    scene.sightline.ground.source, scene.sightline.ground.object = "OBJECT", ramp
    assert api.pick(camera, (320, 180)).location[2] == pytest.approx(3)
    scene.collection.objects.unlink(ramp)
    assert api.pick(camera, (320, 180)).location[2] == pytest.approx(0)


def corners_of(obj):
    bpy.context.view_layer.update()
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([evaluated.matrix_world @ vertex.co for vertex in evaluated.data.vertices])


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION", "AXIS_ANGLE"])
def test_a_mirrored_child_is_stood_on_a_slope_and_keeps_its_scale_and_parent(scene, mode):
    parent = add("Parent", location=(1, 2, 3), rotation_euler=(0.2, 0, 0.7), scale=(2, 2, 2))
    box = add_box("Box", (1, 0, 0), (1, 1, -1), parent=parent, rotation_mode=mode)
    before, normal, spot = corners_of(box), np.array([0.6, 0, 0.8]), np.array([5.0, 5, 1])
    group = RigidGroup([box], RestOn.LOWEST)
    group.stand_at(spot, normal, align=True)
    assert sorted((corners_of(box) - spot) @ normal) == pytest.approx([0] * 4 + [2] * 4, abs=1e-4)
    assert box.scale[:] == (1, 1, -1) and box.parent == parent
    group.restore()
    assert (corners_of(box) == before).all()


def test_a_group_keeps_its_arrangement_and_rests_on_its_lowest_evaluated_point(scene):
    low, high = add_box("Low", (0, 0, 5)), add_box("High", (2, 0, 7))
    child = add_box("Child", (0, 1, 0), parent=high)
    array = low.modifiers.new("Array", "ARRAY")
    array.relative_offset_displace = (0, 0, -1)
    RigidGroup([low, high, child], RestOn.LOWEST).stand_at(np.array([10.0, 10, 0]), UP, align=False)
    assert corners_of(low)[:, 2].min() == pytest.approx(0, abs=1e-6)
    assert (low.location[:], high.location[:], child.location[:]) == ((9, 10, 1.5), (11, 10, 3.5), (0, 1, 0))
    RigidGroup([low], RestOn.ORIGIN).stand_at(np.zeros(3), UP, align=False)
    assert low.location[:] == (0, 0, 0)


def test_linked_copies_share_data_and_bring_their_children(scene):
    box = add_box("Box", (0, 0, 0))
    add_box("Lid", (0, 0, 1), parent=box)
    copy, lid = linked_copies([box])
    assert copy.data == box.data and lid.parent == copy and len(scene.objects) == 4


def test_a_copied_child_stays_in_place_and_the_copies_are_not_selected(scene):
    box = add_box("Box", (3, 0, 0))
    lid = add_box("Lid", (3, 0, 1), parent=box, matrix_parent_inverse=box.matrix_basis.inverted())
    box.select_set(True)
    _, copied_lid = linked_copies([box])
    assert (corners_of(copied_lid) == corners_of(lid)).all()
    assert bpy.context.selected_objects == [box]


def test_an_aligned_group_turns_as_one(scene):
    left, right = add_box("Left", (-1, 0, 0)), add_box("Right", (1, 0, 0))
    RigidGroup([left, right], RestOn.ORIGIN).stand_at(np.zeros(3), np.array([0.6, 0, 0.8]), align=True)
    assert right.location[:] == pytest.approx((0.8, 0, -0.6), abs=1e-6)


def test_a_surface_that_the_camera_clips_is_not_picked(scene):
    camera = add_camera((0, 0, 10), (0, 0, 0), clip_start=3)
    add_box("Clipped", (0, 0, 9))
    shown = add_box("Shown", (0, 0, 1))
    assert api.pick(camera, (320, 180), surfaces=True).object == shown
