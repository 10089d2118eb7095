"""The commands that match a photo: match, solve and fspy."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from ...api.finding import MatchRequest, run_match
from ...api.matching import (
    CameraExportRequest,
    FspyRequest,
    GivenPoints,
    SolveRequest,
    run_camera_export,
    run_import_fspy,
    run_solve,
)
from ...api.measuring import MeasureRequest, RectifyRequest, run_measure, run_rectify
from ...core.calibration.given_marks import checked_marks
from ...core.calibration.marks.lines import AXES
from ...core.jobs.errors import SightlineError
from ...scene import settings, site
from ...scene.images import FORMATS
from ...scene.photos.match import Match
from ...scene.photos.solution import Solution
from ..blends import check_output, open_blend, save_if_asked, start_empty
from ..console import focal_text, hushed, measurement_text, numbers, table, warn, with_progress


def match(options: Namespace) -> None:
    _start(options)
    request = MatchRequest(
        photo=options.photo,
        camera_height=options.camera_height,
        focal_px=options.focal_px,
        focal_mm=options.focal_mm,
        sensor=options.sensor,
        distortion=options.distortion,
    )
    with hushed():
        solution = run_match(request)
    _finish(solution, options)


def _span(values: tuple[float, ...] | None, along: str | None = None) -> tuple[object, ...] | None:
    """X,Y,X,Y=LENGTH as the API takes it."""
    if values is None:
        return None
    span = (values[:2], values[2:4], values[4])
    return span if along is None else (*span, along)


def solve(options: Namespace) -> None:
    _start(options)
    if options.length_along and options.known_length is None:
        raise SightlineError("--length-along is the axis of a known length: give that with --known-length")
    if options.point_pixel and options.points is None:
        raise SightlineError("--point-pixel names a point of a table: give the table with --points")
    listed = GivenPoints([])
    if options.points is not None:
        listed = GivenPoints.of_table(options.points, dict(options.point_pixel))
    marks = checked_marks(
        options.corners,
        options.size,
        lines={axis: getattr(options, f"{axis}_line") for axis in AXES},
        points=[*listed.pairs, *((pair[:2], pair[2:]) for pair in options.point)],
        point_names=listed.names,
        origin=options.origin,
        known_length=_span(options.known_length, options.length_along),
        board=options.board,
        known_height=_span(options.known_height),
        camera_height=options.camera_height,
        site_origin=site.origin(),
    )
    request = SolveRequest(
        photo=options.photo,
        marks=marks,
        lens=options.lens,
        focal_px=options.focal_px,
        focal_mm=options.focal_mm,
        sensor=options.sensor,
        principal_point=options.principal_point,
        known_lens=options.known_lens,
        distortion=options.distortion,
        snap=options.snap,
        warnings=listed.warnings,
    )
    with hushed():
        solution = run_solve(request)
    _finish(solution, options)


def fspy(options: Namespace) -> None:
    _start(options)
    with hushed():
        solution = run_import_fspy(FspyRequest(path=options.project, unit=options.unit))
    _finish(solution, options)


def _start(options: Namespace) -> None:
    check_output(options.out, ".json")
    check_output(options.rectify, *FORMATS)
    if options.into is None:
        start_empty(options.site_origin)
    else:
        open_blend(options.into, options.site_origin)


def _finish(solution: Solution, options: Namespace) -> None:
    camera = solution.camera
    rows = [*_solution_rows(solution)]
    asked: tuple[tuple[list[Any], dict[str, bool]], ...] = (
        (options.measure, {}),
        (options.measure_height, {"vertical": True}),
        (options.measure_wall, {"on_wall": True}),
    )
    for pairs, kind in asked:
        for a, b in pairs:
            found = run_measure(MeasureRequest(camera=camera, a=a, b=b, keep=True, **kind))
            name = settings.photo(camera).measurements[-1].name
            rows.append((name, measurement_text(found)))
    if options.rectify is not None:
        top = with_progress(run_rectify(RectifyRequest(camera=camera, path=options.rectify, margin=options.margin)))
        rows.append(("Top view", f"{top.pixels_per_unit:g} pixels per unit"))
    if options.out is not None:
        run_camera_export(CameraExportRequest(camera=camera, path=options.out))
    save_if_asked(options.save)
    table(rows)
    warnings = list(solution.warnings)
    if options.measure or options.measure_height or options.rectify:
        warnings += Match(camera).ground_warnings
    warn(dict.fromkeys(warnings))


def _solution_rows(solution: Solution) -> Iterator[tuple[str, str]]:
    yield "Focal length", focal_text(solution.focal_px, solution.focal_sigma_px)
    yield "Principal point", numbers(solution.principal_point, 1)
    yield "Distortion k1, k2", numbers(solution.distortion, 4)
    yield "Camera location", numbers(site.to_site(solution.camera.location[:]).tolist(), 4)
    if solution.size is not None:
        yield "Board size", numbers(solution.size, 4)
    if solution.field is not None:
        for name, value in vars(solution.field).items():
            yield f"Field {name}", f"{value:.6g}"
    yield "Fit error (RMS)", f"{solution.rms_px:.2f} px"
    for name, error in solution.errors_px.items():
        yield name, f"{error:.2f} px"
