"""The whole workflow on a rendered photo, whose true camera is known."""

from pathlib import Path

import bpy
from bpy.types import Object

from .. import api
from ..core.jobs.errors import SightlineError
from ..core.numerics.arrays import Point
from ..scene.cameras import read_camera
from ..scene.objects import current_scene
from .blends import save_blend, start_empty
from .console import print_report
from .demo_matches import SERVE, compare, match_four_corners, match_with_no_clicks
from .demo_set import LENGTH, Solid, add_lights, add_parcel, add_solid, build_room, render_to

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
    with_no_clicks = match_with_no_clicks(folder / "photo.png", true_camera)
    start_empty()
    solution, from_corners = match_four_corners(folder / "photo.png", true_camera)
    print()
    compare([with_no_clicks, from_corners], folder / "matches.png")

    camera = solution.camera
    serve = api.pick(camera, true_camera.project(SERVE))
    assert serve is not None
    api.rectify(camera, folder / "top-view.png", margin=0.1)
    _furnish(camera, serve)
    _add_bouncing_ball()
    print()
    print_report(api.visible(camera))
    print("\nRendering the ball over the photo...", flush=True)
    render_to(folder / "demo.png")
    _pack_backdrop(camera)
    save_blend(str(folder / "demo.blend"))
    print(f"Saved photo.png, matches.png, top-view.png, demo.png and demo.blend in {folder}")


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
