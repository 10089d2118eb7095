"""Coverage as a mesh with a face for each cell, which holds all that is needed to read the result back."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
from bpy.types import MaskModifier, Mesh, Object, Scene
from mathutils import Color

from ...core.coverage.bands import Band, Banding, ColorBy, edition_of
from ...core.coverage.cells import Cells
from ...core.coverage.result import Coverage, Planning
from ...core.jobs.errors import SightlineError
from ...core.numerics.arrays import Array, as_point
from ...formats.heat_map_planning import StoredPlanning
from ...formats.heat_map_summary import Summary, is_newer, legend_from_json, legend_to_json
from .. import settings, site
from ..meshes import color_material, new_mesh, read_attribute, read_vertices, replace_mesh, write_face_attribute
from ..objects import add_object, check_editable, current_scene, if_in_scene, world_matrix
from ..settings.changes import Topic, reacts_to, silently
from . import fingerprint
from .coverage import WatchedFloor
from .zones import scene_zones, with_zones, zone_box

# The mesh's custom properties, and its face attributes.
_SUMMARY = "sightline_coverage"
_FINGERPRINT = "sightline_fingerprint"
_PLANNING = "sightline_planning"
_LEGEND = "sightline_legend"
_INDEX_ATTRIBUTES = ("column", "row", "storey")
_ATTRIBUTES = ("count", "density", *_INDEX_ATTRIBUTES)
_IS_OPEN = "is_open"
_STOREY_NUMBER = "storey_number"
_SHOWN = "Shown Storey"  # a vertex group, and the modifier that hides all else

_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], dtype=np.float32) / 2
# The map floats above the floor by this share of its extent. With less, the two flicker when all is in view;
# with more, it buries what stands on the floor.
_LIFT = 0.0015
_HIGHEST_LIFT_METERS = 0.25


def heat_map() -> Object | None:
    obj = if_in_scene(settings.scene().coverage.heat_map)
    if obj is None or obj.data is None or not obj.data.get(_SUMMARY):
        return None
    return obj


def add_heat_map(coverage: Coverage, *, color_by: ColorBy | None, thresholds: tuple[float, ...] | None) -> Object:
    """Replaces the scene's earlier map. The scene's settings color it, and take the values that are given."""
    check_editable(current_scene())
    coverage = coverage.shifted(-site.origin())  # a mesh lies in the world
    cells = coverage.cells
    extent = float(np.ptp(cells.centres[:, :2], axis=0).max()) + cells.size
    summary = Summary.of(
        coverage,
        anchor=as_point(cells.centres[0].astype(np.float32)),  # as the object's location will hold it
        lift=min(_LIFT * extent, _HIGHEST_LIFT_METERS / coverage.metres_per_unit),
    )
    vertices = _cell_corners(cells, summary)

    stored = settings.scene().coverage
    obj = heat_map()
    if obj is None or not is_replaceable(obj):
        obj = add_object("Coverage", _cell_mesh(vertices), "RESULT")
        obj.visible_shadow = False
        obj.visible_diffuse = False
        stored.heat_map = obj
    elif not _has_only(obj, vertices):
        replace_mesh(obj, _cell_mesh(vertices))
    _write(_mesh(obj), coverage, summary)
    obj.location = summary.anchor
    with silently():
        if color_by is not None:
            stored.color_by = "COUNT" if color_by is ColorBy.COUNT else "DENSITY"
        if thresholds is not None:
            stored.edition = edition_of(thresholds)
            setattr(stored, thresholds_setting(), thresholds)
    recolor(current_scene())
    return obj


def read_summary(obj: Object) -> Summary:
    """In the world's coordinates. Refuses one that a newer Sightline wrote."""
    return Summary.from_json(_mesh(obj)[_SUMMARY], obj.name)


def read_legend(obj: Object) -> tuple[Band, ...]:
    """As the map was last colored. Empty for a newer Sightline's map, whose legend may have another form."""
    if is_from_newer_release(obj):
        return ()
    return legend_from_json(_mesh(obj).get(_LEGEND, "[]"))


