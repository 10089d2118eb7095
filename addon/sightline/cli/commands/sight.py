"""The commands that look: visible, area and guards."""

from argparse import Namespace
from typing import Any

from bpy.types import Object

from ...api.guarding import GuardsRequest, run_guards
from ...api.observing import checked_observer
from ...api.view_areas import ViewAreaRequest, run_view_area
from ...api.visibility import (
    FramesRequest,
    VisibilityExportRequest,
    VisibilityRequest,
    run_frames,
    run_visibility,
    run_visibility_export,
)
from ...core.coverage.blind_spots import BlindSpot
from ...core.jobs.errors import SightlineError
from ...core.numerics.runs import frame_runs
from ...core.visibility.cone import Cone
from ...formats.visibility_report import format_of
from ...scene.objects import current_scene, file_path, if_in_scene
from ...scene.sight.observers import stored_cone
from ...scene.sight.timeline import Timeline
from ...scene.sight.visibility import Report
from ..blends import named, named_group, named_members, open_blend, save_if_asked
from ..console import numbers, print_report, table, warn, with_progress


def visible(options: Namespace) -> None:
    if options.out is not None:
        format_of(file_path(options.out), options.format)  # refuses a bad path before the work is done
    open_blend(options.scene, options.site_origin)
    result: Report | Timeline
    if options.frames is None:
        result = with_progress(run_visibility(_visibility_request(options))).report
    else:
        request = FramesRequest(frames=options.frames, on_each_frame=lambda: _visibility_request(options))
        result = with_progress(run_frames(request))
    if options.out is not None:
        run_visibility_export(
            VisibilityExportRequest(result=result, path=options.out, format=options.format, bom=options.bom)
        )

    if isinstance(result, Timeline):
        _print_timeline(result)
    else:
        print_report(result)
    warn(result.warnings)


def area(options: Namespace) -> None:
    open_blend(options.scene, options.site_origin)
    observer = _observer(options)
    request = ViewAreaRequest(
        observer=observer,
        cone=_cone(options, observer),
        **blocking(options),
        add_mesh=options.save is not None,
    )
    found = run_view_area(request)
    save_if_asked(options.save)
    figures = ("area", "perimeter", "compactness", "shortest", "longest")
    table((name.capitalize(), f"{getattr(found, name):.4f}") for name in figures)
    warn(found.warnings)


def guards(options: Namespace) -> None:
    open_blend(options.scene, options.site_origin)
    request = GuardsRequest(
        guards=named_members(options.guards),
        targets=named_group(options.targets),
        floor=named_group(options.floor),
        cell=options.cell,
        height=options.height,
    )
    watch = with_progress(run_guards(request))
    table([("Target", "Seen by"), *((name, ", ".join(guards) or "nobody") for name, guards in watch.seen_by.items())])
    if watch.unwatched is not None:
        print(f"\nUnwatched: {watch.unwatched.area:.2f} of {watch.unwatched.floor_area:.2f}")
        print_blind_spots(watch.unwatched.spots)
    warn(watch.warnings)


def _visibility_request(options: Namespace) -> VisibilityRequest:
    observer = _observer(options)
    return VisibilityRequest(
        observer=observer,
        cone=_cone(options, observer),
        targets=named_group(options.targets),
        **blocking(options),
        test=options.test,
        exact=options.exact,
        group=options.group,
    )


def blocking(options: Namespace) -> dict[str, Any]:
    return {
        "obstacles": named_group(options.obstacles),
        "ignore": named_group(options.ignore),
        "see_through": options.see_through,
    }


def _observer(options: Namespace) -> Object:
    return checked_observer(named(options.camera) or if_in_scene(current_scene().camera))


def _cone(options: Namespace, observer: Object) -> Cone | None:
    """Without --cone, a camera looks through its picture, and any other object through its own cone."""
    if options.cone:
        angle_deg, radius = options.cone
        return Cone(angle_deg, radius, flat=options.flat, eye_height=options.eye_height)
    if options.flat or options.eye_height is not None:
        option = "--flat" if options.flat else "--eye-height"
        raise SightlineError(f"{option} is for a cone: give --cone ANGLE RADIUS too")
    return None if observer.type == "CAMERA" else stored_cone(observer)


def _print_timeline(timeline: Timeline) -> None:
    seen = [(name, frame_runs(frames)) for name, frames in timeline.seen.items()]
    never_seen = [(name, "never") for name in timeline.never_seen]
    table([("Target", "Frames seen"), *seen, *never_seen])


def print_blind_spots(spots: tuple[BlindSpot, ...]) -> None:
    if spots:
        print()
        table([("Blind spot", "Area"), *((numbers(spot.location, decimals=2), f"{spot.area:.2f}") for spot in spots)])
