"""The commands for more than one picture: together, locate and track."""

import statistics
from argparse import Namespace
from collections.abc import Iterable

from bpy.types import Object

from ...api.matching import CameraExportRequest, run_camera_export
from ...api.together import (
    LocateRequest,
    TiesExportRequest,
    TogetherRequest,
    run_locate,
    run_solve_together,
    run_ties_export,
)
from ...api.tracking import TrackRequest, run_track
from ...core.calibration.given_marks import checked_marks
from ...core.jobs.errors import SightlineError
from ...core.jobs.notices import Notice
from ...core.numerics.arrays import Vector
from ...core.numerics.runs import frame_runs
from ...scene import site
from ...scene.objects import current_scene
from ...scene.photos.match import scene_matches
from ..blends import check_output, named, open_blend, save_if_asked, start_empty
from ..console import focal_text, measurement_text, numbers, table, warn, with_progress


def _by_camera(pixels: Iterable[tuple[str, Vector]]) -> dict[Object | None, Vector]:
    listed = list(pixels)
    by_camera = {named(name): pixel for name, pixel in listed}
    if len(by_camera) < len(listed):
        raise SightlineError("One spot has two pixels in the same photo: name each camera once")
    return by_camera


def together(options: Namespace) -> None:
    check_output(options.out, ".json")
    check_output(options.export_ties, ".csv")
    open_blend(options.scene, options.site_origin)
    photos = [match.object for match in scene_matches(current_scene()) if not match.is_footage]
    request = TogetherRequest(
        cameras=[named(name) for name in options.cameras] or photos,
        ties=[_by_camera(tie) for tie in options.tie],
        same_lens=options.same_lens,
    )
    solutions = with_progress(run_solve_together(request))
    if options.out is not None:
        run_camera_export(CameraExportRequest(camera=solutions[0].camera, path=options.out))
    of_export: tuple[Notice, ...] = ()
    if options.export_ties is not None:
        of_export = run_ties_export(TiesExportRequest(camera=solutions[0].camera, path=options.export_ties))
    save_if_asked(options.save)
    rows = [
        (
            one.camera.name,
            focal_text(one.focal_px, one.focal_sigma_px),
            f"{one.rms_px:.2f} px",
            numbers(site.to_site(one.camera.matrix_world.translation[:]).tolist(), 4),
        )
        for one in solutions
    ]
    table([("Camera", "Focal length", "Fit error (RMS)", "Location"), *rows])
    warn(f"{one.camera.name}: {warning}" for one in solutions for warning in one.warnings)
    warn(warning for warning in of_export if not any(warning in one.warnings for one in solutions))


def locate(options: Namespace) -> None:
    open_blend(options.scene, options.site_origin)
    wants_marker = options.marker is not None
    first = run_locate(
        LocateRequest(pixels=_by_camera(options.pixels), marker=wants_marker, label=options.marker or "")
    )
    rows = [
        ("Location", numbers(first.location, 4)),
        ("Within", f"{first.error_bar:.4f} (95%)"),
        ("Fit error (RMS)", f"{first.rms_px:.2f} px"),
    ]
    warnings = first.warnings
    if options.to:
        distance = first.distance_to(run_locate(LocateRequest(pixels=_by_camera(options.to))))
        rows.append(("Distance", measurement_text(distance)))
        warnings = distance.warnings
    save_if_asked(options.save)
    table(rows)
    warn(warnings)


def track(options: Namespace) -> None:
    start_empty(options.site_origin)
    request = TrackRequest(
        footage=options.footage,
        marks=checked_marks(options.corners, options.size, board=options.board),
        frame=options.frame,
        focal_px=options.focal_px,
        distortion=options.distortion,
        known_lens=options.known_lens,
    )
    found = with_progress(run_track(request))
    save_if_asked(options.save)
    table(
        [
            ("Frames tracked", f"{len(found.frames)} of {len(found.frames) + len(found.lost)}"),
            ("Frames lost", frame_runs(found.lost) or "none"),
            ("Focal length", focal_text(found.focal_px, found.focal_sigma_px)),
            ("Distortion k1, k2", numbers(found.distortion, 4)),
            ("Board size", numbers(found.size, 4)),
            ("Error", f"median {statistics.median(found.errors_px):.2f} px, worst {max(found.errors_px):.2f} px"),
        ]
    )
    warn(found.warnings)
