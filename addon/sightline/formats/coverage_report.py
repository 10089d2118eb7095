"""A coverage map as JSON (the summary and every cell) or CSV (every cell)."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..core.coverage.bands import Banding, ColorBy
from ..core.coverage.result import Coverage, bands_of
from .files import write_json
from .tables import write_table

_ROWS_AT_ONCE = 50_000  # more saves calls; all at once would take several times the result's memory


def write_coverage_json(path: Path, coverage: Coverage, thresholds: tuple[float, ...]) -> None:
    def listed(by: ColorBy) -> list[dict[str, object]]:
        bands = bands_of(coverage, Banding(by, thresholds))
        return [{"name": band.name, "area": band.area, "share": band.share} for band in bands]

    x, y, z = coverage.points.round(6).T.tolist()
    content = {
        "format": "sightline-coverage",
        "version": 1,
        "metres_per_unit": coverage.metres_per_unit,
        "cell": coverage.cell,
        "height": coverage.height,
        "area": coverage.area,
        "covered_area": coverage.covered_area,
        "open_area": coverage.open_area,
        "required_density": coverage.required_density,
        "share_at_density": coverage.share_at_density,
        "required_count": coverage.required_count,
        "share_at_count": coverage.share_at_count,
        "thresholds": list(thresholds),
        "bands": listed(ColorBy.DENSITY),
        "counts": listed(ColorBy.COUNT),
        "cameras": [vars(camera) for camera in coverage.cameras],
        "installations": [vars(installation) for installation in coverage.installations],
        "storeys": [vars(storey) for storey in coverage.storeys],
        "zones": [vars(zone) for zone in coverage.zones],
        "blind_spots": [vars(spot) for spot in coverage.blind_spots],
        "open_blind_spots": [vars(spot) for spot in coverage.open_blind_spots],
        "warnings": coverage.warnings,
        "cells": {
            "x": x,
            "y": y,
            "z": z,
            "count": coverage.count.tolist(),
            "density": coverage.density.round(3).tolist(),
            "is_open": coverage.is_open.tolist(),
            "storey": coverage.storey_of_cell.tolist(),
        },
    }
    write_json(path, content)


def write_coverage_csv(path: Path, coverage: Coverage, thresholds: tuple[float, ...], *, bom: bool = False) -> None:
    banding = Banding(ColorBy.DENSITY, thresholds)
    band_names = np.array(banding.names(), dtype=object)[banding.classify(coverage.count, coverage.density)]
    x, y, z = coverage.points.round(6).T
    columns = {
        "x": x,
        "y": y,
        "z": z,
        "count": coverage.count,
        "density": coverage.density.round(3),
        "band": band_names,
    }

    def rows() -> Iterator[tuple[object, ...]]:
        for start in range(0, len(x), _ROWS_AT_ONCE):
            yield from zip(*(column[start : start + _ROWS_AT_ONCE].tolist() for column in columns.values()))

    write_table(path, tuple(columns), rows(), bom=bom)
