"""The commands that plan cameras: coverage and suggest."""

from argparse import Namespace
from pathlib import Path

from bpy.types import Object

from ...api.coverage_exports import (
    CoverageExportRequest,
    ScheduleExportRequest,
    checked_export_path,
    checked_schedule_path,
    run_coverage_export,
    run_schedule_export,
)
from ...api.coverage_maps import CoverageRequest, HeatMapRequest, run_coverage, run_heat_map
from ...api.planning import AddCameraRequest, model_camera
from ...api.suggesting import SuggestRequest, run_suggest
from ...core.coverage.bands import checked_thresholds
from ...core.coverage.dossier import verdict
from ...core.coverage.page import share_text, zone_result
from ...core.coverage.plan import title_for
from ...core.coverage.result import Coverage
from ...core.jobs.errors import SightlineError
from ...scene.objects import current_scene
from ...scene.sight.suggesting import Proposal
from ..blends import named, named_group, open_blend, save_if_asked
from ..console import hushed_work, numbers, table, warn, with_progress
from .sight import blocking, print_blind_spots


def coverage(options: Namespace) -> None:
    _check_outputs(options)
    open_blend(options.scene, options.site_origin)
    cameras = [named_group(name) for name in options.cameras or ()]
    request = CoverageRequest(
        cameras=cameras or current_scene().collection,
        floor=named_group(options.floor),
        cell=options.cell,
        height=options.height,
        levels=options.levels,
        required_density=options.density,
        required_count=options.required_count,
        **blocking(options),
    )
    found = with_progress(run_coverage(request))
    part = _write_outputs(options, found)
    share = share_text(part.covered_area / part.area)
    print(f"Covered: {part.covered_area:.2f} of {part.area:.2f} ({share}) of all floor")
    _print_open_floor(part)
    _print_bands(part, options)
    print()
    rows = [(camera.camera, f"{camera.area:.2f}", f"{camera.alone_area:.2f}") for camera in part.cameras]
    table([("Camera", "Sees", "Alone"), *rows])
    _print_zones(part)
    print_blind_spots(part.open_blind_spots)
    warn(found.warnings)


def suggest(options: Namespace) -> None:
    _check_outputs(options)
    datasheet = _datasheet(options)
    open_blend(options.scene, options.site_origin)

    def propose(like: Object | None) -> Proposal:
        request = SuggestRequest(
            floor=named_group(options.floor),
            like=like,
            count=options.count,
            share=options.share,
            density=options.density,
            height=options.height,
            mount_height=options.mount_height,
            mounts=named_group(options.mounts),
            keep=[named_group(name) for name in options.keep],
            obstacles=named_group(options.obstacles),
            see_through=options.see_through,
            levels=options.levels,
            cell=options.cell,
            seed=options.seed,
        )
        return with_progress(run_suggest(request))

    if datasheet is None:
        proposal = propose(named(options.like))
    else:
        with model_camera(datasheet) as like:
            proposal = propose(like)
    found = proposal.coverage
    _write_outputs(options, found)
    print(f"Proposed: {len(proposal.cameras)} camera(s)")
    _print_open_floor(found)
    rows = [
        (
            camera.camera,
            numbers(camera.location, decimals=2),
            f"{hung.pan_deg:.1f}",
            f"{hung.tilt_deg:.1f}",
            f"{camera.area:.2f}",
        )
        for camera, hung in zip(found.cameras, found.installations)
    ]
    table([("Camera", "Position", "Pan", "Tilt", "Sees"), *rows])
    _print_zones(found)
    warn(proposal.warnings)


def _datasheet(options: Namespace) -> AddCameraRequest | None:
    lens = {
        "fov_deg": options.fov,
        "focal_mm": options.focal_mm,
        "sensor": options.sensor,
        "corridor": options.corridor,
    }
    if options.like is None:
        return AddCameraRequest(location=(0, 0, 0), target=(0, 1, -2), resolution=options.resolution, **lens)
    if any(lens.values()):
        raise SightlineError("--like copies a camera's lens: leave out --fov, --focal-mm, --sensor and --corridor")
    return None


def _thresholds(options: Namespace) -> tuple[float, ...]:
    return checked_thresholds(options.edition or options.thresholds)


def _check_outputs(options: Namespace) -> None:
    """Before the work is done."""
    _thresholds(options)
    paths = [checked_export_path(name) for name in options.out]
    if options.schedule is not None and checked_schedule_path(options.schedule) in paths:
        raise SightlineError("--out and --schedule name the same file: give each its own")


def _write_outputs(options: Namespace, found: Coverage) -> Coverage:
    """Returns the part of the map that they show."""
    part = found if options.storey is None else found.on_storey(options.storey)
    title = options.title or title_for(Path(options.scene).stem)
    looks = {"color_by": options.color_by, "thresholds": _thresholds(options)}
    for path in options.out:
        request = CoverageExportRequest(result=part, path=path, title=title, bom=options.bom, **looks)
        with_progress(hushed_work(run_coverage_export(request)))
    if options.schedule is not None:
        run_schedule_export(ScheduleExportRequest(result=part, path=options.schedule, bom=options.bom))
    if options.save is not None:
        run_heat_map(HeatMapRequest(result=found, sets_requirement=True, **looks))
    save_if_asked(options.save)
    return part


def _print_open_floor(found: Coverage) -> None:
    print(f"Open floor: {found.open_area:.2f}; {verdict(found)}\n")


def _print_bands(found: Coverage, options: Namespace) -> None:
    """Of all floor, and of the open floor as the sidebar has them."""
    of_all = found.bands(options.color_by, _thresholds(options))
    of_open = found.bands(options.color_by, _thresholds(options), open_floor=True)
    rows = [
        (band.name, f"{band.area:.2f}", f"{band.share:.1%}", f"{in_open.area:.2f}", f"{in_open.share:.1%}")
        for band, in_open in zip(of_all, of_open)
    ]
    table([("Band", "All floor", "Share", "Open floor", "Share"), *reversed(rows)])


def _print_zones(found: Coverage) -> None:
    if found.zones:
        print()
        rows = [
            (zone.name, f"{zone.required_density:g}", share_text(zone.share), zone_result(zone).lower())
            for zone in found.zones
        ]
        table([("Zone", "px/m", "Share", "Result"), *rows])
