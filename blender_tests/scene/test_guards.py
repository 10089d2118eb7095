"""Several guards at once, their eyes and their steps, against exact geometry."""

import math

import bpy
import pytest
import shapely

from blender_tests.truth.materials import add_card, glass
from blender_tests.truth.scenes import add, add_box, add_collection, add_floor
from sightline import api
from sightline.cli import main
from sightline.ui.guards import areas
from sightline.ui.sight import results


def add_guard(name, location, heading_deg=0, **values):
    guard = add(name, location=location, rotation_euler=(0, 0, math.radians(heading_deg)))
    add_box(f"{name} body", (0, 0, 0.9), (0.5, 0.5, 1.8), parent=guard)
    for key, value in ({"eye_height": 1.7, "radius": 4, "flat": True} | values).items():
        setattr(guard.sightline_observer, key, value)
    return guard


@pytest.fixture
def level(extension):
    """Two guards, whose quarter circles lie apart but for a corner."""
    guards = [add_guard("North", (0, 0, 0)), add_guard("West", (2, 3, 0), 90, angle=math.radians(10))]
    stored = extension.sightline.guards
    stored.collection = add_collection("Guards", *guards, *(guard.children[0] for guard in guards))
    places = {"Both": (0, 3, 1), "One": (-1, 2, 1), "None": (0, -3, 1)}
    stored.targets = add_collection("Loot", *(add(name, location=place) for name, place in places.items()))
    stored.floor = add_floor(12)
    return stored


def test_an_eye_height_lets_a_guard_see_over_a_low_wall(scene):
    add_box("Wall", (0, 2, 0.6), (20, 0.2, 1.2))
    guard, target = add_guard("Guard", (0, 0, 0)), add("Head", location=(0, 3, 1.5))
    for height, is_seen, area in ((None, True, 4 * math.pi), (0.5, False, 1.9**2)):
        cone = api.Cone(90, 4, eye_height=height)
        assert api.visible(guard, cone=cone, targets=[target]).sightings[0].visible == is_seen
        found = api.view_area(guard, cone=cone)
        assert (found.area, found.eye[2]) == pytest.approx((area, height or 1.7), rel=1e-3)


def test_who_sees_each_target_and_where_nobody_looks(level):
    watch = api.check_guards(level.collection, targets=level.targets, floor=level.floor, cell=0.05)
    assert watch.seen_by == {"Both": ("North", "West"), "One": ("North",), "None": ()} and watch.warnings == ()
    assert list(watch.areas) == ["North", "West"]
    together = shapely.union_all([shapely.Polygon(area.polygon) for area in watch.areas.values()])
    assert watch.unwatched.floor_area - watch.unwatched.area == pytest.approx(together.area, rel=0.02)
    assert not shapely.contains_xy(together.buffer(-0.05), *watch.unwatched.points[:, :2].T).any()


def test_each_guard_sees_through_glass_or_not_as_it_is_set(level):
    add_card("Pane", glass(), (0, 1, 1), (4, 4))
    assert api.check_guards(level.collection, targets=level.targets).seen_by["One"] == ("North",)
    bpy.data.objects["North"].sightline_observer.see_through = False
    watch = api.check_guards(level.collection, targets=level.targets)
    assert watch.seen_by["One"] == () and [each.code for each in watch.warnings] == ["see_through_blocker"]


def test_the_operator_and_the_command_give_the_same(level, tmp_path, capsys):
    bpy.ops.sightline.check_guards()
    assert results.current().watch.seen_by["Both"] == ("North", "West")
    unwatched = results.current().watch.unwatched.area
    bpy.context.window_manager.sightline.guard_row = 1
    assert bpy.context.active_object.name == "One" and not results.current().watch_is_stale
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"), copy=True)
    bpy.data.objects["North"].sightline_observer.radius = 1
    bpy.context.view_layer.update()
    assert results.current().watch_is_stale
    assert (
        main(["guards", str(tmp_path / "level.blend"), "--guards", "Guards", "--targets", "Loot", "--floor", "Floor"])
        == 0
    )
    printed = capsys.readouterr().out
    assert "Both    North, West" in printed and "None    nobody" in printed and f"{unwatched:.2f} of 144" in printed


def test_the_drawn_areas_follow_the_guards(level):
    bpy.data.objects["West"].location.x = 30
    areas.update()
    assert {name: area.eye[0] for name, area in areas.latest().items()} == {"North": 0, "West": 30}


def test_no_guards_are_refused(scene):
    with pytest.raises(api.SightlineError, match="There are no guards"):
        api.check_guards(add_collection("Nobody"))


@pytest.mark.parametrize(("step", "unit", "reached"), [(0.35, 1, 1.2), (0.6, 1, 5), (0.35, 0.5, 1.2), (0.5, 1, 5)])
def test_the_step_height_decides_what_a_walker_gets_over(extension, step, unit, reached):
    extension.unit_settings.scale_length = unit
    add_box("Bench", (0, 2, 0.25), (20, 1, 0.5))
    guard = add_guard("Guard", (0, 0, 0), step_height=step)
    bpy.ops.sightline.walk(observer="Guard", offset=(0, 5))
    assert guard.location.y == pytest.approx(reached, abs=1e-3)


@pytest.mark.parametrize("obstacle", ["glass", "beam"])
def test_a_walker_is_stopped_by_glass_and_by_what_is_before_its_eye(extension, obstacle):
    add_card("Pane", glass() if obstacle == "glass" else None, (0, 2, 1.5), (20, 3 if obstacle == "glass" else 0.6))
    guard = add_guard("Guard", (0, 0, 0))
    bpy.ops.sightline.walk(observer="Guard", offset=(0, 5))
    assert guard.location.y == pytest.approx(1.7, abs=1e-3)
