"""The objects that stand in a match's coordinates: its board, its shadow catcher, and the anchor of its markers.

Each is a child of the camera, so it goes where the match is moved, with Sightline or without. Its parent inverse
undoes the camera's pose, so its own transform is in the marks' coordinates and a new solve leaves it where it is.
"""

import numpy as np
from bpy.types import Mesh, Object

from ...core.camera.model import FLIP
from ...core.numerics.arrays import Array, length
from .. import settings
from ..meshes import new_mesh, read_vertices, replace_mesh
from ..objects import add_object, as_array, as_matrix, if_in_scene, world_matrix
from ..settings.versions import FIRST_VERSION, version_of
from .match import Match

# Times the camera's distance. Farther catches longer shadows, and makes Frame All show less of the scene.
_GROUND_REACH = 20
_SAME = 1e-4  # as a share


def own(match: Match, follower: Object | None) -> Object | None:
    """One of the record's objects, unless it was deleted or belongs to the camera that this one was copied from."""
    follower = if_in_scene(follower)
    if follower is None:
        return None
    owner = settings.follows(follower)
    # The first version stored no pointer back.
    is_unclaimed = owner is None and version_of(follower) == FIRST_VERSION
    return follower if owner == match.object or is_unclaimed else None


def attached_followers(match: Match) -> list[Object]:
    """Copies of them too. One that the user has given another parent stays where that puts it."""
    return [child for child in match.object.children if settings.follows(child) == match.object]


def attach(match: Match, follower: Object, in_marks: Array | None = None) -> None:
    """Stand it at the marks' origin, or at a matrix in their coordinates."""
    settings.set_follows(follower, match.object)
    if follower in _ancestors(match.object):
        return  # the user moves the match by it, so it cannot follow too
    in_marks = np.eye(4) if in_marks is None else in_marks
    camera_matrix = world_matrix(match.object)
    follower.parent = match.object
    hold_in_frame([follower], _camera_in_marks(match, camera_matrix))
    # Both, so that a script can read the world matrix before the next update.
    follower.matrix_world = as_matrix(match.frame(camera_matrix) @ in_marks)
    follower.matrix_basis = as_matrix(in_marks)


def hold_in_frame(followers: list[Object], camera_in_marks: Array) -> None:
    """`camera_in_marks` is the camera object's matrix in the marks' coordinates, with its scale."""
    for follower in followers:
        follower.matrix_parent_inverse = as_matrix(np.linalg.inv(camera_in_marks))


def cancel_camera_scale(match: Match) -> None:
    """Children inherit a scale that means nothing to the match. It writes only what is out of date."""
    record = match.record
    listed = [one for one in (record.board_mesh, record.catcher, record.anchor) if one and one.parent == match.object]
    camera_matrix = as_array(match.object.matrix_world)
    if not listed or not abs(np.linalg.det(camera_matrix)) > 1e-30:
        return
    camera_in_marks = _camera_in_marks(match, camera_matrix)
    axes = camera_in_marks[:3, :3] @ as_array(listed[0].matrix_parent_inverse)[:3, :3]
    if not np.allclose(axes, np.eye(3), atol=_SAME):
        hold_in_frame(attached_followers(match), camera_in_marks)


def board_outline(match: Match) -> Array | None:
    corner = match.board_corner
    return None if corner is None else _rectangle(np.zeros(2), corner)


def ground_outline(match: Match) -> Array:
    reach = np.full(2, _GROUND_REACH * length(match.record.exact_pose[:3, 3]))
    return _rectangle(-reach, reach)


def ground_mesh(match: Match, existing: Object | None, name: str, outline: Array, role: settings.Role) -> Object:
    """A follower that is one rectangle on the ground, facing upward."""
    mesh = new_mesh(name, outline, np.arange(4)[None])
    follower = own(match, existing) or add_object(name, mesh, role)
    replace_mesh(follower, mesh)
    attach(match, follower)
    return follower


def outlines(match: Match) -> list[Array | None]:
    """All that a follower's mesh may have been made from, for `reshape`. Empty if the match has no such mesh."""
    if match.record.board_mesh is None and match.record.catcher is None:
        return []
    return [board_outline(match), ground_outline(match)]


def reshape(match: Match, before: list[Array | None]) -> None:
    """Give the board and the catcher the outlines that the record now has. A mesh that the user edited stays."""
    for follower in (match.record.board_mesh, match.record.catcher):
        if follower is None or own(match, follower) is None:
            continue
        mesh = follower.data
        if not isinstance(mesh, Mesh) or len(mesh.vertices) != 4 or mesh.library is not None:
            continue
        vertices = read_vertices(mesh)
        for old, new in zip(before, outlines(match)):
            if old is not None and new is not None and np.allclose(vertices, old, rtol=_SAME, atol=0):
                _set_vertices(follower, mesh, new)


def _set_vertices(follower: Object, mesh: Mesh, vertices: Array) -> None:
    if mesh.users > 1:  # shared with the board of a copy of this match
        mesh = follower.data = mesh.copy()
    mesh.vertices.foreach_set("co", vertices.astype(np.float32).ravel())
    mesh.update()


def _rectangle(corner: Array, opposite: Array) -> Array:
    left, front = np.minimum(corner, opposite)
    right, back = np.maximum(corner, opposite)
    return np.array([(left, front, 0), (right, front, 0), (right, back, 0), (left, back, 0)])


def _camera_in_marks(match: Match, camera_matrix: Array) -> Array:
    scale = np.diag([*length(camera_matrix[:3, :3].T), 1])
    return np.asarray(match.record.exact_pose @ FLIP @ scale)


def _ancestors(obj: Object) -> list[Object]:
    return [] if obj.parent is None else [obj.parent, *_ancestors(obj.parent)]
