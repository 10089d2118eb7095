"""Writes a coverage map in the format that its file name asks for."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...core.coverage.plan import draw_plan
from ...core.coverage.survey import Coverage
from ...core.numerics.arrays import Array, length
from ...core.rays.section import section
from ...formats.coverage_report import write_coverage_csv, write_coverage_json
from ...formats.files import check_writable
from ..images import save_picture
from ..lettering import lettering
from ..surfaces.cache import snapshot

COVERAGE_SUFFIXES = (".png", ".json", ".csv")
_CUT_METERS = 0.75


def export_coverage(coverage: Coverage, path: Path, by: str, thresholds: Sequence[float], title: str) -> None:
    check_writable(path, COVERAGE_SUFFIXES)
    if path.suffix.lower() == ".png":
        save_picture(path, draw_plan(coverage, _walls(coverage), title, by, thresholds, lettering))
    else:
        (write_coverage_csv if path.suffix.lower() == ".csv" else write_coverage_json)(path, coverage, thresholds)


def _walls(coverage: Coverage) -> Array:
    """The scene, cut a little above most of the floor as in an architect's plan."""
    centers, surfaces = coverage.cells.centres, snapshot()
    middle = np.median(centers[:, :2], axis=0)
    center = np.append(middle, np.percentile(centers[:, 2], 30) + _CUT_METERS / coverage.metres_per_unit)
    reach = float(length(centers[:, :2] - middle).max()) + coverage.cell
    return np.asarray(section(surfaces.geometry, surfaces.blocks & ~surfaces.is_marker, center, reach) + middle)
