"""Writes a coverage map in the format that its file name asks for."""

from collections.abc import Sequence
from pathlib import Path

from ...core.coverage.plan import draw_plan
from ...core.coverage.survey import Coverage
from ...formats.coverage_report import write_coverage_csv, write_coverage_json
from ...formats.files import check_writable
from ..images import save_picture
from ..lettering import lettering

COVERAGE_SUFFIXES = (".png", ".json", ".csv")


def export_coverage(coverage: Coverage, path: Path, by: str, thresholds: Sequence[float], title: str) -> None:
    check_writable(path, COVERAGE_SUFFIXES)
    if path.suffix.lower() == ".png":
        save_picture(path, draw_plan(coverage, title, by, thresholds, lettering))
    else:
        (write_coverage_csv if path.suffix.lower() == ".csv" else write_coverage_json)(path, coverage, thresholds)
