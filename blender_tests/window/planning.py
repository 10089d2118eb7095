"""A site's cameras, from nothing to the client's report."""

import bpy
import numpy as np

from blender_tests.truth.data import add_delft
from blender_tests.truth.plans import build_two_storeys
from blender_tests.truth.scenes import add_collection

from .hands import installed, near

FOCAL_LENGTH_BUTTON = (966, 383)  # in Add Camera's redo popup


def stored():
    return bpy.context.scene.sightline.coverage


def cameras():
    return [obj for obj in bpy.data.objects if obj.type == "CAMERA"]


def shown_map():
    return installed("scene.sight.heat_map").read_heat_map()


def start(hands):
    hands.checkpoint()
    hands.keep_section("SIGHTLINE_PT_coverage")
    yield from hands.open_sidebar()


def click_twice(hands, operator, first, second):
    yield from hands.move((700, 500))
    yield from hands.search(operator)
    for point in (first, second):
        yield from hands.click(hands.spot(point))
    yield from hands.settle(6)


def suggest(hands, shot):
    yield from hands.move((700, 500))
    yield from hands.search("Suggest Cameras")
    yield from hands.shot(f"{shot}_dialog")
    yield from hands.press("RET")
    yield from hands.until(lambda: stored().heat_map and not installed("ui.interaction").running(), seconds=200)


def export_report(hands, name):
    path = hands.shots / f"{name}.html"
    path.unlink(missing_ok=True)
    yield from hands.move((700, 500))
    yield from hands.browse("Export Coverage")
    yield from hands.choose_file(path, f"{name}_export")
    yield from hands.until(path.exists, seconds=100)
    return path.read_text(encoding="utf-8")


def steps(hands):
    hands.empty_scene()
    stored().floors = build_two_storeys()
    yield from start(hands)

    yield from hands.look((11.5, -5, 2.4), (13, 6, 1))
    yield from click_twice(hands, "Add Zone", (10.5, 0.3, 0), (12.5, 1.5, 0))
    zone = bpy.context.active_object
    near(zone.location[:2], (11.5, 0.9), 0.1)
    zone.name = "Entrance"
    hands.checkpoint()
    yield from hands.look((10, 0.5, 1.7), (17, 7, 1))
    yield from click_twice(hands, "Add Camera", (17.9, 7, 2.6), (14, 5, 0))
    (first,) = cameras()
    near(first.location, (17.78, 7, 2.6), 0.05)
    yield from hands.move((700, 500))
    yield from hands.press("F9")
    yield from hands.move(np.add(FOCAL_LENGTH_BUTTON, 3))
    yield from hands.click(FOCAL_LENGTH_BUTTON)
    yield from hands.shot("planning_datasheet")
    (first,) = cameras()
    near((*first.location, first.data.lens), (17.78, 7, 2.6, 2.8), 0.05)
    yield from hands.move((100, 800))
    yield from hands.press("ESC")
    yield from hands.undo()
    assert not cameras()
    yield from hands.look((12, -14, 20), (13, 6, 3))
    yield from click_twice(hands, "Add Camera", (16, 14, 5.9), (14, 7, 3.2))
    (first,) = cameras()
    yield from hands.until(installed("ui.coverage.following").reach)
    hung = installed("ui.coverage.following").reach().installation
    near((hung.mount_height, hung.pan_deg, hung.tilt_deg), (2.7, 196.2, 20.6), 0.7)
    yield from hands.shot("planning_camera")

    with hands.in_view():
        bpy.ops.sightline.add_camera(location=(11.5, 5.5, 2.8), target=(11.5, 0.9, 0), focal_mm=6, camera_name="Door")
    bpy.context.view_layer.objects.active = first
    stored().required_density = 125
    yield from suggest(hands, "planning")
    found = shown_map()
    assert found.share_at_density > 0.94 and len(found.storeys) == 2 and found.zones[0].passes
    yield from hands.shot("planning_suggested")
    report = yield from export_report(hands, "building")
    assert report.count("<img") == len(cameras()) and "Storey 2" in report and "Entrance" in report

    stored().storey = 1
    yield from hands.shot("planning_storey")
    stored().storey, stored().live = 2, True
    installed("scene.objects").select_only([first])
    yield from hands.move((700, 500))
    yield from hands.press("G")
    yield from hands.press("Y")
    yield from hands.move((700, 380))
    yield from hands.until(lambda: not np.array_equal(shown_map().count, found.count))
    yield from hands.shot("planning_drag")
    yield from hands.press("ESC")
    yield from hands.until(lambda: np.array_equal(shown_map().count, found.count))


def district(hands):
    hands.empty_scene()
    middle = add_delft()
    streets = [obj for obj in bpy.data.objects if obj.name.startswith(("Road", "Bridge"))]
    stored().floors = add_collection("Streets", *streets)
    yield from start(hands)
    yield from hands.look(middle + np.array([0, -110, 190]), middle)
    with hands.in_view():
        bpy.ops.sightline.add_camera(location=(0, 0, 4), target=(0, 9, 0), resolution=(3840, 2160), fov=1.5)
    model = bpy.context.active_object
    stored().cameras = add_collection("Planned")
    yield from suggest(hands, "district")
    bpy.data.objects.remove(model)
    assert shown_map().share_at_density > 0.5 and len(stored().cameras.objects) == len(cameras())
    yield from hands.shot("district_suggested")
    report = yield from export_report(hands, "district")
    assert report.count("<img") == len(cameras())
