"""Visibility, live mode, the cone's handles, walking and coverage."""

import math

import bpy
import numpy as np

from blender_tests.truth.scenes import add, add_box, add_camera, add_collection, add_floor, primitive

from .hands import installed, near


def yard(hands, is_open=False):
    hands.empty_scene()
    add_floor(24, 16, "Yard", (0, 0, -0.01))
    for name, place, size in (
        ("Shed", (3, 3), (3, 2)),
        ("Wall", (-3, 2), (4, 0.3)),
        ("Store", (-7, -3), (2, 4)),
        ("Kiosk", (6, -3), (1.5, 1.5)),
    ):
        add_box(name, (*place, 1.25), (*size, 2.5))
    pole = primitive("cone", segments=12, radius1=0.12, radius2=0.12, depth=3, cap_ends=True)
    for x in (-1, 0.2, 1.4):
        add("Pole", pole, (x, 0, 1.5))
    places = {"Crate": (0, 4), "Barrel": (-3.8, 4), "Toolbox": (5, 6), "Chest": (8, -6), "Case": (3, -1)}
    targets = add_collection("Valuables", *(add_box(name, (*place, 0.4), (0.8,) * 3) for name, place in places.items()))
    guard = add("Guard", primitive("uvsphere", u_segments=16, v_segments=8, radius=0.3), (0, -4, 1.6))
    guard.sightline_observer.targets, guard.sightline_observer.radius = targets, 11
    guard.sightline_observer.angle, guard.sightline_observer.flat = math.radians(110), True
    bpy.context.scene.sightline.observer = guard
    hands.checkpoint()
    if not is_open:
        yield from hands.open_sidebar()
    yield from hands.look((2.5, -17, 24), (2.5, 0, 0))


def seen():
    answer = installed("ui.sight.results").current().answer
    return answer and {record.name for record in answer.records.records if record.visible}


def guard():
    return bpy.data.objects["Guard"]


def steps(hands):
    yield from yard(hands)
    live, running = installed("ui.sight.live"), installed("ui.interaction").running
    yield from hands.search("Check Visibility")
    yield from hands.until(seen)
    assert seen() == {"Crate", "Case"}, seen()
    bpy.context.window_manager.sightline.row = 1
    assert bpy.context.view_layer.objects.active.select_get()
    yield from hands.shot("sight-checked")

    yield from hands.search("Live Visibility")
    guard().sightline_observer.show_area = True
    bpy.data.objects["Wall"].location.x = -9
    yield from hands.until(lambda: "Barrel" in seen() and not bpy.app.timers.is_registered(live.tick))
    yield 0.5
    assert not bpy.app.timers.is_registered(live.tick), "live mode keeps working while nothing changes"
    bpy.data.objects["Wall"].location.x = -3

    yield from hands.drag(hands.spot((0, 7, 1.6)), hands.spot((0, 5, 1.6)))
    near(guard().sightline_observer.radius, 9, 0.1)
    edges = [(7.65 * math.sin(turn), -4 + 7.65 * math.cos(turn), 1.6) for turn in np.radians([55, 70])]
    yield from hands.drag(*map(hands.spot, edges), ctrl=True)
    near(guard().sightline_observer.angle, math.radians(140), 1e-4)
    yield from hands.until(lambda: not bpy.app.timers.is_registered(live.tick))
    yield from hands.shot("sight-live")

    guard().location = (-3, -1, 1.6)
    yield from hands.search("Walk Observer")
    yield from hands.move(hands.spot((9, 1.5, 0)))
    yield from hands.event("W", "PRESS")
    yield 2.0
    yield from hands.until(lambda: guard().location.y > 1.5)
    yield 0.5
    yield from hands.event("W", "RELEASE")
    near(guard().location, (-3, 1.55, 1.6), 0.02)
    near(guard().rotation_euler.z, -math.pi / 2, 0.02)
    yield from hands.shot("sight-walking")
    yield from hands.press("RIGHTMOUSE")
    near(guard().location, (-3, -1, 1.6), 1e-6)

    bpy.context.scene.frame_end = 5000
    bpy.context.scene.frame_set(7)
    yield from hands.search("Check Frames")
    yield from hands.until(lambda: running() and bpy.context.scene.frame_current != 7)
    yield from hands.shot("sight-progress")
    yield from hands.press("ESC")
    assert not running() and bpy.context.scene.frame_current == 7

    yield from hands.search("Walk Observer")
    assert running() and live.is_on()
    with hands.in_view():
        bpy.ops.wm.read_homefile(use_factory_startup=True)
    yield from hands.settle(10)
    assert not running() and not live.is_on() and not seen()


def coverage(hands):
    yield from yard(hands)
    bpy.data.objects.remove(guard())
    add_camera((-11.5, -7.5, 5), (-3, -1, 0), "Gate", lens=24)
    add_camera((11.5, 7.5, 5), (4, 0, 0), "Roof", lens=24)
    stored = bpy.context.scene.sightline.coverage
    stored.floor, stored.cell = bpy.data.objects["Yard"], 0.1
    yield from hands.search("Map Coverage")
    yield from hands.until(lambda: stored.heat_map)
    yield from hands.shot("coverage")
    installed("api").export_coverage(installed("scene.sight.heat_map").read_heat_map(), hands.shots / "plan.png")
    yield from hands.search("Go to Blind Spot")
    assert hands.space.region_3d.view_location == bpy.context.scene.cursor.location
    assert bpy.context.scene.cursor.location.length > 1
