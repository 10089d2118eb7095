"""One function for each command. Files are written before anything is printed."""

from argparse import Namespace
from pathlib import Path

import bpy
import numpy as np

from .. import api
from ..core.calibration.marks import AXES
from ..core.coverage.bands import checked_thresholds
from ..core.errors import SightlineError
from ..core.visibility.records import frame_runs
from ..formats.files import check_writable
from ..formats.visibility_report import format_of
from ..scene import lifetime, settings
from ..scene.cameras import scene_camera
from ..scene.images import FORMATS
from ..scene.objects import checked_objects, current_scene, file_path
from ..scene.photos.measuring import keep_measurement
from ..scene.sight.area import add_area_mesh, area_seen
from ..scene.sight.coverage import cover
from ..scene.sight.exports import COVERAGE_SUFFIXES
from ..scene.sight.observers import Query, checked_query, stored_cone
from ..scene.sight.timeline import checked_frames, watch
from ..scene.sight.visibility import look
from .blends import named, open_blend, save_blend, start_empty
from .console import hushed, numbers, print_report, table, warn, with_progress
from .demo import run_demo


def run(options: Namespace) -> None:
    lifetime.register()
    _check_output(getattr(options, "save", None), ".blend")
    commands = (_demo, _solve, _fspy, _pick, _visible, _area, _coverage, _markers)
    next(command for command in commands if command.__name__ == f"_{options.command}")(options)


def _check_output(name: str | None, *suffixes: str) -> None:
    if name is not None:
        check_writable(file_path(name), suffixes)


def _save(options: Namespace) -> None:
    if options.save is not None:
        save_blend(options.save)


def _demo(options: Namespace) -> None:
    run_demo(file_path(options.out))


def _solve(options: Namespace) -> None:
    _start_photo(options)
    span = options.known_length
    with hushed():
        solution = api.solve_camera(
            options.photo,
            options.corners,
            options.size,
            lines={axis: getattr(options, f"{axis}_line") for axis in AXES},
            points=[(pair[:2], pair[2:]) for pair in options.point],
            known_length=span and (span[:2], span[2:4], span[4]),
            **{
                name: getattr(options, name)
                for name in ("lens", "focal_px", "distortion", "snap", "origin", "principal_point", "known_lens")
            },
        )
    _finish_photo(solution, options)


def _fspy(options: Namespace) -> None:
    _start_photo(options)
    with hushed():
        solution = api.import_fspy(options.project)
    _finish_photo(solution, options)


def _start_photo(options: Namespace) -> None:
    _check_output(options.out, ".json")
    _check_output(options.rectify, *FORMATS)
    start_empty()


def _finish_photo(solution: api.Solution, options: Namespace) -> None:
    rows = [
        ("Focal length", f"{solution.focal_px:.1f} +/- {1.96 * solution.focal_sigma_px:.1f} px (95%)"),
        ("Principal point", numbers(solution.principal_point, 1)),
        ("Distortion k1, k2", numbers(solution.distortion, 4)),
        ("Camera location", numbers(solution.camera.location[:], 4)),
        *([("Board size", numbers(solution.size, 4))] if solution.size else []),
        *(
            (f"Field {name}", f"{value:.6g}")
            for name, value in (vars(solution.field) if solution.field else {}).items()
        ),
        ("Fit error (RMS)", f"{solution.rms_px:.2f} px"),
        *((name, f"{error:.2f} px") for name, error in solution.errors_px.items()),
    ]
    for pairs, vertical in ((options.measure, False), (options.measure_height, True)):
        for first, second in pairs:
            found = api.measure(solution.camera, first, second, vertical=vertical)
            kept = keep_measurement(solution.camera, np.array([first, second]), vertical)
            rows.append((kept.name, f"{found.value:.4f} +/- {found.error_bar:.4f} (95%)"))
    if options.rectify is not None:
        top = api.rectify(solution.camera, options.rectify, margin=options.margin)
        rows.append(("Top view", f"{top.pixels_per_unit:g} pixels per unit"))
    if options.out is not None:
        api.export_camera(solution.camera, options.out)
    _save(options)
    table(rows)
    warn(solution.warnings)


