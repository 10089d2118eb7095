"""Seeded synthetic photos of a board, projected by OpenCV."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np


@dataclass
class View:
    rotation: np.ndarray  # world to OpenCV's camera axes
    eye: np.ndarray
    focal: float
    size: tuple = (1920, 1080)
    board: tuple = (2.74, 1.525)
    center: tuple | None = None
    distortion: tuple = (0.0, 0.0)

    @property
    def matrix(self):
        x, y = self.center or np.divide(self.size, 2)
        return np.array([[self.focal, 0, x], [0, self.focal, y], [0, 0, 1]])

    @property
    def corners_3d(self):
        width, height = self.board
        return np.array([(0, 0, 0), (width, 0, 0), (width, height, 0), (0, height, 0)], dtype=float)

    @property
    def corners(self):
        return self.project(self.corners_3d)

    @property
    def box_top(self):
        """The top of a box that stands on the middle of the board."""
        middle = self.corners_3d.mean(axis=0)
        return middle + (self.corners_3d - middle) / 2 + np.array([0, 0, min(self.board) / 2])

    def project(self, points):
        points = np.asarray(points, dtype=float)
        local = (points.reshape(-1, 3) - self.eye) @ self.rotation.T
        terms = np.array([*self.distortion, 0, 0], dtype=float)
        pixels = cv2.projectPoints(local, np.zeros(3), np.zeros(3), self.matrix, terms)[0]
        return pixels.reshape(*points.shape[:-1], 2)

    def lines(self, axis, starts, reach=1.0):
        starts = np.array(starts, dtype=float)
        return self.project(np.stack([starts, starts + reach * np.eye(3)["xyz".index(axis)]], axis=1))

    def but(self, **changes):
        return replace(self, **changes)


def looking(eye, target, lens_mm=35, roll=0.0, size=(1920, 1080), **options):
    eye = np.array(eye, dtype=float)
    forward = np.subtract(target, eye) / math.dist(target, eye)
    right = np.cross(forward, (0, 0, 1)) if abs(forward[2]) < 1 - 1e-12 else np.array([1.0, 0, 0])
    right /= np.linalg.norm(right)
    rotation = cv2.Rodrigues(np.array([0, 0, roll], dtype=float))[0] @ [right, np.cross(forward, right), forward]
    return View(rotation, eye, lens_mm / 36 * max(size), size, **options)


def table_view(**options):
    return looking((-1.6, -2.4, 2.0), (1.3, 0.7, 0), **options)


def random_view(rng, end_on=False, size=(1920, 1080), **options):
    """A lens of 20 to 60 mm, 15 to 55° above a table that fills much of the picture."""
    while True:
        lens = rng.uniform(20, 60)
        heading = math.pi + rng.normal(0, 0.01) if end_on else rng.uniform(0, math.tau)
        rise = math.radians(rng.uniform(15, 55))
        away = np.array([math.cos(heading) * math.cos(rise), math.sin(heading) * math.cos(rise), math.sin(rise)])
        middle = np.array([1.37, 0.7625, 0])
        aim = middle + np.append(rng.normal(0, (0.15, 0.01 if end_on else 0.15)), 0)
        eye = middle + away * (1.2 + lens / 36 * rng.uniform(3, 5.5))
        view = looking(eye, aim, lens, rng.normal(0, 0.005 if end_on else 0.04), size, **options)
        if ((view.corners > 12) & (view.corners < np.subtract(size, 12))).all():
            return view


def cluttered_photo(view, rng, noise=0.02, cut=0.09, things=10):
    """8-bit BGR of the board with its corners cut off, on a mottled floor, with things lying across its edges."""
    width, height = view.size
    fine = 4 if width < 2500 else 2
    mottle = cv2.resize(rng.normal(0, 10, (height // 24, width // 24, 3)), (width * fine, height * fine))
    picture = np.clip(mottle + np.array([110, 135, 160]), 0, 255).astype(np.uint8)
    board_x, board_y = view.board
    # Painted through the inverse projection, since OpenCV's polygons spill half a pixel over their outline.
    to_board = np.linalg.inv(view.matrix @ np.column_stack([view.rotation[:, :2], -view.rotation @ view.eye]))
    columns = (np.arange(width * fine) + 0.5) / fine
    for top in range(0, height * fine, 256):
        rows = (np.arange(top, min(top + 256, height * fine))[:, None] + 0.5) / fine
        x, y, w = (a * columns + b * rows + c for a, b, c in to_board)
        inset_x, inset_y = np.minimum(x / w, board_x - x / w), np.minimum(y / w, board_y - y / w)
        picture[top : top + 256][(w > 0) & (inset_x > 0) & (inset_y > 0) & (inset_x + inset_y > cut)] = (90, 70, 25)
    corners = view.corners
    for index in range(things):
        start, end = corners[index % 4], corners[(index + 1) % 4]
        at = (start + rng.uniform(0.1, 0.9) * (end - start)) * fine
        half = np.array([rng.uniform(0.03, 0.08), rng.uniform(0.01, 0.04)]) * math.dist(start, end) * fine
        outline = cv2.boxPoints((tuple(at), tuple(2 * half), rng.uniform(0, 180)))
        cv2.fillConvexPoly(picture, outline.astype(np.int32), rng.integers(0, 256, 3).tolist())
    picture = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32)
    picture = cv2.GaussianBlur(picture, (0, 0), max(0.7, width / 2500))
    return np.clip(picture + rng.normal(0, noise * 255, picture.shape), 0, 255).round().astype(np.uint8)


def rough(corners, pixels, rng):
    """Each corner moved by `pixels` in a random direction."""
    angles = rng.uniform(0, math.tau, len(corners))
    return corners + pixels * np.column_stack([np.cos(angles), np.sin(angles)])


def _calibrated(points, photos, size, flags):
    fixed = cv2.CALIB_FIX_ASPECT_RATIO | cv2.CALIB_ZERO_TANGENT_DIST | cv2.CALIB_FIX_K3 | cv2.CALIB_USE_INTRINSIC_GUESS
    guess = np.array([[max(size), 0, size[0] / 2], [0, max(size), size[1] / 2], [0, 0, 1]], dtype=float)
    pixels = [np.float32(one) for one in photos]
    return cv2.calibrateCamera(
        [np.float32(points)] * len(pixels), pixels, tuple(size), guess, np.zeros(5), flags=fixed | flags
    )


def opencv_calibration(points, photos, size):
    """The camera matrix and the distortion that several photos' pixels give one free lens."""
    _, matrix, terms, _, _ = _calibrated(points, photos, size, flags=0)
    return matrix, terms.ravel()


def opencv_camera(points, pixels, size, flags=None):
    """`calibrateCamera` on one view; by default with a centered lens and no distortion."""
    if flags is None:
        flags = cv2.CALIB_FIX_PRINCIPAL_POINT | cv2.CALIB_FIX_K1 | cv2.CALIB_FIX_K2
    rms, matrix, terms, turns, shifts = _calibrated(points, [pixels], size, flags)
    rotation = cv2.Rodrigues(turns[0])[0]
    eye = -rotation.T @ shifts[0].ravel()
    view = View(rotation, eye, matrix[0, 0], tuple(size), center=tuple(matrix[:2, 2]), distortion=terms.ravel()[:2])
    return view, rms
