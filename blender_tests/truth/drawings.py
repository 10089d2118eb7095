"""Photos that are drawn and not rendered, for tests that need straight edges quickly."""

import cv2
import numpy as np
from PIL import Image

from .views import looking

_FINE = 3
RUG = np.array([(-1, -0.6, 0), (1, -0.6, 0), (1, 0.6, 0), (-1, 0.6, 0)])
WINDOW = np.array([(-1.5, 2, 0.8), (0.3, 2, 0.8), (0.3, 2, 1.9), (-1.5, 2, 1.9)])


def room_view(size=(640, 480), **options):
    return looking((-2.6, -3.4, 1.45), (0.3, 0.9, 0.7), 30, 0.03, size, **options)


def turned(points, angle):
    return np.asarray(points) @ cv2.Rodrigues(np.array([0, 0, angle], dtype=float))[0].T


def _rectangles(rug_turn):
    """Each with its color, from the farthest. The walls are y = 2 and x = 2."""
    yield [(-9, 2, 0), (2, 2, 0), (2, 2, 2.6), (-9, 2, 2.6)], (205, 200, 185)
    yield [(2, -2.5, 0), (2, 2, 0), (2, 2, 2.6), (2, -2.5, 2.6)], (160, 165, 170)
    yield WINDOW, (70, 110, 170)
    yield [(0.7, 2, 0), (1.6, 2, 0), (1.6, 2, 2), (0.7, 2, 2)], (120, 70, 40)
    for y, z in ((1.2, 1.5), (0.2, 1.1), (-0.8, 1.6), (-0.9, 0.3), (1.1, 0.4)):
        yield [(2, y, z), (2, y + 0.6, z), (2, y + 0.6, z + 0.55), (2, y, z + 0.55)], (40, 90, 60)
    yield turned(RUG, rug_turn), (170, 40, 40)


def draw_room(path, view, rug_turn=0.0, **options):
    """The outlines are finely divided, so that they bend with the view's lens."""
    picture = np.full((*np.multiply(view.size[::-1], _FINE), 3), (110, 95, 80), dtype=np.uint8)
    straight = view.but(distortion=(0, 0))
    for corners, color in _rectangles(rug_turn):
        outline = np.concatenate([np.linspace(*side, 300) for side in zip(corners, np.roll(corners, -1, axis=0))])
        is_in_front = (outline - view.eye) @ view.rotation[2] > 0.5
        outline = outline[is_in_front & (np.abs(straight.project(outline) / view.size - 0.5) < 0.9).all(axis=1)]
        cv2.fillPoly(picture, [np.rint((view.project(outline) * _FINE - 0.5) * 16).astype(np.int32)], color, shift=4)
    picture = cv2.GaussianBlur(cv2.resize(picture, view.size, interpolation=cv2.INTER_AREA), (0, 0), 0.6)
    Image.fromarray(picture).save(path, **options)
    return path
