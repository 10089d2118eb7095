"""Seeded photos of a site whose camera, lens and ground are known, and the marks that a user would give for them."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from blender_tests.truth.lenses import LENSES, Calibrated
from blender_tests.truth.views import View, random_view

WIDTH = 256  # so that an 8-bit color can name each column
SITES = ((0, 0, 0), (0, 0, 138.5), (310.25, -95.5, -12), (642735.807, 8304292.119, 1182.2), (-5213.4, 48123.9, 0))


@dataclass(frozen=True)
class Shot:
    """The board lies in z = 0 of its own coordinates. Known points count from `site`, and a board from zero."""

    view: View
    lens: Calibrated
    lens_name: str
    site: np.ndarray
    known_points: np.ndarray | None  # in the board's coordinates; None where the board's corners are marked

    def __str__(self):
        marks = "a board" if self.known_points is None else f"{len(self.known_points)} points at {self.site.tolist()}"
        return f"{marks} through the {self.lens_name} lens"

    @property
    def is_plain(self):
        return self.lens_name == "plain"

    def pixels(self, points):
        return self.lens.photograph(self.view, points)

    def on_board(self, rng, count):
        return rng.uniform(0.1, 0.9, (count, 3)) * (*self.view.board, 0)

    def solve_options(self, folder, units_per_meter=1.0):
        """For `api.solve_camera`. The photo's red and green are each pixel's column and row."""
        columns, rows = np.meshgrid(*map(np.arange, self.lens.size))
        photo = Path(folder) / "shot.png"
        Image.fromarray(np.dstack([columns, rows, np.full_like(rows, 255)]).astype(np.uint8)).save(photo)
        options = {"photo": photo}
        if self.known_points is None:
            options["corners"] = self.pixels(self.view.corners_3d)
            options["size"] = np.multiply(self.view.board, units_per_meter).tolist()
        else:
            places = (self.known_points + self.site) * units_per_meter
            options["points"] = list(zip(self.pixels(self.known_points), places))
        if not self.is_plain:
            options["known_lens"] = self._write_lens(Path(folder) / "lens.json")
        return options

    def _write_lens(self, path):
        lens = self.lens
        x, y = np.subtract(lens.center, 0.5)
        content = {
            "image_size": lens.size,
            "camera_matrix": [[lens.focal[0], 0, x], [0, lens.focal[1], y], [0, 0, 1]],
            "dist_coeffs": lens.coefficients,
            "distortion_model": "equidistant" if lens.is_fisheye else "rational_polynomial",
        }
        path.write_text(json.dumps(content))
        return path


def random_shot(rng, *, with_points=False):
    lens_name = "plain" if rng.random() < 0.5 else str(rng.choice(list(LENSES)))
    while True:
        view = random_view(rng, size=(WIDTH, 144))
        lens = _plain_lens(view) if lens_name == "plain" else _shrunk(LENSES[lens_name])
        corners = lens.photograph(view, view.corners_3d)
        if ((corners > 4) & (corners < np.subtract(lens.size, 4))).all():
            break
    if rng.random() < 0.5 and not with_points:
        return Shot(view, lens, lens_name, np.zeros(3), known_points=None)
    inner = rng.uniform(0.2, 0.8, (3, 3)) * (*view.board, 0)
    site = np.array(SITES[rng.integers(len(SITES))], dtype=float)
    return Shot(view, lens, lens_name, site, known_points=np.concatenate([view.corners_3d, inner]))


def _plain_lens(view):
    return Calibrated(view.size, (view.focal, view.focal), tuple(np.divide(view.size, 2)), (0, 0, 0, 0))


def _shrunk(lens):
    scale = WIDTH / lens.size[0]
    focal, center = (tuple(np.multiply(pair, scale).tolist()) for pair in (lens.focal, lens.center))
    return Calibrated((WIDTH, round(lens.size[1] * scale)), focal, center, lens.coefficients, lens.is_fisheye)