def read_heat_map(matrix_of: Callable[[Object], Array] = world_matrix) -> Coverage:
    """Judged by what the scene requires now, and by the zones that it has now."""
    obj = heat_map()
    if obj is None:
        raise SightlineError("There is no coverage map: run Map Coverage")
    summary = read_summary(obj)
    if not _is_whole(obj):
        raise SightlineError(f'The coverage map "{obj.name}" has been edited: run Map Coverage')
    mesh = _mesh(obj)
    cells = _read_cells(mesh, summary)
    in_world = Coverage(
        points=cells.centres + np.array([0, 0, summary.height]),
        count=read_attribute(mesh, "count", np.int32),
        density=read_attribute(mesh, "density", np.float32).astype(float),
        area=summary.area,
        covered_area=summary.covered_area,
        cameras=summary.cameras,
        blind_spots=summary.blind_spots,
        height=summary.height,
        cells=cells,
        metres_per_unit=summary.metres_per_unit,
        warnings=summary.warnings,
        fingerprint=mesh.get(_FINGERPRINT, ""),
        required_density=settings.scene().coverage.required_density,
        required_count=settings.scene().coverage.required_count,
        planning=_read_planning(mesh),
    )
    return with_zones(in_world, [zone_box(zone, matrix_of(zone)) for zone in scene_zones()]).shifted(site.origin())


def identity(obj: Object) -> tuple[object, ...]:
    """It differs between any two maps that differ."""
    mesh = _mesh(obj)
    return mesh[_SUMMARY], mesh.get(_FINGERPRINT), mesh.get(_PLANNING), _is_whole(obj)


def shown_storey(storeys: int) -> int | None:
    """Of a map with that many. None if all of it is shown."""
    chosen = settings.scene().coverage.storey
    if not chosen or storeys == 1:
        return None
    return min(chosen, storeys)


def shown_part(coverage: Coverage) -> Coverage:
    number = shown_storey(len(coverage.storeys)) if coverage.planning else None
    return coverage if number is None else coverage.on_storey(number)


def looks_out_of_date(obj: Object) -> bool:
    """Quickly, by the viewport."""
    stored = _mesh(obj).get(_FINGERPRINT)
    if not stored:
        return fingerprint.is_out_of_date(read_heat_map())
    return fingerprint.is_of_another_scale(read_summary(obj).metres_per_unit) or fingerprint.looks_out_of_date(stored)


def was_made_for(obj: Object, watched: WatchedFloor) -> bool:
    """Whether a run with those settings made the map. An earlier Sightline's is judged by cell size and height."""
    mesh = _mesh(obj)
    summary = read_summary(obj)
    if not _are_same((summary.cell, summary.height), (watched.cell_size, watched.height)):
        return False
    stored = mesh.get(_FINGERPRINT, "")
    if not mesh.get(_PLANNING) or not fingerprint.records_choices(stored):
        return True
    levels = [level - site.origin()[2] for level in watched.levels or ()]
    if not _are_same(StoredPlanning.from_json(mesh[_PLANNING]).levels or (), levels):
        return False
    return fingerprint.was_made_with(
        stored, floor=watched.floor, obstacles=watched.obstacles, see_through=watched.see_through
    )


def _are_same(mapped: Sequence[float], asked: Sequence[float]) -> bool:
    """To the rounding of a setting, which is float32."""
    return len(mapped) == len(asked) and np.allclose(mapped, asked, rtol=1e-6, atol=1e-9)


def stored_banding() -> Banding:
    """Sorted, since the sidebar's thresholds are edited one at a time and may pass each other."""
    stored = settings.scene().coverage
    return Banding(ColorBy[stored.color_by], tuple(sorted(getattr(stored, thresholds_setting()))))


def thresholds_setting() -> str:
    """Each edition has its own."""
    return "thresholds" if settings.scene().coverage.edition == "2014" else "thresholds_2025"


@reacts_to(Topic.HEAT_MAP)
def recolor(_scene: Scene) -> None:
    obj = heat_map()
    if obj is None or is_from_newer_release(obj) or not _is_whole(obj):
        return
    mesh = _mesh(obj)
    banding = stored_banding()
    classes = banding.classify(read_attribute(mesh, "count", np.int32), read_attribute(mesh, "density", np.float32))
    is_counted = np.ones(len(classes), dtype=bool)
    if planning := _read_planning(mesh):
        number = shown_storey(int(np.ptp(planning.storey_of_cell)) + 1)  # one storey's part keeps its number
        is_shown = planning.storey_of_cell == number if number else is_counted
        is_counted = is_shown & planning.is_open
        _show_only(obj, is_shown)
    legend = banding.bands(classes[is_counted], cell_area=read_summary(obj).cell ** 2)
    mesh.materials.clear()
    for band in legend:
        mesh.materials.append(color_material(Color(band.color).from_srgb_to_scene_linear()[:], glow=1))
    write_face_attribute(mesh, "material_index", classes)
    mesh[_LEGEND] = legend_to_json(legend)
    mesh.update()


