"""The commands that look: visible, area and coverage."""

from argparse import Namespace
from pathlib import Path

import bpy

from ... import api
from ...core.coverage.bands import checked_thresholds
from ...core.jobs.errors import SightlineError
from ...core.visibility.records import frame_runs
from ...formats.visibility_report import format_of
from ...scene import settings
from ...scene.cameras import scene_camera
from ...scene.objects import checked_objects, current_scene, file_path
from ...scene.sight.area import add_area_mesh, area_seen
from ...scene.sight.coverage import cover
from ...scene.sight.exports import COVERAGE_SUFFIXES
from ...scene.sight.observers import Query, checked_query, stored_cone
from ...scene.sight.timeline import checked_frames, watch
from ...scene.sight.visibility import look
from ..blends import check_output, named, open_blend, save_if_asked
from ..console import numbers, print_report, table, warn, with_progress


def _query(options: Namespace, *rest: object) -> Query:
    """An observer that is no camera looks through its own cone, unless another is given."""
    observer = named(options.camera) or scene_camera()
    if options.flat and not options.cone:
        raise SightlineError("--flat is for a cone: give --cone ANGLE RADIUS too")
    cone = None if observer.type == "CAMERA" else stored_cone(observer)
    cone = api.Cone(options.cone[0], options.cone[1], options.flat) if options.cone else cone
    targets, obstacles = (named(getattr(options, name, None), or_collection=True) for name in ("targets", "obstacles"))
    return checked_query(observer, cone, targets, obstacles, *rest)


def visible(options: Namespace) -> None:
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


def area(options: Namespace) -> None:
    open_blend(options.scene)
    query = _query(options)
    area = area_seen(query)
    if options.save is not None:
        add_area_mesh(area, f"{query.observer.name} View Area")
    save_if_asked(options.save)
    names = ("area", "perimeter", "compactness", "shortest", "longest")
    table((name.capitalize(), f"{getattr(area, name):.4f}") for name in names)


def coverage(options: Namespace) -> None:
    for name in options.out:
        check_output(name, *COVERAGE_SUFFIXES)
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
    save_if_asked(options.save)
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