def _pick(options: Namespace) -> None:
    open_blend(options.scene)
    camera = named(options.camera) or scene_camera()
    hit = api.pick(camera, options.pixel, ground=named(options.ground), surfaces=options.surfaces)
    if hit is None:
        print("No hit: that pixel is above the horizon")
        return
    rows = [
        ("Location", numbers(hit.location, 4)),
        ("Normal", numbers(hit.normal, 4)),
        ("Distance", f"{hit.distance:.4f}"),
    ]
    table([*rows, ("Object", hit.object and hit.object.name)])


def _query(options: Namespace, *rest: object) -> Query:
    """An observer that is no camera looks through its own cone, unless another is given."""
    observer = named(options.camera) or scene_camera()
    if options.flat and not options.cone:
        raise SightlineError("--flat is for a cone: give --cone ANGLE RADIUS too")
    cone = None if observer.type == "CAMERA" else stored_cone(observer)
    cone = api.Cone(options.cone[0], options.cone[1], options.flat) if options.cone else cone
    targets, obstacles = (named(getattr(options, name, None), or_collection=True) for name in ("targets", "obstacles"))
    return checked_query(observer, cone, targets, obstacles, *rest)


def _visible(options: Namespace) -> None:
    if options.out is not None:
        format_of(file_path(options.out), options.format)
    frames = None if options.frames is None else checked_frames(options.frames)
    open_blend(options.scene)
    result: api.Report | api.Timeline
    if frames is None:
        result = with_progress(look(_query(options, options.test, options.exact))).report
    else:
        result = with_progress(watch(lambda: _query(options, options.test, options.exact), frames))
    if options.out is not None:
        api.export_visibility(result, options.out, format=options.format)
    if isinstance(result, api.Timeline):
        seen = [(name, frame_runs(found)) for name, found in result.seen.items()]
        table([("Target", "Frames seen"), *seen, *((name, "never") for name in result.never_seen)])
    else:
        print_report(result)
    warn(result.warnings)


def _area(options: Namespace) -> None:
    open_blend(options.scene)
    query = _query(options)
    area = area_seen(query)
    if options.save is not None:
        add_area_mesh(area, f"{query.observer.name} View Area")
    _save(options)
    names = ("area", "perimeter", "compactness", "shortest", "longest")
    table((name.capitalize(), f"{getattr(area, name):.4f}") for name in names)


def _coverage(options: Namespace) -> None:
    for name in options.out:
        _check_output(name, *COVERAGE_SUFFIXES)
    thresholds = checked_thresholds(options.thresholds)
    open_blend(options.scene)
    cameras = []
    for chosen in [named(name, or_collection=True) for name in options.cameras or ()] or [current_scene().collection]:
        is_one = isinstance(chosen, bpy.types.Object)
        cameras += [obj for obj in checked_objects(chosen, "The cameras") if is_one or obj.type == "CAMERA"]
    floor, obstacles = (named(name, or_collection=True) for name in (options.floor, options.obstacles))
    found = with_progress(cover(cameras, floor, options.cell, options.height, obstacles))
    title = options.title or f"Camera coverage: {Path(options.scene).stem}"
    for name in options.out:
        api.export_coverage(found, name, color_by=options.color_by, thresholds=thresholds, title=title)
    if options.save is not None:
        stored = settings.scene().coverage
        stored.color_by, stored.thresholds = options.color_by.upper(), thresholds
        api.add_heat_map(found)
    _save(options)
    print(f"Covered: {found.covered_area:.2f} of {found.area:.2f} ({found.covered_area / found.area:.1%})\n")
    bands = found.bands(options.color_by, thresholds)
    table([("Band", "Area", "Share"), *((band.name, f"{band.area:.2f}", f"{band.share:.1%}") for band in bands[::-1])])
    print()
    table(
        [
            ("Camera", "Sees", "Alone"),
            *((one.camera, f"{one.area:.2f}", f"{one.alone_area:.2f}") for one in found.cameras),
        ]
    )
    if found.blind_spots:
        print()
        table(
            [("Blind spot", "Area"), *((numbers(spot.location, 2), f"{spot.area:.2f}") for spot in found.blind_spots)]
        )
    warn(found.warnings)


def _markers(options: Namespace) -> None:
    open_blend(options.scene)
    markers = api.import_markers(
        options.points,
        **{name: named(getattr(options, name)) for name in ("camera", "model", "ground")},
        **{name: getattr(options, name) for name in ("size", "sizing", "shape", "orientation")},
        render_label=options.render_labels,
    )
    _save(options)
    table([("Label", "Location"), *((marker.label, numbers(marker.location, 4)) for marker in markers)])
