"""13 real photos with a distorting lens, against a calibration from all of them together"""

import bpy
import numpy as np

from blender_tests.truth.data import CHESS_CORNERS, CHESS_GRID, CHESS_SIZE, DATA, MISSING, chessboards
from blender_tests.truth.scenes import blender_pixels
from blender_tests.truth.views import opencv_camera, rough
from sightline import api

from .timing import show

ACROSS = (
    [(row * 9, row * 9 + 8) for row in range(6)] + [(column, 45 + column) for column in range(9)] + [(0, 53), (8, 45)]
)


def ground_error_mm(camera, pixels):
    return (
        1000
        * np.linalg.norm(np.abs([api.pick(camera, pixel).location for pixel in pixels]) - CHESS_GRID, axis=1).mean()
    )


def run():
    if not DATA.is_dir():
        return show("skipped", MISSING)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    (focal, photos), rng = chessboards(), np.random.default_rng(0)
    path, pixels = next(iter(photos.items()))
    camera = api.solve_camera(path, pixels[CHESS_CORNERS], CHESS_SIZE).camera
    drawn = np.linalg.norm(
        blender_pixels(camera, CHESS_GRID[CHESS_CORNERS] * (1, -1, 1)) - pixels[CHESS_CORNERS], axis=1
    ).max()
    show(
        f"{path.name}, four exact corners",
        f"drawn within {drawn:.2f} px, ground error {ground_error_mm(camera, pixels):.2f} mm",
    )

    snapped, ground, lengths, held, lengths_held, ours, theirs, gaps = ([] for _ in range(8))
    for path, pixels in photos.items():
        for _ in range(5):
            solution = api.solve_camera(
                path, rough(pixels[CHESS_CORNERS], 1.5, rng), CHESS_SIZE, snap=True, distortion=True
            )
            snapped.append(abs(solution.focal_px / focal - 1))
            held.append(abs(solution.focal_px - focal) < 1.96 * solution.focal_sigma_px)
            ground.append(ground_error_mm(solution.camera, pixels))
            for a, b in ACROSS:
                true = np.linalg.norm(CHESS_GRID[a] - CHESS_GRID[b])
                taken = api.measure(solution.camera, pixels[a], pixels[b])
                lengths.append(1000 * abs(taken.value - true))
                lengths_held.append(abs(taken.value - true) < taken.error_bar)
        solution = api.solve_camera(path, points=zip(pixels, CHESS_GRID), lens="free", distortion=True)
        peer, rms = opencv_camera(CHESS_GRID, pixels, (640, 480), flags=0)
        ours.append(abs(solution.focal_px / focal - 1))
        theirs.append(abs(peer.focal / focal - 1))
        gaps.append(abs(solution.rms_px - rms))
    show(
        "clicks 1.5 px off, snap and distortion",
        f"median focal error {np.median(snapped):.2%}, mean ground error {np.mean(ground):.3f} mm",
    )
    show("  95% bars that hold the focal length", f"{np.mean(held):.0%}")
    show("  95% bars that hold a length", f"{np.mean(lengths_held):.0%}")
    show(
        "  lengths across the board, 125 to 236 mm",
        f"median error {np.median(lengths):.3f} mm, 95th {np.percentile(lengths, 95):.3f} mm",
    )
    show(
        "54 points, free lens and distortion",
        f"median focal error {np.median(ours):.2%}; OpenCV {np.median(theirs):.2%}",
    )
    return show("  largest gap to OpenCV's RMS", f"{max(gaps):.5f} px")
