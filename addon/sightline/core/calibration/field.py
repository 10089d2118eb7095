"""The perspective field: a level camera as the few constants that a 2D game needs."""

import math
from dataclasses import dataclass

from ..camera.model import Camera

_LEVEL = 1e-5  # the slope of a level camera, once its rotation has been through float32


@dataclass(frozen=True)
class PerspectiveField:
    """Angles are in radians.

    A board point (X, Y) at height h has x = X·cos(rotation) − Y·sin(rotation),
    z = X·sin(rotation) + Y·cos(rotation) and y = −h. It is drawn at

        scale = zoom · focus / (z + focus)
        plot_x = (x + shift_x) · scale + x_infinity
        plot_y = (y + shift_y) · scale + y_infinity

    over the photo turned counterclockwise by `roll` about (x_infinity, y_infinity).
    """

    focus: float
    zoom: float
    shift_x: float
    shift_y: float
    x_infinity: float
    y_infinity: float
    rotation: float
    roll: float


def perspective_field(camera: Camera) -> PerspectiveField | None:
    """For a camera in the board's coordinates; None unless it is level and corner A is in front of it."""
    forward_x, forward_y, forward_z = camera.forward.tolist()
    eye_x, eye_y, eye_z = camera.eye.tolist()
    focus = -(eye_x * forward_x + eye_y * forward_y)
    if abs(forward_z) > _LEVEL or focus <= 0:
        return None
    right_rises, down_rises = camera.pose[2, :2].tolist()
    return PerspectiveField(
        focus=focus,
        zoom=camera.lens.focal[0] / focus,
        shift_x=eye_y * forward_x - eye_x * forward_y,
        shift_y=eye_z,
        x_infinity=camera.lens.center[0],
        y_infinity=camera.lens.center[1],
        rotation=math.atan2(forward_x, forward_y),
        roll=math.atan2(right_rises, -down_rises),
    )
