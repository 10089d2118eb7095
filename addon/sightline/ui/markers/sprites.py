"""Flat pins and labels, drawn in pixels at their markers' depths."""

from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...core.camera.model import Camera
from ...core.camera.overlay_depth import DepthLaw, uncrowded
from ...core.jobs.errors import SightlineError
from ...core.markers.style import Sizing
from ...core.numerics.arrays import Array
from ...core.rays.plane import Plane
from ...scene.objects import as_array
from .. import drawing

_LONGEST_LABEL = 60  # letters
_MARGIN_PIXELS = 200  # more draws more that is off the view, and less makes long labels pop at its edge
_LABEL_ANCHOR = (0.5, 1.15)  # where a marker's top is, in its label's widths and heights from the top left


class Label(NamedTuple):
    text: str
    pixel: Array  # of its marker's top
    depth: float
    priority: float = np.inf  # a single marker's label goes before those of sets


def plane_of(ground: Object | None) -> Plane | None:
    """None for a ground that is scaled to nothing, which shows nothing."""
    try:
        return Plane.level() if ground is None else Plane.of_matrix(as_array(ground.matrix_world), ground.name)
    except SightlineError:
        return None


def projected(anchors: Array, camera: Camera, law: DepthLaw) -> tuple[Array, Array, Array]:
    """Each one's W and pixel, and whether it is in the view."""
    w = camera.depth(anchors) / law.reference
    pixels = camera.project(anchors)
    half_size = np.divide(camera.size, 2)
    is_in_frame = (np.abs(pixels - half_size) < half_size + _MARGIN_PIXELS).all(axis=1)
    return w, pixels, is_in_frame & (w > law.near_limit)


def pixels_per_size(sizings: Array, w: Array, density: Array) -> Array:
    return np.select([sizings == Sizing.SCREEN.value, sizings == Sizing.PERSPECTIVE.value], [1, 1 / w], default=density)


def shortened(label: str) -> str:
    return " ".join(label.split())[:_LONGEST_LABEL]


def draw_pins(places: Array, heights: Array, colors: Array) -> None:
    """The outline of the built-in pin, one unit tall with y down, with a white eye. All go in one batch."""
    center = np.array([0, -0.68])
    head = drawing.fan(center, center + 0.32 * drawing.circle(20))
    tip = np.array([[(0, 0), (-0.283, -0.53), (0.283, -0.53)]])
    eye = drawing.fan(center, center + 0.12 * drawing.circle(12))
    pin = np.pad(np.concatenate([head, tip, eye]), ((0, 0), (0, 0), (0, 1)))  # with a z of 0
    is_eye = np.arange(len(pin)) >= len(head) + len(tip)
    # The axes are marker, triangle, corner, and coordinate or channel.
    triangles = places[:, None, None] + heights[:, None, None, None] * pin
    drawing.fill(triangles, np.where(is_eye[:, None, None], drawing.WHITE, colors[:, None, None]))


def ranks(labels: list[Label]) -> Array:
    """Of two that overlap, the lower rank stays: the higher priority, and then the nearer."""
    order = np.lexsort(([label.depth for label in labels], [-label.priority for label in labels]))
    return np.argsort(order)


def draw_labels(labels: list[Label]) -> None:
    sizes = np.array([drawing.label_size(label.text) for label in labels])
    corners = np.array([label.pixel for label in labels]) - sizes * _LABEL_ANCHOR
    boxes = np.concatenate([corners, corners + sizes], axis=1)
    for index in uncrowded(boxes, ranks(labels)):
        drawing.label(labels[index].text, corners[index], depth=labels[index].depth)
