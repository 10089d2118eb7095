"""Saves a photo's ground as seen from above."""

from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.calibration.rectify import TopView, rectify, top_view
from ...core.jobs import inputs
from ...core.jobs.errors import SightlineError
from ...core.jobs.work import Work
from ...formats.files import check_writable
from ..images import FORMATS, as_displayed, save_picture
from .board import board_corner, solved_camera
from .source import stored_photo


def save_top_view(obj: Object, path: Path, margin: Any, pixels_per_unit: Any) -> Work[TopView]:
    check_writable(path, FORMATS)
    around, corner = inputs.not_negative(margin, "The margin"), board_corner(obj)
    if corner is None and not around:
        raise SightlineError("The photo has no board: give a margin, to say how much ground around the origin to show")
    scale = None if pixels_per_unit is None else inputs.positive(pixels_per_unit, "The pixels per unit")
    camera, photo = solved_camera(obj), stored_photo(obj)
    view = top_view(camera, np.zeros(2) if corner is None else corner, around, scale)
    save_picture(path, as_displayed((yield from rectify(photo.pixels(), camera, view)), photo.check()))
    return view
