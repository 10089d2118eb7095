"""The whole workflow on a rendered photo, whose true camera is known."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from .. import api
from ..core.jobs.errors import SightlineError
from ..scene.cameras import read_camera
from ..scene.objects import current_scene
from .blends import save_blend, start_empty
from .console import numbers, print_report, table, warn
from .demo_set import LENGTH, PARCEL, WIDTH, add_lights, add_solid, build_room, render_to

_CORNERS = np.array([(0, 0, 0), (LENGTH, 0, 0), (LENGTH, WIDTH, 0), (0, WIDTH, 0)])
_CLICK_ERROR_PX = 0.7
_SERVE = np.array([0.45, 1.15, 0])
_FRAMES, _STILL, _BALL = 96, 5, 0.07


def run_demo(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SightlineError(f'Cannot make the folder "{folder}": {error.strerror}') from None
    print("Rendering a photo of a table-tennis table...", flush=True)
    start_empty()
    true = read_camera(build_room())
    render_to(folder / "photo.png")

    start_empty()
    clicks = true.project(_CORNERS) + np.random.default_rng(1).normal(0, _CLICK_ERROR_PX, (4, 2))
    solution = api.solve_camera(folder / "photo.png", clicks, (LENGTH, WIDTH))
    camera: Any = solution.camera
    hit = api.pick(camera, true.project(_SERVE))
    assert hit is not None
    height = api.measure(camera, *true.project(np.array([(2.15, 0.25, 0), (2.15, 0.25, PARCEL[1][2])])), vertical=True)
    print(f"\nSolved from four corners clicked about {_CLICK_ERROR_PX} px off:")
    focal_error = solution.focal_px / true.lens.focal[0] - 1
    table(
        [
            (
                "Focal length",
                f"{solution.focal_px:.1f} px, error {focal_error:+.2%} of the true {true.lens.focal[0]:.1f}",
            ),
            ("Camera position", f"error {1000 * math.dist(camera.location, true.eye):.1f} mm"),
            (
                "Camera direction",
                f"error {math.degrees(true.angle_to(true.eye + read_camera(camera).forward)):.3f} degrees",
            ),
            ("Picked point", f"{numbers(hit.location, 3)}, error {1000 * math.dist(hit.location, _SERVE):.1f} mm"),
            ("Parcel's height", f"{height.value:.3f} +/- {height.error_bar:.3f} m, truly {PARCEL[1][2]:.3f}"),
        ]
    )
    warn(solution.warnings)

    api.rectify(camera, folder / "top-view.png", margin=0.1)
    _furnish(camera, hit)
    print()
    print_report(api.visible(camera))
    print("\nRendering the ball over the photo...", flush=True)
    render_to(folder / "demo.png")
    camera.data.background_images[0].image.pack()
    save_blend(str(folder / "demo.blend"))
    print(f"Saved photo.png, top-view.png, demo.png and demo.blend in {folder}")


def _furnish(camera: Any, serve: api.Hit) -> None:
    api.add_marker(serve.location, size=44, label="Serve", render_label=True)
    api.add_marker((1.85, 1.3, 0), size=44, shape="flag", color=(1, 0.6, 0.02), label="Aim", render_label=True)
    api.add_marker((2.55, 0.7, 0), size=12, label="Behind the parcel")
    api.add_marker((-3, 3, 0), label="Off screen")
    # A stand-in for the photographed parcel, so that it hides what is behind it.
    parcel = add_solid("Parcel", "box", *PARCEL, (0.5, 0.33, 0.16))
    parcel.is_shadow_catcher = True
    api.project_photo(camera, [parcel])
    add_lights()
    api.set_up_composite(camera, board_only=True)
    ball, scene = add_solid("Ball", "ball", (0, 0, 0), (_BALL,) * 3, (0.95, 0.35, 0.03)), current_scene()
    for frame in range(1, _FRAMES + 1):
        ball.location = _ball_at(frame / _FRAMES)
        ball.keyframe_insert("location", frame=frame)
    scene.frame_end = _FRAMES
    scene.frame_set(_STILL)


def _ball_at(time: float) -> tuple[float, float, float]:
    """There and back in one loop, with a hop over the net each way."""
    along, hop = 1 - abs(2 * time - 1), 6 * time % 1
    return 0.25 + (LENGTH - 0.5) * along, 0.55 + 0.55 * along, _BALL / 2 + 1.4 * hop * (1 - hop)
