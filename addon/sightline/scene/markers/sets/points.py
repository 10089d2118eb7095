"""A set's points: the vertices of its mesh, with all else as attributes, so that Blender's own edits carry it along."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import bmesh
import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh, Object

from ....core.jobs.errors import SightlineError
from ....core.markers.points import SHAPES, Given, MarkerPoints
from ....core.numerics.arrays import Array, homogeneous, transform
from ... import settings
from ...meshes import read_vertices
from ...objects import check_editable, check_evaluated, depsgraph, world_matrix
from ..places import need_digits
from .texts import read_texts, store_texts


class Kind(NamedTuple):
    """Of attribute."""

    data_type: Any
    dtype: type
    field: str = "value"
    shape: tuple[int, ...] = ()
    edit_layers: str = ""  # its name in a BMesh


class Column(NamedTuple):
    """Saved node groups read these by name. One that holds only zeros may be missing."""

    name: str
    kind: Kind


_INT = Kind("INT", np.int32, edit_layers="int")
_FLOAT = Kind("FLOAT", np.float32, edit_layers="float")

LABEL = Column("label", _INT)  # a key of `texts`
SIZE = Column("size", _FLOAT)
COLOR = Column("color", Kind("FLOAT_COLOR", np.float32, "color", (4,), "float_color"))
SHAPE = Column("shape", _INT)
PRIORITY = Column("priority", _FLOAT)
KEEPS_HEIGHT = Column("keeps_height", Kind("BOOLEAN", np.bool_))
# What float32 rounds off a position. That is too little to matter once the point has been moved.
REMAINDER = Column("remainder", Kind("FLOAT_VECTOR", np.float32, "vector", (3,)))
LABEL_NUMBER = Column("label_number", _INT)  # from 1, among the set's letters and fades


def mesh_of(obj: Object) -> Mesh:
    assert isinstance(obj.data, Mesh)
    return obj.data


def own_mesh(obj: Object) -> Mesh:
    """For a change that is right only for this set, and not for its linked duplicates."""
    if mesh_of(obj).users > 1 and not mesh_of(obj).is_editmode:
        obj.data = mesh_of(obj).copy()
    return mesh_of(obj)


def is_deformed(obj: Object) -> bool:
    """Whether modifiers or shape keys of the user's may move its points."""
    return len(obj.modifiers) > 1 or mesh_of(obj).shape_keys is not None


@contextmanager
def stored_mesh(obj: Object) -> Iterator[Mesh]:
    """To read. In Edit Mode, the mesh itself has no attributes."""
    if not mesh_of(obj).is_editmode:
        yield mesh_of(obj)
        return
    with bpy.data.temp_data() as scratch:  # type: ignore[attr-defined]
        copy = scratch.meshes.new("Points")
        bmesh.from_edit_mesh(mesh_of(obj)).to_mesh(copy)
        yield copy


@contextmanager
def current_mesh(obj: Object) -> Iterator[Mesh]:
    """To read, with what the user's modifiers do to it."""
    if not is_deformed(obj):
        with stored_mesh(obj) as mesh:
            yield mesh
        return
    if not obj.evaluated_get(depsgraph()).is_evaluated:
        raise SightlineError(f'"{obj.name}" has modifiers or shape keys, but is disabled in viewports: enable it')
    with drawn_mesh(obj, depsgraph()) as mesh:
        yield mesh


@contextmanager
def drawn_mesh(obj: Object, graph: Depsgraph) -> Iterator[Mesh]:
    """To read, as last evaluated. The nodes pass the points through."""
    evaluated = obj.evaluated_get(graph)
    try:
        yield evaluated.to_mesh()
    finally:
        evaluated.to_mesh_clear()


def read_column(mesh: Mesh, column: Column) -> Array:
    values: Array = np.zeros((len(mesh.vertices), *column.kind.shape), column.kind.dtype)
    if (data := data_of(mesh, column)) is not None:
        data.foreach_get(column.kind.field, values.ravel())
    return values.clip(0, len(SHAPES) - 1) if column is SHAPE else values


def data_of(mesh: Mesh, column: Column) -> Any:
    attribute: Any = mesh.attributes.get(column.name)  # the stubs give `data` only to its subclasses
    is_there = attribute is not None and attribute.domain == "POINT" and attribute.data_type == column.kind.data_type
    return attribute.data if is_there else None


