"""The heat map's legend, in a corner of the 3D View."""

from typing import Any

import numpy as np

from ...scene.sight.heat_map import heat_map, summary
from .. import drawing
from ..viewport import side_widths


def draw_legend(context: Any) -> None:
    obj = heat_map()
    if obj is None or not obj.visible_get(viewport=context.space_data):
        return
    bands = summary(obj)["legend"][::-1]
    texts = [f"{band['name']}   {band['share']:.0%}" for band in bands]
    if not texts:
        return
    width, line = np.max([drawing.label_size(text) for text in texts], axis=0)
    size = np.array([width + 1.6 * line, line * (len(texts) + 0.6)])
    corner = np.array([side_widths(context, context.area)[0] + line, context.region.height - size[1] - 2.5 * line])
    drawing.fill_box(corner, corner + size, drawing.SHADE)
    for row, (band, text) in enumerate(zip(bands, texts)):
        swatch = corner + line * np.array([0.4, row + 0.4])
        drawing.fill_box(swatch - 1, swatch + 0.8 * line + 1, (0.6, 0.6, 0.6, 1))
        drawing.fill_box(swatch, swatch + 0.8 * line, (*band["color"], 1))
        drawing.label(text, swatch + line * np.array([0.95, -0.1]), plate=None)
