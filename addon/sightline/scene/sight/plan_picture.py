"""Saves a coverage map as a plan, with the scene's walls drawn in."""

from pathlib import Path

import numpy as np

from ...core.coverage.bands import Banding
from ...core.coverage.plan import draw_plan
from ...core.coverage.result import Coverage
from ...core.numerics.arrays import Array, length
from ...core.rays.section import section
from .. import site
from ..images import save_picture
from ..lettering import lettering
from ..surfaces.rendered import rendered_snapshot
from ..surfaces.snapshot import Snapshot

# The scene is cut this far above the floor, as in an architect's plan. Lower shows curbs; higher misses furniture.
_CUT_METERS = 0.75
# Which of the cells' heights stands for the floor's: a low one, but not that of a pit.
_FLOOR_PERCENTILE = 30


def save_plan(path: Path, coverage: Coverage, banding: Banding, title: str) -> None:
    top_storey = coverage.on_storey(coverage.storeys[-1].number) if coverage.planning else coverage
    walls = walls_of(top_storey, rendered_snapshot())
    save_picture(path, draw_plan(coverage, walls=walls, title=title, banding=banding, lettering=lettering))


def walls_of(coverage: Coverage, surfaces: Snapshot) -> Array:
    centers = coverage.cells.centres
    middle = np.median(centers[:, :2], axis=0)
    cut_height = np.percentile(centers[:, 2], _FLOOR_PERCENTILE) + _CUT_METERS / coverage.metres_per_unit
    reach = float(length(centers[:, :2] - middle).max()) * 1.2 + coverage.cell
    cut_at = site.to_world(np.append(middle, cut_height))
    return np.asarray(section(surfaces.geometry, surfaces.is_solid, cut_at, reach) + middle)
