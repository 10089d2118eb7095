"""Draws how far the active camera has each density, on the floor under it."""

import numpy as np
from bpy.types import Context

from ...core.coverage.bands import Banding, ColorBy
from ...scene.sight.heat_map import heat_map, stored_banding
from .. import drawing
from . import following

_OPACITY = 0.55
_TWO_TRIANGLES = [[0, 1, 3], [0, 3, 2]]  # between two headings, of the near corners and then the far ones


def draw_bands(context: Context) -> None:
    reach = following.reach()
    if reach is None or reach.footprint is None:
        return
    footprint = reach.footprint
    colors = Banding(ColorBy.DENSITY, stored_banding().thresholds).colors[2:]
    shown_map = heat_map()
    is_over_map = shown_map is not None and shown_map.visible_get()
    inner_radii = [*footprint.far[1:], footprint.near]
    for color, inner, outer in zip(colors.tolist(), inner_radii, footprint.far):
        near, far = (drawing.path(footprint.rim(radii)) for radii in (inner, outer))
        is_filled = (outer > inner)[:-1] | (outer > inner)[1:]
        if not is_over_map:  # whose colors it would falsify
            corners = np.concatenate([near, far], axis=1)[is_filled]
            drawing.fill(corners[:, _TWO_TRIANGLES].reshape(-1, 3, 3), (*color, _OPACITY))
        drawing.outlined(far[is_filled], (*color, 1))
    near, far = footprint.rim(footprint.near), footprint.rim(footprint.far[0])
    sides = np.stack([near, far], axis=1)[[] if footprint.is_all_around else [0, -1]]
    drawing.outlined(np.concatenate([drawing.path(near), sides]), drawing.accent())
