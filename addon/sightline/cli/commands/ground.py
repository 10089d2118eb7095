"""The commands that work on the ground: pick and markers."""

from argparse import Namespace

from ...api.markers import ImportMarkersRequest, run_import_markers
from ...api.picking import PickRequest, run_pick
from ...scene.cameras import scene_camera
from ...scene.markers.style import MarkerStyle
from ..blends import named, open_blend, save_blend
from ..console import numbers, table, warn, with_progress


def pick(options: Namespace) -> None:
    open_blend(options.scene, options.site_origin)
    request = PickRequest(
        camera=named(options.camera) or scene_camera(),
        pixel=options.pixel,
        ground=named(options.ground),
        surfaces=options.surfaces,
    )
    hit = run_pick(request)
    if hit is None:
        print("No hit: that pixel is above the horizon")
        return
    rows = [
        ("Location", numbers(hit.location, 4)),
        ("Normal", numbers(hit.normal, 4)),
        ("Distance", f"{hit.distance:.4f}"),
        ("Object", None if hit.object is None else hit.object.name),
    ]
    table(rows)
    warn(hit.warnings)


def markers(options: Namespace) -> None:
    open_blend(options.scene, options.site_origin)
    style = MarkerStyle(
        size=options.size,
        sizing=options.sizing,
        shape=options.shape,
        model=named(options.model),
        orientation=options.orientation,
        render_label=options.render_labels,
    )
    request = ImportMarkersRequest(
        path=options.points, camera=named(options.camera), ground=named(options.ground), style=style
    )
    added = with_progress(run_import_markers(request))
    save_blend(options.save)
    rows = [(marker.label, numbers(marker.location, 4)) for marker in added]
    table([("Label", "Location"), *rows])
    warn(added.warnings)
