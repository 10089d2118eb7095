"""The heat map's legend, in a corner of the 3D View."""

import numpy as np
from bpy.types import Context

from ...scene.sight.heat_map import heat_map, read_legend
from .. import drawing
from ..context import area_of, region_of, space_of
from ..viewport import side_widths

_SWATCH_OUTLINE = (0.6, 0.6, 0.6, 1.0)


def draw_legend(context: Context) -> None:
    obj = heat_map()
    if obj is None or not obj.visible_get(viewport=space_of(context)):
        return
    bands = read_legend(obj)[::-1]
    if not bands:
        return
    texts = [f"{band.name}   {band.share:.0%}" for band in bands]

    # Everything is measured in lines of text, so that it follows the interface's scale.
    text_width, line = np.max([drawing.label_size(text) for text in texts], axis=0)
    width = text_width + 1.6 * line
    height = (len(texts) + 0.6) * line
    toolbar_width, _ = side_widths(context, area_of(context))
    corner = np.array([toolbar_width + line, region_of(context).height - height - 2.5 * line])
    drawing.fill_box(corner, corner + np.array([width, height]), drawing.SHADE)
    for row, (band, text) in enumerate(zip(bands, texts)):
        low = corner + line * np.array([0.4, row + 0.4])
        high = low + 0.8 * line
        drawing.fill_box(low - 1, high + 1, _SWATCH_OUTLINE)
        drawing.fill_box(low, high, (*band.color, 1))
        drawing.label(text, low + line * np.array([0.95, -0.1]), plate=None)
