"""The whole workflow on a rendered photo, whose true camera is known."""

import math
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

from .. import api
from ..core.camera.model import Camera
from ..core.jobs.errors import SightlineError
from ..core.numerics.arrays import Point
from ..scene.cameras import read_camera
from ..scene.objects import current_scene
from .blends import save_blend, start_empty
from .console import numbers, print_report, table, warn
from .demo_set import LENGTH, PARCEL_HEIGHT, WIDTH, Solid, add_lights, add_parcel, add_solid, build_room, render_to

_CORNERS = np.array([(0, 0, 0), (LENGTH, 0, 0), (LENGTH, WIDTH, 0), (0, WIDTH, 0)])
_PARCEL_EDGE = np.array([(2.15, 0.25, 0), (2.15, 0.25, PARCEL_HEIGHT)])
_SERVE = np.array([0.45, 1.15, 0])
_CLICK_ERROR_PX = 0.7  # a standard deviation
_FRAMES = 96
_RENDERED_FRAME = 5
_BALL_DIAMETER = 0.07


def run_demo(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SightlineError(f'Cannot make the folder "{folder}": {error.strerror}') from None
    print("Rendering a photo of a table-tennis table...", flush=True)
    start_empty()
    true_camera = read_camera(build_room())
    render_to(folder / "photo.png")

    start_empty()
    clicks = true_camera.project(_CORNERS) + np.random.default_rng(1).normal(0, _CLICK_ERROR_PX, (4, 2))
    solution = api.solve_camera(folder / "photo.png", clicks, (LENGTH, WIDTH))
    camera = solution.camera
    serve = api.pick(camera, true_camera.project(_SERVE))
    assert serve is not None
    _print_errors(solution, serve, true_camera)

    api.rectify(camera, folder / "top-view.png", margin=0.1)
    _furnish(camera, serve)
    _add_bouncing_ball()
    print()
    print_report(api.visible(camera))
    print("\nRendering the ball over the photo...", flush=True)
    render_to(folder / "demo.png")
    _pack_backdrop(camera)
    save_blend(str(folder / "demo.blend"))
    print(f"Saved photo.png, top-view.png, demo.png and demo.blend in {folder}")


def _print_errors(solution: api.Solution, serve: api.Hit, true_camera: Camera) -> None:
    solved = read_camera(solution.camera)
    true_focal = true_camera.lens.focal[0]
    focal_error = solution.focal_px / true_focal - 1
    position_error = math.dist(solved.eye, true_camera.eye)
    direction_error = math.degrees(true_camera.angle_to(true_camera.eye + solved.forward))
    pick_error = math.dist(serve.location, _SERVE)
    foot, top = true_camera.project(_PARCEL_EDGE)
    height = api.measure(solution.camera, foot, top, vertical=True)
    rows = [
        ("Focal length", f"{solution.focal_px:.1f} px, error {focal_error:+.2%} of the true {true_focal:.1f}"),
        ("Camera position", f"error {1000 * position_error:.1f} mm"),
        ("Camera direction", f"error {direction_error:.3f} degrees"),
        ("Picked point", f"{numbers(serve.location, 3)}, error {1000 * pick_error:.1f} mm"),
        ("Parcel's height", f"{height.value:.3f} +/- {height.error_bar:.3f} m, truly {PARCEL_HEIGHT:.3f}"),
    ]
    print(f"\nSolved from four corners clicked about {_CLICK_ERROR_PX} px off:")
    table(rows)
    warn(solution.warnings)


def _furnish(camera: Object, serve: api.Hit) -> None:
    api.add_marker(serve.location, size=44, label="Serve", render_label=True)
    api.add_marker((1.85, 1.3, 0), size=44, shape="flag", color=(1, 0.6, 0.02), label="Aim", render_label=True)
    api.add_marker((2.55, 0.7, 0), size=12, label="Behind the parcel")
    api.add_marker((-3, 3, 0), label="Off screen")
    # A stand-in for the photographed parcel, so that it hides what is behind it.
    parcel = add_parcel()
    parcel.is_shadow_catcher = True
    api.project_photo(camera, [parcel])
    add_lights()
    api.set_up_composite(camera, board_only=True)


def _add_bouncing_ball() -> None:
    ball = add_solid("Ball", Solid.BALL, at=(0, 0, 0), size=(_BALL_DIAMETER,) * 3, color=(0.95, 0.35, 0.03))
    for frame in range(1, _FRAMES + 1):
        ball.location = _ball_at(frame / _FRAMES)
        ball.keyframe_insert("location", frame=frame)
    scene = current_scene()
    scene.frame_end = _FRAMES
    scene.frame_set(_RENDERED_FRAME)


def _ball_at(time: float) -> Point:
    """There and back as `time` runs from 0 to 1, in six parabolic hops."""
    along = 1 - abs(2 * time - 1)
    hop = 6 * time % 1
    x = 0.25 + (LENGTH - 0.5) * along
    y = 0.55 + 0.55 * along
    z = _BALL_DIAMETER / 2 + 1.4 * hop * (1 - hop)
    return x, y, z


def _pack_backdrop(camera: Object) -> None:
    """So that the .blend can be moved without its photo."""
    assert isinstance(camera.data, bpy.types.Camera)
    backdrop = camera.data.background_images[0].image
    assert backdrop is not None
    backdrop.pack()
