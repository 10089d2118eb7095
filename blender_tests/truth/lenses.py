"""Calibrated lenses of each of OpenCV's models, and OpenCV's own projection through them."""

from dataclasses import dataclass

import cv2
import numpy as np

from sightline.core.camera.lenses import Perspective


@dataclass(frozen=True)
class Calibrated:
    """The principal point is in Sightline's pixels."""

    size: tuple
    focal: tuple
    center: tuple
    coefficients: tuple
    is_fisheye: bool = False

    @property
    def ours(self):
        return Perspective.of_opencv(self.focal, self.center, self.coefficients, self.is_fisheye)

    def project(self, in_view):
        matrix = np.array([[self.focal[0], 0, self.center[0]], [0, self.focal[1], self.center[1]], [0, 0, 1]], float)
        project = cv2.fisheye.projectPoints if self.is_fisheye else cv2.projectPoints
        points = np.array(in_view, float).reshape(-1, 1, 3)
        pixels = project(points, np.zeros(3), np.zeros(3), matrix, np.array(self.coefficients, float))[0]
        return pixels.reshape(*np.shape(in_view)[:-1], 2)

    def photograph(self, view, points):
        """From where `view` stands."""
        return self.project((np.asarray(points) - view.eye) @ view.rotation.T)


LENSES = {
    "oblong pixels": Calibrated((1440, 1080), (1050, 1400), (716, 548), (0, 0, 0, 0)),
    "tangential": Calibrated((752, 480), (458.7, 457.3), (367.7, 248.9), (-0.2834, 0.074, 0.002, -0.001)),
    "three radial terms": Calibrated((1392, 512), (960, 957), (696, 224), (-0.369, 0.197, 0.0014, 0.0006, -0.068)),
    "rational": Calibrated((1024, 1024), (504, 505), (518, 509), (5.2, 3.3, 1e-4, -6e-5, 0.17, 5.53, 5.05, 0.9)),
    "pincushion": Calibrated((4000, 3000), (3200, 3190), (2020, 1480), (0.2, -0.7, -0.001, 0.002, 0.8)),
    "fisheye": Calibrated((1920, 1080), (790, 786), (965, 533), (-0.04, 0.012, -0.009, 0.002), True),
    "equidistant": Calibrated((1920, 1080), (750, 750), (960, 540), (0, 0, 0, 0), True),
}
