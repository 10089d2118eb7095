"""A coverage map as JSON (the summary and every cell) or CSV (every cell)."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..core.coverage.bands import classify
from ..core.coverage.survey import Coverage
from .files import write_json
from .tables import write_table

_ROWS_AT_ONCE = 50_000


def write_coverage_json(path: Path, coverage: Coverage, thresholds: Sequence[float]) -> None:
    def listed(by: str) -> list[dict[str, object]]:
        return [{"name": band.name, "area": band.area, "share": band.share} for band in coverage.bands(by, thresholds)]

    x, y, z = coverage.points.round(6).T.tolist()
    content = {
        "format": "sightline-coverage",
        "version": 1,
        "metres_per_unit": coverage.metres_per_unit,
        "cell": coverage.cell,
        "height": coverage.height,
        "area": coverage.area,
        "covered_area": coverage.covered_area,
        "thresholds": list(thresholds),
        "bands": listed("density"),
        "counts": listed("count"),
        "cameras": [vars(camera) for camera in coverage.cameras],
        "blind_spots": [vars(spot) for spot in coverage.blind_spots],
        "warnings": coverage.warnings,
        "cells": {
            "x": x,
            "y": y,
            "z": z,
            "count": coverage.count.tolist(),
            "density": coverage.density.round(3).tolist(),
        },
    }
    write_json(path, content)


def write_coverage_csv(path: Path, coverage: Coverage, thresholds: Sequence[float]) -> None:
    names = [band.name for band in coverage.bands("density", thresholds)]
    classes = classify(coverage.count, coverage.density, "density", thresholds)
    columns = (*coverage.points.round(6).T, coverage.count, coverage.density.round(3), classes)

    def rows() -> Iterator[tuple[object, ...]]:
        for start in range(0, len(classes), _ROWS_AT_ONCE):
            for *values, band in zip(*(column[start : start + _ROWS_AT_ONCE].tolist() for column in columns)):
                yield (*values, names[band])

    write_table(path, ("x", "y", "z", "count", "density", "band"), rows())
