"""several photos in one solve, beside OpenCV's calibration, and points located from them"""

import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
from PIL import Image

from blender_tests.truth.data import CHESS_GRID, DATA, MISSING, chessboards
from blender_tests.truth.groups import RUG, SIZE, Board, clicked, eyes_of, solve_on, spots, ties_of, views_around
from blender_tests.truth.views import opencv_calibration
from sightline import api
from sightline.core.calibration import remembered

from .matching import empty_file
from .timing import compare, seconds, show


def calibration():
    _, photos = chessboards()
    cameras = []

    def solve_alone():
        empty_file()
        options = {"lens": "free", "distortion": True}
        cameras[:] = [
            api.solve_camera(path, points=zip(at, CHESS_GRID), **options).camera for path, at in photos.items()
        ]

    def opencv():
        return opencv_calibration(CHESS_GRID, photos.values(), (640, 480))

    ours = seconds(lambda: api.solve_together(cameras, same_lens=True), 5, before=solve_alone)
    compare("13 chessboard photos", ours, seconds(opencv, 5), "OpenCV")
    cold = seconds(lambda: api.solve_together(cameras, same_lens=True), 3, before=remembered._latest.clear)
    compare("  the first time in a reopened file", cold, seconds(opencv, 5), "OpenCV")
    found = api.solve_together(cameras, same_lens=True)[0]
    matrix, terms = opencv()
    gaps = (
        f"focal length {abs(found.focal_px / matrix[0, 0] - 1):.4%}",
        f"principal point {np.linalg.norm(found.principal_point - matrix[:2, 2]):.3f} px",
        f"k1 {abs(found.distortion[0] - terms[0]):.5f}",
    )
    show("  from OpenCV's lens", ", ".join(gaps))


def ring(photo, count, tie_count):
    """Photos around one board, with 1 px of noise. Each tie is clicked in three that stand side by side."""
    empty_file()
    rng = np.random.default_rng(0)
    views = views_around(count, rng, spread=min(0.7, 2 * np.pi / count), lens_mm=28)
    cameras = [solve_on(photo, view, None, rng, 1) for view in views]
    ties = []
    for number, point in enumerate(spots(tie_count, rng)):
        showing = (number + np.arange(3)) % count
        ties.append({cameras[index]: clicked(views[index], point, rng, 1) for index in showing})
    return views, cameras, ties


def scaling(photo):
    def timed(*counts):
        taken = []
        for _ in range(3):
            _, cameras, ties = ring(photo, *counts)
            taken.append(seconds(lambda: api.solve_together(cameras, ties=ties, same_lens=True)))  # noqa: B023
        return np.median(taken)

    compare("50 photos with 1,000 ties", timed(50, 1000), timed(5, 100), "5 with 100")
    views, cameras, ties = ring(photo, 50, 1000)
    true = [view.eye for view in views]
    before = np.median(np.linalg.norm(eyes_of(cameras) - true, axis=1))
    tracemalloc.start()
    api.solve_together(cameras, ties=ties, same_lens=True)
    show("  memory", f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()
    after = np.median(np.linalg.norm(eyes_of(cameras) - true, axis=1))
    show("  median error of a camera's place", f"{1000 * after:.0f} mm; alone {1000 * before:.0f} mm")


def bars(photo, name, boards, is_tied):
    points, distances = [], []
    for seed in range(100):
        empty_file()
        rng = np.random.default_rng(1000 + seed)
        views = views_around(len(boards), rng)
        cameras = [solve_on(photo, view, board, rng, 1) for view, board in zip(views, boards)]
        if is_tied:
            api.solve_together(cameras, ties=ties_of(cameras, views, [*spots(10, rng), *Board().corners], rng, 1))
        true = spots(4, rng)
        found = [api.locate(tie) for tie in ties_of(cameras, views, true, rng, 1)]
        points += [np.linalg.norm(one.location - point) < one.error_bar for one, point in zip(found, true)]
        for first in (0, 2):
            distance = found[first].distance_to(found[first + 1])
            distances.append(abs(distance.value - np.linalg.norm(true[first] - true[first + 1])) < distance.error_bar)
    show(f"bars that hold, {name}", f"points {np.mean(points):.1%}, distances {np.mean(distances):.1%}")


def run():
    if DATA.is_dir():
        calibration()
    else:
        show("skipped", MISSING)
    with tempfile.TemporaryDirectory() as folder:
        photo = Path(folder) / "photo.png"
        Image.new("RGB", SIZE).save(photo)
        scaling(photo)
        bars(photo, "two photos solved alone", (None, None), is_tied=False)
        bars(photo, "three tied, on one board", (None,) * 3, is_tied=True)
        bars(photo, "two tied, on different boards", (None, RUG), is_tied=True)
