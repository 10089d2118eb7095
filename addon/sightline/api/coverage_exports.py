"""A coverage map as a report, a plan, a camera schedule or data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.coverage.bands import DEFAULT_COLOR_BY, DORI, Banding, ColorBy, checked_thresholds
from ..core.coverage.plan import DEFAULT_TITLE
from ..core.coverage.result import Coverage
from ..core.jobs import inputs
from ..core.jobs.errors import SightlineError
from ..core.jobs.notices import Notice
from ..core.jobs.requests import Checked, flag, one_of, optional
from ..core.jobs.work import Work, finish
from ..formats.coverage_report import write_coverage_csv, write_coverage_json
from ..formats.files import FilePath, check_writable
from ..formats.reports.html_report import write_html_report
from ..formats.reports.schedule import write_schedule
from ..formats.reports.svg_plan import write_svg_plan
from ..scene import lifetime
from ..scene.objects import file_path
from ..scene.sight.fingerprint import OUT_OF_DATE, is_out_of_date
from ..scene.sight.plan_picture import save_plan
from ..scene.sight.reporting import gather
from .coverage_maps import checked_coverage


def checked_export_path(value: Any, _label: str = "") -> Path:
    path = file_path(value)
    check_writable(path, (".png", ".json", ".csv", ".html", ".svg"))
    return path


def checked_schedule_path(value: Any, _label: str = "") -> Path:
    path = file_path(value)
    check_writable(path, (".csv",))
    return path


@dataclass(frozen=True, kw_only=True)
class CoverageExportRequest:
    result: Checked[Coverage] = Checked(checked_coverage, "The result")
    path: Checked[Path] = Checked(checked_export_path, "The path")
    color_by: Checked[ColorBy] = Checked(one_of(ColorBy), "color_by", default=DEFAULT_COLOR_BY)
    thresholds: Checked[tuple[float, ...]] = Checked(checked_thresholds, "The thresholds", default=DORI)
    title: Checked[str] = Checked(lambda value, _label: str(value), "The title", default=DEFAULT_TITLE)
    bom: Checked[bool] = flag()
    storey: Checked[int | None] = optional(inputs.counting, "The storey")


def run_coverage_export(request: CoverageExportRequest) -> Work[tuple[Notice, ...]]:
    """Returns a warning if the map is out of date, which all but the CSV carry too."""
    result, warnings = _as_exported(request.result, request.storey)
    banding = Banding(request.color_by, request.thresholds)
    match request.path.suffix.lower():
        case ".html":
            dossier = yield from gather(_planned(result), banding, request.title, with_pictures=True)
            write_html_report(request.path, dossier)
        case ".svg":
            dossier = yield from gather(_planned(result), banding, request.title, with_pictures=False)
            write_svg_plan(request.path, dossier)
        case ".png":
            save_plan(request.path, result, banding, request.title)
        case ".json":
            write_coverage_json(request.path, result, request.thresholds)
        case ".csv":
            write_coverage_csv(request.path, result, request.thresholds, bom=request.bom)
    return warnings


def _as_exported(result: Coverage, storey: int | None) -> tuple[Coverage, tuple[Notice, ...]]:
    others = [warning for warning in result.warnings if warning != OUT_OF_DATE]
    warnings = (OUT_OF_DATE,) if OUT_OF_DATE in result.warnings or is_out_of_date(result) else ()
    part = result if storey is None else result.on_storey(storey)
    return replace(part, warnings=(*others, *warnings)), warnings


def _planned(result: Coverage) -> Coverage:
    if result.planning is None:
        raise SightlineError("An earlier Sightline made this map, without a camera schedule: run Map Coverage")
    return result


@lifetime.registered
def export_coverage(
    result: Coverage,
    path: FilePath,
    *,
    color_by: str = CoverageExportRequest.color_by,
    thresholds: Sequence[float] | str = CoverageExportRequest.thresholds,
    title: str = CoverageExportRequest.title,
    bom: bool = False,
    storey: int | None = None,
) -> tuple[Notice, ...]:
    """A report (.html), plans (.svg, .png), all data (.json) or every cell (.csv). Warns if it is out of date."""
    request = CoverageExportRequest(
        result=result, path=path, color_by=color_by, thresholds=thresholds, title=title, bom=bom, storey=storey
    )
    return finish(run_coverage_export(request))


@dataclass(frozen=True, kw_only=True)
class ScheduleExportRequest:
    result: Checked[Coverage] = Checked(checked_coverage, "The result")
    path: Checked[Path] = Checked(checked_schedule_path, "The path")
    bom: Checked[bool] = flag()
    storey: Checked[int | None] = optional(inputs.counting, "The storey")


def run_schedule_export(request: ScheduleExportRequest) -> tuple[Notice, ...]:
    result, warnings = _as_exported(request.result, request.storey)
    write_schedule(request.path, _planned(result), bom=request.bom)
    return warnings


@lifetime.registered
def export_schedule(
    result: Coverage, path: FilePath, *, bom: bool = False, storey: int | None = None
) -> tuple[Notice, ...]:
    """The camera schedule as CSV. Warns if the map is out of date."""
    return run_schedule_export(ScheduleExportRequest(result=result, path=path, bom=bom, storey=storey))
