"""Seeded sets of photos of one place, each of which can be marked on a board of its own."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from sightline import api

from .views import looking

SIZE = (1600, 1200)
TABLE = (2.0, 1.2)


@dataclass
class Board:
    size: tuple = TABLE
    at: tuple = (0, 0, 0)  # corner A
    turn: tuple = (0, 0, 0)  # as a rotation vector

    @property
    def corners(self):
        width, length = self.size
        return self.placed([(0, 0, 0), (width, 0, 0), (width, length, 0), (0, length, 0)])

    def placed(self, points):
        return np.array(points, dtype=float) @ cv2.Rodrigues(np.array(self.turn, dtype=float))[0].T + self.at


RUG = Board((1.5, 1.0), (1.2, -0.9, 0), (0, 0, 0.6))


def views_around(count, rng, spread=0.7, heights=(1.5, 3.0), lens_mm=None, size=SIZE, **lens):
    """`spread` radians apart."""
    views = []
    for heading in rng.uniform(-2.6, -2.2) + spread * np.arange(count):
        eye = (1 + 5.5 * math.cos(heading), 0.6 + 5.5 * math.sin(heading), rng.uniform(*heights))
        aim = rng.normal((1, 0.6, 0.3), 0.15)
        views.append(looking(eye, aim, lens_mm or rng.uniform(24, 34), rng.normal(0, 0.03), size, **lens))
    return views


def spots(count, rng, on_ground=0):
    points = rng.uniform((-0.8, -1, 0.2), (2.8, 2.2, 1.6), (count, 3))
    points[:on_ground, 2] = 0
    return points


def clicked(view, points, rng=None, noise=0.0):
    pixels = view.project(points)
    return pixels + rng.normal(0, noise, pixels.shape) if noise else pixels


def solve_on(path, view, board=None, rng=None, noise=0.0, sized=True, **options):
    board = board or Board()
    corners = clicked(view, board.corners, rng, noise)
    return api.solve_camera(path, corners, board.size if sized else None, **options).camera


def ties_of(cameras, views, points, rng=None, noise=0.0):
    return [{camera: clicked(view, point, rng, noise) for camera, view in zip(cameras, views)} for point in points]


def eyes_of(cameras):
    return np.array([camera.matrix_world.translation for camera in cameras]) + api.site_origin()
