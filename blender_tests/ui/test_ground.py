"""The ground operators under the scene's options, and the figures that they show."""

import math

import bpy
import pytest

from blender_tests.truth.scenes import add, add_box, census
from sightline.ui.units import length_text, place_text

ops = bpy.ops.sightline


@pytest.fixture
def options(extension):
    return extension.sightline.ground


@pytest.fixture
def box(extension):
    box = add_box("Box", (0, 0, 5))
    box.select_set(True)
    return box


def use_ramp(options):
    """It rises along Y at 30°."""
    options.source = "OBJECT"
    options.object = add("Ramp", rotation_euler=(math.radians(30), 0, 0))
    return options.object


def test_a_linked_copy_is_sent_in_place_of_the_selection(options, box):
    options.copy = True
    ops.pick_ground(location=(1, 2, 0))
    assert box.location[:] == (0, 0, 5) and bpy.data.objects["Box.001"].location[:] == (1, 2, 0.5)


def test_objects_align_to_the_ground_which_stays_though_it_is_selected(options, box):
    ramp = use_ramp(options)
    ramp.select_set(True)
    options.align = True
    options.rest_on = "ORIGIN"
    ops.pick_ground(location=(1, 0, 0))
    assert box.rotation_euler[:] == pytest.approx(ramp.rotation_euler[:], abs=1e-6)
    assert box.location[:] == (1, 0, 0) and ramp.location[:] == (0, 0, 0)


def test_a_slide_runs_along_the_grounds_own_axes(options, box):
    use_ramp(options)
    ops.slide_on_ground(offset=(1, 2))
    assert box.location[:] == pytest.approx((1, math.sqrt(3), 6))


def test_a_normal_of_no_length_is_refused(options):
    before = census()
    with pytest.raises(RuntimeError, match="The normal has no length"):
        ops.ground_from_face(normal=(0, 0, 0))
    assert census() == before


def test_lengths_show_in_the_scenes_unit_and_scale(scene):
    assert place_text((10_000.1234, -0.0001, 2)) == "X 10000.123 m   Y 0 m   Z 2 m"
    scene.unit_settings.scale_length = 0.1
    scene.unit_settings.length_unit = "CENTIMETERS"
    assert length_text(2.5) == "25 cm"


def world_place(obj):
    bpy.context.view_layer.update()
    return obj.matrix_world.translation[:]


def child_of(obj, target, **options):
    link = obj.constraints.new("CHILD_OF")
    link.target = target
    for name, value in options.items():
        setattr(link, name, value)


def on_a_vertex(obj, target):
    obj.parent, obj.parent_type = target, "VERTEX"


@pytest.mark.parametrize(
    "carry",
    [child_of, lambda obj, target: child_of(obj, target, use_scale_x=False, influence=0.5), on_a_vertex],
    ids=["child of", "child of, in part", "vertex"],
)
def test_an_object_lands_under_the_click_whatever_carries_it(options, box, carry):
    target = add_box("Target", (0, 0, 0))
    carry(box, target)
    world_place(box)
    target.location, target.rotation_euler.z, target.scale = (3, -1, 0), math.pi / 2, (2, 2, 2)
    options.rest_on = "ORIGIN"
    ops.pick_ground(location=(2, 2, 0))
    assert world_place(box) == pytest.approx((2, 2, 0), abs=1e-5)
    ops.slide_on_ground(offset=(1, -3))
    assert world_place(box) == pytest.approx((3, -1, 0), abs=1e-5)


def test_an_object_that_is_selected_with_its_child_of_target_moves_once(options, box):
    target = add_box("Target", (0, 0, 0))
    child_of(box, target)
    target.select_set(True)
    ops.slide_on_ground(offset=(1, 2))
    assert (world_place(target), world_place(box)) == ((1, 2, 0), (1, 2, 5))


@pytest.mark.parametrize("kind", ["COPY_LOCATION", "COPY_TRANSFORMS"])
def test_an_object_that_a_constraint_holds_is_named(options, box, capfd, kind):
    box.constraints.new(kind).target = add("Post")
    ops.pick_ground(location=(2, 2, 0))
    assert 'keeps "Box" from going there' in capfd.readouterr().out
