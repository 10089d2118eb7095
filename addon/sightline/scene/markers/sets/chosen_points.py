"""The points that the sidebar edits: the selected ones in Edit Mode, and otherwise all."""

from typing import Any

import bmesh
import numpy as np
from bmesh.types import BMesh, BMVert
from bpy.types import Mesh, Object

from ....core.markers.points import as_labels
from ....core.numerics.arrays import Array, homogeneous
from .points import COLOR, LABEL, PRIORITY, SHAPE, SIZE, Column, data_of, mesh_of, write_column
from .texts import read_texts, store_texts

_COLUMNS = {column.name: column for column in (LABEL, SHAPE, COLOR, SIZE, PRIORITY)}


def chosen_indices(obj: Object) -> Array:
    mesh = mesh_of(obj)
    if mesh.is_editmode:
        return np.flatnonzero([vertex.select for vertex in bmesh.from_edit_mesh(mesh).verts])
    return np.arange(len(mesh.vertices))


def shown_value(obj: Object, name: str) -> Any:
    """That of the active point, or of the first."""
    column = _COLUMNS[name]
    mesh = mesh_of(obj)
    value = _of_active_point(mesh, column) if mesh.is_editmode else _of_first_point(mesh, column)
    if column is COLOR:
        return value[:3] if value else (0, 0, 0)
    return read_texts(mesh, np.array([value]))[0] if column is LABEL else value


def _of_first_point(mesh: Mesh, column: Column) -> Any:
    data = data_of(mesh, column)
    return getattr(data[0], column.kind.field) if data else 0


def _of_active_point(mesh: Mesh, column: Column) -> Any:
    edited = bmesh.from_edit_mesh(mesh)
    layer = getattr(edited.verts.layers, column.kind.edit_layers).get(column.name)
    if layer is None or not mesh.total_vert_sel:
        return 0
    return _active_vertex(edited)[layer]


def active_location(obj: Object) -> Array | None:
    """In the set's own coordinates. None unless a point is selected in Edit Mode."""
    mesh = mesh_of(obj)
    if not mesh.is_editmode or not mesh.total_vert_sel:
        return None
    edited = bmesh.from_edit_mesh(mesh)
    return np.array(_active_vertex(edited).co[:])


def _active_vertex(edited: BMesh) -> BMVert:
    active: Any = edited.select_history.active
    return active if isinstance(active, BMVert) else next(each for each in edited.verts if each.select)


def set_chosen(obj: Object, name: str, value: Any) -> None:
    column = _COLUMNS[name]
    mesh = mesh_of(obj)
    if column is LABEL:
        row = store_texts(mesh, as_labels([value]))
    elif column is COLOR:
        row = homogeneous(np.array([value]))  # with an alpha of 1
    else:
        row = np.array([value])
    indices = chosen_indices(obj)
    write_column(mesh, column, row.repeat(len(indices), axis=0), indices)
