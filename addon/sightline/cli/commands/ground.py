"""The commands that work on the ground: pick, and those for markers and maps."""

from argparse import Namespace

from ...api.maps import GeoreferenceRequest, corner_places, run_georeference
from ...api.marker_sets import DeclutterRequest, run_declutter
from ...api.markers import DropMarkersRequest, ImportAs, ImportMarkersRequest, run_drop_markers, run_import_markers
from ...api.picking import PickRequest, run_pick
from ...core.jobs.errors import SightlineError
from ...core.numerics.runs import frame_runs
from ...scene.cameras import scene_camera
from ...scene.maps import error_text
from ...scene.markers.sets.making import MarkerSet
from ...scene.markers.style import MarkerStyle
from ..blends import named, named_group, open_blend, save_blend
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
    if hit.latitude is not None and hit.longitude is not None:
        rows.append(("Place", numbers((hit.latitude, hit.longitude), 7)))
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
        font=options.font,
        label_size=options.label_size,
    )
    request = ImportMarkersRequest(
        path=options.points,
        import_as=ImportAs.SET if options.set else ImportAs.SINGLES,
        camera=named(options.camera),
        ground=named(options.ground),
        surfaces=options.surfaces,
        color_by=options.color_by,
        priority_by=options.priority_by,
        style=style,
    )
    added = with_progress(run_import_markers(request))
    save_blend(options.save)
    if isinstance(added, MarkerSet):
        print(f'Added {len(added):,} markers as the set "{added.object.name}"')
    else:
        table([("Label", "Location"), *((marker.label, numbers(marker.location, 4)) for marker in added)])
    if added.categories:
        table([("Category", "Color"), *added.categories.items()])
    warn(added.warnings)


def georeference(options: Namespace) -> None:
    open_blend(options.scene, options.site_origin)
    ground = named(options.ground)
    places: list[tuple[object, object]] = [(values[:2], values[2:]) for values in options.place]
    if options.corners:
        if ground is None:
            raise SightlineError("--corners are those of a map: name it with --ground")
        places += corner_places(ground, options.corners[0], options.corners[1], options.projection)
    tied = run_georeference(GeoreferenceRequest(ground=ground, places=places, projection=options.projection))
    save_blend(options.save)
    table([("Error", error_text(tied)), ("North", f"{tied.north_deg:z.2f} deg")])
    warn(tied.warnings)


def drop(options: Namespace) -> None:
    open_blend(options.scene, options.site_origin)
    request = DropMarkersRequest(markers=named_group(options.markers), given_heights=options.given_heights)
    dropped = with_progress(run_drop_markers(request))
    save_blend(options.save)
    table([("Dropped", dropped.count), ("Kept their heights", dropped.kept)])
    warn(dropped.warnings)


def declutter(options: Namespace) -> None:
    open_blend(options.scene, options.site_origin)
    request = DeclutterRequest(frames=options.frames, behind_surfaces=not options.through_surfaces)
    baked = with_progress(run_declutter(request))
    save_blend(options.save)
    table([("Labels", baked.labels), ("Never shown", baked.never_shown), ("Frames", frame_runs(baked.frames))])
    warn(baked.warnings)
