"""Gathers from the scene what a report shows besides the map: walls, view wedges and the cameras' pictures."""

import datetime

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Color

from ...core.camera.lenses import Orthographic
from ...core.camera.model import Camera
from ...core.coverage.bands import Banding
from ...core.coverage.dossier import Dossier, Sheet, Wedge, sheet_heading
from ...core.coverage.footprint import footprint
from ...core.coverage.page import numbered_cameras
from ...core.coverage.result import Coverage
from ...core.jobs.work import Work, step
from ...core.numerics.arrays import Array
from ...core.visibility.occluders import Occluders
from ...core.visibility.sketch import sketch
from .. import site
from ..cameras import at_full_size
from ..images import png_bytes
from ..surfaces.rendered import as_rendered
from ..surfaces.see_through import scenery_of
from ..surfaces.snapshot import Snapshot
from .fingerprint import all_cameras, cameras_as_mapped, was_seen_through
from .observers import Viewpoint
from .outlook import outlook
from .plan_picture import walls_of

_PICTURE_PIXELS = 480 * 270
_PLAIN = (0.86, 0.86, 0.84)  # the color of what has no material


def gather(coverage: Coverage, banding: Banding, title: str, *, with_pictures: bool) -> Work[Dossier]:
    """A camera that is no longer where the map has it gets neither a wedge nor a picture."""
    candidates = all_cameras()
    surfaces, found = as_rendered(lambda: _cameras_of(coverage, candidates), posed=candidates)
    scenery = scenery_of(surfaces, see_through=was_seen_through(coverage))
    opaque = scenery.surfaces
    views = {}
    obstacles = {}
    for number, (obj, camera) in found.items():
        looking = outlook(Viewpoint(obj), camera, scenery)
        views[number] = at_full_size(obj, looking.camera)
        obstacles[number] = looking.obstacles
    origin = site.origin()
    density = (coverage.required_density or banding.thresholds[0]) * coverage.metres_per_unit

    def wedge(number: int, part: Coverage) -> Wedge:
        view = views[number]
        under = view.eye[2] - coverage.installations[number - 1].mount_height
        level = np.clip(under, *np.subtract(part.storeys[0].levels, origin[2])) + coverage.height
        reach = footprint(view, level, [density])
        reach = reach.within_walls(view.eye, opaque.caster, obstacles[number] & opaque.is_solid)
        return Wedge(reach.headings[:, :2], reach.rim(reach.far[0]) + origin, reach.is_all_around)

    sheets = []
    for storey in coverage.storeys:
        part = coverage.on_storey(storey.number)
        numbers = [each for each in numbered_cameras(part) if each in views]
        wedges = {each: wedge(each, part) for each in numbers if not isinstance(views[each].lens, Orthographic)}
        sheets.append(Sheet(sheet_heading(part), part, walls_of(part, surfaces), wedges))

    pictures = {}
    if with_pictures:
        occluders = Occluders(opaque.caster, opaque.is_solid, lines=_PICTURE_PIXELS)
        colors = _colors(surfaces)
        for index, (number, view) in enumerate(views.items()):
            drawing = sketch(view.within(_PICTURE_PIXELS), occluders, obstacles[number], colors)
            pictures[number] = png_bytes((yield from step(drawing, index, len(views))))
    today = datetime.date.today()
    return Dossier(title=title, date=today, coverage=coverage, banding=banding, sheets=tuple(sheets), pictures=pictures)


def _cameras_of(coverage: Coverage, candidates: list[Object]) -> dict[int, tuple[Object, Camera]]:
    """By their numbers. Of several that hang alike, the one with the name."""
    mapped = numbered_cameras(coverage)
    found = {}
    for number, there in zip(mapped, cameras_as_mapped(mapped.values(), candidates)):
        if there:
            named = [obj for obj in there if obj.name_full == mapped[number].camera]
            obj, *_ = named or there
            found[number] = (obj, there[obj])
    return found


def _colors(surfaces: Snapshot) -> Array:
    """For each instance, as the viewport's solid shading has them."""
    of_material: dict[bpy.types.Material | None, tuple[float, ...]] = {None: _PLAIN}
    materials = [entry.object.active_material for entry in surfaces.entries]
    for material in set(materials):
        if material is not None:
            of_material[material] = tuple(Color(material.diffuse_color[:3]).from_scene_linear_to_srgb()[:])
    return np.reshape([of_material[material] for material in materials], (-1, 3))
