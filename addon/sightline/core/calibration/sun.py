"""Where the sun stands, from an upright and its shadow in a picture."""

import numpy as np

from ..camera.model import Camera
from ..jobs.errors import SightlineError
from ..numerics.arrays import Array, length, unit
from ..rays.plane import Plane
from .measure import upright_tops

_SHORTEST_PX = 1.0


def toward_sun(camera: Camera, ground: Plane, up: Array, pixels: Array) -> Array:
    """The unit vector from the shadow's tip to the top. `pixels` are the foot's, the top's and the tip's."""
    if length(pixels[1] - pixels[0]) < _SHORTEST_PX:
        raise SightlineError("The foot and the top are in one place: click something taller")
    origins, directions = camera.rays(pixels)
    foot, _, tip = ground.meet(origins, directions)
    for point, name in ((foot, "The foot"), (tip, "The shadow's tip")):
        if np.isnan(point).any():
            raise SightlineError(f"{name} is above the horizon: click it on the ground")
    top, height = upright_tops(ground, up, origins[:2], directions[:2])
    if not height > 0:
        raise SightlineError("The top is not above the foot: click the foot first, and then the top")
    return unit(top - tip)
