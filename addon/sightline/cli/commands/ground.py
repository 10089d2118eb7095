"""The commands that work on the ground: pick and markers."""

from argparse import Namespace

from ... import api
from ...scene.cameras import scene_camera
from ..blends import named, open_blend, save_if_asked
from ..console import numbers, table


def pick(options: Namespace) -> None:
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


def markers(options: Namespace) -> None:
    open_blend(options.scene)
    markers = api.import_markers(
        options.points,
        **{name: named(getattr(options, name)) for name in ("camera", "model", "ground")},
        **{name: getattr(options, name) for name in ("size", "sizing", "shape", "orientation")},
        render_label=options.render_labels,
    )
    save_if_asked(options.save)
    table([("Label", "Location"), *((marker.label, numbers(marker.location, 4)) for marker in markers)])
