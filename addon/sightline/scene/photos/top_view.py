"""Saves a photo's ground as seen from above, or its wall as seen from in front."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...core.calibration.rectify import TopView, rectify, top_view
from ...core.jobs.work import Work
from ...core.numerics.arrays import as_point, transform
from .. import site
from ..images import as_displayed, save_picture
from .match import Match
from .source import stored_photo


def save_top_view(match: Match, path: Path, *, margin: float, pixels_per_unit: float | None) -> Work[TopView]:
    """Around the board or, where there is none, around the ground's origin."""
    match.check_has_pose()
    camera = match.camera.in_frame(match.board_plane.frame)
    photo = stored_photo(match)
    corner = match.board_corner
    view = top_view(camera, np.zeros(2) if corner is None else corner, margin, pixels_per_unit)
    pixels = yield from rectify(photo.pixels(), camera, view)
    save_picture(path, as_displayed(pixels, photo.check()))
    corners = site.to_site(transform(match.frame() @ match.board_plane.frame, view.ground_corners))
    warnings = (*match.doubts, *(match.ground_warnings if match.wall is None else ()))
    return replace(view, corners=tuple(map(as_point, corners)), warnings=warnings)