def _show_only(obj: Object, is_shown: Array) -> None:
    """One storey is drawn in front, since the ones over it would hide it."""
    mask = obj.modifiers.get(_SHOWN)
    if group := obj.vertex_groups.get(_SHOWN):
        obj.vertex_groups.remove(group)
    if is_shown.all():
        if mask is not None:
            obj.modifiers.remove(mask)
            obj.show_in_front = False
        return
    obj.vertex_groups.new(name=_SHOWN).add(np.flatnonzero(np.repeat(is_shown, 4)).tolist(), 1, "REPLACE")
    if mask is None:
        mask = obj.modifiers.new(_SHOWN, "MASK")
        obj.show_in_front = True
    cast(MaskModifier, mask).vertex_group = _SHOWN


def _cell_corners(cells: Cells, summary: Summary) -> Array:
    """Each cell is a square in plan, which lies in the plane of the floor at its center."""
    offsets = _SQUARE * cells.size
    rises = -(cells.normals[:, :2] @ offsets.T) / cells.normals[:, 2:]
    corners = np.repeat((cells.centres - summary.anchor).astype(np.float32)[:, None], 4, axis=1)
    corners[..., :2] += offsets
    corners[..., 2] += rises + summary.lift
    return corners.reshape(-1, 3)


def _cell_mesh(vertices: Array) -> Mesh:
    return new_mesh("Coverage", vertices, faces=np.arange(len(vertices), dtype=np.int32).reshape(-1, 4))


def _has_only(obj: Object, vertices: Array) -> bool:
    """Whether its mesh has those cells and is its own, so that a moved camera need not make another."""
    mesh = _mesh(obj)
    is_own = mesh.users == 1 and mesh.library is None
    return is_own and _is_whole(obj) and np.array_equal(read_vertices(mesh), vertices)


def _write(mesh: Mesh, coverage: Coverage, summary: Summary) -> None:
    for name, values in zip(_ATTRIBUTES, (coverage.count, coverage.density, *coverage.cells.indices.T)):
        write_face_attribute(mesh, name, values)
    mesh[_SUMMARY] = summary.to_json()
    mesh[_FINGERPRINT] = coverage.fingerprint
    mesh.pop(_PLANNING, None)
    if planning := coverage.planning:
        write_face_attribute(mesh, _IS_OPEN, planning.is_open.astype(int))
        write_face_attribute(mesh, _STOREY_NUMBER, planning.storey_of_cell)
        stored = StoredPlanning(installations=planning.installations, areas=planning.areas, levels=planning.levels)
        mesh[_PLANNING] = stored.to_json()


def _read_planning(mesh: Mesh) -> Planning | None:
    if not mesh.get(_PLANNING) or _IS_OPEN not in mesh.attributes or _STOREY_NUMBER not in mesh.attributes:
        return None
    return Planning(
        is_open=read_attribute(mesh, _IS_OPEN, np.int32).astype(bool),
        storey_of_cell=read_attribute(mesh, _STOREY_NUMBER, np.int32),
        **vars(StoredPlanning.from_json(mesh[_PLANNING])),
    )


def _read_cells(mesh: Mesh, summary: Summary) -> Cells:
    corners = read_attribute(mesh, "position", np.float32, field="vector", width=3).reshape(-1, 4, 3)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 3] - corners[:, 0])
    return Cells(
        size=summary.cell,
        indices=np.column_stack([read_attribute(mesh, name, np.int32) for name in _INDEX_ATTRIBUTES]),
        centres=corners.mean(axis=1, dtype=np.float64) + summary.anchor - (0, 0, summary.lift),
        normals=normals / np.linalg.norm(normals, axis=1, keepdims=True),
    )


def _mesh(obj: Object) -> Mesh:
    return cast(Mesh, obj.data)


def is_from_newer_release(obj: Object) -> bool:
    return is_newer(_mesh(obj)[_SUMMARY])


def is_replaceable(obj: Object) -> bool:
    return obj.library is None and obj.mode != "EDIT" and not is_from_newer_release(obj)


def _is_whole(obj: Object) -> bool:
    mesh = _mesh(obj)
    has_attributes = all(name in mesh.attributes for name in _ATTRIBUTES)
    return obj.mode != "EDIT" and has_attributes and 0 < len(mesh.vertices) == 4 * len(mesh.polygons)
