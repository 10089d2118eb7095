"""Coverage as a mesh with a face for each cell, which holds all that is needed to read the result back."""

import json
from typing import Any

import numpy as np
from bpy.types import Object, Scene
from mathutils import Color

from ...core.coverage.bands import bands, classify
from ...core.coverage.blind_spots import BlindSpot
from ...core.coverage.cells import Cells
from ...core.coverage.survey import Contribution, Coverage
from ...core.jobs.errors import SightlineError
from .. import settings
from ..meshes import color_material, new_mesh, read_attribute, replace_mesh, write_face_attribute
from ..objects import add_object, check_editable, current_scene, if_in_scene
from ..settings.changes import Topic, reacts_to

_SUMMARY = "sightline_coverage"
_LEGEND = "sightline_legend"
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], dtype=np.float32) / 2
# The map floats above the floor by this share of its extent, so that the two do not flicker when all is in view.
_LIFT, _HIGHEST_LIFT_METERS = 0.0015, 0.25


def add_heat_map(coverage: Coverage) -> Object:
    """Replaces the scene's earlier map."""
    check_editable(current_scene())
    cells = coverage.cells
    anchor = cells.centres[0].astype(np.float32)
    extent = float(np.ptp(cells.centres[:, :2], axis=0).max()) + cells.size
    lift = min(_LIFT * extent, _HIGHEST_LIFT_METERS / coverage.metres_per_unit)
    offsets = _SQUARE * cells.size
    rises = -(cells.normals[:, :2] @ offsets.T) / cells.normals[:, 2:] + lift
    vertices = np.repeat((cells.centres - anchor).astype(np.float32)[:, None], 4, axis=1)
    vertices[..., :2] += offsets
    vertices[..., 2] += rises
    mesh = new_mesh("Coverage", vertices.reshape(-1, 3), np.arange(4 * len(vertices), dtype=np.int32).reshape(-1, 4))
    write_face_attribute(mesh, "count", coverage.count)
    write_face_attribute(mesh, "density", coverage.density)
    for name, column in zip(("column", "row", "storey"), cells.indices.T):
        write_face_attribute(mesh, name, column)
    mesh[_SUMMARY] = json.dumps(
        {
            "version": 1,
            "anchor": anchor.tolist(),
            "lift": lift,
            "cell": cells.size,
            **{
                key: getattr(coverage, key) for key in ("area", "covered_area", "height", "metres_per_unit", "warnings")
            },
            "cameras": [vars(camera) for camera in coverage.cameras],
            "blind_spots": [vars(spot) for spot in coverage.blind_spots],
        }
    )
    stored = settings.scene().coverage
    obj = heat_map()
    if obj is None or obj.library or obj.mode == "EDIT":
        obj = stored.heat_map = add_object("Coverage", mesh, "RESULT")
        obj.visible_shadow = obj.visible_diffuse = False
    replace_mesh(obj, mesh)
    obj.location = anchor.tolist()
    recolor(current_scene())
    return obj


def heat_map() -> Object | None:
    obj = if_in_scene(settings.scene().coverage.heat_map)
    return obj if obj is not None and obj.data is not None and obj.data.get(_SUMMARY) else None


def summary(obj: Any) -> dict[str, Any]:
    """The totals, and the legend as it was last colored."""
    return dict(json.loads(obj.data[_SUMMARY]), legend=json.loads(obj.data.get(_LEGEND, "[]")))


def stored_style() -> tuple[str, list[float]]:
    stored = settings.scene().coverage
    return stored.color_by.lower(), sorted(stored.thresholds)


@reacts_to(Topic.HEAT_MAP)
def recolor(_scene: Scene) -> None:
    obj = heat_map()
    if obj is None or not _is_whole(obj):
        return
    mesh: Any = obj.data
    by, thresholds = stored_style()
    classes = classify(
        read_attribute(mesh, "count", np.int32), read_attribute(mesh, "density", np.float32), by, thresholds
    )
    legend = bands(classes, summary(obj)["cell"] ** 2, by, thresholds)
    mesh.materials.clear()
    for band in legend:
        mesh.materials.append(color_material(Color(band.color).from_srgb_to_scene_linear()[:], glow=1))
    write_face_attribute(mesh, "material_index", classes)
    mesh[_LEGEND] = json.dumps([vars(band) for band in legend])
    mesh.update()


def read_heat_map() -> Coverage:
    obj = heat_map()
    if obj is None or not _is_whole(obj):
        raise SightlineError("There is no coverage map, or it has been edited: run Map Coverage")
    mesh, facts = obj.data, summary(obj)
    corners = read_attribute(mesh, "position", np.float32, "vector", 3).reshape(-1, 4, 3)
    centers = corners.mean(axis=1, dtype=np.float64) + facts["anchor"] - (0, 0, facts["lift"])
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 3] - corners[:, 0])
    indices = np.column_stack([read_attribute(mesh, name, np.int32) for name in ("column", "row", "storey")])
    return Coverage(
        centers + np.array([0, 0, facts["height"]]),
        read_attribute(mesh, "count", np.int32),
        read_attribute(mesh, "density", np.float32).astype(float),
        facts["area"],
        facts["covered_area"],
        tuple(Contribution(**camera) for camera in facts["cameras"]),
        tuple(BlindSpot(**spot) for spot in facts["blind_spots"]),
        facts["height"],
        Cells(facts["cell"], indices, centers, normals / np.linalg.norm(normals, axis=1, keepdims=True)),
        facts["metres_per_unit"],
        tuple(facts["warnings"]),
    )


def _is_whole(obj: Any) -> bool:
    mesh = obj.data
    has_attributes = all(name in mesh.attributes for name in ("count", "density", "column", "row", "storey"))
    return obj.mode != "EDIT" and has_attributes and 0 < len(mesh.vertices) == 4 * len(mesh.polygons)