def write_column(mesh: Mesh, column: Column, values: Array, indices: Array | None = None) -> None:
    """To the points at `indices`, or to all."""
    if mesh.is_editmode:
        _write_in_edit_mode(mesh, column, values, np.arange(len(values)) if indices is None else indices)
        return
    if data_of(mesh, column) is None:
        if not values.any():
            return
        if column.name in mesh.attributes:
            mesh.attributes.remove(mesh.attributes[column.name])
        mesh.attributes.new(column.name, column.kind.data_type, "POINT")
    whole = read_column(mesh, column)
    whole[slice(None) if indices is None else indices] = values
    data_of(mesh, column).foreach_set(column.kind.field, whole.ravel())
    mesh.update_tag()


def _write_in_edit_mode(mesh: Mesh, column: Column, values: Array, indices: Array) -> None:
    edited = bmesh.from_edit_mesh(mesh)
    layers = getattr(edited.verts.layers, column.kind.edit_layers)
    layer = layers.get(column.name) or layers.new(column.name)
    edited.verts.ensure_lookup_table()
    for index, value in zip(indices.tolist(), values.tolist()):
        edited.verts[index][layer] = value
    bmesh.update_edit_mesh(mesh)


def read_points(obj: Object) -> MarkerPoints:
    check_evaluated(obj)
    with current_mesh(obj) as mesh:
        return _points_in(mesh, obj)


def _points_in(mesh: Mesh, obj: Object) -> MarkerPoints:
    return MarkerPoints(
        locations=transform(world_matrix(obj), read_vertices(mesh).astype(float) + read_column(mesh, REMAINDER)),
        labels=labels_in(mesh, obj),
        sizes=read_column(mesh, SIZE).astype(float),
        colors=read_column(mesh, COLOR)[:, :3].astype(float),
        shapes=read_column(mesh, SHAPE),
        priorities=read_column(mesh, PRIORITY).astype(float),
        keeps_height=read_column(mesh, KEEPS_HEIGHT),
    )


def labels_in(mesh: Mesh, obj: Object) -> Array:
    return read_texts(mesh_of(obj), read_column(mesh, LABEL))


def drawn_labels(obj: Object, graph: Depsgraph) -> Array:
    with drawn_mesh(obj, graph) as mesh:
        return labels_in(mesh, obj)


def write_points(obj: Object, points: MarkerPoints, local_locations: Array) -> None:
    """Into a mesh that has none."""
    mesh = mesh_of(obj)
    mesh.vertices.add(len(points))
    mesh.vertices.foreach_set("select", np.zeros(len(points), dtype=bool))
    move_points(obj, local_locations)
    write_column(mesh, LABEL, store_texts(mesh, points.labels))
    write_column(mesh, SIZE, points.sizes)
    write_column(mesh, COLOR, homogeneous(points.colors))
    write_column(mesh, SHAPE, points.shapes)
    write_column(mesh, PRIORITY, points.priorities)
    write_column(mesh, KEEPS_HEIGHT, points.keeps_height)


def move_points(obj: Object, local_locations: Array) -> None:
    mesh = own_mesh(obj)
    rounded = local_locations.astype(np.float32, order="C")
    mesh.vertices.foreach_set("co", rounded.ravel())
    # A degree is so long on a small map that any rounding shows in an exported place.
    is_of_places = Given.PLACE in Given(settings.marker(obj).given)
    if is_of_places or data_of(mesh, REMAINDER) is not None or need_digits(obj, local_locations).any():
        write_column(mesh, REMAINDER, local_locations - rounded)
    mesh.update()


def remove_points(obj: Object, indices: Array) -> None:
    edited = bmesh.new()
    edited.from_mesh(own_mesh(obj))
    edited.verts.ensure_lookup_table()
    bmesh.ops.delete(edited, geom=[edited.verts[index] for index in indices.tolist()], context="VERTS")
    edited.to_mesh(mesh_of(obj))
    edited.free()
    mesh_of(obj).update()


def check_points_can_change(obj: Object) -> None:
    """By a job that works from where they stand."""
    check_editable(obj)
    check_editable(mesh_of(obj))
    if mesh_of(obj).is_editmode:
        raise SightlineError(f'"{obj.name}" is in Edit Mode: switch to Object Mode')
    if is_deformed(obj):
        raise SightlineError(f'Modifiers or shape keys move the points of "{obj.name}": apply or remove them first')
